#pragma once

// Places in users' files. Lines and columns count from 1, in characters, and zero means that there is none.

#include <compare>
#include <string>

namespace probate {

/// A line of one of some files that belong together, such as a model and its imports. They sort file by file.
struct SourceLine {
  constexpr SourceLine(int lineNumber = 0, int fileIndex = 0) : file(fileIndex), number(lineNumber) {}

  /// Its index in `Sources`. The file that the user named is 0.
  int file;
  int number;

  [[nodiscard]] bool isKnown() const { return number > 0; }
  [[nodiscard]] bool isImported() const { return file > 0; }
  auto operator<=>(const SourceLine&) const = default;
};

/// A stretch of a file, such as a token.
struct Span {
  SourceLine line;
  int column = 0;
  int length = 1;
};

/// A line that names its own file, as runs and results have it: a model's line, a log's or a program's.
struct Place {
  std::string path;
  int line = 0;

  /// "model.probate:12".
  [[nodiscard]] std::string text() const { return line > 0 ? path + ":" + std::to_string(line) : path; }
  /// "line 3", or "line 3 of helpers.probate" unless that is the file that the reader has in mind.
  [[nodiscard]] std::string lineText(const std::string& homePath) const {
    return "line " + std::to_string(line) + (path == homePath ? "" : " of " + path);
  }
  bool operator==(const Place&) const = default;
};

}  // namespace probate
