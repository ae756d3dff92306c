// The scheduler's steps that serve requests and send replies, and what it does about those that never stop coming.

#include <fmt/core.h>

#include "cluster/harness/run/scheduler.h"

namespace probate::harness {
namespace {

/// A request that has been served this often with nothing changing is one of polling or back-off.
constexpr int mostIdleRepeats = 5;
/// One that has been served this often since the last action lets one go first that has waited for so many steps.
/// Otherwise an operator that writes while it waits for the collector would seem never to stop.
constexpr int mostRepeatsInTurn = 4;
constexpr std::size_t longestWaitInSteps = 12;

/// Neither has a Retry-After, so the client's own code gets the error.
HttpReply lostRequestReply() { return statusReply(500, "InternalError", "the request was lost, as a test by Probate"); }
HttpReply lostAnswerReply() { return statusReply(504, "Timeout", "the reply was lost, as a test by Probate"); }

}  // namespace

void Scheduler::takeRequests() {
  ++batches_;
  for (HeldRequest& request : worker_.gate().takeRequests()) {
    Step step = recorder_.stepOf(request);
    std::string name = fmt::format("{} {} {}", step.operatorIndex ? roleOf(request.client) : step.by.name,
                                   infoOf(step.verb).word, stableName(step.target, worker_.store().find(step.target)));
    pending_.push_back({std::move(request), std::move(step), std::move(name), batches_});
  }
  pending_.remove_if([](const Pending& each) { return !each.late && each.request.incoming->isAbandoned(); });
}

bool Scheduler::sendReply() {
  const auto pending =
      std::find_if(pending_.begin(), pending_.end(), [](const Pending& each) { return each.reply && !each.heldUntil; });
  if (pending == pending_.end()) return false;
  const std::size_t client = pending->request.client;
  if (client < worker_.operators() && isOnTrial(client) && pending->step.revision != 0 && !pending->step.perturbation) {
    const StepName name = script_.name("reply to " + pending->name);
    const std::optional<Perturbation> perturbation = script_.perturbationAt(name);
    if (perturbation && perturb(pending, *perturbation)) return true;
    script_.noteOpportunities(name, Moment::Reply, pending->step.weight(), nextAction().has_value());
  }
  pending->request.incoming->answer(*pending->reply);
  worker_.gate().noteContact(client);
  pending_.erase(pending);
  return true;
}

bool Scheduler::serveRequest() {
  const bool isReversed = job_.schedule.isControlPlaneFirst && recorder_.hasBegun() && !isWarm_;
  const auto turnOf = [&](const Pending& each) {
    const auto client = static_cast<long>(each.request.client);
    return std::tuple(isReversed ? -client : client, each.batch, each.name, each.step.target);
  };
  auto first = pending_.end();
  auto oldest = pending_.end();
  std::set<std::size_t> waiting;
  for (auto each = pending_.begin(); each != pending_.end(); ++each) {
    if (each->heldUntil || each->reply || sinceChange_[each->name] >= mostIdleRepeats || looping_.contains(each->name))
      continue;
    waiting.insert(each->request.client);
    if (first == pending_.end() || turnOf(*each) < turnOf(*first)) first = each;
    if (oldest == pending_.end() || std::tie(each->batch, each->name) < std::tie(oldest->batch, oldest->name))
      oldest = each;
  }
  std::vector<Write> standIns = standInWrites(worker_.api(), worker_.store(), [this](const ObjectKey& pod) {
    return !job_.model || !recorder_.follower()->leavesUnscheduled(pod);
  });
  std::erase_if(standIns,
                [this](const Write& write) { return refused_.contains(worker_.store().find(write.step.target)); });
  if (!standIns.empty()) waiting.insert(worker_.operators());
  outcome_.hadChoice = outcome_.hadChoice || (waiting.size() > 1 && recorder_.hasBegun());
  if (waiting.empty()) return false;

  const bool isOperators = first != pending_.end() && first->request.client < worker_.operators();
  const bool isRepeated = first != pending_.end() && served_[first->name] >= mostRepeatsInTurn;
  if (standIns.empty() || (first != pending_.end() && !isRepeated && !(isReversed && isOperators))) {
    serve(isRepeated && batches_ - oldest->batch > longestWaitInSteps ? oldest : first);
    return true;
  }
  Step& step = standIns.front().step;
  recorder_.perform(step, standIns.front().request);
  if (step.revision == 0) refused_.insert(step.before);
  noteEffect(step, "");
  return true;
}

void Scheduler::serve(PendingList::iterator pending) {
  Step& step = pending->step;
  if (pending->late) {
    recorder_.perform(step, *pending->late);
    noteEffect(step, pending->name);
    pending_.erase(pending);
    return;
  }
  const bool isOnTrialNow = isOnTrial(pending->request.client);
  const bool userCanAct = isOnTrialNow && nextAction();
  if (recorder_.hasBegun() && !isWarm_) step.name = script_.name(pending->name);
  if (step.name == job_.locate) return locate(*pending);
  const std::optional<Perturbation> perturbation = isOnTrialNow ? script_.perturbationAt(step.name) : std::nullopt;
  if (perturbation && perturb(pending, *perturbation)) return;

  pending->reply = recorder_.perform(step, pending->request.incoming->request());
  if (step.loss == Loss::Reply) pending->reply = lostAnswerReply();
  if (step.loss == Loss::None) step.perturbation.reset();
  noteEffect(step, pending->name);
  Moment moment = isRead(step.verb) ? Moment::Read : Moment::Write;
  if (!step.operatorIndex) moment = Moment::ControlPlanesWrite;
  // Kubernetes' other controllers are not on trial, and would multiply the runs.
  if (isOnTrialNow && (step.operatorIndex || (step.by.role == Role::Collector && !isRead(step.verb))))
    script_.noteOpportunities(step.name, moment, step.weight(), userCanAct);
}

bool Scheduler::perturb(PendingList::iterator pending, const Perturbation& perturbation) {
  Step& step = pending->step;
  const std::optional<Action> action = nextAction();
  const bool isUnservedWrite = step.operatorIndex && !pending->reply && !isRead(step.verb);
  const auto take = [&] {
    script_.noteTaken(perturbation);
    step.perturbation = perturbation.kind;
  };
  const auto giveUp = [&](const HttpReply& reply) {
    Step lost = step;
    lost.loss = Loss::Request;
    lost.reply = ErrorCode::Unavailable;
    lost.before = lost.after = worker_.store().find(step.target);
    recorder_.add(lost);
    pending->request.incoming->answer(reply);
    worker_.gate().noteContact(pending->request.client);
  };
  // The story has to say that the operator stood still between a write and what it did next.
  const auto notePause = [&] {
    if (pending->reply)
      recorder_.add({.by = step.by,
                     .verb = Verb::Pause,
                     .perturbation = perturbation.kind,
                     .remark = "the reply to its write is slow to come"});
  };
  switch (perturbation.kind) {
    case PerturbationKind::Hurry:
      if (!action) return false;
      take();
      notePause();
      begin(*action);
      return true;
    case PerturbationKind::Delay:
      take();
      notePause();
      pending->heldUntil = std::max(perturbation.until, Until::Rest);
      return true;
    case PerturbationKind::LoseRequest:
      if (!step.operatorIndex || pending->reply) return false;
      take();
      giveUp(lostRequestReply());
      pending_.erase(pending);
      return true;
    case PerturbationKind::LoseReply:
      if (!isUnservedWrite) return false;
      take();
      step.loss = Loss::Reply;
      return false;
    case PerturbationKind::LateWrite: {
      if (!isUnservedWrite) return false;
      take();
      Step sending = step;
      sending.verb = Verb::Send;
      recorder_.add(sending);
      giveUp(lostAnswerReply());
      pending->late = pending->request.incoming->request();
      pending->heldUntil = std::max(perturbation.until, Until::Rest);
      step.isLate = true;
      step.madeAt.reset();
      return true;
    }
    case PerturbationKind::Restart:
      if (!step.operatorIndex) return false;
      take();
      restart(*step.operatorIndex, perturbation,
              pending->reply ? " before it gets the reply to its write"
                             : fmt::format(" as it is about to {} {} {}", infoOf(step.verb).word, step.target.kind.name,
                                           step.target.name));
      return true;
    case PerturbationKind::Lag:
    case PerturbationKind::Relist:
    case PerturbationKind::CollectorLag: break;
  }
  return false;
}

// A goroutine that has the head of its reply has left the transport, so only the one that is sought is still in it.
void Scheduler::locate(const Pending& pending) {
  for (Pending& other : pending_) {
    if (&other != &pending && other.request.client == pending.request.client && !other.late)
      other.request.incoming->beginStream({200});
  }
  worker_.gate().noteContact(pending.request.client);
  worker_.settle();
  outcome_.located = recorder_.locate(pending.request.client);
  isCutShort_ = true;
}

void Scheduler::noteEffect(const Step& step, const std::string& name) {
  ++served_[name];
  ++sinceChange_[name];
  if (step.revision == 0) return;
  sinceChange_.clear();
  if (step.isStructural()) lastProgress_ = Clock::now();
  if (!step.operatorIndex || !recorder_.hasBegun()) {
    // Nobody is blamed for these, but a run has to end.
    constexpr int mostChanges = 2000;
    if (++changes_[name] >= (step.operatorIndex ? mostChanges / 40 : mostChanges)) looping_.insert(name);
    return;
  }

  const auto patience = job_.patience.find(BuiltInProperty::Converges);
  int scale = 1;
  if (patience != job_.patience.end()) scale = Clock::now() - lastRelease_ > patience->second ? 2 : 8;
  const int ofObject = ++changes_[name + " " + step.target.text()];
  const int ofKind = ++changes_[fmt::format("{} {} {}", step.by.name, nameOf(step.verb), step.target.kind.name)];
  if (ofObject < 25 * scale && ofKind < 300 * scale) return;
  looping_.insert(name);
  // While something is held back on purpose, a loop may only be waiting for it.
  if (!holdsBack() && !user_.isThirdPartyHolding()) recorder_.fail(loopIn(recorder_.steps(), stepsAtRelease_));
}

}  // namespace probate::harness
