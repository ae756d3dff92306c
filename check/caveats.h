#pragma once

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

/// The budgets that are zero only because neither the model nor `--set` names them.
std::vector<Fault> undecidedBudgets(const Model& model, const Variant& variant);

/// Briefly tries one such fault on some properties that hold. Returns those that it breaks, or nothing if the model is
/// too large to try. Throws LimitReached.
std::optional<std::set<std::string>> brokenBy(Fault fault, const Model& model, const VariantResult& outcome,
                                              const std::vector<std::string>& properties, Limits& limits);

}  // namespace probate
