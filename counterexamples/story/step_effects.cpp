#include "counterexamples/story/step_effects.h"

#include <fmt/core.h>

#include <algorithm>

#include "counterexamples/story/object_text.h"

namespace probate {
namespace {

class EffectReader {
 public:
  EffectReader(const LoweredModel& lowered, const Replay& replay)
      : lowered_(lowered), replay_(replay), before_(lowered.transitions.system), after_(lowered.transitions.system) {}

  std::vector<Moment> run() {
    for (std::size_t index = 0; index < replay_.run.commands.size(); ++index) {
      before_.moveTo(replay_.states[index]);
      after_.moveTo(replay_.states[index + 1]);
      const Step& step = lowered_.transitions.steps[replay_.run.commands[index]];
      Moment moment{step, traceStepOf(lowered_, step), static_cast<ErrorCode>(before_.value(step.reply))};
      noteTarget(moment);
      noteFacts(moment);
      noteVariables(moment);
      noteUnseen(moment);
      if (moment.reply == ErrorCode::Conflict && !writes_[step.target].empty())
        moment.conflictsWith = writes_[step.target].back();
      if (moment.wrote()) writes_[step.target].push_back(index);
      noteQueues(moment, index);
      moments_.push_back(std::move(moment));
    }
    return std::move(moments_);
  }

 private:
  void noteTarget(Moment& moment) {
    const Step& step = moment.step;
    if (step.target == 0) return;
    moment.before = evaluate(lowered_.live(step.target), before_);
    moment.after = evaluate(lowered_.live(step.target), after_);
    for (const Slot slot : moment.before.slots(Part::Owner)) {
      const Record& owner = lowered_.live(slot.key);
      moment.ownerWaits =
          moment.ownerWaits || (before_.holds(owner.waiting()) && moment.before[slot] == before_.value(owner.uid()));
    }
    const Name space = lowered_.catalog().namespaceOf(step.target);
    moment.namespaceIsTerminating = space != 0 && before_.holds(lowered_.live(space).terminating()) &&
                                    (step.verb == Verb::Create || moment.before.exists().isFalse());
    const bool cached = lowered_.readsCache(step.process, step.verb, lowered_.catalog().object(step.target).kind);
    moment.seen = cached ? evaluate(lowered_.caches->get(step.process, step.target).object, before_) : moment.before;
  }

  void noteFacts(Moment& moment) {
    for (const Fact& fact : moment.step.facts) {
      if (!before_.holds(fact.when)) continue;
      const int value = before_.value(fact.value);
      if (fact.kind == Fact::Kind::Listed) moment.listed.push_back(fact.subject);
      if (fact.kind == Fact::Kind::Mistake) moment.mistakes.push_back(&fact);
      if (fact.kind == Fact::Kind::Returned) moment.returned = static_cast<ErrorCode>(value);
      if (fact.kind != Fact::Kind::Chose) continue;
      const std::string line = lowered_.design.model.source.lineText(fact.line);
      moment.choices.push_back(fact.text == "maybe"
                                   ? fmt::format("maybe on {} is {}", line, value != 0)
                                   : fmt::format("oneOf on {} takes its argument {}", line, value + 1));
    }
  }

  void noteVariables(Moment& moment) {
    for (std::size_t i = 0; i < lowered_.variables.size(); ++i) {
      const std::string now = variableText(lowered_, i, after_);
      if (now != variableText(lowered_, i, before_))
        moment.assignments.push_back(lowered_.design.model.variables[i].name.text + " = " + now);
    }
  }

  /// The writes that a process's caches have yet to see.
  std::vector<std::size_t> unseenWrites(int process, const std::vector<Name>& names, Interpreter& when) {
    std::vector<std::size_t> steps;
    for (const Name name : names) {
      const std::vector<std::size_t>& writes = writes_[name];
      steps.insert(steps.end(), writes.end() - when.value(lowered_.caches->eventsBehind(process, name)), writes.end());
    }
    std::sort(steps.begin(), steps.end());
    return steps;
  }

