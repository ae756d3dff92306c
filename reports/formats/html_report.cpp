#include <fmt/core.h>

#include <algorithm>

#include "base/sha256.h"
#include "base/text.h"
#include "embedded/report.css.h"
#include "embedded/report.js.h"
#include "reports/formats/html_evidence.h"
#include "reports/formats/markup.h"
#include "reports/formats/test_report.h"
#include "reports/formats/writers.h"
#include "reports/results/vacuity_warnings.h"
#include "reports/wording/caveat_text.h"
#include "reports/wording/conclusion.h"
#include "reports/wording/evidence.h"
#include "reports/wording/overall.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

std::string linkTo(const std::string& anchor, std::string_view text) {
  return fmt::format(" <a href=\"#{}\">{}</a>", anchor, text);
}

class ModelHtml {
 public:
  ModelHtml(const Report& report, std::size_t model)
      : report_(report),
        model_(model),
        checked_(report.models[model]),
        comments_(checked_.model.sources),
        conclusion_(conclude(report, model, comments_)) {}

  std::string write() {
    std::string html = fmt::format("<article id=\"m{}\">\n<h1>{}</h1>\n", model_, xmlText(checked_.model.path()));
    if (const std::string opening = comments_.opening(); !opening.empty())
      html += "<p class=\"question\">" + xmlText(opening) + "</p>\n";
    html += conclusionHtml();
    if (!checked_.variants.empty() && !checked_.properties.empty()) html += matrixHtml();
    for (const Entry& entry : entriesOf(report_, model_)) {
      html += entryHtml(entry, comments_, cited_.contains(anchorOf(entry)));
      for (const Entry& breach : entry.breaches())
        html += entryHtml(breach, comments_, cited_.contains(anchorOf(breach)));
    }
    return html + caveatsHtml() + blindSpotsHtml(blindSpotsOf(report_, model_), model_) + sourceHtml() + "</article>\n";
  }

 private:
  std::string cite(const Entry& entry) { return *cited_.insert(anchorOf(entry)).first; }

  [[nodiscard]] std::string nameHtml(const std::string& property) const {
    return xmlText(requirementName(checked_.model, property));
  }

  std::string designHtml(const Assessment& design) {
    std::string points;
    if (design.proof) points += "<li>" + xmlText(design.safeText) + linkTo(cite(*design.proof), "Evidence") + "</li>";
    if (!design.caveatText.empty())
      points += "<li>" + xmlText(design.caveatText) + linkTo(fmt::format("m{}-caveats", model_), "Caveats") + "</li>";
    if (!design.stressText.empty()) {
      points += "<li>" + xmlText(design.stressText) + (design.breach ? linkTo(cite(*design.breach), "See how") : "") +
                "</li>";
    }
    if (!design.unprovedText.empty()) points += "<li>" + xmlText(design.unprovedText) + "</li>";
    for (const Flaw& flaw : design.flaws) {
      const std::string& property = flaw.entry.result().property;
      std::vector<std::string> names = {"<b>" + nameHtml(property) + "</b>"};
      for (const Entry& entry : flaw.alike)
        names.push_back(
            fmt::format("<a href=\"#{}\"><b>{}</b></a>", anchorOf(entry), nameHtml(entry.result().property)));
      points += fmt::format("<li>{} {}: {}{}</li>", xmlText(flaw.lead), enumerate(names),
                            withCode(flaw.why, conditionOf(checked_.model, property), xmlText),
                            linkTo(cite(flaw.entry), "See how"));
    }
    std::vector<std::string> others;
    others.reserve(design.otherFlaws.size());
    for (const Entry& entry : design.otherFlaws)
      others.push_back(linkTo(anchorOf(entry), nameHtml(entry.result().property)));
    if (!others.empty()) points += fmt::format("<li>{}{}.</li>", otherFlawsLead, enumerate(others));
    if (!design.binaryText.empty()) points += "<li>" + xmlText(design.binaryText) + "</li>";
    return fmt::format(
        "<li class=\"design\"><div><h3>{}</h3> <span class=\"badge {}\">{} {}</span><p>{}</p></div><ul>{}</ul></li>\n",
        xmlText(design.term.name), nameOf(infoOf(design.safety).like), infoOf(design.safety).sign,
        nameOf(design.safety), xmlText(design.term.description), points);
  }

