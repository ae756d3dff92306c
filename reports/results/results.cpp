#include "reports/results/results.h"

#include <algorithm>

namespace probate {

bool Result::hasOtherNeeds() const {
  return counterexample && expectedNeeds && *expectedNeeds != std::set(needs.begin(), needs.end());
}

Standing Result::standing() const {
  if (!hasOtherNeeds()) return standingOf(verdict, expectedViolated, isPossible);
  // An engine that misses the run with fewer faults has shown nothing.
  const auto isNeeded = [this](Fault fault) { return std::count(needs.begin(), needs.end(), fault) > 0; };
  return !needsAreProved && std::all_of(expectedNeeds->begin(), expectedNeeds->end(), isNeeded) ? Standing::Open
                                                                                                : Standing::Unexpected;
}

bool VariantResult::allHold() const {
  return countOf(Verdict::Holds) > 0 && countOf(Verdict::Holds) + countOf(Verdict::Ignored) == results.size();
}

std::size_t VariantResult::countOf(Verdict verdict) const {
  return std::count_if(results.begin(), results.end(), [&](const Result& result) { return result.verdict == verdict; });
}

Variant withBudgets(const VariantResult& outcome, const Budgets& budgets) {
  Variant variant = outcome.variant;
  for (const Fault fault : allFaults) {
    if (budgets[fault] != outcome.budgets[fault]) variant.budgets[fault] = budgets[fault];
  }
  return variant;
}

Variant withOne(const VariantResult& outcome, Fault fault) {
  Variant variant = outcome.variant;
  variant.budgets[fault] = 1;
  return variant;
}

std::vector<const Report*> enginesOf(const Report& report) {
  std::vector<const Report*> engines;
  engines.reserve(report.parts.size());
  for (const Report& part : report.parts) engines.push_back(&part);
  if (engines.empty()) engines.push_back(&report);
  return engines;
}

Standing standingOf(const VariantResult& variant) {
  Standing worst = Standing::AsExpected;
  for (const Result& result : variant.results) worst = worseOf(worst, result.standing());
  return worst;
}

Standing standingOf(const ModelResult& checked) {
  Standing worst = Standing::AsExpected;
  for (const VariantResult& variant : checked.variants) worst = worseOf(worst, standingOf(variant));
  return worst;
}

Standing standingOf(const Report& report) {
  Standing worst = Standing::AsExpected;
  for (const ModelResult& checked : report.models) worst = worseOf(worst, standingOf(checked));
  if (report.test) return worseOf(worst, standingOf(report.test->outcome));
  if (!report.audit) return worst;
  for (const Finding& finding : report.audit->findings) {
    if (report.audit->fails(finding)) return Standing::Unexpected;
  }
  return worst;
}

}  // namespace probate
