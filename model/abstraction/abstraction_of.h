#pragma once

#include <set>

#include "model/lowering/lowered_model.h"
#include "model/system/abstraction.h"

namespace probate {

/// The reduced abstraction of a lowered model's system. `decisive` are the signals on which a verdict depends. Throws
/// SystemTooLarge.
Abstraction abstractionOf(LoweredModel& lowered, const std::set<int>& decisive);

}  // namespace probate
