#pragma once

#include <string>

#include "reports/formats/style.h"
#include "reports/results/results.h"

namespace probate {

/// The verdicts of variants against properties, and under them what each verdict promises.
std::string matrixText(const Report& report, const ModelResult& checked, const Style& style);

}  // namespace probate
