#pragma once

#include <vector>

#include "base/limits.h"
#include "check/exhaustive/symmetry.h"
#include "model/system/stepper.h"

namespace probate {

/// The commands of a run through stored states, which leaves the stepper at its end. With a symmetry, some of those
/// states have been sorted, and the run goes through the real ones that they stand for.
std::vector<int> commandsAlong(const std::vector<PackedState>& path, Stepper& stepper, const Symmetry* symmetry,
                               Limits& limits);

}  // namespace probate
