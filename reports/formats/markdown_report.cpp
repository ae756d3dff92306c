// A pull request comment. It has a size limit, so every part is taken from a `CommentBudget`, the most important
// first, and the comment ends by saying what did not fit. Start at `markdownReport`.

#include <fmt/core.h>

#include <algorithm>

#include "base/sha256.h"
#include "base/text.h"
#include "reports/formats/comment_budget.h"
#include "reports/formats/diagram.h"
#include "reports/formats/markup.h"
#include "reports/formats/writers.h"
#include "reports/wording/caveat_text.h"
#include "reports/wording/conclusion.h"
#include "reports/wording/evidence.h"
#include "reports/wording/overall.h"
#include "reports/wording/phrases.h"
#include "reports/wording/test_text.h"

namespace probate {
namespace {

constexpr std::size_t longestSentence = 700;

std::string prose(const std::string& text) { return markdownText(shortened(text, longestSentence)); }
std::string inlineCode(const std::string& text) { return "<code>" + prose(text) + "</code>"; }

std::string propertyCode(const Entry& entry) {
  return inlineCode(requirementName(entry.model(), entry.result().property));
}

std::string proseWithCode(const Entry& entry, const std::string& text) {
  return withCode(shortened(text, longestSentence), conditionOf(entry.model(), entry.result().property), markdownText);
}

std::string storyMarkdown(const Evidence& evidence) {
  const Story& story = *evidence.story;
  if (evidence.model != nullptr)
    return story.steps.empty() ? "" : fenced("mermaid", mermaidDiagram(*evidence.model, story));
  std::string text = "| " + join(stepHeadings(), " | ") + " |\n|" +
                     join(std::vector<std::string>(stepHeadings().size(), "---"), "|") + "|\n";
  for (const StoryStep& step : story.steps)
    text += "| " + join(stepCells(step, evidence.homePath(), markdownText), " | ") + " |\n";
  return text + "\n";
}

/// `afterStory` and `command` end it.
std::string evidenceMarkdown(const Evidence& evidence, bool isFolded, const std::string& afterStory,
                             const std::string& command) {
  const std::string statement = isFolded ? shortened(evidence.statement, longestSentence) : evidence.statement;
  std::string text = fmt::format("<details{}><summary>{}</summary>\n\n<span>{}</span>\n\n", isFolded ? "" : " open",
                                 prose(evidence.heading), withCode(statement, evidence.condition, markdownText));
  std::string tree;
  for (const std::string& line : evidence.tree) tree += printable(line) + "\n";
  if (!tree.empty()) text += fenced("text", tree);
  if (evidence.story != nullptr) text += storyMarkdown(evidence);
  for (const std::string& cause : evidence.story != nullptr ? causeTexts(*evidence.story) : std::vector<std::string>())
    text +=
        "<span><strong>Why:</strong> " + withCode(shortened(cause, longestSentence), "", markdownText) + "</span>\n\n";
  if (!evidence.output.empty())
    text += "The operator printed:\n\n" + fenced("text", join(evidence.output, "\n") + "\n");
  if (!afterStory.empty()) text += "<span>" + afterStory + "</span>\n\n";
  if (!command.empty()) text += fenced("sh", printable(command) + "\n");
  if (!evidence.lastResortCommand.empty())
    text += fmt::format("{}\n\n{}", writingLabel, fenced("sh", printable(evidence.lastResortCommand) + "\n"));
  return text + "</details>\n\n";
}

std::string findingsMarkdown(const Report& report, CommentBudget& budget) {
  std::string text;
  for (const Warning& warning : warningsOf(report))
    text += budget.take("Warning: " + markdownText(warning.place.text() + " " + warning.message) + ".\n\n", "warning",
                        budget.left() * 9 / 10);
  for (const Evidence& finding : findingsOf(report)) {
    const std::string source = fmt::format("<b>{}</b> at {}.{}", finding.rule, inlineCode(finding.place.text()),
                                           finding.nextCommand.empty() ? "" : " " + std::string(readingLabel));
    text += budget.take(evidenceMarkdown(finding, false, source, finding.nextCommand), "finding");
  }
  return text;
}

std::string testMarkdown(const Report& report, CommentBudget& budget, Stories stories) {
  const std::vector<Evidence> all = evidenceOfTest(report);
  std::string text = fmt::format("### {}\n\n{}.\n\n| Property | Verdict | |\n|---|---|---|\n",
                                 inlineCode(report.test->subject.path()), testHeading(report));
  for (const Evidence& evidence : all)
    text += fmt::format("| {} | {}&nbsp;{} | {} |\n", evidence.subject.empty() ? evidence.rule : prose(evidence.name()),
                        evidence.sign, evidence.label, prose(evidence.brief));
  for (const Detail& detail : extentOf(report)) text += fmt::format("\n**{}:** {}\n", detail.label, prose(detail.text));
  text = budget.take(text + "\n", "table");
  for (const Evidence& evidence : all) {
    if (evidence.story == nullptr || stories == Stories::None) continue;
    std::vector<std::string> parts = {prose(evidence.story->ending)};
    for (const StoryStep& step : evidence.story->steps) {
      if (step.number != 0 && step.place.path.ends_with(".go"))
        parts.push_back(fmt::format("Step {} is at {}.", step.number, inlineCode(step.place.text())));
    }
    text += budget.take(evidenceMarkdown(evidence, evidence.isExpected, join(parts, " "), ""), "story");
  }
  return text;
}

/// What is unexpected comes first, and then what is open.
template <typename Items>
std::vector<std::size_t> worstFirst(const Items& items) {
  std::vector<std::size_t> order;
  for (const Standing standing : {Standing::Unexpected, Standing::Open, Standing::AsExpected}) {
    for (std::size_t index = 0; index < items.size(); ++index) {
      if (standingOf(items[index]) == standing) order.push_back(index);
    }
  }
  return order;
}

class ModelMarkdown {
 public:
  ModelMarkdown(const Report& report, std::size_t model)
      : report_(report),
        model_(model),
        checked_(report.models[model]),
        comments_(checked_.model.sources),
        conclusion_(conclude(report, model, comments_)) {}

