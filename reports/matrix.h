#pragma once

#include <string>

#include "check/results.h"
#include "reports/style.h"

namespace probate {

/// The verdicts of variants against properties, and under them what each verdict promises.
std::string matrixText(const Report& report, const ModelResult& checked, const Style& style);

}  // namespace probate
