#include "reports/wording/evidence.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/wording/caveat_text.h"
#include "reports/wording/overall.h"
#include "reports/wording/phrases.h"
#include "reports/wording/test_text.h"

namespace probate {
namespace {

/// The first cause that lies in the code, or the last step that is shown, or else where the model speaks of the
/// property.
Place placeOf(const Entry& entry) {
  const Result& result = entry.result();
  const ModelInfo& model = entry.model();
  if (result.counterexample) {
    for (const CauseSite& site : result.counterexample->story.causeSites) {
      const bool isOfDeclaration = site.steps.empty() && site.kind != CauseKind::Omission;
      if (site.kind != CauseKind::Fault && !isOfDeclaration && !isOfLibrary(site.place)) return site.place;
    }
    const std::vector<StoryStep>& steps = result.counterexample->story.steps;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      if (step->number != 0) return step->place;
    }
  }
  if (result.expectedViolated && model.expectations.contains(result.property))
    return model.sources.placeOf(model.expectations.at(result.property));
  const DeclaredProperty* declared = model.declarationOf(result.property);
  return model.sources.placeOf(declared == nullptr ? 1 : declared->line);
}

Evidence evidenceOf(const Finding& finding, bool fails) {
  const std::string title = fmt::format("{}: {}", nameOf(finding.severity), finding.subject());
  return {.rule = std::string(nameOf(finding.rule)),
          .meaning = std::string(meaningOf(finding.rule)),
          .subject = finding.subject(),
          .label = nameOf(finding.severity),
          .title = title,
          .heading = title,
          .statement = finding.account(),
          .brief = fmt::format("{}: {}", nameOf(finding.severity), finding.summary),
          .message = finding.message(),
          .place = finding.place,
          .nextCommand = finding.command,
          .lastResortCommand = finding.lastResortCommand,
          .tree = finding.tree,
          .story = finding.story.steps.empty() ? nullptr : &finding.story,
          .details = {{"Rule", std::string(nameOf(finding.rule))},
                      {"Cause", finding.cause},
                      {"Place", finding.place.text()}},
          // A finding that does not fail the audit is still no pass.
          .outcome = fails ? TestOutcome::Failed : TestOutcome::Skipped,
          .alert = finding.severity,
          // A later dump has the same object on another line.
          .fingerprint = {"probateAudit/v1",
                          fmt::format("{} {} {}", finding.cause, finding.object.kind.group, finding.subject())},
          .tags = {{"cause", finding.cause}}};
}

Evidence caveatOf(const Entry& entry, Fault fault, const Comments& comments) {
  Evidence caveat = evidenceOf(entry, comments);
  const std::string command = caveatCommand(entry, fault);
  caveat.title = fmt::format("{}, with a caveat: it does not hold with {}", caveat.title, oneFaultText(fault));
  caveat.message = fmt::format("{}. For the story, run: {}", caveat.title, command);
  caveat.alert = Severity::Note;
  caveat.isExpected = false;
  caveat.fingerprint.second = caveat.title;
  caveat.tags = {
      {"verdict", std::string(caveat.label)}, {"caveat", std::string(nameOf(fault))}, {"reproduce", command}};
  return caveat;
}

Suite suiteOf(const Report& report, std::size_t model) {
  const ModelResult& checked = report.models[model];
  const Comments comments(checked.model.sources);
  Suite suite{.name = checked.model.path(),
              .model = &checked.model,
              .warnings = checked.warnings,
              .blindSpots = blindSpotsOf(report, model)};
  for (const Entry& entry : entriesOf(report, model)) {
    for (const Fault fault : entry.result().caveats)
      suite.breaches.emplace(suite.evidence.size(), caveatOf(entry, fault, comments));
    for (const Entry& breach : entry.breaches())
      suite.breaches.emplace(suite.evidence.size(), evidenceOf(breach, comments));
    suite.evidence.push_back(evidenceOf(entry, comments));
  }
  for (const IgnoredProperty& ignored : checked.ignored)
    suite.evidence.push_back(
        {.rule = ignored.property, .brief = "ignored, because " + ignored.reason, .outcome = TestOutcome::Skipped});
  for (std::size_t i = 0; model == 0 && i < report.contradictions.size(); ++i) {
    suite.evidence.push_back({.rule = "the engines agree",
                              .subject = std::to_string(i + 1),
                              .brief = report.contradictions[i],
                              .outcome = TestOutcome::Undecided});
  }
  return suite;
}

}  // namespace

