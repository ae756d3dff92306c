#include "reports/formats/test_report.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/formats/evidence_text.h"
#include "reports/formats/html_evidence.h"
#include "reports/formats/markup.h"
#include "reports/wording/overall.h"
#include "reports/wording/test_text.h"

namespace probate {
namespace {

Tone toneOf(TestOutcome outcome, Tone ifPassed) {
  if (outcome == TestOutcome::Passed) return ifPassed;
  return outcome == TestOutcome::Failed ? Tone::Bad : Tone::Caution;
}

}  // namespace

std::string testText(const Report& report, const TextOptions& options) {
  constexpr std::size_t verdictWidth = 11;
  const Style& style = options.style;
  const TestResult& test = *report.test;
  const std::vector<Evidence> all = evidenceOfTest(report);
  std::string text = style.paint(test.subject.path(), Tone::Bold) + ": " + testHeading(report) + "\n\n";
  for (std::size_t index = 0; index < all.size(); ++index) {
    text +=
        "  " + style.cell(all[index].label, verdictWidth, toneOf(all[index].outcome, Tone::Plain)) + all[index].name() +
        (test.outcome.results[index].vacuity == Vacuity::None ? ""
                                                              : style.paint(" (the operator made none)", Tone::Faint)) +
        "\n";
  }
  std::set<std::string> said;
  for (Evidence evidence : all) {
    const bool isWorthWords =
        evidence.story != nullptr || evidence.outcome != TestOutcome::Passed || !test.matches.empty();
    if (!isWorthWords || (evidence.story == nullptr && !said.insert(evidence.statement).second)) continue;
    const auto isAlike = [&](const Evidence& other) { return other.statement == evidence.statement; };
    const bool standsAlone = evidence.story != nullptr || std::count_if(all.begin(), all.end(), isAlike) == 1;
    if (options.stories == Stories::None) evidence.story = nullptr;
    text += "\n" + (standsAlone ? style.paint(evidence.heading, toneOf(evidence.outcome, Tone::Bold)) + "\n" : "") +
            evidenceText(evidence, style, 0, options.everyStep);
  }
  text += "\n";
  for (const Detail& detail : extentOf(report))
    text += style.paragraph(detail.label + ": " + detail.text, 0, Tone::Faint);
  return text + "\n";
}

std::string testHtml(const Report& report) {
  const Overall overall = overallOf(report);
  std::vector<Evidence> all = evidenceOfTest(report);
  std::string html = fmt::format(
      "<article>\n<h1>{}</h1>\n<section class=\"conclusion\"><p class=\"headline\">{}{}</p>\n<p "
      "class=\"note\">{}</p>\n<ul>\n",
      xmlText(titleOf(report)), overall.label, overall.rest, testHeading(report));
  std::string sections;
  for (const Evidence& evidence : all) {
    const std::string anchor =
        evidence.subject.empty() ? evidence.rule : fmt::format("{}-{}", evidence.rule, &evidence - all.data());
    const std::string link = evidence.story == nullptr ? "" : fmt::format(" <a href=\"#{}\">See how</a>", anchor);
    html += fmt::format("<li><span class=\"badge {0}\">{1} {0}</span> <b>{2}</b>: {3}{4}</li>\n", evidence.label,
                        evidence.sign, xmlText(evidence.name()), xmlText(evidence.brief), link);
    if (evidence.story != nullptr) sections += standingEvidenceHtml(evidence, anchor);
  }
  html += "</ul>\n<dl class=\"note\">";
  for (const Detail& detail : extentOf(report))
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", detail.label, xmlText(detail.text));
  html += "</dl></section>\n" + sections;
  // The stepper takes its excerpts from these.
  for (const Source& file : report.test->subject.sources.files()) {
    if (file.text().empty()) continue;
    html += fmt::format("<section hidden><ol class=\"source\" data-file=\"{}\">\n", xmlText(file.path()));
    for (const std::string& line : split(file.text(), '\n'))
      html += "<li>" + xmlText(replaceAll(line, "\t", "    ")) + "</li>\n";
    html += "</ol></section>\n";
  }
  return html + "</article>\n";
}

}  // namespace probate
