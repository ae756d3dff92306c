#pragma once

#include <string>

#include "reports/results/results.h"

namespace probate {

/// A test suite for each model, and a test case for each variant and property.
std::string junitReport(const Report& report);

}  // namespace probate
