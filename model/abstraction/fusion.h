#pragma once

// What the reductions that make an abstraction have in common.

#include <set>

#include "model/lowering/lowered_model.h"
#include "model/system/abstraction.h"
#include "model/system/expr_walk.h"

namespace probate {

/// An abstraction in the making. It starts as a copy of the lowered system, and shares its variables.
struct Fusion {
  LoweredModel& lowered;
  /// The signals that decide a verdict. A step that can raise one has to stay where it is.
  const std::set<int>& decisive;
  Abstraction abstraction;
  Rewriter rewriter;

  [[nodiscard]] const Step& stepOf(const Command& command) const { return lowered.transitions.steps[command.origin]; }
  [[nodiscard]] bool isInvisible(const Command& command) const;
  /// Whether it only moves its thread on and gives constants to that thread's locals, and to `alsoSets`.
  [[nodiscard]] bool isPrivate(const Command& command, Expr alsoSets = {}) const;
  /// The only command with which a thread starts, or null.
  [[nodiscard]] const Command* soleStartOf(int thread) const;

  /// One step that does `first` and then `second`, and otherwise passes for `second`.
  Command joined(const Command& first, Command second);
  /// Gives a command to another task. It still counts as a turn of the one that it had.
  void handOver(Command& command, int task) const;
};

/// A cache takes an event that wakes nobody only when a read can tell the difference.
void deliverLazily(Fusion& fusion);
/// A reconcile starts in the same step as its first call.
void fuseReconcileStarts(Fusion& fusion);
/// An actor whose first step nobody can notice has taken it already.
void startActorsAtOnce(Fusion& fusion);

}  // namespace probate
