#include "check/caveats.h"

#include <algorithm>

#include "check/brief_search.h"
#include "model/lowering/design.h"

namespace probate {
namespace {

/// About how many states a search one by one would have visited. Sets also hold those that its reductions merge.
std::size_t sizeOf(const VariantResult& outcome) { return std::max(outcome.states, outcome.statesInSets / 3); }

BriefEffort effortFor(Fault fault, const VariantResult& outcome) {
  constexpr std::size_t fewestStates = 8'000;
  constexpr std::size_t tooFewToAbstract = 300;
  // A caveat matters most where nothing else is wrong, and a larger variant needs a longer look.
  const std::size_t states =
      outcome.allHold() ? std::clamp<std::size_t>(sizeOf(outcome) / 8, 30'000, 100'000) : fewestStates;
  BriefEffort effort{
      .states = states, .runs = 100, .abstracts = outcome.queries > 0 || sizeOf(outcome) > tooFewToAbstract};
  if (outcome.queries == 0 && sizeOf(outcome) < states / 4) return effort;
  // Most caveats need no other fault, except that a late write needs a failed call.
  const Fault failure = outcome.budgets[Fault::Errors] > 0 ? Fault::Errors : Fault::Restarts;
  for (const Fault other : allFaults) {
    const bool isNeeded = other == fault || (fault == Fault::LateWrites && other == failure);
    if (isCounted(other) && outcome.budgets[other] > 0 && !isNeeded) effort.spared.push_back(other);
  }
  return effort;
}

/// Nor do most need a stale cache, which multiplies the states more than anything else.
Variant variantFor(Fault fault, const VariantResult& outcome, const BriefEffort& effort) {
  Variant variant = withOne(outcome, fault);
  const bool needsLag = fault == Fault::Relists || fault == Fault::Rewinds;
  if (!needsLag && sizeOf(outcome) > effort.states * 4) variant.budgets[Fault::Lag] = 0;
  return variant;
}

}  // namespace

std::vector<Fault> undecidedBudgets(const Model& model, const Variant& variant) {
  std::vector<Fault> faults;
  for (const FaultInfo& fault : faultTable) {
    const bool isNamed = std::any_of(model.budgets.begin(), model.budgets.end(),
                                     [&](const BudgetDeclaration& each) { return each.name.text == fault.name; });
    if (fault.byDefault == 0 && canMeet(model, fault.key) && !isNamed && !variant.budgets.contains(fault.key))
      faults.push_back(fault.key);
  }
  return faults;
}

std::optional<std::set<std::string>> brokenBy(Fault fault, const Model& model, const VariantResult& outcome,
                                              const std::vector<std::string>& properties, Limits& limits) {
  // The command that would show the story would be refused.
  if (isSkipped(model, withOne(outcome, fault))) return std::nullopt;
  const auto ask = [&](Problem& problem) {
    if (!problem.lowered->transitions.has(fault)) return;
    for (const std::string& name : properties) {
      // A caveat has no story of its own, so any run will do.
      Property& property = addProperty(problem, name);
      property.isPossible = problem.goals[property.goals[0]].isWitness = true;
    }
  };
  const BriefEffort effort = effortFor(fault, outcome);
  const BriefOutcome brief = searchBriefly(model, variantFor(fault, outcome, effort), ask, effort, limits);
  if (!brief.hasSearched) return std::nullopt;
  std::set<std::string> broken;
  for (const Result& result : brief.found) broken.insert(result.property);
  return broken;
}

}  // namespace probate
