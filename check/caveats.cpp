#include "check/caveats.h"

#include <algorithm>

#include "check/brief_search.h"

namespace probate {
namespace {

constexpr BriefEffort caveatEffort{.states = 10'000, .runs = 200};

/// Most caveats need no other fault, and without those the same effort reaches much further.
Variant withLittleElse(const VariantResult& outcome, Fault fault) {
  Variant variant = withOne(outcome, fault);
  for (const Fault other : allFaults) {
    if (isCounted(other) && other != fault) variant.budgets[other] = 0;
  }
  if (fault != Fault::LateWrites) return variant;
  const Fault failure = outcome.budgets[Fault::Errors] > 0 ? Fault::Errors : Fault::Restarts;
  variant.budgets[failure] = std::min(1, outcome.budgets[failure]);
  return variant;
}

}  // namespace

std::vector<Fault> undecidedBudgets(const Model& model, const Variant& variant) {
  std::vector<Fault> faults;
  for (const FaultInfo& fault : faultTable) {
    const bool isNamed = std::any_of(model.budgets.begin(), model.budgets.end(),
                                     [&](const BudgetDeclaration& each) { return each.name.text == fault.name; });
    if (fault.byDefault == 0 && !isNamed && !variant.budgets.contains(fault.key)) faults.push_back(fault.key);
  }
  return faults;
}

std::optional<std::set<std::string>> brokenBy(Fault fault, const Model& model, const VariantResult& outcome,
                                              std::vector<std::string> properties, Limits& limits) {
  // The command that would show the story would be refused.
  if (isSkipped(model, withOne(outcome, fault))) return std::nullopt;
  std::set<std::string> broken;
  const auto ask = [&](Problem& problem) {
    if (!problem.lowered->transitions.has(fault)) return;
    for (const std::string& name : properties) {
      // A caveat has no story of its own, so any run will do.
      Property& property = addProperty(problem, name);
      property.isPossible = problem.goals[property.goals[0]].isWitness = true;
    }
  };
  const auto search = [&](const Variant& variant, BriefEffort effort) {
    const BriefOutcome brief = searchBriefly(model, variant, ask, effort, limits);
    for (const Result& result : brief.found) broken.insert(result.property);
    std::erase_if(properties, [&](const std::string& name) { return broken.contains(name); });
    return brief.hasSearched;
  };
  const bool isSmall = outcome.queries == 0 && outcome.states < caveatEffort.states / 2;
  bool hasSearched = false;
  if (!isSmall) hasSearched = search(withLittleElse(outcome, fault), {.states = caveatEffort.states});
  if (!properties.empty() && (isSmall || hasSearched))
    hasSearched =
        search(withOne(outcome, fault), {isSmall ? caveatEffort.states : 0, caveatEffort.runs}) || hasSearched;
  return hasSearched ? std::optional(broken) : std::nullopt;
}

}  // namespace probate
