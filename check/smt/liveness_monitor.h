#pragma once

#include "check/smt/liveness_hints.h"
#include "check/smt/shared_update.h"

namespace probate {

/// k-liveness: a system with flags that count rounds, and the states in which the hints have failed.
///
/// If those cannot be reached, no fair cycle meets the goal. Progress steps run out, since each lowers, in
/// lexicographic order, the numbers of true conditions on the levels. After the last of them, a fair run that met the
/// goal for ever would complete rounds for ever, and the count has a bound.
struct LivenessMonitor {
  /// The original's variables and commands keep their indexes, and each of its runs is still a run.
  System system;
  Expr hintsFail;
  /// Of the flags.
  SharedUpdate update;
};

LivenessMonitor monitorFor(const System& system, const Goal& goal, const LivenessHints& hints);

}  // namespace probate