  [[nodiscard]] std::string meaningsHtml(bool ofThoseThatHold) const {
    std::string html;
    for (std::size_t i = 0; i < checked_.properties.size(); ++i) {
      if (holdsEverywhere(checked_, i) != ofThoseThatHold) continue;
      const std::string& name = checked_.properties[i];
      const std::string condition = conditionOf(checked_.model, name);
      html += fmt::format("<dt>{}{}</dt><dd>{}{}</dd>", nameHtml(name),
                          ofThoseThatHold ? reservationsText(checked_, i) : "",
                          withCode(meaningText(checked_.model, comments_, name), condition, xmlText),
                          checkedHtml(checkedText(checked_.model, comments_, name), condition));
    }
    return html.empty() ? "" : "<dl class=\"meanings\">" + html + "</dl>\n";
  }

  std::string conclusionHtml() {
    std::string html = "<section class=\"conclusion\"><h2>Conclusion</h2>\n";
    for (const std::string& sentence : conclusion_.headline)
      html += "<p class=\"headline\">" + xmlText(sentence) + "</p>\n";
    html += "<p class=\"note\">" + xmlText(conclusion_.promise) + "</p>\n";
    const auto isFlawed = [](const Assessment& design) { return !design.flaws.empty(); };
    if (std::any_of(conclusion_.designs.begin(), conclusion_.designs.end(), isFlawed))
      html += "<p>The choice turns on these requirements:</p>" + meaningsHtml(false);
    html += "<ul class=\"designs\">\n";
    for (const Assessment& design : conclusion_.designs) html += designHtml(design);
    std::string terms;
    for (const Term& term : conclusion_.terms)
      terms += fmt::format("<dt>{}</dt><dd>{}</dd>", xmlText(term.name), xmlText(term.description));
    html += terms.empty() ? "</ul>\n" : "</ul>\n<dl class=\"note\">" + terms + "</dl>\n";
    return html + "<p class=\"note\">" + xmlText(join(conclusion_.notes, " ")) + "</p></section>\n";
  }

  static std::string cellHtml(const Entry& entry) {
    const Result& result = entry.result();
    std::string marks = result.vacuity == Vacuity::None ? "" : "*";
    if (!result.caveats.empty()) marks += "^";
    if (!entry.breaches().empty()) marks += "\u2020";
    if (result.standing() != Standing::AsExpected) marks += "!";
    std::string classes = result.vacuity == Vacuity::None ? "" : " vacuous";
    if (result.standing() == Standing::Unexpected) classes += " unexpected";
    return fmt::format("<td><a class=\"{0}{1}\" href=\"#{2}\">{3}<span> {0}</span>{4}</a></td>", nameOf(result.verdict),
                       classes, anchorOf(entry), infoOf(result.verdict).sign, marks);
  }

  /// That of the table's head first. Each is one cell, so that it stays in view whole, and can stack on a phone.
  [[nodiscard]] std::vector<std::string> rowHeadings() const {
    std::vector<std::vector<std::string>> columns;
    for (std::size_t option = 0; option < checked_.model.options.size(); ++option) {
      columns.push_back({checked_.model.options[option].name});
      for (const VariantResult& each : checked_.variants)
        columns.back().push_back(spell(each.variant.options[option].value));
    }
    for (const Fault fault : varyingBudgets(checked_)) {
      columns.push_back({"(" + budgetTitle(fault) + ")"});
      for (const VariantResult& each : checked_.variants) columns.back().push_back(std::to_string(each.budgets[fault]));
    }
    std::vector<std::string> headings(checked_.variants.size() + 1);
    for (const std::vector<std::string>& column : columns) {
      std::size_t width = 0;
      for (const std::string& text : column) width = std::max(width, displayWidth(text));
      for (std::size_t row = 0; row < column.size(); ++row)
        headings[row] += fmt::format("<span style=\"--width:{}ch\">{}</span>", width + 1, xmlText(column[row]));
    }
    for (std::size_t row = 0; row < headings.size() && !columns.empty(); ++row)
      headings[row] = fmt::format(R"(<th scope="{}" class="variant">{}</th>)", row == 0 ? "col" : "row", headings[row]);
    return headings;
  }

