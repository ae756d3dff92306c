#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "check/smt/cube.h"
#include "model/system/goal.h"
#include "model/system/stepper.h"

namespace probate {

/// A guess at why a FairCycle goal has no fair cycle. LivenessMonitor turns it into a safety property, so a wrong guess
/// costs time and never a verdict.
struct LivenessHints {
  /// Conditions that become false, and not true again unless one of an earlier level changes. So steps that change any
  /// of them, the *progress* steps, run out.
  std::vector<std::vector<Membership>> levels;
  /// The tasks whose fairness matters.
  std::vector<int> tasks;
  /// Between progress steps, the most times that the goal is met and then each of those tasks gets a turn.
  int rounds = 0;
};

/// Guesses hints that fit every run that it has been given.
class HintMiner {
 public:
  HintMiner(const System& system, const Goal& goal, Limits& limits)
      : system_(system), goal_(goal), limits_(limits), stepper_(system) {}

  void addRun(const std::vector<int>& commands);
  [[nodiscard]] LivenessHints guess() const;

 private:
  struct Difference {
    int variable;
    int from;
    int to;

    auto operator<=>(const Difference&) const = default;
  };
  struct Observed {
    /// Which of `changeSets_` it makes.
    std::size_t changes = 0;
    bool meetsGoal = false;
    /// The tasks that are owed a turn and do not get it.
    std::vector<int> waiting;
  };
  /// The most rounds in any stretch, and then all of them together.
  using Score = std::pair<int, std::size_t>;

  /// Takes the next level out of the change sets that are not yet progress, and marks those that it makes so.
  [[nodiscard]] std::vector<Membership> nextLevel(std::vector<bool>& isProgress) const;
  [[nodiscard]] Score scoreOf(const std::vector<bool>& isProgress, const std::vector<int>& tasks) const;
  Score chooseTasks(const std::vector<bool>& isProgress, std::vector<int>& tasks) const;

  const System& system_;
  Goal goal_;
  Limits& limits_;
  Stepper stepper_;
  std::map<std::vector<Difference>, std::size_t> changeSets_;
  /// Only those that meet the goal somewhere.
  std::vector<std::vector<Observed>> runs_;
};

}  // namespace probate
