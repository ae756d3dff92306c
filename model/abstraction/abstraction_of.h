#pragma once

#include <set>

#include "model/lowering/lowered_model.h"
#include "model/system/abstraction.h"

namespace probate {

/// The reduced outline of a world's system. `decisive` are the signals on which a verdict depends. Throws
/// SystemTooLarge.
Outline outlineOf(World& world, const std::set<int>& decisive);

}  // namespace probate
