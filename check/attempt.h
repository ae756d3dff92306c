#pragma once

#include "check/engines.h"
#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

/// Runs the engine once on a variant, and replays what it proposes. The results have no expectations and no needs.
VariantResult attempt(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                      const SearchMethod& method, Limits& limits, bool withCoverage);

}  // namespace probate
