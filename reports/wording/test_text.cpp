#include "reports/wording/test_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/wording/match_text.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

/// A test cannot see how a reconcile ends, or an assert.
std::string meaningForBinary(const std::string& property) {
  if (property == matchProperty) return std::string(matchMeaning);
  const BuiltInProperty which = keyNamed(builtInPropertyTable, property).value();
  if (which == BuiltInProperty::Assertions) return "The operator neither exits nor panics.";
  return std::string(which == BuiltInProperty::Converges ? "In the end, writes stop." : infoOf(which).meaning);
}

std::string statementOf(const Result& result, std::size_t runs) {
  if (result.counterexample) return result.counterexample->story.summary;
  if (result.verdict == Verdict::Unknown) return fmt::format("Nothing is known: {}.", result.reason);
  return fmt::format("Not a proof: it was not violated in {}.{}{}", counted(runs, "run"),
                     result.vacuity == Vacuity::None ? "" : " The operator made no such object.",
                     result.expectedViolated ? " The test expects it to be violated." : "");
}

/// The line of the last cause or step that has one, and an operator's rather than a manifest's.
Place placeOfFailure(const Story& story, const std::string& home) {
  std::vector<Place> places;
  for (const StoryStep& step : story.steps) {
    if (step.number != 0) places.push_back(step.place);
  }
  for (const CauseSite& site : story.causeSites) places.push_back(site.place);
  Place best{home};
  for (const Place& place : places) {
    if (place.line > 0 && (place.path.ends_with(".go") || !best.path.ends_with(".go"))) best = place;
  }
  return best;
}

std::string triedText(const TestResult& test) {
  const TestEffort& effort = test.effort;
  if (effort.replays > 0) {
    return fmt::format("the saved schedule, {}. Of those runs {} violated the property, and {} took the same steps.{}",
                       counted(effort.replays, "time"), effort.failedReplays, effort.alikeReplays,
                       effort.unmetPerturbations == 0
                           ? ""
                           : fmt::format(" The operator no longer takes the steps of {}.",
                                         counted(effort.unmetPerturbations, "perturbation")));
  }
  return fmt::format(
      "{}, {} with one perturbation and {} generated, with {}.{}", counted(effort.plainRuns, "plain run"),
      effort.perturbedRuns, effort.generatedRuns,
      amountsText(test.outcome.budgets).empty() ? "no faults" : "at most " + amountsText(test.outcome.budgets),
      test.actions.empty() ? "" : fmt::format(" The user's actions were {}.", enumerate(test.actions)));
}

std::string untriedText(const TestResult& test) {
  std::vector<std::string> parts;
  if (const std::size_t left = test.effort.perturbations - test.effort.perturbedRuns; left > 0)
    parts.push_back(counted(left, "single perturbation") + " (--runs or --timeout makes the search longer)");
  parts.insert(parts.end(), test.untriedActions.begin(), test.untriedActions.end());
  std::vector<std::string> unspent;
  for (const FaultInfo& fault : faultTable) {
    if (test.outcome.budgets[fault.key] == 0 && isWorthNaming(fault.key, 0)) unspent.emplace_back(fault.name);
  }
  parts.push_back("the faults " + enumerate(unspent));
  return join(parts, "; ") + ".";
}

}  // namespace

std::vector<Evidence> evidenceOfTest(const Report& report) {
  std::vector<Evidence> all;
  if (!report.test) return all;
  const TestResult& test = *report.test;
  for (const Result& result : test.outcome.results) {
    const bool isViolated = result.verdict == Verdict::Violated;
    const MatchResult* match = test.matches.empty() ? nullptr : &test.matches[all.size()];
    const std::string title =
        fmt::format("{} {}{}", result.property,
                    result.verdict == Verdict::NotFound ? "is not violated in any run" : infoOf(result.verdict).claim,
                    match == nullptr ? "" : variantSuffix({match->options}));
    Evidence& evidence =
        all.emplace_back(Evidence{.rule = result.property, .meaning = meaningForBinary(result.property)});
    evidence.label = nameOf(result.verdict);
    evidence.sign = infoOf(result.verdict).sign;
    evidence.title = title;
    evidence.heading = title + (isViolated && result.expectedViolated ? ", as expected" : "");
    evidence.brief = match == nullptr ? statementOf(result, test.outcome.runs) : matchStatement(result, *match);
    if (match != nullptr) {
      evidence.subject = variantText({match->options});
      evidence.tree = match->sideBySide;
    }
    evidence.statement = evidence.brief + (isViolated ? " " + needsText(result) : "");
    evidence.message = title + ". " + evidence.statement;
    evidence.story = isViolated ? &result.counterexample->story : nullptr;
    evidence.place = isViolated ? placeOfFailure(*evidence.story, test.subject.path()) : Place{test.subject.path()};
    evidence.model = &test.subject;
    if (test.outputs.contains(result.property)) evidence.output = test.outputs.at(result.property);
    const auto [outcome, severity] = weightOf(result.standing());
    evidence.outcome = outcome;
    evidence.isExpected = outcome == TestOutcome::Passed;
    if (isViolated || !evidence.isExpected) evidence.alert = severity;
    evidence.fingerprint = {"probateFinding/v1", title};
    evidence.tags = {{"verdict", std::string(evidence.label)}};
    if (isViolated) evidence.details = {{"Shrinking", shrinkingText(*result.counterexample)}};
    if (!isViolated) evidence.details = extentOf(report);
  }
  return all;
}

std::string testHeading(const Report& report) {
  const VariantResult& outcome = report.test->outcome;
  return fmt::format("{}{}, seed {}", counted(outcome.runs, "run"),
                     outcome.release == 0 ? "" : fmt::format(" on Kubernetes 1.{}", outcome.release),
                     report.request.seed);
}

std::vector<Detail> extentOf(const Report& report) {
  const TestResult& test = *report.test;
  std::vector<Detail> details = matchDetails(report);
  details.push_back({"Tried", triedText(test)});
  if (test.effort.replays == 0) details.push_back({"Not tried", untriedText(test)});
  for (const std::string& note : test.notes) details.push_back({"Note", note});
  return details;
}

}  // namespace probate