  /// Leaves `reserve` for the models that follow. The headline comes only with its promise and notes.
  std::string write(CommentBudget& budget, std::size_t reserve, Stories stories) const {
    const std::string notes = notesText();
    if (budget.take(heading() + notes, "model").empty()) return "";
    const std::size_t share = budget.left() - std::min(reserve, budget.left());
    std::string designs;
    for (const Assessment& design : conclusion_.designs)
      designs += budget.take(designText(design), "design", reserve + share * 2 / 3);
    const std::string table = matrix(budget, reserve + share / 3);
    const std::string caveats = caveatsText(budget, reserve + share / 4);
    return heading() + designs + notes + table + caveats +
           (stories == Stories::None ? "" : storiesText(budget, reserve, stories));
  }

 private:
  [[nodiscard]] std::string heading() const {
    const std::string opening = comments_.opening();
    std::string text = fmt::format("### {}\n\n", inlineCode(checked_.model.path()));
    if (!opening.empty()) text += fmt::format("<blockquote>{}</blockquote>\n\n", prose(opening));
    for (const std::string& sentence : conclusion_.headline) text += fmt::format("**{}**\n\n", prose(sentence));
    return text + prose(conclusion_.promise) + "\n\n";
  }

  [[nodiscard]] std::string notesText() const {
    constexpr std::size_t mostSentences = 12;
    std::vector<std::string> sentences;
    for (const std::string& sentence : conclusion_.notes) {
      if (sentences.size() < mostSentences) sentences.push_back(prose(sentence));
    }
    if (conclusion_.notes.size() > mostSentences)
      sentences.push_back(
          fmt::format("The other formats have {}.", counted(conclusion_.notes.size() - mostSentences, "more note")));
    for (const Source& file : checked_.model.sources.files()) {
      sentences.push_back(fmt::format("SHA-256 of {}: `{}`.",
                                      &file == &checked_.model.sources.main() ? "the model" : prose(file.path()),
                                      sha256(file.text())));
    }
    return fmt::format("\n<sub>{}</sub>\n\n", join(sentences, " "));
  }

