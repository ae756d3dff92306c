#pragma once

#include "generators/scripts/recording.h"

namespace probate {

/// A numbered line for each step of a recording: who called what, the reply, and which other calls were under way.
std::vector<std::string> stepLines(const Recording& recording);

}  // namespace probate
