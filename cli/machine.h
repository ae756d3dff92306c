#pragma once

// What the process can learn of its surroundings.

#include <cstddef>

#include "reports/formats/style.h"

namespace probate {

/// Half of the memory that the machine, its control group and its resource limit allow.
std::size_t defaultMemoryLimit();

/// The memory that this process is using, apart from its code. Zero if the system does not say.
std::size_t residentBytes();

int availableCores();

/// Colour and the terminal's width if standard output is one, unless NO_COLOR is set.
Style standardOutputStyle();

}  // namespace probate
