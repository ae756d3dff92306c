#pragma once

#include <functional>

#include "model/system/abstraction.h"
#include "model/system/goal.h"
#include "model/system/levels.h"
#include "reports/results/request.h"

namespace probate {

/// All that an engine is given.
struct Query {
  const System& system;
  const std::vector<Goal>& goals;
  /// These build the system's two abstractions, for an engine that uses them. If one is too large, the first gives
  /// nothing and the second throws SystemTooLarge.
  std::function<std::optional<Abstraction>()> abstraction;
  std::function<LevelledSystem()> unordered;
};

/// An engine with its options.
struct SearchMethod {
  /// Throws Overflow.
  std::function<Exploration(const Query&, Limits&)> explore;
  /// Whether the engine runs on a reduced system. Runs are replayed on the unreduced one either way.
  bool reduce = true;
  bool usesAbstraction = false;
};

/// `threads` are for one variant.
SearchMethod methodFor(Engine engine, const CheckRequest& request, int threads = 1, bool reduce = true);

}  // namespace probate
