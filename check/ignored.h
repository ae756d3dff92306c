#pragma once

// The properties that an `ignore ... if` turns off in one variant.

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

std::vector<std::string> withoutIgnored(const Model& model, const Variant& variant,
                                        std::vector<std::string> properties);

/// Gives an outcome a result for each of these that `withoutIgnored` has left out, in its place.
void addIgnored(const Model& model, const std::vector<std::string>& properties, VariantResult& outcome);

}  // namespace probate
