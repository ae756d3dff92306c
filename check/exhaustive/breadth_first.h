#pragma once

#include "check/exhaustive/symmetry.h"
#include "model/system/goal.h"

namespace probate {

struct SearchOptions {
  int threads = 1;
  /// Whether the system is an abstraction. A fair cycle then gets no run, since it may not be a real one.
  bool isAbstraction = false;
  const Symmetry* symmetry = nullptr;
  bool stopsEarly = true;
};

/// Visits the reachable states, first by the number of faults and then breadth first, and looks for fair cycles among
/// them. So the first run that it finds to a goal is the cheapest, and it stops early once it has one for each.
Exploration searchBreadthFirst(const System& system, const std::vector<Goal>& goals, Limits& limits,
                               const SearchOptions& options);

}  // namespace probate