  void noteUnseen(Moment& moment) {
    const Step& step = moment.step;
    const Catalog& catalog = lowered_.catalog();
    if (step.verb == Verb::Restart) moment.unseen = unseenWrites(step.process, catalog.names(), before_);
    if (step.verb == Verb::Rewind) moment.unseen = unseenWrites(step.process, catalog.names(), after_);
    if (step.verb == Verb::Deliver) moment.unseen = {unseenWrites(step.process, {step.target}, before_).at(0)};
    if (step.verb == Verb::Get && step.process >= 0) moment.unseen = unseenWrites(step.process, {step.target}, before_);
    if (step.verb == Verb::List && step.process >= 0)
      moment.unseen = unseenWrites(step.process, catalog.names(step.kind), before_);
  }

  void noteQueues(Moment& moment, std::size_t index) {
    if (moment.step.verb == Verb::Reconcile) {
      const auto cause = causes_.extract({moment.step.agent, moment.step.request});
      if (!cause.empty()) moment.wokenBy = cause.mapped();
    }
    for (int agent = 0; agent < std::ssize(lowered_.agents); ++agent) {
      const Agent& controller = lowered_.agents[agent];
      if (!controller.queue) continue;
      for (const Name name : controller.queue->names()) {
        const Expr queued = controller.queue->queued(name);
        if (before_.holds(queued) || !after_.holds(queued)) continue;
        causes_.erase({agent, name});
        // With lag, a write queues a name only by pushing out some older event, and which one is not known here.
        const bool direct =
            moment.step.agent == noAgent || (lowered_.design.budgets[Fault::Lag] == 0 && moment.wrote());
        if (direct) causes_[{agent, name}] = moment.step.verb == Verb::Deliver ? moment.unseen[0] : index;
      }
    }
  }

  const LoweredModel& lowered_;
  const Replay& replay_;
  Interpreter before_;
  Interpreter after_;
  std::vector<Moment> moments_;
  std::map<Name, std::vector<std::size_t>> writes_;
  /// By controller and name.
  std::map<std::pair<int, Name>, std::size_t> causes_;
};

/// The first write by somebody else to what was read, if the reader goes on to act after it.
std::optional<std::size_t> overtaker(const LoweredModel& lowered, const std::vector<Moment>& moments,
                                     std::size_t read) {
  const Step& reader = moments[read].step;
  std::optional<std::size_t> write;
  for (std::size_t index = read; index < moments.size(); ++index) {
    const Moment& later = moments[index];
    const bool sameThread = later.step.agent == reader.agent && later.step.request == reader.request;
    const bool acts = isWrite(later.step.verb) || !later.assignments.empty() || !later.mistakes.empty();
    if (sameThread && acts && write) return write;
    const bool crashed =
        (later.step.verb == Verb::Restart || later.step.verb == Verb::Rewind) && later.step.process == reader.process;
    const bool readsAgain =
        index > read && isRead(later.step.verb) && later.traceStep.target == moments[read].traceStep.target;
    if (crashed || (sameThread && (later.returned || readsAgain))) break;
    if (sameThread || write || !later.wroteValues()) continue;
    if (isList(reader.verb) ? lowered.catalog().object(later.step.target).kind == reader.kind
                            : later.step.target == reader.target)
      write = index;
  }
  return std::nullopt;
}

/// Only releases whose collector deletes without a version precondition have a step in which it decides.
void noteIgnoredWrite(std::vector<Moment>& moments, std::size_t collect) {
  std::optional<std::size_t> write;
  for (std::size_t index = collect; index-- > 0;) {
    Moment& earlier = moments[index];
    if (earlier.step.target != moments[collect].step.target) continue;
    if (earlier.step.verb == Verb::Collect) return;
    if (earlier.step.verb == Verb::Decide) {
      earlier.overtakenBy = moments[collect].ignores = write;
      return;
    }
    if (earlier.wroteValues() && isWrite(earlier.step.verb)) write = index;
  }
}

}  // namespace

std::vector<Moment> momentsOf(const LoweredModel& lowered, const Replay& replay) {
  std::vector<Moment> moments = EffectReader(lowered, replay).run();
  for (std::size_t index = 0; index < moments.size(); ++index) {
    Moment& moment = moments[index];
    if (isRead(moment.step.verb) && moment.step.loss == Loss::None && moment.unseen.empty())
      moment.overtakenBy = overtaker(lowered, moments, index);
    if (moment.step.verb == Verb::Collect && moment.wrote()) noteIgnoredWrite(moments, index);
  }
  return moments;
}

}  // namespace probate
