#pragma once

#include <functional>
#include <vector>

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

/// Throws InputError if a setting or property is known to none of the models.
void requireKnown(const std::vector<Model>& models, const Selection& selection);

/// Lists a model's variants and properties, with every verdict unknown. Throws InputError for what it can already see
/// is wrong. Once `isStopped`, the other variants are listed as they come, and must not be checked.
ModelResult planCheck(const Model& model, const Selection& selection, const std::function<bool()>& isStopped = {});

Declarations declarationsOf(const Model& model);

}  // namespace probate
