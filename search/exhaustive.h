#pragma once

#include "properties/goal.h"

namespace probate {

/// Visits the reachable states, first by the number of faults and then breadth first, and looks for fair cycles among
/// them. So the first run that it finds to a goal is the cheapest, and it stops early once it has one for each.
Exploration searchExhaustively(const System& system, const std::vector<Goal>& goals, Limits& limits, int threads = 1);

}  // namespace probate
