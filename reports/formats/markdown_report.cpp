#include "reports/formats/markdown_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "reports/formats/comment_room.h"
#include "reports/formats/diagram.h"
#include "reports/formats/markup.h"
#include "reports/wording/conclusion.h"
#include "reports/wording/evidence.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

constexpr std::size_t longestSentence = 700;

std::string prose(const std::string& text) { return markdownText(shortened(text, longestSentence)); }
std::string inlineCode(const std::string& text) { return "<code>" + prose(text) + "</code>"; }

std::string proseWithCode(const Entry& entry, const std::string& text) {
  return withCode(shortened(text, longestSentence), conditionOf(entry.model(), entry.result().property), markdownText);
}

Standing worstOf(const VariantResult& variant) {
  Standing worst = Standing::AsExpected;
  for (const Result& result : variant.results) worst = std::max(worst, result.standing());
  return worst;
}

class ModelMarkdown {
 public:
  ModelMarkdown(const Report& report, std::size_t model)
      : report_(report),
        model_(model),
        checked_(report.models[model]),
        comments_(checked_.model.source),
        conclusion_(conclude(report, model, comments_)) {}

  /// Leaves `reserve` for the models that follow. The headline comes only with its promise and notes.
  std::string write(Room& room, std::size_t reserve, Stories stories) const {
    const std::string notes = notesText();
    if (room.take(heading() + notes, "model").empty()) return "";
    const std::size_t share = room.left() - std::min(reserve, room.left());
    std::string designs;
    for (const Assessment& design : conclusion_.designs)
      designs += room.take(designText(design), "design", reserve + share * 2 / 3);
    const std::string table = matrix(room, reserve + share / 3);
    return heading() + designs + notes + table + (stories == Stories::None ? "" : storiesText(room, reserve, stories));
  }

 private:
  [[nodiscard]] std::string heading() const {
    const std::string opening = comments_.opening();
    std::string text = fmt::format("### {}\n\n", inlineCode(checked_.model.source.path()));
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
    sentences.push_back(fmt::format("SHA-256 of the model: `{}`.", sha256(checked_.model.source.text())));
    return fmt::format("\n<sub>{}</sub>\n\n", join(sentences, " "));
  }

  static std::string designText(const Assessment& design) {
    std::string text =
        fmt::format("- {} {}: **{}**.", signOf(design.safety), inlineCode(design.term.name), nameOf(design.safety));
    if (!design.term.description.empty()) text += " " + prose(design.term.description);
    text += "\n";
    for (const std::string& sentence : {design.safeText, design.stressText, design.unprovedText}) {
      if (!sentence.empty()) text += fmt::format("  - {}\n", prose(sentence));
    }
    for (const Flaw& flaw : design.flaws) {
      text += fmt::format("  - {} {}: {}\n", prose(flaw.lead), inlineCode(flaw.entry.result().property),
                          proseWithCode(flaw.entry, flaw.why));
    }
    std::vector<std::string> others;
    for (const Entry& entry : design.otherFlaws) others.push_back(inlineCode(entry.result().property));
    return others.empty() ? text : text + fmt::format("  - {} {}.\n", otherFlawsLead, enumerate(others));
  }

  [[nodiscard]] std::string rowText(const VariantResult& variant, const std::vector<std::size_t>& columns) const {
    std::string row = "|";
    for (const Literal& value : variant.variant.options) row += " " + prose(spell(value)) + " |";
    for (const Fault fault : varyingBudgets(checked_)) row += fmt::format(" {} |", variant.budgets[fault]);
    for (const std::size_t property : columns) {
      const Result& result = variant.results[property];
      row += fmt::format(" {}&nbsp;{}{}{} |", signOf(result.verdict), nameOf(result.verdict),
                         result.vacuity == Vacuity::None ? "" : " (vacuous)",
                         result.standing() == Standing::Unexpected ? " **(unexpected)**" : "");
    }
    return row + "\n";
  }

