#include "reports/wording/evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/tables/built_in_properties.h"
#include "reports/formats/story_text.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

constexpr auto builtInMeanings = std::to_array<std::string_view>({
    "No Secret is left behind once its owners are gone.",
    "No object other than a Secret is left behind once its owners are gone.",
    "Nobody removes a finalizer that is not their own.",
    "Nothing stays Terminating for ever.",
    "In the end, writes stop and no reconcile fails.",
    "Every owner reference is one that Kubernetes allows.",
    "Every assert is true, and the code makes no mistake such as using nil.",
    "Each actor can reach its end, so the scenario does happen.",
});
static_assert(builtInMeanings.size() == builtInPropertyNames.size());

std::string workText(const Entry& own) {
  const VariantResult& variant = own.variant();
  const std::string_view verdict = nameOf(own.result().verdict);
  const CheckRequest& request = own.report->request;
  if (own.report->isRandom())
    return fmt::format("random, {} generated with seed {}: {}", counted(variant.runs, "run"), request.seed, verdict);
  if (own.report->engine == "smt")
    return fmt::format("smt, {} to Z3 with seed {}: {}", counted(variant.queries, "call"), request.seed, verdict);
  return fmt::format("exhaustive, {}: {}", counted(variant.states, "state"), verdict);
}

std::string shrinkingText(const Counterexample& found) {
  std::vector<std::string> stages;
  for (const ShrinkStage& stage : found.shrinking) {
    stages.push_back(fmt::format("{}: {}, {}", stage.name, counted(stage.steps, "step"),
                                 counted(static_cast<std::size_t>(stage.faults), "fault")));
  }
  const std::vector<StoryStep>& steps = found.story.steps;
  const auto told = std::count_if(steps.begin(), steps.end(), [](const StoryStep& step) { return step.number != 0; });
  stages.push_back(fmt::format("told: the {} that {}", counted(told, "step"), told == 1 ? "matters" : "matter"));
  return join(stages, " \u2192 ") + (found.isFromWalk ? ". A random walk found it before Z3 did." : "");
}

std::string unreachedText(const Entry& entry) {
  const std::optional<Coverage>& coverage = entry.variant().coverage;
  if (!coverage) return "not measured: that takes a finished exhaustive or random check";
  std::vector<std::string> lines;
  for (const int line : coverage->linesWithCode) {
    if (!coverage->linesReached.contains(line)) lines.push_back(std::to_string(line));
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
  for (const Ignore& ignore : entry.checked().ignored)
    details.push_back({"Not covered: ignored", fmt::format("{}, because {}", ignore.property.text, ignore.reason)});
  details.push_back({"Not covered: unreached lines", unreachedText(entry)});
}

}  // namespace

std::string meaningText(const Model& model, const Comments& comments, const std::string& property) {
  const PropertyDeclaration* declared = declarationOf(model, property);
  if (declared == nullptr) {
    const auto* name = std::find(builtInPropertyNames.begin(), builtInPropertyNames.end(), property);
    return std::string(builtInMeanings.at(name - builtInPropertyNames.begin()));
  }
  std::string comment = comments.about(declared->name.where.line);
  if (!comment.empty()) return comment;
  constexpr auto claims = std::to_array<std::string_view>(
      {"is always true", "is true of no step", "becomes true and stays true", "is true at some point of some run"});
  return fmt::format("`{}` {}.", declared->spelling, claims.at(static_cast<std::size_t>(declared->form)));
}

std::string conditionOf(const Model& model, const std::string& property) {
  const PropertyDeclaration* declared = declarationOf(model, property);
  return declared == nullptr ? "" : declared->spelling;
}

