#include <fmt/core.h>

#include "base/provenance.h"
#include "base/text.h"
#include "cluster/audit/report/writers.h"
#include "reports/formats/html_page.h"
#include "reports/formats/markup.h"

namespace probate::audit {
namespace {

std::string badgeOf(Severity severity) {
  constexpr auto classes = std::to_array<std::string_view>({"violated", "unknown", "noted"});
  return fmt::format(R"(<span class="badge {}">{}</span>)", classes.at(static_cast<std::size_t>(severity)),
                     nameOf(severity));
}

std::string tableOf(std::initializer_list<std::string_view> headings, const std::string& rows) {
  std::string html = R"(<div class="scroll"><table class="rows"><thead><tr>)";
  for (const std::string_view heading : headings) html += fmt::format("<th>{}</th>", heading);
  return html + "</tr></thead><tbody>\n" + rows + "</tbody></table></div>\n";
}

std::string findingHtml(const Finding& finding, std::size_t number) {
  std::string html = fmt::format(
      "<section id=\"f{}\"><h2>{} {}</h2>\n<p class=\"note\"><code>{}</code>: {} <code>{}</code></p>\n<p>{}</p>\n",
      number, badgeOf(finding.severity), xmlText(finding.subject()), nameOf(finding.rule), meaningOf(finding.rule),
      xmlText(finding.place.text()), xmlText(finding.account()));
  if (!finding.command.empty()) html += fmt::format("<p>To settle it: <code>{}</code></p>\n", xmlText(finding.command));
  std::string tree;
  for (const std::string& line : finding.tree) tree += xmlText(line) + "\n";
  if (!tree.empty()) html += "<pre class=\"tree\">" + tree + "</pre>\n";
  std::string rows;
  for (const StoryLine& line : finding.story) {
    rows += fmt::format("<tr><td>{}</td><td>{}</td><td title=\"{}\">{}</td><td>{}</td><td>{}</td></tr>\n",
                        xmlText(line.place.textNear(finding.place)), exactTimeText(line.time), xmlText(line.user),
                        xmlText(line.by), xmlText(line.action), xmlText(line.outcome));
  }
  if (!rows.empty()) html += tableOf({"Line", "Time", "User", "Request", "Result"}, rows);
  return html + "</section>\n";
}

}  // namespace

std::string auditHtml(const AuditResult& result) {
  const std::string title = "Audit of " + enumerateSome({result.paths.begin(), result.paths.end()}, 3);
  std::string body;
  for (const Caveat& caveat : result.caveats) body += "<p>" + xmlText(caveatText(caveat)) + "</p>\n";
  if (!body.empty()) body = "<header>" + body + "</header>\n";
  body += fmt::format("<main>\n<h1>{}</h1>\n<p class=\"headline\">{}</p>\n", xmlText(title), tallyText(result));
  std::string rows;
  std::string sections;
  for (std::size_t number = 0; number < result.findings.size(); ++number) {
    const Finding& finding = result.findings[number];
    rows +=
        fmt::format("<tr><td>{}</td><td><a href=\"#f{}\">{}</a></td><td>{}</td><td>{}</td></tr>\n",
                    badgeOf(finding.severity), number, xmlText(finding.subject()), nameOf(finding.rule), finding.cause);
    sections += findingHtml(finding, number);
  }
  if (!rows.empty()) body += tableOf({"Severity", "Object", "Rule", "Cause"}, rows);
  return htmlPage(title, fmt::format("{}{}</main>\n<footer class=\"note\"><p>Audited by Probate {}.</p></footer>\n",
                                     body, sections, toolVersion()));
}

}  // namespace probate::audit
