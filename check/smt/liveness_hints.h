#pragma once

#include <limits>
#include <vector>

#include "check/smt/cube.h"
#include "model/system/goal.h"

namespace probate {

class SampleGraph;

/// A guess at why a FairCycle goal has no fair cycle. LivenessMonitor turns it into a safety property, so a wrong guess
/// costs time and never a verdict.
struct LivenessHints {
  static constexpr int endless = std::numeric_limits<int>::max();

  /// Conditions that become false, and not true again unless one of an earlier level changes. So steps that change any
  /// of them, the *progress* steps, run out.
  std::vector<std::vector<Cube>> levels;
  /// The tasks whose fairness matters.
  std::vector<int> tasks;
  /// Between progress steps, the most times that the goal is met and then each of those tasks gets a turn.
  int rounds = 0;

  bool operator==(const LivenessHints&) const = default;
};

/// Hints that fit the steps of the graph. If it seems to have a fair cycle, they have all tasks and endless rounds.
LivenessHints guessHints(const System& system, const Goal& goal, const SampleGraph& graph, bool keepsAllTasks,
                         Limits& limits);

}  // namespace probate
