#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "base/diagnostic.h"

namespace probate {

/// iconv's name for the UTF-16 that a file starts in, or null.
const char* wideEncodingOf(std::string_view bytes);

/// A user's file as valid UTF-8 with "\n" line ends, however it was saved.
class Source {
 public:
  Source(std::string path, std::string_view bytes);
  static Source read(const std::string& path, std::size_t maxBytes);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string line(int number) const;
  [[nodiscard]] Location locate(std::size_t offset) const;

  /// Adds an imported file's text, under a comment that names it. Lines are numbered straight through.
  void append(const Source& imported);
  [[nodiscard]] bool hasImportedText() const { return !sections_.empty(); }
  [[nodiscard]] bool isImported(int line) const { return hasImportedText() && line >= sections_.begin()->first; }
  /// The file that a line is from, and its number there.
  [[nodiscard]] std::pair<std::string, int> originOf(int line) const;

  /// "line 3", or "line 3 of helpers.probate".
  [[nodiscard]] std::string lineText(int line) const;

  [[noreturn]] void fail(Location where, const std::string& message, const std::string& hint = "") const;

 private:
  void findSections();
  std::string path_;
  std::string text_;
  /// The path of each imported file, by the line of its comment.
  std::map<int, std::string> sections_;
};

}  // namespace probate
