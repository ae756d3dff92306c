// Adds the monitor's flags to every command; liveness_monitor.h has the argument. A round begins when the goal is met,
// and is complete once each watched task has had a turn or is owed none. A progress step resets the count of rounds.
// Start at `MonitorBuilder::update`.

#include "check/smt/liveness_monitor.h"

#include <algorithm>

#include "check/smt/questions.h"

namespace probate {
namespace {

class MonitorBuilder {
 public:
  MonitorBuilder(const System& original, const Goal& goal, const LivenessHints& hints)
      : system_(original), goal_(goal), hints_(hints) {
    broken_ = addFlag("levelsBroken");
    inRound_ = addFlag("inRound");
    for (int round = 0; round <= hints.rounds; ++round) rounds_.push_back(addFlag("rounds>" + std::to_string(round)));
    for (const int task : hints.tasks) {
      const std::string& name = original.tasks[task].name;
      watched_.push_back({task, isEnabled(original, task), addFlag("hadTurn." + name),
                          original.tasks[task].strong ? addFlag("waived." + name) : Expr()});
    }
  }

  LivenessMonitor build() {
    // A strong task is fair if it is taken for ever, or from some point never enabled. The monitor guesses that point.
    Expr waiversHold = 1;
    for (const Watched& each : watched_) waiversHold = waiversHold && !(each.waived && each.enabled);
    SharedUpdate shared;
    for (Command& command : system_.commands) {
      for (const Assignment& each : update(shared.inputs.emplace_back(inputsOf(command))))
        command.assignments.push_back(each);
      command.guard = command.guard && waiversHold;
    }
    for (const Watched& each : watched_) {
      if (each.waived.isFalse()) continue;
      Command waive{.guard = !each.waived && !each.enabled, .assignments = {{each.waived.variable(), 1}}};
      for (const Expr flag : rounds_) waive.assignments.push_back({flag.variable(), 0});
      for (const Watched& other : watched_) waive.assignments.push_back({other.hadTurn.variable(), 0});
      waive.assignments.push_back({inRound_.variable(), 0});
      system_.commands.push_back(std::move(waive));
    }
    std::vector<Expr> inputs;
    for (int input = 0; input < FirstTurn + std::ssize(watched_); ++input) {
      const int index = static_cast<int>(system_.variables.size()) + input;
      inputs.push_back(system_.pool->intern(Op::Variable, {index}, ValueSet::boolean()));
    }
    shared.assignments = update(inputs);
    return {std::move(system_), broken_ || rounds_.back(), std::move(shared)};
  }

 private:
  /// What the flags need to know of a step. One more input for each watched task says whether it takes its turn.
  enum Input { Progress, BreaksLevels, RaisesGoal, FirstTurn };

  struct Watched {
    int task;
    Expr enabled;
    Expr hadTurn;
    Expr waived;
  };

  /// All are Boolean, so monitors can share their original's pool: a variable's index fixes its node there.
  Expr addFlag(const std::string& name) { return system_.addVariable({"monitor." + name, ValueSet::boolean()}); }

  [[nodiscard]] std::vector<Expr> inputsOf(const Command& command) const {
    Expr progress;
    Expr breaksLevels;
    for (const std::vector<Cube>& level : hints_.levels) {
      Expr changes;
      Expr rises;
      for (const Cube& condition : level) {
        const auto isAssigned = [&](const Membership& each) { return command.assignmentTo(each.variable) != nullptr; };
        if (std::none_of(condition.begin(), condition.end(), isAssigned)) continue;
        Expr before = 1;
        Expr after = 1;
        for (const auto& [variable, values] : condition) {
          const Assignment* assigned = command.assignmentTo(variable);
          before = before && isAmong(system_.variable(variable), values);
          after = after && isAmong(assigned != nullptr ? assigned->value : system_.variable(variable), values);
        }
        changes = changes || differ(before, after);
        rises = rises || (!before && after);
      }
      breaksLevels = breaksLevels || (!progress && rises);
      progress = progress || changes;
    }
    std::vector<Expr> inputs = {progress, breaksLevels, command.raises(goal_.signal)};
    for (const Watched& each : watched_)
      inputs.push_back(command.task == each.task || command.raises(system_.tasks[each.task].signal));
    return inputs;
  }

  [[nodiscard]] std::vector<Assignment> update(const std::vector<Expr>& inputs) const {
    const Expr progress = inputs[Progress];
    const Expr meetsGoal =
        inputs[RaisesGoal] || (goal_.condition == Goal::none ? Expr() : system_.conditions[goal_.condition]);
    const Expr inRound = !progress && (inRound_ || meetsGoal);
    const auto hadTurn = [&](const Watched& each) {
      const Expr taken = inputs[FirstTurn + (&each - watched_.data())];
      return each.hadTurn || taken || (system_.tasks[each.task].strong ? each.waived : !each.enabled);
    };
    Expr completes = inRound;
    for (const Watched& each : watched_) completes = completes && hadTurn(each);

    std::vector<Assignment> assignments;
    const auto assign = [&](Expr flag, Expr value) { assignments.push_back({flag.variable(), value}); };
    assign(broken_, broken_ || inputs[BreaksLevels]);
    assign(inRound_, inRound && !completes);
    for (const Watched& each : watched_) assign(each.hadTurn, inRound && !completes && hadTurn(each));
    for (std::size_t round = 0; round < rounds_.size(); ++round) {
      assign(rounds_[round],
             !progress && (rounds_[round] || (completes && (round == 0 ? Expr(1) : rounds_[round - 1]))));
    }
    return assignments;
  }

  System system_;
  const Goal& goal_;
  const LivenessHints& hints_;
  Expr broken_;
  Expr inRound_;
  /// Flag i says that more than i rounds are complete.
  std::vector<Expr> rounds_;
  std::vector<Watched> watched_;
};

}  // namespace

LivenessMonitor monitorFor(const System& system, const Goal& goal, const LivenessHints& hints) {
  return MonitorBuilder(system, goal, hints).build();
}

}  // namespace probate
