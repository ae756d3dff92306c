#pragma once

#include <string>

#include "reports/results/results.h"

namespace probate {

/// SARIF 2.1.0: a result for each violation, surprise and warning, with stories as code flows.
std::string sarifReport(const Report& report);

}  // namespace probate