  static std::string designText(const Assessment& design) {
    std::string text = fmt::format("- {} {}: **{}**.", infoOf(design.safety).sign, inlineCode(design.term.name),
                                   nameOf(design.safety));
    if (!design.term.description.empty()) text += " " + prose(design.term.description);
    text += "\n";
    for (const std::string& sentence : {design.safeText, design.caveatText, design.stressText, design.unprovedText}) {
      if (!sentence.empty()) text += fmt::format("  - {}\n", prose(sentence));
    }
    for (const Flaw& flaw : design.flaws) {
      std::vector<std::string> names = {propertyCode(flaw.entry)};
      for (const Entry& entry : flaw.alike) names.push_back(propertyCode(entry));
      text += fmt::format("  - {} {}: {}\n", prose(flaw.lead), enumerate(names), proseWithCode(flaw.entry, flaw.why));
    }
    std::vector<std::string> others;
    others.reserve(design.otherFlaws.size());
    for (const Entry& entry : design.otherFlaws) others.push_back(propertyCode(entry));
    if (!others.empty()) text += fmt::format("  - {} {}.\n", otherFlawsLead, enumerate(others));
    return design.binaryText.empty() ? text : text + fmt::format("  - {}\n", prose(design.binaryText));
  }

  [[nodiscard]] std::string rowText(const VariantResult& variant, const std::vector<std::size_t>& columns) const {
    std::string row = "|";
    for (const auto& [option, value] : variant.variant.options) row += " " + prose(spell(value)) + " |";
    for (const Fault fault : varyingBudgets(checked_)) row += fmt::format(" {} |", variant.budgets[fault]);
    for (const std::size_t property : columns) {
      const Result& result = variant.results[property];
      row += fmt::format(" {}&nbsp;{}{}{}{} |", infoOf(result.verdict).sign, nameOf(result.verdict),
                         result.vacuity == Vacuity::None ? "" : " (vacuous)", result.caveats.empty() ? "" : " (caveat)",
                         result.standing() == Standing::Unexpected ? " **(unexpected)**" : "");
    }
    return row + "\n";
  }

  /// Properties that hold in every variant get a sentence in place of a column, unless all of them do.
  std::string matrix(CommentBudget& budget, std::size_t reserve) const {
    if (conclusion_.designs.empty() || checked_.properties.empty()) return "";
    std::vector<std::size_t> columns = tellingOrder(checked_);
    std::vector<std::string> everywhere;
    for (; !holdsEverywhere(checked_, columns[0]) && holdsEverywhere(checked_, columns.back()); columns.pop_back()) {
      everywhere.insert(everywhere.begin(),
                        inlineCode(requirementName(checked_.model, checked_.properties[columns.back()])) +
                            reservationsText(checked_, columns.back()));
    }
    std::vector<std::string> names;
    names.reserve(checked_.model.options.size());
    for (const OptionInfo& option : checked_.model.options) names.push_back(prose(option.name));
    for (const Fault fault : varyingBudgets(checked_)) names.push_back(fmt::format("({})", budgetTitle(fault)));
    for (const std::size_t property : columns)
      names.push_back(prose(requirementName(checked_.model, checked_.properties[property])));
    const std::string top =
        fmt::format("| {} |\n|{}|\n", join(names, " | "), join(std::vector<std::string>(names.size(), "---"), "|"));
    const std::string bottom =
        everywhere.empty() ? "\n" : fmt::format("\nThese hold in every variant: {}.\n\n", enumerate(everywhere));
    if (budget.take(top + bottom, "table", reserve).empty()) return "";

    const std::vector<std::size_t> order = worstFirst(checked_.variants);
    std::vector<std::string> rows(order.size());
    for (const std::size_t row : order)
      rows[row] = budget.take(rowText(checked_.variants[row], columns), "row", reserve);
    return top + join(rows, "") + bottom;
  }

