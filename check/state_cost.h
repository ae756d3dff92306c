#pragma once

#include <algorithm>

#include "model/system/system.h"

namespace probate {

/// A guess at how many times as long a visit to one state takes as in a small system. A state of a large one has more
/// steps, each step has more to work out, and fewer of them can be looked up.
inline std::size_t costOfAState(const System& system) {
  constexpr double smallSystem = 20'000;
  constexpr double highestCost = 50;
  const double size = static_cast<double>(system.variables.size() * system.commands.size()) / smallSystem;
  return static_cast<std::size_t>(std::clamp(size * size, 1.0, highestCost));
}

/// Even building the abstraction for a search one by one then takes longer than a short search.
inline bool isLargeSystem(const System& system) { return costOfAState(system) >= 3; }

}  // namespace probate
