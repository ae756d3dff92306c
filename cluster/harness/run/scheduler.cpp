// The order of steps, and holding and releasing. schedule_events.cpp and schedule_requests.cpp take the steps.

#include "cluster/harness/run/scheduler.h"

#include <fmt/core.h>

namespace probate::harness {

void Scheduler::runToRest() {
  while (!isCutShort_) {
    worker_.settle();
    isCutShort_ = recorder_.noteCrashes() || (job_.model && recorder_.follower()->isOver());
    if (isCutShort_ || isWarm()) return;
    if (job_.model) noteStarted();
    takeRequests();
    if (!deliverEvent() && !takeUsersWrite() && !sendReply() && !serveRequest()) return;
  }
}

// A model's run starts with objects that are there already, so an operator's first reconcile must be on trial.
void Scheduler::noteStarted() {
  std::erase_if(starting_, [this](const auto& entry) {
    const std::size_t watches = worker_.gate().watchesOf(entry.first);
    return watches > 0 && watches >= job_.pace.value().watches.at(entry.first) &&
           (!worker_.hasWebhooks() || worker_.servesWebhooks());
  });
}

void Scheduler::endWarmUp() {
  isWarm_ = nullptr;
  for (std::size_t index = 0; index < worker_.operators(); ++index) {
    stop(index);
    start(index);
  }
  script_.numberAfresh();
  noteProgress();
}

bool Scheduler::isOnTrial(std::size_t client) const {
  return recorder_.hasBegun() && !isWarm_ && !starting_.contains(client);
}

std::string Scheduler::roleOf(std::size_t client) const {
  if (client == worker_.operators()) return "gc";
  return client == 0 ? "operator" : fmt::format("operator-{}", client + 1);
}

std::optional<Action> Scheduler::nextAction() const {
  const std::vector<ObjectKey> made = recorder_.judge().made();
  return script_.nextAction([&](const Action& action) { return !user_.writesFor(action, made).empty(); },
                            job_.model ? recorder_.follower()->acts() : std::vector<std::string>());
}

void Scheduler::noteProgress() {
  sinceChange_.clear();
  served_.clear();
  changes_.clear();
  looping_.clear();
  lastProgress_ = lastRelease_ = Clock::now();
  stepsAtRelease_ = recorder_.steps().size();
}

void Scheduler::begin(const Action& action) {
  script_.begin(action);
  for (Write& write : user_.writesFor(action, recorder_.judge().made())) usersWrites_.push_back(std::move(write));
  for (Pending& each : pending_) {
    if (each.heldUntil) each.heldUntil = Until::Rest;
  }
  for (auto& entry : heldWatches_) entry.second.perturbation.until = Until::Rest;
  for (auto& entry : down_) entry.second = Until::Rest;
  noteProgress();
}

bool Scheduler::takeUsersWrite() {
  if (usersWrites_.empty()) return false;
  Write write = std::move(usersWrites_.front());
  usersWrites_.pop_front();
  recorder_.perform(write.step, write.request);
  const Action& action = script_.currentAction();
  user_.note(write.step, action);
  const bool isFirstCreate = outcome_.schedule.phases.size() == 1;
  if (write.step.reply == ErrorCode::None || !(isFirstCreate || (job_.isStrict && action.kind == ActionKind::Edit)))
    return true;
  Diagnostic refusal = worker_.errorAbout(0, "").diagnostics().front();
  refusal.path = write.step.place.path;
  refusal.where.line = write.step.place.line;
  refusal.message = fmt::format("{} {}: the API server refuses it: {}", write.step.target.kind.name,
                                write.step.target.name, write.step.refusal);
  if (!refusal.output.empty()) refusal.output.insert(refusal.output.begin(), "The operator's last lines were:");
  throw InputError({refusal});
}

bool Scheduler::holdsBack() const {
  return !heldWatches_.empty() || !down_.empty() ||
         std::any_of(pending_.begin(), pending_.end(), [](const Pending& each) { return each.heldUntil; });
}

bool Scheduler::release(Until until) {
  bool hasReleased = false;
  for (Pending& each : pending_) {
    if (each.heldUntil != until) continue;
    each.heldUntil.reset();
    hasReleased = true;
  }
  for (const auto& [id, hold] : std::map(heldWatches_)) {
    if (hold.perturbation.until != until) continue;
    heldWatches_.erase(id);
    hasReleased = true;
    if (hold.perturbation.kind == PerturbationKind::Relist) expire(id);
  }
  for (const auto& [index, when] : std::map(down_)) {
    if (when != until) continue;
    down_.erase(index);
    recorder_.add({.by = worker_.participantOf(index),
                   .verb = Verb::Start,
                   .perturbation = PerturbationKind::Restart,
                   .remark = "it is up again"});
    start(index);
    hasReleased = true;
  }
  if (hasReleased) noteProgress();
  return hasReleased;
}

bool Scheduler::resumePolling() {
  sinceChange_.clear();
  return std::any_of(pending_.begin(), pending_.end(),
                     [this](const Pending& each) { return !each.heldUntil && !looping_.contains(each.name); });
}

void Scheduler::start(std::size_t index) {
  worker_.start(index, job_.marks);
  if (job_.model) worker_.gate().holdReads(index, true);
  starting_[index] = Clock::now();
}

// What the operator had asked and not been answered is dropped with it. Carrying it out would be a late write.
void Scheduler::stop(std::size_t index) {
  for (const Watch& watch : worker_.gate().watches()) {
    if (watch.client() == index) heldWatches_.erase(watch.id());
  }
  worker_.kill(index);
  pending_.remove_if([&](const Pending& each) { return each.request.client == index && !each.late; });
}

void Scheduler::restart(std::size_t index, const Perturbation& perturbation, const std::string& when) {
  recorder_.add({.by = worker_.participantOf(index),
                 .verb = Verb::Restart,
                 .perturbation = PerturbationKind::Restart,
                 .staysDown = perturbation.until != Until::Now,
                 .remark = fmt::format("FAULT: it is killed{}, and {}", when,
                                       perturbation.until == Until::Now ? "starts again" : "stays down for a while")});
  stop(index);
  noteProgress();
  if (perturbation.until == Until::Now) {
    start(index);
  } else {
    down_[index] = perturbation.until;
  }
}

bool Scheduler::perturbAtRest() {
  for (std::size_t index = 0; index < worker_.operators(); ++index) {
    if (worker_.process(index) == nullptr) continue;
    const StepName name = script_.name(roleOf(index) + " is idle");
    const std::optional<Perturbation> perturbation = script_.perturbationAt(name);
    if (!perturbation || perturbation->kind != PerturbationKind::Restart) {
      script_.noteOpportunities(name, Moment::Idle, 0, true);
      continue;
    }
    script_.noteTaken(*perturbation);
    restart(index, *perturbation, "");
    if (perturbation->until != Until::NextAction) return true;
  }
  return false;
}

}  // namespace probate::harness
