#pragma once

#include <string>

#include "base/place.h"
#include "model/system/expr.h"

namespace probate {

/// One replica of an operator. Its metadata caches lag apart from its others, so they count as a process of their own,
/// which has no controllers. A flag that a model has no use for is a constant.
struct Process {
  static constexpr int none = -1;

  std::string name;
  SourceLine line;
  /// It meets no faults, and its caches do not lag.
  bool isReliable = false;
  /// Its index among the model's processes, which its replicas share.
  int declaration = 0;
  /// The process that has its metadata caches; or, if it is that one, the process whose they are.
  int metadata = none;
  int metadataOf = none;

  Expr isRunning = 1;
  /// Whether the controllers that need the lease take work. Without an election it is the same as `isRunning`.
  Expr leads = 1;
  /// It has lost its lease, and does not know yet.
  Expr isDeposed;
  /// Whether its informers run.
  Expr isWatching = 1;

  bool readsOwnWrites = false;
  bool hasSelectors = false;
  /// A mapping function reads its caches, so what an event wakes depends on when it is taken.
  bool mapsByReading = false;

  /// Whether its caches only ever take events and wake controllers, with nothing else to tell when they do.
  [[nodiscard]] bool isPlain() const {
    return metadata == none && metadataOf == none && leads.isTrue() && !readsOwnWrites && !mapsByReading;
  }
};

}  // namespace probate
