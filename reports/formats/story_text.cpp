#include "reports/formats/story_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"

namespace probate {

std::string storyText(const Story& story, const Source& source, const Style& style, bool everyStep) {
  constexpr std::size_t indent = 7;
  constexpr std::size_t narrowestOutcome = 36;
  constexpr std::size_t longestFileName = 32;

  const auto isShown = [&](const StoryStep& step) { return everyStep || step.number != 0; };
  const auto lineOf = [&](const StoryStep& step) {
    const auto [path, line] = source.originOf(step.line);
    const std::string file = std::filesystem::path(path).filename().string();
    // On every row, a long name would squeeze out the story.
    const bool isImplied = file.size() > longestFileName && !source.isImported(step.line);
    return isImplied ? fmt::format("line {}", line) : fmt::format("{}:{}", file, line);
  };
  std::size_t by = 0;
  std::size_t action = 0;
  std::size_t outcome = 0;
  std::size_t place = 0;
  for (const StoryStep& step : story.steps) {
    if (!isShown(step)) continue;
    by = std::max(by, displayWidth(step.by) + 2);
    action = std::max(action, displayWidth(step.action) + 2);
    outcome = std::max(outcome, displayWidth(step.outcome));
    place = std::max(place, displayWidth(lineOf(step)) + 2);
  }
  const std::size_t others = indent + by + action + place;
  outcome = std::min(outcome, std::max(style.width, others + narrowestOutcome) - others);

  std::string text;
  for (std::size_t index = 0; index < story.steps.size(); ++index) {
    const StoryStep& step = story.steps[index];
    if (index == story.loopStart) text += style.paragraph("The loop:", indent, Tone::Bold);
    if (!isShown(step)) continue;
    const Tone tone = step.number == 0 ? Tone::Faint : Tone::Plain;
    const Tone outcomeTone = step.trouble == Trouble::Stale || step.trouble == Trouble::Fault ? Tone::Caution : tone;
    const std::vector<std::string> lines = wrap(step.outcome, outcome);
    text += fmt::format("{:>5}  ", step.number == 0 ? "." : std::to_string(step.number)) +
            style.cell(step.by, by, tone) + style.cell(step.action, action, tone) +
            style.cell(lines[0], outcome, outcomeTone) + "  " + style.paint(lineOf(step), Tone::Faint) + "\n";
    for (std::size_t line = 1; line < lines.size(); ++line)
      text += std::string(indent + by + action, ' ') + style.paint(lines[line], outcomeTone) + "\n";
  }
  return story.ending.empty() ? text : text + style.paragraph(story.ending, indent, Tone::Bold);
}

}  // namespace probate
