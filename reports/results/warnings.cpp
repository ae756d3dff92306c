#include "reports/results/warnings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace probate {
namespace {

void collectLines(const Block& block, std::set<int>& lines) {
  for (const Statement& statement : block) {
    lines.insert(statement.where.line);
    for (const Block* inner : {&statement.body, &statement.otherwise}) collectLines(*inner, lines);
  }
}

/// Code that an option rules out is dead only if every variant has been looked at.
bool coversEveryVariant(const ModelResult& checked) {
  std::size_t combinations = 1;
  for (const OptionDeclaration& option : checked.model.options) {
    combinations = std::min(combinations * option.values.size(), checked.variants.size() + 1);
  }
  return combinations == checked.variants.size() && checked.variants[0].variant.constants.empty();
}

void warnOfLines(const ModelResult& checked, std::string_view runs, std::vector<Warning>& warnings) {
  std::set<int> all;
  for (const AgentDeclaration& agent : checked.model.agents) collectLines(agent.body, all);
  for (const FunctionDeclaration& function : checked.model.functions) collectLines(function.body, all);
  for (const Block& literal : checked.model.literals) collectLines(literal, all);
  // No model uses all that it imports.
  std::erase_if(all, [&](int line) { return checked.model.source.isImported(line); });
  const bool wholeModel = coversEveryVariant(checked) &&
                          checked.properties.size() == builtInPropertyNames.size() + checked.model.properties.size();
  const auto isUnreached = [&](int line) {
    bool hasCode = wholeModel;
    for (const VariantResult& variant : checked.variants) {
      if (variant.coverage->linesReached.contains(line)) return false;
      hasCode = hasCode || variant.coverage->linesWithCode.contains(line);
    }
    return hasCode;
  };
  for (auto line = all.begin(); line != all.end(); ++line) {
    if (!isUnreached(*line)) continue;
    const int first = *line;
    while (std::next(line) != all.end() && *std::next(line) <= *line + 2 && isUnreached(*std::next(line))) ++line;
    warnings.push_back({first, first == *line ? fmt::format("no {} reaches this line", runs)
                                              : fmt::format("no {} reaches lines {} to {}", runs, first, *line)});
  }
}

void warnOfOwnership(const ModelResult& checked, std::string_view runs, std::vector<Warning>& warnings) {
  std::map<std::pair<int, std::string>, bool> ownerGoes;
  for (const VariantResult& variant : checked.variants) {
    for (const auto& [owner, goes] : variant.coverage->ownerGoes) ownerGoes[owner] = ownerGoes[owner] || goes;
  }
  for (const auto& [owner, goes] : ownerGoes) {
    if (goes) continue;
    warnings.push_back(
        {owner.first, fmt::format("{} is an owner that never goes in any {}, so what it owns is not checked for leaks",
                                  owner.second, runs)});
  }
  for (std::size_t i = 0; i < checked.properties.size(); ++i) {
    const auto ownsNothing = [&](const VariantResult& variant) {
      return variant.results[i].vacuity == Vacuity::NothingOwned;
    };
    if (!std::all_of(checked.variants.begin(), checked.variants.end(), ownsNothing)) continue;
    // Most models have objects of other kinds only as owners. The matrix marks that, and a warning would be noise.
    const bool aboutSecrets =
        checked.properties[i] == builtInPropertyNames[codeOf(BuiltInProperty::NoOwnedSecretSurvives)];
    if (!checked.variants[0].coverage->leaksWithObjects.contains(checked.properties[i]) ||
        (!aboutSecrets && !ownerGoes.empty()))
      continue;
    warnings.push_back(
        {0, fmt::format("{} is vacuous: in no {} does {} have an owner reference or a 'belongsTo'",
                        checked.properties[i], runs, aboutSecrets ? "a Secret" : "an object that is not a Secret")});
  }
}

}  // namespace

std::vector<Warning> vacuityWarnings(const ModelResult& checked) {
  if (checked.variants.empty() || !std::all_of(checked.variants.begin(), checked.variants.end(),
                                               [](const VariantResult& each) { return each.coverage.has_value(); }))
    return {};
  const std::string_view runs = checked.variants[0].runs > 0 ? "generated run" : "run";
  std::vector<Warning> warnings;
  warnOfOwnership(checked, runs, warnings);
  warnOfLines(checked, runs, warnings);
  std::set<int> refused;
  for (const VariantResult& variant : checked.variants)
    refused.insert(variant.coverage->refusedControllers.begin(), variant.coverage->refusedControllers.end());
  for (const int line : refused)
    warnings.push_back(
        {line,
         "setController changes nothing here: the owner is in another namespace, or there is a controller already"});
  std::stable_sort(warnings.begin(), warnings.end(),
                   [](const Warning& a, const Warning& b) { return a.line < b.line; });
  return warnings;
}

}  // namespace probate
