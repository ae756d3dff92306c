#pragma once

#include "cluster/audit/snapshot/collector_turn.h"
#include "cluster/audit/snapshot/ownership.h"

namespace probate::audit {

/// Where the collector leaves an object.
struct Fate {
  enum class Tie { Cut, Loose, Blocking };

  Condition condition;
  /// What has become of each of its references.
  std::vector<Tie> ties;
  /// By the collector, which no Terminating object is.
  bool isDeleted = false;
  bool orphansDependents = false;
  /// It is waiting for its dependents, and the input has none that blocks it. It is taken to have one that does.
  bool awaitsUnseen = false;
  /// It, or something that it waits for, is in that case.
  bool restsOnUnseen = false;
  /// The collector's workers race here, and this is one outcome.
  bool isRacy = false;
};

/// The snapshot once the garbage collector has nothing left to do, if no operator acts meanwhile. An owner that is out
/// of sight is taken to exist.
std::vector<Fate> forecast(const Snapshot& snapshot, const Ownership& ownership);

}  // namespace probate::audit
