// Adds the monitor's flags to every command; liveness_monitor.h has the argument. A round begins when the goal is met,
// and is complete once each watched task has had a turn or is owed none. A progress step resets the count of rounds.
// Start at `MonitorBuilder::observe`.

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
    for (Command& command : system_.commands) {
      observe(command);
      command.guard = command.guard && waiversHold;
    }
    for (const Watched& each : watched_) {
      if (each.waived.isFalse()) continue;
      Command waive{.guard = !each.waived && !each.enabled, .assignments = {{each.waived.variable(), 1}}};
      for (const Expr flag : rounds_) waive.assignments.push_back({flag.variable(), 0});
      system_.commands.push_back(std::move(waive));
    }
    return {std::move(system_), broken_ || rounds_.back()};
  }

 private:
  struct Watched {
    int task;
    Expr enabled;
    Expr hadTurn;
    Expr waived;
  };

  /// All are Boolean, so monitors can share their original's pool: a variable's index fixes its node there.
  Expr addFlag(const std::string& name) { return system_.addVariable({"monitor." + name, ValueSet::boolean()}); }

  void observe(Command& command) const {
    Expr progress;
    Expr breaksLevels;
    for (const std::vector<Membership>& level : hints_.levels) {
      Expr changes;
      Expr rises;
      for (const Membership& condition : level) {
        const auto assigned = std::find_if(command.assignments.begin(), command.assignments.end(),
                                           [&](const Assignment& each) { return each.variable == condition.variable; });
        if (assigned == command.assignments.end()) continue;
        const Expr before = isAmong(system_.variable(condition.variable), condition.values);
        const Expr after = isAmong(assigned->value, condition.values);
        changes = changes || differ(before, after);
        rises = rises || (!before && after);
      }
      breaksLevels = breaksLevels || (!progress && rises);
      progress = progress || changes;
    }
    const Expr meetsGoal =
        command.raises(goal_.signal) || (goal_.condition == Goal::none ? Expr() : system_.conditions[goal_.condition]);
    const Expr inRound = !progress && (inRound_ || meetsGoal);
    const auto hadTurn = [&](const Watched& each) {
      const Expr taken = command.task == each.task || command.raises(system_.tasks[each.task].signal);
      return each.hadTurn || taken || (system_.tasks[each.task].strong ? each.waived : !each.enabled);
    };
    Expr completes = inRound;
    for (const Watched& each : watched_) completes = completes && hadTurn(each);

    const auto assign = [&](Expr flag, Expr value) { command.assignments.push_back({flag.variable(), value}); };
    assign(broken_, broken_ || breaksLevels);
    assign(inRound_, inRound && !completes);
    for (const Watched& each : watched_) assign(each.hadTurn, inRound && !completes && hadTurn(each));
    for (std::size_t round = 0; round < rounds_.size(); ++round) {
      assign(rounds_[round],
             !progress && (rounds_[round] || (completes && (round == 0 ? Expr(1) : rounds_[round - 1]))));
    }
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