std::pair<TestOutcome, Severity> weightOf(Standing standing) {
  switch (standing) {
    case Standing::AsExpected: return {TestOutcome::Passed, Severity::Note};
    case Standing::Open: return {TestOutcome::Undecided, Severity::Warning};
    case Standing::Unexpected: break;
  }
  return {TestOutcome::Failed, Severity::Error};
}

Evidence evidenceOf(const Entry& entry, const Comments& comments) {
  const Result& result = entry.result();
  const auto [outcome, severity] = weightOf(result.standing());
  Evidence evidence{.rule = result.property,
                    .meaning = meaningText(entry.model(), comments, result.property),
                    .condition = conditionOf(entry.model(), result.property),
                    .subject = variantText(entry.variant().variant),
                    .label = nameOf(result.verdict),
                    .sign = infoOf(result.verdict).sign,
                    .title = titleOf(entry),
                    .heading = headingOf(entry),
                    .statement = verdictText(result),
                    .place = placeOf(entry),
                    .story = result.counterexample ? &result.counterexample->story : nullptr,
                    .model = &entry.model(),
                    .details = detailsOf(entry),
                    .outcome = result.verdict == Verdict::Ignored ? TestOutcome::Skipped : outcome,
                    .isExpected = outcome == TestOutcome::Passed,
                    .variant = &entry.variant().variant,
                    .tags = {{"verdict", std::string(nameOf(result.verdict))}, {"reproduce", commandOf(entry)}}};
  evidence.checked = checkedText(entry.model(), comments, result.property);
  if (result.witness) evidence.story = &*result.witness;
  if (result.counterexample && result.counterexample->replayable)
    evidence.replayable = &*result.counterexample->replayable;
  // No `expect` speaks of larger budgets than the model's.
  if (entry.breach != nullptr) evidence.isExpected = false;
  evidence.brief = evidence.statement;
  evidence.message =
      evidence.title + ". " + evidence.statement + (result.counterexample ? " " + needsText(result) : "");
  if (result.counterexample && !evidence.story->causes.empty())
    evidence.message += " " + join(evidence.story->causes, " ");
  evidence.fingerprint = {"probateFinding/v1", evidence.title};
  if (result.verdict == Verdict::Violated || !evidence.isExpected)
    evidence.alert = entry.breach != nullptr ? Severity::Note : severity;
  return evidence;
}

std::vector<Evidence> findingsOf(const Report& report) {
  std::vector<Evidence> all;
  if (!report.audit) return all;
  for (const Finding& finding : report.audit->findings)
    all.push_back(evidenceOf(finding, report.audit->fails(finding)));
  return all;
}

std::vector<Warning> warningsOf(const Report& report) {
  return report.audit ? report.audit->warnings : std::vector<Warning>();
}

std::vector<Suite> suitesOf(const Report& report) {
  std::vector<Suite> suites;
  suites.reserve(report.models.size());
  for (std::size_t model = 0; model < report.models.size(); ++model) suites.push_back(suiteOf(report, model));
  if (report.test) suites.push_back({.name = report.test->subject.path(), .evidence = evidenceOfTest(report)});
  if (!report.audit) return suites;
  suites.push_back({.name = "audit", .evidence = findingsOf(report), .warnings = warningsOf(report)});
  const std::string& source = report.audit->paths.empty() ? report.audit->server : report.audit->paths.front();
  // CI takes a suite with no tests for a fault.
  if (const Overall overall = overallOf(report); overall.standing == Standing::AsExpected)
    suites.back().evidence.push_back({.rule = "audit", .statement = overall.rest, .place = {source}});
  return suites;
}

}  // namespace probate
