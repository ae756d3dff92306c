// Checks a counterexample independently of the engine that proposed it. Each step of the trace is matched to an enabled
// command of the unreduced system, and taken by the plain interpreter. A run that shows a liveness failure must then
// end at rest (judgeRest), or in a loop that can be repeated and is fair (judgeLoop). Start at Replayer::run().

#include "counterexamples/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "counterexamples/replay/command_index.h"

namespace probate {
namespace {

class Replayer {
 public:
  Replayer(const Problem& problem, const Goal& goal, const std::vector<TraceStep>& steps)
      : lowered_(*problem.lowered),
        system_(problem.system()),
        goal_(goal),
        steps_(steps),
        index_(system_),
        interpreter_(system_) {}

  Replay run(std::optional<std::size_t> loopStart) {
    Valuation atLoopStart;
    result_.meetsGoal = goal_.kind == Goal::Kind::Reach && conditionHolds();
    for (std::size_t index = 0; index < steps_.size() && !result_.meetsGoal; ++index) {
      if (index == loopStart) atLoopStart = interpreter_.state();
      const std::optional<int> command = match(index);
      if (!command) return result_;
      const bool raised = interpreter_.raises(*command, goal_.signal);
      interpreter_.take(*command);
      result_.run.commands.push_back(*command);
      result_.meetsGoal =
          goal_.kind == Goal::Kind::Transition ? raised : goal_.kind == Goal::Kind::Reach && conditionHolds();
    }
    result_.reason = "the property is no longer violated by them";
    if (goal_.kind == Goal::Kind::FairCycle && loopStart) {
      if (*loopStart < steps_.size()) interpreter_.moveTo(std::move(atLoopStart));
      judgeLoop(*loopStart);
    }
    if (goal_.kind == Goal::Kind::FairCycle && !loopStart) judgeRest();
    return result_;
  }

 private:
  /// What one or more rounds of the loop do.
  struct Round {
    std::map<int, std::size_t> statesEnabled;
    std::set<int> taken;
    std::size_t states = 0;
    bool meetsGoal = false;
  };

  bool conditionHolds() {
    return goal_.condition != Goal::none && interpreter_.holds(system_.conditions[goal_.condition]);
  }

  [[nodiscard]] const Step& stepOf(int command) const { return lowered_.transitions.steps[command]; }

  std::optional<int> match(std::size_t index) {
    const TraceStep& wanted = steps_[index];
    const std::vector<int> enabled = index_.enabledIn(interpreter_);
    if (const std::optional<int> command = commandFor(lowered_, wanted, enabled, interpreter_)) return command;
    const bool otherChoices = commandFor(lowered_, wanted, enabled, interpreter_, true).has_value();
    result_.misfit = index;
    result_.reason = otherChoices ? "the step now meets other choices of maybe or oneOf" : whyImpossible(wanted);
    return std::nullopt;
  }

  std::string whyImpossible(const TraceStep& wanted) {
    const std::vector<Step>& all = lowered_.transitions.steps;
    if (wanted.by != "gc" && std::none_of(all.begin(), all.end(), [&](const Step& step) {
          return traceStepOf(lowered_, step).by == wanted.by;
        })) {
      return "the model has no controller, actor or process " + wanted.by;
    }
    if (faultOf(wanted.verb, wanted.loss)) return "that fault cannot happen at that point, or its budget is spent";
    if (wanted.verb == Verb::Deliver) return "that event is not the next for the cache, or 'lag' is 0";
    const std::vector<std::string> instead = possibleSteps(wanted.by);
    return instead.empty() ? wanted.by + " has nothing to do at that point"
                           : "at that point, " + enumerate(instead, "or");
  }

  /// The steps other than faults that one party, or with "" anyone, can take.
  std::vector<std::string> possibleSteps(const std::string& by) {
    std::vector<std::string> possible;
    for (const int command : index_.enabledIn(interpreter_)) {
      const TraceStep traceStep = traceStepOf(lowered_, stepOf(command));
      if (system_.commands[command].isFault() || (!by.empty() && traceStep.by != by)) continue;
      const std::string text = fmt::format("{} can take the step '{}' ({})", traceStep.by, actionOf(traceStep),
                                           lowered_.design.model.sources.lineText(stepOf(command).line));
      if (std::count(possible.begin(), possible.end(), text) == 0) possible.push_back(text);
    }
    return possible;
  }

  void judgeRest() {
    const std::vector<std::string> possible = possibleSteps("");
    result_.meetsGoal = possible.empty() && conditionHolds();
    if (!possible.empty()) result_.reason = "the run no longer ends there: " + possible[0];
  }

  /// Values that nothing reads, such as an old UID, can take more than one round to come back.
  void judgeLoop(std::size_t loopStart) {
    constexpr std::size_t mostRounds = 4096;
    result_.run.loopStart = loopStart;
    std::map<Valuation, std::size_t> roundStartingIn;
    while (roundStartingIn.try_emplace(interpreter_.state(), roundStartingIn.size()).second) {
      if (roundStartingIn.size() > mostRounds) {
        result_.reason = "the loop no longer returns to where it started";
        return;
      }
      if (!goRound(loopStart, nullptr)) return;
    }
    Round period;
    for (std::size_t round = roundStartingIn.at(interpreter_.state()); round < roundStartingIn.size(); ++round)
      goRound(loopStart, &period);
    for (const auto& [task, states] : period.statesEnabled) {
      if (period.taken.contains(task) || (!system_.tasks[task].strong && states < period.states)) continue;
      result_.reason =
          fmt::format("the loop is no longer fair: it never lets '{}' take its step", system_.tasks[task].name);
      return;
    }
    result_.meetsGoal = period.meetsGoal;
  }

  bool goRound(std::size_t loopStart, Round* round) {
    for (std::size_t index = loopStart; index < steps_.size(); ++index) {
      const std::optional<int> command = match(index);
      if (!command) {
        result_.reason = "the loop cannot be repeated; " + result_.reason;
        return false;
      }
      if (round != nullptr) tally(*command, *round);
      interpreter_.take(*command);
    }
    return true;
  }

  void tally(int command, Round& round) {
    std::set<int> enabled;
    for (const int each : index_.enabledIn(interpreter_)) enabled.insert(system_.commands[each].task);
    enabled.erase(noTask);
    for (const int task : enabled) ++round.statesEnabled[task];
    for (int task = 0; task < std::ssize(system_.tasks); ++task) {
      if (task == system_.commands[command].task || interpreter_.raises(command, system_.tasks[task].signal))
        round.taken.insert(task);
    }
    ++round.states;
    round.meetsGoal = round.meetsGoal || conditionHolds() || interpreter_.raises(command, goal_.signal);
  }

  const LoweredModel& lowered_;
  const System& system_;
  const Goal& goal_;
  const std::vector<TraceStep>& steps_;
  CommandIndex index_;
  Interpreter interpreter_;
  Replay result_;
};

}  // namespace

Replay replay(const Problem& problem, const Goal& goal, const std::vector<TraceStep>& steps,
              std::optional<std::size_t> loopStart) {
  return Replayer(problem, goal, steps).run(loopStart);
}

}  // namespace probate
