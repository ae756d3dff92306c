#pragma once

#include <optional>

#include "check/exhaustive/symmetry.h"
#include "model/system/abstraction.h"
#include "model/system/goal.h"

namespace probate {

/// Checks a guessed exchange against every command and goal, and says where it is a symmetry. Nothing if it cannot be
/// shown to be one anywhere. Which moved task a command belongs to is left out of the check.
std::optional<Swap> provedSwap(const System& system, const Exchange& exchange, const std::vector<Goal>& goals);

}  // namespace probate
