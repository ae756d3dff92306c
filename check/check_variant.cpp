// Checks one variant, and then works out what each violation needs: `findNeeds` checks again with one budget after
// another at zero, and keeps each zero that the violation survives.

#include "check/check_variant.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "check/ignored.h"
#include "check/needed_causes.h"
#include "model/lowering/design.h"

namespace probate {
namespace {

/// A violation whose faults are being taken away one kind at a time.
struct Inquiry {
  Result& result;
  /// The budgets that it has done without, and a run that does.
  std::map<Fault, int> budgets;
  Counterexample run;
};

void tryWithout(Fault fault, const std::vector<Inquiry*>& inquiries, const Model& model, Variant variant,
                const SearchMethod& method, Limits& limits) {
  variant.budgets = inquiries[0]->budgets;
  variant.budgets[fault] = 0;
  std::vector<std::string> properties;
  properties.reserve(inquiries.size());
  for (const Inquiry* inquiry : inquiries) properties.push_back(inquiry->result.property);
  VariantResult outcome = attempt(model, variant, properties, method, limits, false);
  for (std::size_t i = 0; i < inquiries.size(); ++i) {
    Inquiry& inquiry = *inquiries[i];
    if (outcome.results[i].counterexample) {
      inquiry.budgets = variant.budgets;
      inquiry.run = std::move(*outcome.results[i].counterexample);
      offerRunWithout(fault, inquiry.run, *inquiry.result.counterexample);
    } else {
      inquiry.result.needs.push_back(fault);
      if (outcome.results[i].verdict != Verdict::Holds) inquiry.result.needsAreProved = false;
      if (outcome.results[i].verdict == Verdict::Unknown) inquiry.result.needsAreMinimal = false;
    }
  }
}

/// Zeroes each budget in turn, and keeps each zero at which the engine still finds the violation.
void findNeeds(const Model& model, VariantResult& outcome, const SearchMethod& method, Limits& limits) {
  std::vector<Inquiry> inquiries;
  for (Result& result : outcome.results) {
    if (result.counterexample) inquiries.push_back({result, outcome.variant.budgets, *result.counterexample});
  }
  for (const Fault fault : faultsRarestFirst) {
    if (outcome.budgets[fault] == 0) continue;
    std::map<std::map<Fault, int>, std::vector<Inquiry*>> byBudgets;
    for (Inquiry& inquiry : inquiries) {
      // A run that has no such fault is a run without that budget already. A bound is no step, so it has to be tried.
      if (isCounted(fault) && !inquiry.run.uses.contains(fault)) {
        inquiry.budgets[fault] = 0;
      } else {
        byBudgets[inquiry.budgets].push_back(&inquiry);
      }
    }
    for (const auto& entry : byBudgets) tryWithout(fault, entry.second, model, outcome.variant, method, limits);
  }
  // A limit can stop the search without one fault, and a later run then turn out not to use it.
  for (Inquiry& inquiry : inquiries) {
    std::erase_if(inquiry.result.needs,
                  [&](Fault fault) { return isCounted(fault) && !inquiry.run.uses.contains(fault); });
    if (inquiry.result.needs.empty()) inquiry.result.needsAreMinimal = true;
  }
}

std::string limitText(const VariantResult& outcome, const Limits& limits) {
  const std::string cause = causeOf(*outcome.limit, limits);
  if (outcome.queries > 0) return fmt::format("{} after {}", cause, counted(outcome.queries, "solver call"));
  if (outcome.states == 0 && outcome.statesInSets == 0) return cause + " before it began";
  return fmt::format("{} after {}", cause,
                     outcome.runs > 0 ? counted(outcome.runs, "run") : counted(outcome.states, "state"));
}

}  // namespace

std::string causeOf(const LimitReached& limit, const Limits& limits) {
  switch (limit.kind) {
    case LimitReached::Kind::Deadline: return "stopped by the time limit (--timeout)";
    case LimitReached::Kind::Memory:
      return fmt::format("stopped by the memory limit of {} MiB (--memory)", limits.memoryBytes() >> 20U);
    case LimitReached::Kind::Solver: return "Z3 answered \"unknown\"";
    case LimitReached::Kind::Interrupt: break;
  }
  return "interrupted";
}

VariantResult checkVariant(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                           const SearchMethod& method, Limits& limits) {
  VariantResult outcome = attempt(model, variant, withoutIgnored(model, variant, properties), method, limits, true);
  findNeeds(model, outcome, method, limits);
  keepNeededCauses(model, outcome, limits);
  Design design = resolveDesign(model, variant);
  const auto expected = expectedViolations(design);
  for (Result& result : outcome.results) {
    result.expectedViolated = expected.contains(result.property);
    if (result.expectedViolated) result.expectedNeeds = expected.at(result.property);
    result.isCertified = !result.certificate.empty();
    if (result.verdict == Verdict::Unknown && result.reason.empty()) result.reason = limitText(outcome, limits);
  }
  addIgnored(model, properties, outcome);
  return outcome;
}

}  // namespace probate
