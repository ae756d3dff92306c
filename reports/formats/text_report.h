#pragma once

#include <string>

#include "reports/formats/style.h"
#include "reports/results/results.h"

namespace probate {

enum class Stories { None, One, All };

struct TextOptions {
  Style style;
  /// How many different stories each property gets.
  Stories stories = Stories::One;
  bool everyStep = false;
};

/// For each model its matrix, stories and warnings, and then the conclusion.
std::string textReport(const Report& report, const TextOptions& options);

}  // namespace probate
