#include "check/blind_spot_search.h"

#include <algorithm>

#include "check/brief_search.h"
#include "model/lowering/design.h"
#include "properties/blind_spots.h"

namespace probate {
namespace {

bool isProved(const VariantResult& outcome, BuiltInProperty property) {
  return std::any_of(outcome.results.begin(), outcome.results.end(), [&](const Result& result) {
    return result.property == infoOf(property).name && result.verdict == Verdict::Holds;
  });
}

/// A blind spot matters where a `holds` seems to rule it out.
bool seemsRuledOut(const VariantResult& outcome, BlindSpot spot) {
  switch (spot) {
    case BlindSpot::LostOwner:
      return isProved(outcome, BuiltInProperty::NoOwnedSecretSurvives) ||
             isProved(outcome, BuiltInProperty::NoOwnedObjectSurvives);
    case BlindSpot::RefusedForEver: return isProved(outcome, BuiltInProperty::Converges);
    case BlindSpot::ActorHangs: return outcome.runs == 0 && isProved(outcome, BuiltInProperty::ActorsFinish);
    case BlindSpot::CancelledOrphan:
      return outcome.mayCancelOrphan && isProved(outcome, BuiltInProperty::NoForeignFinalizerRemoved);
    case BlindSpot::CutShort: break;
  }
  return std::none_of(outcome.results.begin(), outcome.results.end(), [](const Result& result) {
    return result.property == infoOf(BuiltInProperty::Assertions).name && result.verdict != Verdict::Ignored;
  });
}

/// To meet again what the engine has met. What it met in a set of states may be out of reach one by one.
BriefEffort effortToRepeat(const VariantResult& outcome) {
  if (outcome.runs > 0) return {.runs = static_cast<int>(outcome.runs)};
  return outcome.statesInSets > 0 ? BriefEffort{.states = 2'000'000, .runs = 5'000} : BriefEffort::unbounded();
}

}  // namespace

std::vector<BlindSpotFound> findBlindSpots(const Model& model, const VariantResult& outcome, Limits& limits) {
  std::vector<BlindSpot> wanted;
  for (const BlindSpot spot : keysIn(blindSpotTable)) {
    if (seemsRuledOut(outcome, spot) && !reasonToIgnore(model, outcome.variant, std::string(infoOf(spot).name)))
      wanted.push_back(spot);
  }
  std::map<std::string, BlindSpot> spots;
  const auto ask = [&](Problem& problem) {
    std::vector<Name> dependents;
    for (const BuiltInPropertyInfo& property : builtInPropertyTable) {
      if (!isProved(outcome, property.key)) continue;
      for (const Name name : leakCandidates(problem.lowered->catalog(), property.key)) dependents.push_back(name);
    }
    for (const BlindSpot spot : wanted) addBlindSpot(problem, spot, dependents);
    for (const Property& property : problem.properties) spots[property.name] = property.blindSpot.value();
  };
  std::vector<BlindSpotFound> found;
  const auto search = [&](const BriefEffort& effort) {
    for (Result& result : searchBriefly(model, outcome.variant, ask, effort, limits).found) {
      found.push_back({spots.at(result.property), std::move(result.counterexample.value().story)});
      std::erase(wanted, found.back().spot);
    }
  };
  if (!wanted.empty()) search({.states = 30'000, .runs = 500});
  // The engine has met that mistake, so it must be told however long the search for its story takes.
  if (outcome.isCutShort && std::count(wanted.begin(), wanted.end(), BlindSpot::CutShort) > 0) {
    wanted = {BlindSpot::CutShort};
    search(effortToRepeat(outcome));
  }
  return found;
}

}  // namespace probate
