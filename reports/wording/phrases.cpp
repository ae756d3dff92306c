#include "reports/wording/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "model/lowering/design.h"
#include "reports/results/entry.h"

namespace probate {
namespace {

std::string spellExemptions(const std::vector<Exemptions>& ofVariants) {
  std::vector<std::string> parts;
  for (const auto& entry : ofVariants[0].lagByKind) {
    std::set<int> lags;
    for (const Exemptions& each : ofVariants) lags.insert(each.lagByKind.at(entry.first));
    parts.push_back(lags.size() == 1 ? fmt::format("{} lags at most {}", entry.first, entry.second)
                                     : fmt::format("{} lags at most {} to {}, by variant", entry.first, *lags.begin(),
                                                   *lags.rbegin()));
  }
  const std::vector<std::string>& reliable = ofVariants[0].reliableControllers;
  if (!reliable.empty()) parts.push_back("no lag or fault for " + enumerate(reliable, "or"));
  return parts.empty() ? "" : " (" + join(parts, "; ") + ")";
}

}  // namespace
namespace {

std::string faultText(Fault fault) {
  constexpr auto texts = std::to_array<std::string_view>(
      {"a restart onto an older cache", "a resync", "a restart", "an API error", "a stale cache"});
  return std::string(texts.at(codeOf(fault)));
}

}  // namespace

std::string literalText(const Literal& value) {
  return std::holds_alternative<std::string>(value) ? quote(spell(value)) : spell(value);
}

std::string variantText(const Model& model, const Variant& variant) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : namedOptions(model, variant)) {
    parts.push_back(name + " = " + literalText(value));
  }
  return join(parts, ", ");
}

std::string variantSuffix(const Model& model, const Variant& variant) {
  const std::string options = variantText(model, variant);
  return options.empty() ? "" : " (" + options + ")";
}

std::string needsText(const Result& result) {
  const auto needs = [&](Fault fault) { return std::count(result.needs.begin(), result.needs.end(), fault) > 0; };
  std::vector<std::string> needed;
  for (auto fault = result.needs.rbegin(); fault != result.needs.rend(); ++fault) needed.push_back(faultText(*fault));
  std::vector<std::string> spared;
  if (!needs(Fault::Lag)) spared.emplace_back("stale cache");
  if (!needs(Fault::Restarts) && !needs(Fault::Rewinds)) spared.emplace_back("crash");
  if (!needs(Fault::Errors)) spared.emplace_back("API error");
  if (needed.empty()) return fmt::format("Happens on a healthy cluster: no {}.", enumerate(spared, "or"));
  if (!result.needsAreMinimal)
    return fmt::format("Needs at most {}; a limit stopped the search for less.", enumerate(needed));
  std::string text =
      fmt::format("Needs {}{}{}.", enumerate(needed), spared.empty() ? "" : "; no ", enumerate(spared, "or"));
  std::vector<std::string> instead;
  for (const Fault fault : result.counterexample->uses) {
    if (!needs(fault)) instead.push_back(faultText(fault));
  }
  if (!instead.empty())
    text += fmt::format(" With {} it takes fewer faults, and that is the story told.", enumerate(instead));
  return text;
}

std::string budgetsText(const Budgets& budgets, const std::vector<Fault>& varying) {
  std::vector<std::string> parts;
  for (const Fault fault : faultsInReadingOrder) {
    const bool varies = std::count(varying.begin(), varying.end(), fault) > 0;
    parts.push_back(fmt::format("{} {}", nameOf(fault), varies ? "as shown" : std::to_string(budgets[fault])));
  }
  return join(parts, ", ");
}

std::string budgetsText(const ModelResult& checked) {
  return budgetsText(checked.variants[0].budgets, varyingBudgets(checked)) + exemptionsText(checked);
}

std::string exemptionsText(const Model& model, const Variant& variant) {
  return spellExemptions({exemptionsOf(model, variant)});
}

std::string exemptionsText(const ModelResult& checked) {
  std::vector<Exemptions> ofVariants;
  ofVariants.reserve(checked.variants.size());
  for (const VariantResult& each : checked.variants) ofVariants.push_back(exemptionsOf(checked.model, each.variant));
  return spellExemptions(ofVariants);
}

std::string amountText(Fault fault, int amount) {
  if (fault == Fault::Lag) return fmt::format("lag {}", amount);
  const std::string_view plural = nameOf(fault);
  return counted(amount, fault == Fault::Errors ? "API error" : plural.substr(0, plural.size() - 1));
}

std::string amountsText(const Budgets& budgets) {
  std::vector<std::string> parts;
  for (const Fault fault : faultsInReadingOrder) {
    if (fault == Fault::Lag || budgets[fault] > 0) parts.push_back(amountText(fault, budgets[fault]));
  }
  return join(parts, ", ");
}

