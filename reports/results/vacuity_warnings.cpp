#include "reports/results/vacuity_warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"

namespace probate {
namespace {

bool isCovered(const ModelResult& checked) {
  return !checked.variants.empty() && std::all_of(checked.variants.begin(), checked.variants.end(),
                                                  [](const VariantResult& each) { return each.coverage.has_value(); });
}

/// Code that an option rules out is dead only if every variant has been looked at.
bool coversEveryVariant(const ModelResult& checked) {
  std::size_t combinations = 1;
  for (const OptionInfo& option : checked.model.options) {
    combinations = std::min(combinations * option.values.size(), checked.variants.size() + 1);
  }
  return combinations == checked.variants.size() && checked.variants[0].variant.constants.empty();
}

void warnOfLines(const ModelResult& checked, std::string_view runs, std::vector<Warning>& warnings) {
  const std::set<int>& all = checked.model.statementLines;
  const std::set<int> unreached = unreachedLines(checked);
  const auto isUnreached = [&](int line) { return unreached.contains(line); };
  for (auto line = all.begin(); line != all.end(); ++line) {
    if (!isUnreached(*line)) continue;
    const int first = *line;
    while (std::next(line) != all.end() && *std::next(line) <= *line + 2 && isUnreached(*std::next(line))) ++line;
    warnings.push_back({{checked.model.path(), first},
                        first == *line ? fmt::format("no {} reaches this line", runs)
                                       : fmt::format("no {} reaches lines {} to {}", runs, first, *line)});
  }
}

void warnOfOwnership(const ModelResult& checked, std::string_view runs, std::vector<Warning>& warnings) {
  std::map<std::pair<SourceLine, std::string>, bool> ownerGoes;
  for (const VariantResult& variant : checked.variants) {
    for (const auto& [owner, goes] : variant.coverage->ownerGoes) ownerGoes[owner] = ownerGoes[owner] || goes;
  }
  for (const auto& [owner, goes] : ownerGoes) {
    if (goes) continue;
    warnings.push_back(
        {checked.model.sources.placeOf(owner.first),
         fmt::format("{} is an owner that never goes in any {}, so what it owns is not checked for leaks", owner.second,
                     runs)});
  }
  for (std::size_t i = 0; i < checked.properties.size(); ++i) {
    const auto ownsNothing = [&](const VariantResult& variant) {
      return variant.results[i].vacuity == Vacuity::NothingOwned;
    };
    if (!std::all_of(checked.variants.begin(), checked.variants.end(), ownsNothing)) continue;
    // Most models have objects of other kinds only as owners. The matrix marks that, and a warning would be noise.
    const bool aboutSecrets = checked.properties[i] == infoOf(BuiltInProperty::NoOwnedSecretSurvives).name;
    if (!checked.variants[0].coverage->leaksWithObjects.contains(checked.properties[i]) ||
        (!aboutSecrets && !ownerGoes.empty()))
      continue;
    warnings.push_back(
        {{checked.model.path()},
         fmt::format("{} is vacuous: in no {} does {} have an owner reference or a 'belongsTo'", checked.properties[i],
                     runs, aboutSecrets ? "a Secret" : "an object that is not a Secret")});
  }
}

void warnOfPremises(const ModelResult& checked, std::vector<Warning>& warnings) {
  for (std::size_t i = 0; i < checked.properties.size() && coversEveryVariant(checked); ++i) {
    std::set<Vacuity> reasons;
    for (const VariantResult& variant : checked.variants) reasons.insert(variant.results[i].vacuity);
    const DeclaredProperty* declared = checked.model.declarationOf(checked.properties[i]);
    if (declared == nullptr || reasons.contains(Vacuity::None) || !reasons.contains(Vacuity::PremiseUnmet)) continue;
    warnings.push_back({checked.model.sources.placeOf(declared->line),
                        fmt::format("{} is vacuous: no run of any variant meets its premise", checked.properties[i])});
  }
}

/// With every verdict reached, nothing else would show that the search for vacuous ones was not finished.
bool isOnlyVacuityOpen(const ModelResult& checked) {
  bool isOpen = false;
  for (const VariantResult& variant : checked.variants) {
    for (const Result& result : variant.results) {
      if (result.verdict == Verdict::Unknown) return false;
      // Z3 never looks for them.
      isOpen = isOpen || (result.verdict == Verdict::Holds && !result.isPossible && !result.isCertified &&
                          variant.limit && !variant.coverage);
    }
  }
  return isOpen;
}

}  // namespace

std::set<int> unreachedLines(const ModelResult& checked) {
  if (!isCovered(checked)) return {};
  const bool wholeModel = coversEveryVariant(checked) && checked.properties.size() == checked.model.propertyCount();
  std::set<int> lines = checked.model.statementLines;
  std::erase_if(lines, [&](int line) {
    bool hasCode = wholeModel;
    for (const VariantResult& variant : checked.variants) {
      if (variant.coverage->linesReached.contains(line)) return true;
      hasCode = hasCode || variant.coverage->linesWithCode.contains(line);
    }
    return !hasCode;
  });
  return lines;
}

std::vector<Warning> vacuityWarnings(const ModelResult& checked) {
  if (isOnlyVacuityOpen(checked))
    return {{{checked.model.path()}, "a limit stopped the check before it could tell whether what holds is vacuous"}};
  if (!isCovered(checked)) return {};
  const std::string_view runs = checked.variants[0].runs > 0 ? "generated run" : "run";
  std::vector<Warning> warnings;
  warnOfOwnership(checked, runs, warnings);
  warnOfPremises(checked, warnings);
  warnOfLines(checked, runs, warnings);
  std::set<SourceLine> refused;
  for (const VariantResult& variant : checked.variants)
    refused.insert(variant.coverage->refusedControllers.begin(), variant.coverage->refusedControllers.end());
  for (const SourceLine line : refused)
    warnings.push_back(
        {checked.model.sources.placeOf(line),
         "setController changes nothing here: the owner is in another namespace, or there is a controller already"});
  for (const SourceLine line : checked.variants[0].coverage->unmatchedDefinitions) {
    warnings.push_back({checked.model.sources.placeOf(line),
                        "this definition's name starts with the plural of no kind, so deleting it deletes nothing"});
  }
  const auto orderOf = [&](const Warning& each) {
    return std::tuple(each.place.path != checked.model.path(), each.place.path, each.place.line);
  };
  std::stable_sort(warnings.begin(), warnings.end(),
                   [&](const Warning& a, const Warning& b) { return orderOf(a) < orderOf(b); });
  return warnings;
}

}  // namespace probate