  /// Properties that hold in every variant get a sentence in place of a column, unless all of them do.
  std::string matrix(Room& room, std::size_t reserve) const {
    if (conclusion_.designs.empty() || checked_.properties.empty()) return "";
    std::vector<std::size_t> columns = tellingOrder(checked_);
    std::vector<std::string> everywhere;
    for (; !holdsEverywhere(checked_, columns[0]) && holdsEverywhere(checked_, columns.back()); columns.pop_back()) {
      everywhere.insert(everywhere.begin(),
                        inlineCode(checked_.properties[columns.back()]) + vacuousCountText(checked_, columns.back()));
    }
    std::vector<std::string> names;
    for (const OptionDeclaration& option : checked_.model.options) names.push_back(prose(option.name.text));
    for (const Fault fault : varyingBudgets(checked_)) names.push_back(fmt::format("({})", nameOf(fault)));
    for (const std::size_t property : columns) names.push_back(prose(checked_.properties[property]));
    const std::string top =
        fmt::format("| {} |\n|{}|\n", join(names, " | "), join(std::vector<std::string>(names.size(), "---"), "|"));
    const std::string bottom =
        everywhere.empty() ? "\n" : fmt::format("\nThese hold in every variant: {}.\n\n", enumerate(everywhere));
    if (room.take(top + bottom, "table", reserve).empty()) return "";

    std::vector<std::size_t> order(checked_.variants.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return worstOf(checked_.variants[a]) > worstOf(checked_.variants[b]);
    });
    std::vector<std::string> rows(order.size());
    for (const std::size_t row : order) rows[row] = room.take(rowText(checked_.variants[row], columns), "row", reserve);
    return top + join(rows, "") + bottom;
  }

  static std::string foldedStory(const Entry& entry) {
    const Result& result = entry.result();
    std::string text = fmt::format("<details><summary>{}</summary>\n\n<span>{}</span>\n\n", prose(headingOf(entry)),
                                   proseWithCode(entry, verdictText(result)));
    if (result.counterexample) {
      const Story& story = result.counterexample->story;
      if (!story.steps.empty()) text += fenced("mermaid", mermaidDiagram(entry.model(), story));
      text += fmt::format("<span>{} {}</span>\n\n", prose(story.ending), prose(needsText(result)));
    }
    return text + fenced("sh", printable(commandOf(entry)) + "\n") + "</details>\n\n";
  }

  /// By default, what is unexpected and what the conclusion speaks of.
  std::string storiesText(Room& room, std::size_t reserve, Stories stories) const {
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
    for (const Entry& entry : entries) text += room.take(foldedStory(entry), "folded section", reserve);
    return text;
  }

  const Report& report_;
  std::size_t model_;
  const ModelResult& checked_;
  Comments comments_;
  Conclusion conclusion_;
};

}  // namespace

std::string markdownReport(const Report& report, Stories stories) {
  constexpr std::size_t noteBytes = 300;
  const Overall overall = overallOf(report);
  const std::string title = "## Probate\n\n";
  const std::string footer = fmt::format("Against the model's expectations: **{}**{} <sub>{}</sub>\n\n", overall.label,
                                         overall.rest, prose(provenanceText(report)));
  Room room(commentBytes - title.size() - footer.size() - noteBytes);

  // If not every model fits, those with something unexpected must.
  std::multimap<Standing, std::size_t, std::greater<>> order;
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    Standing worst = Standing::AsExpected;
    for (const VariantResult& variant : report.models[model].variants) worst = std::max(worst, worstOf(variant));
    order.emplace(worst, model);
  }
  std::string text;
  std::size_t modelsLeft = order.size();
  for (const auto& [standing, model] : order) {
    text += ModelMarkdown(report, model).write(room, room.left() - room.left() / modelsLeft, stories);
    --modelsLeft;
  }
  return title + text + footer + room.note();
}

}  // namespace probate
