#pragma once

#include <vector>

#include "model/system/system.h"

namespace probate {

/// All the variables of a system, in groups from the top of a decision diagram to its bottom. Any grouping gives the
/// same verdicts; a good one keeps variables that depend on each other close together.
using Levels = std::vector<std::vector<int>>;

struct LevelledSystem {
  System system;
  Levels levels;
};

}  // namespace probate
