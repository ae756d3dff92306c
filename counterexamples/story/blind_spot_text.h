#pragma once

#include "counterexamples/story/run.h"

namespace probate {

/// What a run shows that no property forbids, in a sentence, and the line at which it happens.
std::pair<std::string, Place> blindSpotText(const Run& run, const Violation& violation);

}  // namespace probate
