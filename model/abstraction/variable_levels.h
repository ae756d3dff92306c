#pragma once

#include "model/lowering/lowered_model.h"
#include "model/system/levels.h"

namespace probate {

/// For a system that was made from the lowered one.
Levels levelsOf(const LoweredModel& lowered, const System& system);

}  // namespace probate
