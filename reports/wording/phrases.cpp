#include "reports/wording/phrases.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "reports/results/entry.h"

namespace probate {
namespace {

std::string spellExemptions(const std::vector<Exemptions>& ofVariants) {
  std::vector<std::string> parts;
  for (const auto& entry : ofVariants[0].lagByKind) {
    std::set<int> lags;
    for (const Exemptions& each : ofVariants) {
      if (each.lagByKind.contains(entry.first)) lags.insert(each.lagByKind.at(entry.first));
    }
    const std::string most = counted(*lags.rbegin(), "event");
    std::string lag = *lags.rbegin() == 0 ? "never stale" : fmt::format("at most {} behind", most);
    if (lags.size() > 1) lag = fmt::format("at most {} to {} behind, by variant", *lags.begin(), most);
    parts.push_back(fmt::format("caches of {} are {}", entry.first, lag));
  }
  const std::vector<std::string>& reliable = ofVariants[0].reliableControllers;
  if (!reliable.empty()) parts.push_back("no stale cache or fault for " + enumerate(reliable, "or"));
  return parts.empty() ? "" : " (" + join(parts, "; ") + ")";
}

}  // namespace

std::string variantText(const Variant& variant) {
  std::vector<std::string> parts;
  parts.reserve(variant.options.size());
  for (const auto& [name, value] : variant.options) {
    parts.push_back(name + " = " + literalText(value));
  }
  return join(parts, ", ");
}

std::string variantSuffix(const Variant& variant) {
  const std::string options = variantText(variant);
  return options.empty() ? "" : " (" + options + ")";
}

std::string needsText(const Result& result) {
  const auto needs = [&](Fault fault) { return std::count(result.needs.begin(), result.needs.end(), fault) > 0; };
  std::vector<std::string> needed;
  for (const FaultInfo& fault : faultTable) {
    if (needs(fault.key)) needed.emplace_back(fault.cause);
  }
  std::vector<std::string> spared;
  for (const Fault fault : faultsInSentenceOrder) {
    const std::string_view absence = infoOf(fault).absence;
    const bool isNeeded = std::any_of(result.needs.begin(), result.needs.end(),
                                      [&](Fault each) { return infoOf(each).absence == absence; });
    if (!absence.empty() && !isNeeded && std::count(spared.begin(), spared.end(), absence) == 0)
      spared.emplace_back(absence);
  }
  if (needed.empty()) return fmt::format("Happens on a healthy cluster: no {}.", enumerate(spared, "or"));
  if (!result.needsAreMinimal)
    return fmt::format("Needs at most {}; a limit stopped the search for less.", enumerate(needed));
  std::string text =
      fmt::format("Needs {}{}{}.", enumerate(needed), spared.empty() ? "" : "; no ", enumerate(spared, "or"));
  std::vector<std::string> instead;
  for (const Fault fault : faultsRarestFirst) {
    if (result.counterexample->uses.contains(fault) && !needs(fault)) instead.emplace_back(infoOf(fault).cause);
  }
  if (!instead.empty())
    text += fmt::format(" With {} it takes fewer faults, and that is the story told.", enumerate(instead));
  return text;
}

std::string exemptionsText(const VariantResult& variant) { return spellExemptions({variant.exemptions}); }

std::string exemptionsText(const ModelResult& checked) {
  std::vector<Exemptions> ofVariants;
  ofVariants.reserve(checked.variants.size());
  for (const VariantResult& each : checked.variants) ofVariants.push_back(each.exemptions);
  return spellExemptions(ofVariants);
}

std::string amountText(Fault fault, int amount) {
  return isCounted(fault) ? counted(amount, infoOf(fault).unit) : counted(amount, "event") + " of cache lag";
}

std::string allowanceText(const Budgets& budgets, const std::vector<Fault>& varying) {
  std::vector<std::string> faults;
  for (const Fault fault : faultsInSentenceOrder) {
    const int amount = budgets[fault];
    if (std::count(varying.begin(), varying.end(), fault) > 0) {
      faults.push_back(fmt::format("the {} that the matrix shows", budgetTitle(fault)));
    } else if (amount > 0) {
      faults.push_back(isCounted(fault)
                           ? "at most " + amountText(fault, amount)
                           : fmt::format("{} at most {} behind", infoOf(fault).unit, counted(amount, "event")));
    } else if (!infoOf(fault).withNone.empty()) {
      faults.emplace_back(infoOf(fault).withNone);
    }
  }
  return enumerate(faults);
}

std::string budgetTitle(Fault fault) { return isCounted(fault) ? fmt::format("{}s", infoOf(fault).unit) : "cache lag"; }

std::string requirementName(const ModelInfo& model, const std::string& property) {
  const DeclaredProperty* declared = model.declarationOf(property);
  const bool saysSo = property.starts_with("no-") || property.starts_with("never");
  return declared != nullptr && declared->form == PropertyForm::Never && !saysSo ? "never " + property : property;
}

std::vector<std::string> causeTexts(const Story& story) {
  std::vector<std::string> texts = story.causes;
  for (std::size_t index = 0; index < story.causeSites.size(); ++index) {
    std::vector<std::string> numbers;
    for (const int number : story.causeSites[index].steps) numbers.push_back(std::to_string(number));
    if (!numbers.empty())
      texts[index] += fmt::format(" See step{} {}.", numbers.size() > 1 ? "s" : "", enumerate(numbers));
  }
  return texts;
}

std::string otherRunsText(const Counterexample& found) {
  std::vector<std::string> sentences;
  if (found.hasNeedlessOverlap)
    sentences.emplace_back(
        "It also happens in a run in which nobody acts on an outdated read, so that is not its cause.");
  if (found.shorterLength) {
    sentences.push_back(fmt::format("A run of {} shows it too, but has a stale read or a fault that is not needed.",
                                    counted(*found.shorterLength, "step")));
  }
  if (found.replayable) {
    sentences.push_back(
        fmt::format("This run needs the garbage collector to wait, so a replay on a real cluster takes another, of {}.",
                    counted(found.replayable->steps.size(), "step")));
  }
  return join(sentences, " ");
}

std::string amountsText(const Budgets& budgets) {
  std::vector<std::string> parts;
  for (const Fault fault : faultsInSentenceOrder) {
    if (!isCounted(fault) || budgets[fault] > 0) parts.push_back(amountText(fault, budgets[fault]));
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

std::string stressText(const VariantResult& variant, const Stress& stress) {
  std::vector<std::string> parts = {"holds up to " + amountsText(stress.proved) + exemptionsText(variant)};
  for (const Breach& breach : stress.breaches) parts.push_back(breachText(variant, breach));
  std::set<std::string> reasons;
  for (const auto& [fault, reason] : stress.undecided) reasons.insert(reason);
  if (!reasons.empty()) parts.push_back("undecided beyond that: " + join({reasons.begin(), reasons.end()}, ", or "));
  return join(parts, "; ");
}

std::string effortText(const Report& report, std::span<const VariantResult> variants) {
  const auto total = [&](std::size_t VariantResult::*count) {
    std::size_t sum = 0;
    for (const VariantResult& variant : variants) sum += variant.*count;
    return sum;
  };
  switch (infoOf(report.engine).work) {
    case Work::Runs:
      return fmt::format("{} generated with seed {}", counted(total(&VariantResult::runs), "run"), report.request.seed);
    case Work::SolverCalls: return counted(total(&VariantResult::queries), "call") + " to Z3";
    case Work::States: break;
  }
  std::string visited = counted(total(&VariantResult::states), "state");
  const std::size_t inSets = total(&VariantResult::statesInSets);
  if (inSets == 0) return visited;
  const std::string sets =
      (inSets >= VariantResult::mostStatesInSets ? "over 10^15 states" : counted(inSets, "state")) + " in sets";
  return total(&VariantResult::states) == 0 ? sets : visited + " one by one and " + sets;
}

std::string provenanceText(const Report& report) {
  if (report.audit) return fmt::format("Audited by Probate {}.", report.version);
  if (report.test && !report.models.empty())
    return fmt::format(
        "Checked and tested by Probate {}. What is proved is proved of the model, and the binary was only tested.",
        report.version);
  if (report.test)
    return fmt::format("Tested by Probate {}. A test can show a bug, but never that there is none.", report.version);
  std::vector<std::string> engines;
  for (const Engine engine : report.request.engines()) engines.emplace_back(nameOf(engine));
  return fmt::format("Checked by Probate {} with the {} engine{}, seed {}.", report.version, enumerate(engines),
                     engines.size() > 1 ? "s" : "", report.request.seed);
}

std::string reservationsText(const ModelResult& checked, std::size_t property) {
  std::size_t vacuous = 0;
  std::size_t withCaveats = 0;
  for (const VariantResult& each : checked.variants) {
    vacuous += each.results[property].vacuity != Vacuity::None ? 1 : 0;
    withCaveats += each.results[property].caveats.empty() ? 0 : 1;
  }
  std::vector<std::string> parts;
  if (vacuous > 0) parts.push_back(fmt::format("vacuous in {}", vacuous));
  if (withCaveats > 0) parts.push_back(fmt::format("with a caveat in {}", withCaveats));
  return parts.empty() ? "" : " (" + join(parts, ", ") + ")";
}

std::string otherNeedsText(const Result& result) {
  const auto listOf = [](const std::set<Fault>& faults) {
    std::vector<std::string> names;
    for (const Fault fault : faultsInSentenceOrder) {
      if (faults.contains(fault)) names.emplace_back(nameOf(fault));
    }
    return "[" + join(names, ", ") + "]";
  };
  return fmt::format("needs {}{}, but the model expects {}", result.needsAreMinimal ? "" : "at most ",
                     listOf({result.needs.begin(), result.needs.end()}), listOf(result.expectedNeeds.value()));
}

std::string scriptHeading(const std::string& modelPath, const Variant& variant, const Budgets& budgets,
                          std::string_view marker) {
  std::vector<std::string> settings = {variantText(variant)};
  for (const auto& [name, value] : variant.constants) settings.push_back(name + " = " + literalText(value));
  for (const Fault fault : allFaults) {
    if (isWorthNaming(fault, budgets[fault])) settings.push_back(fmt::format("{} {}", nameOf(fault), budgets[fault]));
  }
  std::erase(settings, "");
  return fmt::format("{0} Written by Probate for {1},\n{0} with {2}.\n", marker, printable(modelPath),
                     printable(join(settings, ", ")));
}

std::string certificateHeading(const std::string& modelPath, const VariantResult& variant, const Result& result) {
  return scriptHeading(modelPath, variant.variant, variant.budgets, ";") +
         fmt::format("; If z3 or cvc5 answers unsat to this file, then {} {}.\n\n", printable(quote(result.property)),
                     result.isPossible ? "is impossible" : "holds");
}

std::string confirmCommand(const Result& result) { return "z3 " + shellWord(result.certificatePath); }

std::string commandFor(const Report& report, const ModelInfo& model, const Variant& variant,
                       const std::string& property) {
  std::string command = "probate check " + shellWord(model.path());
  for (const auto& [name, value] : variant.options) command += " --set " + shellWord(name + "=" + spell(value));
  for (const Setting& setting : variant.overrides())
    command += " --set " + shellWord(setting.name + "=" + setting.value);
  return command + " --property " + shellWord(property) + report.request.engineFlags();
}

}  // namespace probate
