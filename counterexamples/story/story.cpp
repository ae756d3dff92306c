#include "counterexamples/story/story.h"

#include <algorithm>
#include <utility>

#include "counterexamples/story/object_text.h"
#include "counterexamples/story/step_effects.h"
#include "counterexamples/story/summary.h"

namespace probate {
namespace {

bool isFault(const Moment& moment) { return moment.step.loss != Loss::None || moment.step.verb >= Verb::Restart; }

bool isStale(const Moment& moment) { return isRead(moment.step.verb) && !moment.unseen.empty(); }

bool matters(const Moment& moment) {
  const bool alreadyGone = moment.step.verb == Verb::Delete && moment.reply == ErrorCode::NotFound;
  const bool refused = isWrite(moment.step.verb) && moment.reply != ErrorCode::None && !alreadyGone;
  return moment.wroteValues() || refused || isFault(moment) || isStale(moment) || moment.overtakenBy ||
         moment.step.verb == Verb::Decide || !moment.assignments.empty() || !moment.mistakes.empty();
}

bool sameThread(const Moment& a, const Moment& b) {
  return a.step.agent == b.step.agent && a.step.request == b.step.request;
}

/// The reconcile that reads too early is the heart of most races, and a reader asks why it ran at all.
void showWakeUp(const std::vector<Moment>& moments, std::size_t read, std::vector<bool>& shown) {
  for (std::size_t index = read; index-- > 0;) {
    if (moments[index].step.verb != Verb::Reconcile || !sameThread(moments[index], moments[read])) continue;
    const std::optional<std::size_t> cause = moments[index].wokenBy;
    if (cause && !sameThread(moments[*cause], moments[read])) shown[index] = true;
    return;
  }
}

std::vector<bool> chooseShown(const std::vector<Moment>& moments, std::optional<std::size_t> loopStart,
                              bool lastStepViolates) {
  std::vector<bool> shown(moments.size());
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const Moment& moment = moments[index];
    const bool callInLoop = loopStart && index >= *loopStart && moment.step.agent >= 0 &&
                            (moment.step.verb != Verb::Reconcile || moment.returned);
    shown[index] = matters(moment) || callInLoop;
    if (moment.overtakenBy) showWakeUp(moments, index, shown);
  }
  // A change of field managers alone is shown only if another step speaks of it.
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const Moment& moment = moments[index];
    if (!shown[index]) continue;
    for (const std::size_t write : moment.unseen) shown[write] = true;
    for (const auto& write : {moment.overtakenBy, moment.wokenBy, moment.conflictsWith}) {
      if (write) shown[*write] = true;
    }
  }
  if (lastStepViolates && !shown.empty()) shown.back() = true;
  const auto part = shown.begin() + static_cast<std::ptrdiff_t>(loopStart.value_or(0));
  if (std::count(part, shown.end(), true) == 0) std::fill(part, shown.end(), true);
  return shown;
}

Trouble troubleOf(const Moment& moment) {
  if (isFault(moment)) return Trouble::Fault;
  if (isStale(moment)) return Trouble::Stale;
  return moment.overtakenBy ? Trouble::Outdated : Trouble::None;
}

Traffic exchangeOf(const LoweredModel& lowered, const Step& step) {
  if (isRead(step.verb)) {
    const int kind = step.target == 0 ? step.kind : lowered.catalog().object(step.target).kind;
    return kind != anyKind && lowered.readsCache(step.process, step.verb, kind) ? Traffic::CachedRead : Traffic::Read;
  }
  if (step.verb == Verb::Deliver) return Traffic::Event;
  if (step.verb == Verb::Examine || step.verb == Verb::Decide) return Traffic::Read;
  return isWrite(step.verb) || step.agent == collectorAgent ? Traffic::Write : Traffic::None;
}

/// Follows the server's objects and the model's variables through a run.
class Chronicle {
 public:
  explicit Chronicle(const LoweredModel& lowered) : lowered_(lowered), interpreter_(lowered.transitions.system) {}

  StoryChange moveTo(const Valuation& state) {
    interpreter_.moveTo(state);
    StoryChange change;
    for (const Name name : lowered_.catalog().names()) {
      const ObjectView now = stateOf(lowered_, name, interpreter_);
      const ObjectView before = std::exchange(objects_[name], now);
      if (now != before && (now.exists || before.exists)) change.objects.push_back(now);
    }
    for (std::size_t i = 0; i < lowered_.variables.size(); ++i) {
      const std::string now = variableText(lowered_, i, interpreter_);
      if (std::exchange(variables_[i], now) == now) continue;
      const VariableDeclaration& declared = lowered_.design.model.variables[i];
      const std::string holder =
          declared.controller ? lowered_.design.model.agents[*declared.controller].name.text + "." : "";
      change.variables[holder + declared.name.text] = now;
    }
    return change;
  }

 private:
  const LoweredModel& lowered_;
  Interpreter interpreter_;
  std::map<Name, ObjectView> objects_;
  std::map<std::size_t, std::string> variables_;
};

}  // namespace

Story tell(const Problem& problem, const Property& property, const Replay& replay) {
  const LoweredModel& lowered = *problem.lowered;
  std::vector<Moment> moments = momentsOf(lowered, replay);
  const std::vector<bool> shown =
      chooseShown(moments, replay.run.loopStart, problem.goals[property.goals[0]].kind != Goal::Kind::FairCycle);
  int number = 0;
  for (std::size_t index = 0; index < moments.size(); ++index) moments[index].number = shown[index] ? ++number : 0;

  Chronicle chronicle(lowered);
  Story story{.start = chronicle.moveTo(replay.states[0]), .loopStart = replay.run.loopStart};
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const Moment& moment = moments[index];
    story.steps.push_back({moment.traceStep.by, actionOf(moment.traceStep), outcomeText(lowered, moments, index),
                           moment.mistakes.empty() ? moment.step.line : moment.mistakes[0]->line, moment.number,
                           troubleOf(moment), exchangeOf(lowered, moment.step),
                           chronicle.moveTo(replay.states[index + 1])});
    // Which reconcile it is matters only where there can be several.
    const bool several = moment.step.agent >= 0 && moment.step.request != 0 &&
                         lowered.catalog().kindOf(moment.step.request).objects.size() > 1;
    if (several && moment.step.verb != Verb::Reconcile && moment.step.target != moment.step.request) {
      story.steps.back().action += " for " + moment.traceStep.request;
    }
  }
  summarise(problem, property, replay, moments, story);
  return story;
}

}  // namespace probate
