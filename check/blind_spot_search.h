#pragma once

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

/// Briefly looks for what the properties that hold in a variant overlook. Throws LimitReached.
std::vector<BlindSpotFound> findBlindSpots(const Model& model, const VariantResult& outcome, Limits& limits);

}  // namespace probate
