#pragma once

#include "model/system/abstraction.h"
#include "model/system/goal.h"

namespace probate {

/// Decides each goal, and gives the cheapest run to those that can be met. If there is an abstraction of the system,
/// that is searched first, and the system itself only for the runs that are to be told.
Exploration searchExhaustively(const System& system, std::optional<Abstraction> abstraction,
                               const std::vector<Goal>& goals, Limits& limits, int threads = 1);

}  // namespace probate
