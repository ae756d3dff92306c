#include "reports/formats/style.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace probate {
namespace {

std::string_view escapeCodeOf(Tone tone) {
  switch (tone) {
    case Tone::Bold: return "1";
    case Tone::Faint: return "2";
    case Tone::Good: return "32";
    case Tone::Bad: return "1;31";
    case Tone::Caution: return "33";
    case Tone::Plain: break;
  }
  return "0";
}

}  // namespace

std::string Style::paint(std::string_view text, Tone tone) const {
  if (!colour || tone == Tone::Plain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", escapeCodeOf(tone), printable(text));
}

std::string Style::cell(std::string_view text, std::size_t columnWidth, Tone tone) const {
  return paint(text, tone) + std::string(columnWidth - std::min(columnWidth, displayWidth(text)), ' ');
}

std::string Style::paragraph(std::string_view text, std::size_t indent, Tone tone) const {
  std::string result;
  for (const std::string& line : wrap(text, width - indent))
    result += std::string(indent, ' ') + paint(line, tone) + "\n";
  return result;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(' ', start + 1), text.size());
    const std::string_view word = text.substr(start, end - start);
    if (lines.back().empty() || displayWidth(lines.back()) + displayWidth(word) <= width) {
      lines.back() += word;
    } else {
      lines.emplace_back(word.substr(1));
    }
    start = end;
  }
  return lines;
}

std::string endLine(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

}  // namespace probate
