#include <fmt/core.h>

#include "cluster/audit/report/writers.h"
#include "reports/formats/comment_room.h"
#include "reports/formats/markdown_report.h"
#include "reports/formats/markup.h"

namespace probate::audit {
namespace {

std::string findingMarkdown(const Finding& finding) {
  std::string text = fmt::format("### {}: {}\n\n**{}** at <code>{}</code>. {}\n\n", nameOf(finding.severity),
                                 markdownText(finding.subject()), nameOf(finding.rule),
                                 markdownText(finding.place.text()), markdownText(finding.account()));
  if (!finding.command.empty()) text += "To settle it:\n\n" + fenced("sh", printable(finding.command) + "\n");
  std::string tree;
  for (const std::string& line : finding.tree) tree += printable(line) + "\n";
  if (!tree.empty()) text += fenced("text", tree);
  if (finding.story.empty()) return text;
  text += "| Line | Time | User | Request | Result |\n|---|---|---|---|---|\n";
  for (const StoryLine& line : finding.story) {
    text += fmt::format("| {} | {} | {} | {} | {} |\n", markdownText(line.place.textNear(finding.place)),
                        exactTimeText(line.time), markdownText(line.by), markdownText(line.action),
                        markdownText(line.outcome));
  }
  return text + "\n";
}

}  // namespace

std::string auditMarkdown(const AuditResult& result) {
  constexpr std::size_t noteBytes = 300;
  std::string text = "## Probate audit\n\n" + tallyText(result) + "\n\n";
  Room room(commentBytes - text.size() - noteBytes);
  for (const Caveat& caveat : result.caveats)
    text += room.take("Warning: " + markdownText(caveat.place.text() + " " + caveat.message) + ".\n\n", "warning",
                      room.left() * 9 / 10);
  for (const Finding& finding : result.findings) text += room.take(findingMarkdown(finding), "finding");
  return text + room.note();
}

}  // namespace probate::audit
