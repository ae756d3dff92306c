#include "reports/wording/result_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "reports/wording/caveat_text.h"
#include "reports/wording/large_searches.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

std::string claimText(const DeclaredProperty& declared) {
  return fmt::format("`{}` {}.", declared.condition, rowOf(propertyFormTable, declared.form).claim);
}

std::string workText(const Entry& own) {
  const VariantResult& variant = own.variant();
  const std::string_view verdict = nameOf(own.result().verdict);
  const EngineInfo& engine = infoOf(own.report->engine);
  const std::string seed =
      engine.isSeeded && engine.work != Work::Runs ? fmt::format(" with seed {}", own.report->request.seed) : "";
  const std::optional<Engine> other = own.result().decidedBy;
  return fmt::format("{}, {}{}: {}{}", engine.name, effortText(*own.report, {&variant, 1}), seed, verdict,
                     other ? ", decided by " + otherEngineText(*other) : "");
}

std::string unreachedText(const Entry& entry) {
  const std::optional<Coverage>& coverage = entry.variant().coverage;
  if (!coverage) return "not measured: that takes a finished exhaustive or random check";
  std::vector<std::string> lines;
  for (const SourceLine line : coverage->linesWithCode) {
    if (coverage->linesReached.contains(line)) continue;
    lines.push_back(line.isImported() ? entry.model().sources.placeOf(line).text() : std::to_string(line.number));
  }
  return lines.empty() ? "none; runs reach all of this variant's code" : enumerateSome(lines, 40);
}

void addGaps(const Entry& entry, std::vector<Detail>& details) {
  std::vector<std::string> vacuous;
  for (const Result& result : entry.variant().results) {
    if (result.vacuity != Vacuity::None)
      vacuous.push_back(fmt::format("{} ({})", result.property, vacuityText(result.vacuity)));
  }
  if (!vacuous.empty()) details.push_back({"Not covered: vacuous here", enumerate(vacuous)});
  for (const IgnoredProperty& ignore : entry.checked().ignored)
    details.push_back({"Not covered: ignored", fmt::format("{}, because {}", ignore.property, ignore.reason)});
  details.push_back({"Not covered: unreached lines", unreachedText(entry)});
}

}  // namespace

std::string shrinkingText(const Counterexample& found) {
  std::vector<std::string> stages;
  stages.reserve(found.shrinking.size());
  for (const ShrinkStage& stage : found.shrinking) {
    stages.push_back(fmt::format("{}: {}, {}", stage.name, counted(stage.steps, "step"),
                                 counted(static_cast<std::size_t>(stage.faults), "fault")));
  }
  const std::vector<StoryStep>& steps = found.story.steps;
  const auto told = std::count_if(steps.begin(), steps.end(), [](const StoryStep& step) { return step.number != 0; });
  stages.push_back(fmt::format("told: the {} that {}", counted(told, "step"), told == 1 ? "matters" : "matter"));
  return join(stages, " \u2192 ") + (found.isFromWalk ? ". A random walk found it before Z3 did." : "");
}

std::string meaningText(const ModelInfo& model, const Comments& comments, const std::string& property) {
  const DeclaredProperty* declared = model.declarationOf(property);
  if (declared == nullptr) return std::string(infoOf(keyNamed(builtInPropertyTable, property).value()).meaning);
  std::string comment = comments.about(declared->line);
  return comment.empty() ? claimText(*declared) : comment;
}

std::string checkedText(const ModelInfo& model, const Comments& comments, const std::string& property) {
  const DeclaredProperty* declared = model.declarationOf(property);
  return declared == nullptr || comments.about(declared->line).empty() ? "" : claimText(*declared);
}

std::string conditionOf(const ModelInfo& model, const std::string& property) {
  const DeclaredProperty* declared = model.declarationOf(property);
  return declared == nullptr ? "" : declared->condition;
}

std::string titleOf(const Entry& entry) {
  const std::string claim = entry.breach != nullptr ? breachText(entry.variant(), *entry.breach)
                                                    : std::string(infoOf(entry.result().verdict).claim);
  return fmt::format("{} {}{}", entry.result().property, claim, variantSuffix(entry.variant().variant));
}

std::string headingOf(const Entry& entry) {
  const Result& result = entry.result();
  return titleOf(entry) + (result.verdict == Verdict::Violated && result.expectedViolated && !result.hasOtherNeeds()
                               ? ", as expected"
                               : "");
}

std::string commandOf(const Entry& entry) {
  return commandFor(*entry.report, entry.model(), withBudgets(entry.variant(), entry.budgets()),
                    entry.result().property);
}

std::string verdictText(const Result& result) {
  if (result.counterexample)
    return result.counterexample->story.summary + (result.hasOtherNeeds() ? " It " + otherNeedsText(result) + "." : "");
  std::string text = result.reason;
  if (result.verdict == Verdict::Ignored)
    return fmt::format("It is not checked in this variant, because {}.", result.reason);
  if (result.verdict == Verdict::Unknown) return fmt::format("Nothing is known: {}.", result.reason);
  if (result.verdict == Verdict::NotFound) {
    if (text.empty()) text = "no generated run violates it";
    text = fmt::format("Not a proof: {}{}", text, text.ends_with('.') ? "" : ".");
  }
  if (result.verdict == Verdict::Holds) {
    text = result.isPossible ? "A replayed run shows that it can happen." : "Proved for every run within the budgets.";
    if (result.vacuity != Vacuity::None)
      text = fmt::format("It is vacuous here, and says nothing about this variant: {}.", vacuityText(result.vacuity));
    if (!result.caveats.empty()) text += " " + caveatText(result);
  }
  if (result.expectedViolated && result.verdict != Verdict::Violated) text += " The model expects it to be violated.";
  return text;
}

std::vector<Detail> detailsOf(const Entry& entry) {
  const Result& result = entry.result();
  std::vector<Detail> details;
  if (result.counterexample)
    details = {{"Faults", needsText(result)}, {"Shrinking", shrinkingText(*result.counterexample)}};
  if (result.counterexample && !otherRunsText(*result.counterexample).empty())
    details.push_back({"Other runs", otherRunsText(*result.counterexample)});
  if (result.confirmation) details.push_back({"On the binary", result.confirmation->text});
  for (const Fault fault : result.caveats)
    details.push_back({fmt::format("Caveat: {}", infoOf(fault).cause), caveatCommand(entry, fault), true});
  for (const Entry& own : entry.byEngine()) {
    if (entry.breach == nullptr) details.push_back({"Engine", workText(own)});
  }
  if (result.isCertified && result.certificatePath.empty()) {
    details.push_back({"Certificate", "an inductive invariant, confirmed by a fresh solver; --save DIR writes it"});
  } else if (result.isCertified) {
    details.push_back({"Certificate", confirmCommand(result), true});
  }
  details.push_back({"Budgets", allowanceText(entry.budgets()) + exemptionsText(entry.variant())});
  details.push_back({"Kubernetes", fmt::format("1.{}", entry.variant().release)});
  if (const Stress* stress = entry.stress()) details.push_back({"Under stress", stressText(entry.variant(), *stress)});
  if (result.verdict != Verdict::Violated) addGaps(entry, details);
  details.push_back({"Reproduce", commandOf(entry), true});
  return details;
}

}  // namespace probate
