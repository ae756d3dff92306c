#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "cluster/audit/report/writers.h"

namespace probate::audit {
namespace {

constexpr std::size_t bodyIndent = 2;

std::string storyTable(const std::vector<StoryLine>& story, const Style& style) {
  constexpr std::size_t narrowestOutcome = 30;
  const bool isOneDay = std::all_of(story.begin(), story.end(), [&](const StoryLine& each) {
    return std::chrono::floor<std::chrono::days>(each.time) ==
           std::chrono::floor<std::chrono::days>(story.front().time);
  });
  const bool isOneFile = std::all_of(
      story.begin(), story.end(), [&](const StoryLine& each) { return each.place.path == story.front().place.path; });
  std::vector<std::array<std::string, 4>> rows;
  std::array<std::size_t, 4> widths{};
  for (const StoryLine& line : story) {
    const std::string time = exactTimeText(line.time);
    rows.push_back({isOneFile ? fmt::format("line {}", line.place.line)
                              : std::filesystem::path(line.place.text()).filename().string(),
                    isOneDay ? time.substr(time.find('T') + 1) : time, line.by, line.action});
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths.at(column) = std::max(widths.at(column), displayWidth(rows.back().at(column)) + 2);
  }
  const std::size_t before = 2 * bodyIndent + widths[0] + widths[1] + widths[2] + widths[3];
  std::string text;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    text += std::string(2 * bodyIndent, ' ');
    for (std::size_t column = 0; column < widths.size(); ++column)
      text += style.cell(rows[row].at(column), widths.at(column), column < 2 ? Tone::Faint : Tone::Plain);
    const std::vector<std::string> lines =
        wrap(story[row].outcome, std::max(style.tableWidth, before + narrowestOutcome) - before);
    for (const std::string& line : lines)
      text += std::string(&line == &lines.front() ? 0 : before, ' ') + style.paint(line) + "\n";
  }
  return text;
}

}  // namespace

std::string findingText(const Finding& finding, const Style& style) {
  const std::string indent(2 * bodyIndent, ' ');
  std::string text = style.paragraph(finding.account(), bodyIndent);
  if (!finding.command.empty()) text += "  To settle it: " + style.paint(finding.command, Tone::Bold) + "\n";
  if (!finding.tree.empty()) text += "\n";
  for (const std::string& line : finding.tree) text += indent + style.paint(line) + "\n";
  return finding.story.empty() ? text : text + "\n" + storyTable(finding.story, style);
}

std::string auditText(const AuditResult& result, const Style& style) {
  constexpr auto tones = std::to_array({Tone::Bad, Tone::Caution, Tone::Bold});
  std::string text;
  for (const Finding& finding : result.findings) {
    text += fmt::format("{}: {}: {}\n{}\n", style.paint(finding.place.text(), Tone::Faint),
                        style.paint(nameOf(finding.severity), tones.at(static_cast<std::size_t>(finding.severity))),
                        style.paint(nameOf(finding.rule), Tone::Bold), findingText(finding, style));
  }
  return text + style.paragraph(tallyText(result), 0, result.findings.empty() ? Tone::Good : Tone::Bold);
}

}  // namespace probate::audit
