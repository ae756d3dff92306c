#pragma once

// What the process can learn of its surroundings.

#include <cstddef>

#include "reports/formats/style.h"

namespace probate {

/// Half of the memory that the machine, its control group and its resource limit allow.
std::size_t defaultMemoryLimit();

int availableCores();

/// Colour and the terminal's width if standard output is one, unless NO_COLOR is set.
Style standardOutputStyle();

/// Holds Ctrl-C and SIGTERM back, in this thread and in those that it starts, so that a check can stop and still
/// report.
void deferInterrupts();
bool wasInterrupted();

}  // namespace probate
