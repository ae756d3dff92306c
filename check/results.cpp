#include "check/results.h"

#include <algorithm>

namespace probate {

bool VariantResult::allHold() const {
  return !results.empty() && std::all_of(results.begin(), results.end(),
                                         [](const Result& result) { return result.verdict == Verdict::Holds; });
}

Variant withBudgets(const VariantResult& outcome, const Budgets& budgets) {
  Variant variant = outcome.variant;
  for (const Fault fault : allFaults) {
    if (budgets[fault] != outcome.budgets[fault]) variant.budgets[fault] = budgets[fault];
  }
  return variant;
}

std::vector<const Report*> enginesOf(const Report& report) {
  std::vector<const Report*> engines;
  for (const Report& part : report.parts) engines.push_back(&part);
  if (engines.empty()) engines.push_back(&report);
  return engines;
}

Standing standingOf(const Report& report) {
  Standing worst = Standing::AsExpected;
  for (const ModelResult& model : report.models) {
    for (const VariantResult& variant : model.variants) {
      for (const Result& result : variant.results) worst = std::max(worst, result.standing());
    }
  }
  return worst;
}

}  // namespace probate
