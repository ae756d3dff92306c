#pragma once

#include "reports/results/results.h"

namespace probate {

/// Signs that a model passes by doing nothing. Something that happens in any variant draws no warning.
std::vector<Warning> vacuityWarnings(const ModelResult& checked);

}  // namespace probate