std::string releasesText(const ModelResult& checked) {
  std::set<std::string> releases;
  for (const VariantResult& variant : checked.variants) releases.insert(fmt::format("1.{}", variant.release));
  return enumerate({releases.begin(), releases.end()});
}

std::string breachText(const VariantResult& variant, const Breach& breach) {
  std::vector<std::string> others;
  for (const Fault fault : breach.result.needs) {
    if (fault != breach.fault && breach.budgets[fault] > variant.budgets[fault])
      others.push_back(amountText(fault, breach.budgets[fault]));
  }
  return fmt::format("breaks at {}{}{}", amountText(breach.fault, breach.budgets[breach.fault]),
                     others.empty() ? "" : " together with ", enumerate(others));
}

std::string stressText(const Model& model, const VariantResult& variant, const Stress& stress) {
  std::vector<std::string> parts = {"holds up to " + amountsText(stress.proved) +
                                    exemptionsText(model, variant.variant)};
  for (const Breach& breach : stress.breaches) parts.push_back(breachText(variant, breach));
  std::set<std::string> reasons;
  for (const auto& [fault, reason] : stress.undecided) reasons.insert(reason);
  if (!reasons.empty()) parts.push_back("undecided beyond that: " + join({reasons.begin(), reasons.end()}, ", or "));
  return join(parts, "; ");
}

std::string_view signOf(Verdict verdict) {
  constexpr auto signs = std::to_array<std::string_view>({"\u2713", "\u2717", "\u25CB", "?"});
  return signs.at(codeOf(verdict));
}

std::string provenanceText(const Report& report) {
  const std::vector<std::string> engines = report.request.engines();
  return fmt::format("Checked by Probate {} with the {} engine{}, seed {}.", report.version, enumerate(engines),
                     engines.size() > 1 ? "s" : "", report.request.seed);
}

std::string vacuousCountText(const ModelResult& checked, std::size_t property) {
  const auto count = std::count_if(checked.variants.begin(), checked.variants.end(), [&](const VariantResult& each) {
    return each.results[property].vacuity != Vacuity::None;
  });
  return count == 0 ? "" : fmt::format(" (vacuous in {})", count);
}

std::string otherNeedsText(const Result& result) {
  const auto listOf = [](const std::set<Fault>& faults) {
    std::vector<std::string> names;
    for (const Fault fault : faultsInReadingOrder) {
      if (faults.contains(fault)) names.emplace_back(nameOf(fault));
    }
    return "[" + join(names, ", ") + "]";
  };
  return fmt::format("needs {}{}, but the model expects {}", result.needsAreMinimal ? "" : "at most ",
                     listOf({result.needs.begin(), result.needs.end()}), listOf(result.expectedNeeds.value()));
}

std::string placeOf(const Model& model, const Warning& warning) {
  const auto [path, line] = model.source.originOf(warning.line);
  return path + (line > 0 ? fmt::format(":{}", line) : "");
}

std::string_view vacuityText(Vacuity vacuity) {
  return vacuity == Vacuity::NothingOwned ? "nothing of its kinds is owned" : "no owner ever goes";
}

std::string shellWord(const std::string& word) {
  const auto isSafe = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("-_./=:,+@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), isSafe)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string scriptHeading(const Model& model, const Variant& variant, const Budgets& budgets, std::string_view marker) {
  std::vector<std::string> settings = {variantText(model, variant)};
  for (const auto& [index, value] : variant.constants)
    settings.push_back(model.constants[index].name.text + " = " + literalText(value));
  for (auto fault = allFaults.rbegin(); fault != allFaults.rend(); ++fault)
    settings.push_back(fmt::format("{} {}", nameOf(*fault), budgets[*fault]));
  std::erase(settings, "");
  return fmt::format("{0} Written by Probate for {1},\n{0} with {2}.\n", marker, printable(model.source.path()),
                     printable(join(settings, ", ")));
}

std::string certificateHeading(const Model& model, const VariantResult& variant, const Result& result) {
  return scriptHeading(model, variant.variant, variant.budgets, ";") +
         fmt::format("; If z3 or cvc5 answers unsat to this file, then {} {}.\n\n", printable(quote(result.property)),
                     result.isPossible ? "is impossible" : "holds");
}

std::string confirmCommand(const Result& result) { return "z3 " + shellWord(result.certificatePath); }

std::string commandFor(const Report& report, const Model& model, const Variant& variant, const std::string& property) {
  std::string command = "probate check " + shellWord(model.source.path());
  for (const auto& [name, value] : namedOptions(model, variant))
    command += " --set " + shellWord(name + "=" + spell(value));
  for (const Setting& setting : overridesOf(model, variant))
    command += " --set " + shellWord(setting.name + "=" + setting.value);
  return command + " --property " + shellWord(property) + report.request.engineFlags();
}

}  // namespace probate
