#include "check/needed_causes.h"

#include <algorithm>

#include "check/brief_search.h"
#include "properties/overlaps.h"

namespace probate {
namespace {

void dropCauses(Story& story, const std::function<bool(const CauseSite&)>& isNeedless) {
  for (std::size_t index = story.causeSites.size(); index-- > 0;) {
    const CauseSite& site = story.causeSites[index];
    if (!isNeedless(site)) continue;
    for (StoryStep& step : story.steps) {
      if (site.kind == CauseKind::Overlap && step.trouble == Trouble::Outdated && step.number == site.steps.at(0))
        step.trouble = Trouble::None;
    }
    story.causeSites.erase(story.causeSites.begin() + static_cast<std::ptrdiff_t>(index));
    story.causes.erase(story.causes.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

void dropCauses(Counterexample& found, const std::function<bool(const CauseSite&)>& isNeedless) {
  dropCauses(found.story, isNeedless);
  if (found.replayable) dropCauses(*found.replayable, isNeedless);
}

bool isOverlap(const CauseSite& site) { return site.kind == CauseKind::Overlap; }

bool needs(const Result& result, Fault fault) {
  return std::count(result.needs.begin(), result.needs.end(), fault) > 0;
}

/// With only the faults that it needs.
bool happensWithoutOverlap(const Model& model, const VariantResult& outcome, const Result& result, Limits& limits) try {
  constexpr std::size_t states = 50'000;
  Variant variant = outcome.variant;
  for (const Fault fault : allFaults) variant.budgets[fault] = needs(result, fault) ? outcome.budgets[fault] : 0;
  const auto ask = [&](Problem& problem) {
    // The run is not told, so any will do.
    Property& property = addProperty(problem, result.property);
    property.isPossible = problem.goals[property.goals[0]].isWitness = true;
    excludeOverlaps(problem);
  };
  return !searchBriefly(model, variant, ask, {.states = states, .abstracts = false}, limits).found.empty();
} catch (const LimitReached&) {
  return false;
}

}  // namespace

void offerRunWithout(Fault fault, const Counterexample& other, Counterexample& told) {
  if (other.faults > told.faults) return;
  const std::vector<StoryStep>& steps = told.story.steps;
  const auto isStale = [](const StoryStep& step) { return step.trouble == Trouble::Stale; };
  const bool hasIt = isCounted(fault) ? told.uses.contains(fault) : std::any_of(steps.begin(), steps.end(), isStale);
  const bool hasFewerFaults = other.faults < told.faults;
  if (!hasFewerFaults && !hasIt && other.story.steps.size() > steps.size()) return;
  const std::size_t shortest = told.shorterLength.value_or(steps.size());
  told = other;
  if (!hasFewerFaults && shortest < told.story.steps.size()) told.shorterLength = shortest;
}

void keepNeededCauses(const Model& model, VariantResult& outcome, Limits& limits) {
  for (Result& result : outcome.results) {
    if (!result.counterexample) continue;
    Counterexample& found = *result.counterexample;
    dropCauses(found, [&](const CauseSite& site) { return site.fault && !needs(result, *site.fault); });
    found.hasNeedlessOverlap = std::any_of(found.story.causeSites.begin(), found.story.causeSites.end(), isOverlap) &&
                               happensWithoutOverlap(model, outcome, result, limits);
    if (found.hasNeedlessOverlap) dropCauses(found, isOverlap);
  }
}

}  // namespace probate
