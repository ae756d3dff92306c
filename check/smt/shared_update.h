#pragma once

#include <vector>

#include "model/system/system.h"

namespace probate {

/// Assignments that a system's first commands all make, and that differ only in a few conditions, the *inputs*. The
/// commands have them written out too, but a formula is far smaller if it has them once.
struct SharedUpdate {
  /// By command, and then by input.
  std::vector<std::vector<Expr>> inputs;
  /// These read the inputs as variables that follow the system's own.
  std::vector<Assignment> assignments;
};

}  // namespace probate
