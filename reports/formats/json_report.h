#pragma once

#include <string>

#include "reports/results/results.h"

namespace probate {

/// The format of docs/command-line.md. Members may be added, but none may change.
std::string jsonReport(const Report& report);

}  // namespace probate
