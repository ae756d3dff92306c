#pragma once

#include <string>

#include "reports/results/results.h"

namespace probate {

/// One page that needs no other file. Everything but the stepper works without scripts.
std::string htmlReport(const Report& report);

}  // namespace probate
