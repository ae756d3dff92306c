#pragma once

#include "counterexamples/story/run.h"
#include "model/lowering/lowered_model.h"
#include "model/system/goal.h"

namespace probate {

/// If the run ends with a controller's write: the first branches after its last read whose other way never leads to
/// that write. Checks of an error are left out.
std::vector<Branch> guardsOfLastStep(const LoweredModel& lowered, const Path& path, const Run& run);

}  // namespace probate
