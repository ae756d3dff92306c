#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/system/goal.h"
#include "model/system/stepper.h"

namespace probate {

/// Follows one run step by step, and notices when it meets a goal. A long run is no verdict on a FairCycle goal: it has
/// to come to rest, or to repeat a state with a fair stretch in between.
class RunMonitor {
 public:
  RunMonitor(Stepper& stepper, std::vector<Goal> goals);

  void restart();
  void take(int command);

  [[nodiscard]] const Stepper& stepper() const { return stepper_; }
  [[nodiscard]] const std::vector<int>& commands() const { return commands_; }
  /// Whether only faults are possible.
  [[nodiscard]] bool atRest() const { return atRest_; }
  [[nodiscard]] bool repeatsState() const { return visits_.back().previous != never; }
  [[nodiscard]] bool closesFairCycle() const { return closesFairCycle_; }

  /// The goals met since the restart, in order.
  [[nodiscard]] const std::vector<int>& goalsMet() const { return goalsMet_; }
  /// The run up to where it first met the goal.
  [[nodiscard]] Path runTo(int goal) const;
  [[nodiscard]] Cost costTo(int goal) const { return meetings_[goal]->cost; }

  /// The enabled command, not a fault, whose task has waited longest. `pick` chooses among that task's commands.
  [[nodiscard]] int fairestCommand(std::uint64_t pick) const;

 private:
  static constexpr int never = -1;

  struct Visit {
    std::uint64_t hash;
    /// The last time before that the run was in this state.
    int previous;
  };
  /// Times count states, and a step has the time of the state that it leaves.
  struct TaskHistory {
    int taken = never;
    int enabled = never;
    int enabledSince = never;
  };
  struct Meeting {
    Cost cost;
    std::optional<std::size_t> loopStart;
  };

  [[nodiscard]] int now() const { return static_cast<int>(commands_.size()); }
  void observeState();
  void recordVisit();
  void observeCycles();
  [[nodiscard]] bool isFairSince(int time) const;
  void meet(int goal, std::optional<std::size_t> loopStart = std::nullopt);

  Stepper& stepper_;
  const System& system_;
  std::vector<Goal> goals_;
  std::vector<int> stateGoals_;
  std::vector<std::vector<int>> goalsBySignal_;
  std::vector<int> taskBySignal_;

  std::vector<int> commands_;
  int faults_ = 0;
  std::vector<StateWord> states_;
  std::vector<Visit> visits_;
  /// Open addressing: the latest time of each state, or `never`.
  std::vector<int> latestVisit_;
  std::vector<TaskHistory> tasks_;
  /// For a FairCycle goal, when its condition was last true or its signal last raised.
  std::vector<int> lastInGoal_;
  std::vector<std::optional<Meeting>> meetings_;
  std::vector<int> goalsMet_;
  bool atRest_ = false;
  bool closesFairCycle_ = false;
};

}  // namespace probate
