#pragma once

#include <optional>

#include "model/system/abstraction.h"
#include "model/system/goal.h"

namespace probate {

/// Fills in the steps that a run of an abstraction implies, so that it meets the goal in the system itself. Nothing if
/// a fixed effort finds no way to.
std::optional<Path> lift(const Abstraction& abstraction, const Path& run, const System& system, const Goal& goal,
                         Limits& limits);

}  // namespace probate