  [[nodiscard]] std::string matrixHtml() const {
    const std::vector<std::size_t> columns = tellingOrder(checked_);
    const std::vector<std::string> headings = rowHeadings();
    std::string html = fmt::format(
        "<section id=\"m{}-matrix\"><h2>Variants against properties</h2>\n<p class=\"note\">Each cell leads to its "
        "evidence. \u2713&nbsp;holds: proved. \u2717&nbsp;violated: a replayed run shows it. \u25CB&nbsp;not-found and "
        "?&nbsp;unknown: not "
        "proved. *&nbsp;vacuous: there was nothing to check. ^&nbsp;has a caveat. !&nbsp;undecided, or not what the "
        "model expects.{}</p>\n"
        "<div class=\"scroll\"><table class=\"matrix\"><thead><tr>",
        model_, report_.request.stress ? " \u2020 breaks under larger budgets." : "");
    html += headings[0];
    for (const std::size_t property : columns)
      html += R"(<th scope="col" class="property"><span>)" + nameHtml(checked_.properties[property]) + "</span></th>";
    html += "</tr></thead><tbody>\n";
    for (std::size_t row = 0; row < checked_.variants.size(); ++row) {
      html += "<tr>" + headings[row + 1];
      for (const std::size_t property : columns) html += cellHtml({&report_, model_, row, property});
      html += "</tr>\n";
    }
    return html + "</tbody></table></div>\n</section>\n";
  }

  [[nodiscard]] std::string caveatsHtml() const {
    std::string items;
    for (const CaveatGroup& group : caveatsOf(report_, model_)) {
      items += fmt::format("<li>{} For the story, run: <code>{}</code></li>\n", xmlText(group.text()),
                           xmlText(group.command()));
    }
    if (items.empty()) return "";
    return fmt::format(
        "<section id=\"m{}-caveats\"><h2>Caveats</h2>\n<ul>\n{}</ul>\n<p class=\"note\">{}</p></section>\n", model_,
        items, xmlText(caveatAdvice));
  }

  [[nodiscard]] std::string sourceHtml() const {
    const std::string everywhere = checked_.variants.empty() ? "" : meaningsHtml(true);
    std::string html =
        everywhere.empty() ? "" : "<section><h2>What holds in every variant</h2>" + everywhere + "</section>\n";
    const std::vector<Source>& files = checked_.model.sources.files();
    const std::set<int> unreached = report_.request.shard.isWhole() ? unreachedLines(checked_) : std::set<int>();
    for (int file = 0; file < std::ssize(files); ++file) {
      const std::string path = xmlText(files[file].path());
      html +=
          fmt::format("<section><h2>{}</h2>\n<p class=\"note\">SHA-256 <code>{}</code></p>\n<ol class=\"source\"{}>\n",
                      file == 0 ? "The model" : "Imported: " + path, sha256(files[file].text()),
                      file == 0 ? "" : " data-file=\"" + path + "\"");
      int number = 0;
      for (const Comments::Line& line : comments_.lines(file)) {
        html += (file == 0 && unreached.contains(++number) ? "<li class=\"unreached\">" : "<li>") + xmlText(line.code) +
                (line.comment.empty() ? "" : "<i>" + xmlText(line.comment) + "</i>") + "</li>\n";
      }
      html += "</ol></section>\n";
    }
    return html;
  }

  const Report& report_;
  std::size_t model_;
  const ModelResult& checked_;
  Comments comments_;
  Conclusion conclusion_;
  /// The anchors that the conclusion links to.
  std::set<std::string> cited_;
};

/// With the reports' style. It loads nothing from anywhere.
std::string page(std::string_view title, std::string_view body) {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Probate: {}</title>
<style>
{}</style>
</head>
<body>
{}</body>
</html>
)",
      xmlText(title), reportCss, body);
}

}  // namespace

std::string htmlReport(const Report& report, const TextOptions& /*options*/) {
  const Overall overall = overallOf(report);
  std::string header;
  std::string main;
  std::string footer = xmlText(provenanceText(report));
  if (overall.label.empty()) {
    main = fmt::format("<h1>{}</h1>\n<p class=\"headline\">{}</p>\n", xmlText(titleOf(report)), overall.rest);
  } else if (!report.test) {
    const std::string standing =
        fmt::format("Against the model's expectations: <b>{}</b>{}", overall.label, overall.rest);
    if (overall.standing != Standing::AsExpected) header = standing;
    footer += " " + standing;
  }
  for (const Warning& warning : warningsOf(report)) header += "<p>" + xmlText(warning.text()) + "</p>\n";
  main += findingsHtml(findingsOf(report));

  std::string contents;
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    contents += linkTo(fmt::format("m{}", model), xmlText(report.models[model].model.path()));
    main += ModelHtml(report, model).write();
  }
  if (report.test) main += testHtml(report);
  return page(titleOf(report),
              fmt::format("{}{}<main>\n{}</main>\n<footer class=\"note\"><p>{}</p></footer>\n{}",
                          header.empty() ? "" : "<header>" + header + "</header>\n",
                          report.models.size() > 1 ? "<nav>" + contents + "</nav>\n" : "", main, footer,
                          report.audit ? "" : fmt::format("<script>\n{}</script>\n", reportJs)));
}

}  // namespace probate
