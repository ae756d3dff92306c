#pragma once

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

/// Looks for what the verdicts leave unsaid: caveats and blind spots. `parts` are the engines' reports. A limit ends
/// this quietly, and changes no verdict.
void followUp(const std::vector<Model>& models, std::vector<Report>& parts, Limits& limits, int threads);

}  // namespace probate