std::string titleOf(const Entry& entry) {
  constexpr auto claims = std::to_array<std::string_view>({"holds", "is violated", "is not proved", "is unknown"});
  const std::string claim = entry.breach != nullptr ? breachText(entry.variant(), *entry.breach)
                                                    : std::string(claims.at(codeOf(entry.result().verdict)));
  return fmt::format("{} {}{}", entry.result().property, claim, variantSuffix(entry.model(), entry.variant().variant));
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
  if (result.verdict == Verdict::Unknown) return fmt::format("Nothing is known: {}.", result.reason);
  if (result.verdict == Verdict::NotFound) {
    if (text.empty()) text = "no generated run violates it";
    text = fmt::format("Not a proof: {}{}", text, text.ends_with('.') ? "" : ".");
  }
  if (result.verdict == Verdict::Holds) {
    text = result.isPossible ? "A replayed run shows that it can happen." : "Proved for every run within the budgets.";
    if (result.vacuity != Vacuity::None) text += fmt::format(" That is vacuous: {}.", vacuityText(result.vacuity));
  }
  if (result.expectedViolated && result.verdict != Verdict::Violated) text += " The model expects it to be violated.";
  return text;
}

std::vector<Detail> detailsOf(const Entry& entry) {
  const Result& result = entry.result();
  std::vector<Detail> details;
  if (result.counterexample)
    details = {{"Faults", needsText(result)}, {"Shrinking", shrinkingText(*result.counterexample)}};
  for (const Entry& own : entry.byEngine()) {
    if (entry.breach == nullptr) details.push_back({"Engine", workText(own)});
  }
  if (result.isCertified && result.certificatePath.empty()) {
    details.push_back({"Certificate", "an inductive invariant, confirmed by a fresh solver; --save DIR writes it"});
  } else if (result.isCertified) {
    details.push_back({"Certificate", confirmCommand(result), true});
  }
  details.push_back({"Budgets", budgetsText(entry.budgets()) + exemptionsText(entry.model(), entry.variant().variant)});
  details.push_back({"Kubernetes", fmt::format("1.{}", entry.variant().release)});
  if (const Stress* stress = entry.stress())
    details.push_back({"Under stress", stressText(entry.model(), entry.variant(), *stress)});
  if (result.verdict != Verdict::Violated) addGaps(entry, details);
  details.push_back({"Reproduce", commandOf(entry), true});
  return details;
}

std::string evidenceText(const Entry& entry) {
  const Style style;
  std::string text = style.paragraph(titleOf(entry)) + style.paragraph(verdictText(entry.result()));
  if (const auto& found = entry.result().counterexample)
    text += "\n" + storyText(found->story, entry.model().source, style, false) + "\n";
  for (const Detail& detail : detailsOf(entry)) text += style.paint(detail.label + ": " + detail.text) + "\n";
  return text;
}

Overall overallOf(const Report& report) {
  if (!report.contradictions.empty())
    return {"The engines contradict each other", ", so trust none of these verdicts.", Tone::Bad};
  std::map<Verdict, std::size_t> verdicts;
  std::map<Standing, std::size_t> standings;
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    for (const Entry& entry : entriesOf(report, model)) {
      ++verdicts[entry.result().verdict];
      ++standings[entry.result().standing()];
    }
  }
  std::vector<std::string> counts;
  counts.reserve(verdicts.size());
  for (const auto& [verdict, count] : verdicts) counts.push_back(fmt::format("{} {}", count, nameOf(verdict)));
  const std::string tally = counts.empty() ? "no property was checked" : join(counts, ", ");
  const Shard& shard = report.request.shard;
  const std::string part = shard.isWhole() ? "" : fmt::format(" in shard {} alone", shard.text());
  switch (standingOf(report)) {
    case Standing::AsExpected: return {"As expected", fmt::format("{}: {}.", part, tally), Tone::Good};
    case Standing::Open:
      return {"Undecided",
              fmt::format("{}: {} left open ({}).", part, counted(standings[Standing::Open], "result"), tally),
              Tone::Caution};
    case Standing::Unexpected: break;
  }
  return {"Failed",
          fmt::format("{}: {} ({}).", part, counted(standings[Standing::Unexpected], "unexpected result"), tally),
          Tone::Bad};
}

}  // namespace probate
