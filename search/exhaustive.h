#pragma once

#include "properties/goal.h"

namespace probate {

/// Visits every reachable state, breadth first, and then looks for fair cycles among them. Each run that it proposes
/// has the fewest faults, and then the fewest steps. It stops early once no run can be bettered.
Exploration searchExhaustively(const System& system, const std::vector<Goal>& goals, Limits& limits);

}  // namespace probate
