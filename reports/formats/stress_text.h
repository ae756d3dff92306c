#pragma once

#include <string>

#include "reports/formats/writers.h"

namespace probate {

/// How far each property of a model that holds goes on holding, and stories of breaches. Empty without `--stress`.
std::string stressSection(const Report& report, std::size_t model, const TextOptions& options);

}  // namespace probate
