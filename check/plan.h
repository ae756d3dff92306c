#pragma once

#include <vector>

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

/// Throws InputError if a setting or property is known to none of the models.
void requireKnown(const std::vector<Model>& models, const Selection& selection);

/// Lists a model's variants and properties, with no results yet. Throws InputError for what it can already see is
/// wrong.
ModelResult planCheck(const Model& model, const Selection& selection);

Declarations declarationsOf(const Model& model);

}  // namespace probate