  std::string caveatsText(CommentBudget& budget, std::size_t reserve) const {
    std::string text;
    for (const CaveatGroup& group : caveatsOf(report_, model_)) {
      text += budget.take(fmt::format("**Caveat:** {} For the story, run:\n\n{}", prose(group.text()),
                                      fenced("sh", printable(group.command()) + "\n")),
                          "caveat", reserve);
    }
    return text;
  }

  [[nodiscard]] std::string foldedStory(const Entry& entry) const {
    const Result& result = entry.result();
    const std::string ending = result.counterexample ? proseWithCode(entry, result.counterexample->story.ending) + " " +
                                                           prose(needsText(result))
                                                     : "";
    const std::string others = result.counterexample ? otherRunsText(*result.counterexample) : "";
    return evidenceMarkdown(evidenceOf(entry, comments_), true, others.empty() ? ending : ending + " " + prose(others),
                            commandOf(entry));
  }

  /// By default, what is unexpected and what the conclusion speaks of.
  std::string storiesText(CommentBudget& budget, std::size_t reserve, Stories stories) const {
    std::vector<Entry> entries;
    for (const Assessment& design : conclusion_.designs) {
      for (const Flaw& flaw : design.flaws) entries.push_back(flaw.entry);
    }
    for (const Assessment& design : conclusion_.designs)
      entries.insert(entries.end(), design.otherFlaws.begin(), design.otherFlaws.end());
    const std::vector<Entry> cited = entries;
    for (const Entry& entry : entriesOf(report_, model_)) {
      const Result& result = entry.result();
      const bool wanted =
          result.standing() != Standing::AsExpected || (stories == Stories::All && result.verdict == Verdict::Violated);
      if (wanted && std::count(cited.begin(), cited.end(), entry) == 0) entries.push_back(entry);
    }
    std::stable_partition(entries.begin(), entries.end(),
                          [](const Entry& entry) { return entry.result().standing() == Standing::Unexpected; });
    for (const Assessment& design : conclusion_.designs) {
      if (design.breach) entries.push_back(*design.breach);
    }
    std::string text;
    for (const Entry& entry : entries) text += budget.take(foldedStory(entry), "folded section", reserve);
    for (const Evidence& blindSpot : blindSpotsOf(report_, model_))
      text +=
          budget.take(evidenceMarkdown(blindSpot, true, prose(blindSpot.story->ending), ""), "folded section", reserve);
    return text;
  }

  const Report& report_;
  std::size_t model_;
  const ModelResult& checked_;
  Comments comments_;
  Conclusion conclusion_;
};

}  // namespace

std::string markdownReport(const Report& report, const TextOptions& options) {
  constexpr std::size_t noteBytes = 300;
  const Overall overall = overallOf(report);
  const bool hasExpectations = !overall.label.empty();
  const std::string title = hasExpectations ? "## Probate\n\n" : "## Probate audit\n\n" + overall.rest + "\n\n";
  const std::string footer =
      fmt::format("{}<sub>{}</sub>\n\n",
                  hasExpectations ? fmt::format("Against the {}'s expectations: **{}**{} ",
                                                report.test ? "test" : "model", overall.label, overall.rest)
                                  : "",
                  prose(provenanceText(report)));
  CommentBudget budget(commentBytes - title.size() - footer.size() - noteBytes);

  // If not every model fits, those with something unexpected must.
  std::string text = report.test ? testMarkdown(report, budget, options.stories) : findingsMarkdown(report, budget);
  std::size_t modelsLeft = report.models.size();
  for (const std::size_t model : worstFirst(report.models)) {
    text += ModelMarkdown(report, model).write(budget, budget.left() - budget.left() / modelsLeft, options.stories);
    --modelsLeft;
  }
  return title + text + footer + budget.note();
}

}  // namespace probate
