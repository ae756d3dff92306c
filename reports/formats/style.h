#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace probate {

enum class Tone { Plain, Bold, Faint, Good, Bad, Caution };

/// Terminal text. All of a user's words go through `paint`, which takes control characters out.
struct Style {
  bool colour = false;
  std::size_t width = 120;
  /// A table reads better wide than split, so it gets more room where no terminal says otherwise.
  std::size_t tableWidth = 160;

  [[nodiscard]] std::string paint(std::string_view text, Tone tone = Tone::Plain) const;
  /// The text, and spaces up to a column's width.
  [[nodiscard]] std::string cell(std::string_view text, std::size_t columnWidth, Tone tone = Tone::Plain) const;
  /// Whole lines, wrapped and indented.
  [[nodiscard]] std::string paragraph(std::string_view text, std::size_t indent = 0, Tone tone = Tone::Plain) const;
};

/// Breaks text at spaces. There is always at least one line.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// The line without the spaces at its end, and with a line end.
std::string endLine(std::string line);

}  // namespace probate
