#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace probate {

/// A user's file as valid UTF-8 with "\n" line ends, as base/decoder.h reads it.
class Source {
 public:
  Source(std::string path, std::string_view bytes);
  static Source read(const std::string& path, std::size_t maxBytes);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string line(int number) const;
  [[nodiscard]] Span locate(std::size_t offset) const;

  /// What is odd about the way that it was saved.
  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return warnings_; }

  [[nodiscard]] Diagnostic diagnose(Span where, const std::string& message, const std::string& hint = "") const;
  [[noreturn]] void fail(Span where, const std::string& message, const std::string& hint = "") const;

 private:
  std::string path_;
  std::string text_;
  std::vector<Diagnostic> warnings_;
};

/// A file and those that it imports, which a `SourceLine` tells apart by their index.
class Sources {
 public:
  explicit Sources(Source main) : files_{std::move(main)} {}

  /// Returns its index.
  int add(Source imported);
  [[nodiscard]] const std::vector<Source>& files() const { return files_; }
  [[nodiscard]] const Source& main() const { return files_.front(); }
  [[nodiscard]] const std::string& path() const { return main().path(); }

  [[nodiscard]] Place placeOf(SourceLine line) const { return {files_.at(line.file).path(), line.number}; }
  /// "line 3", or "line 3 of helpers.probate".
  [[nodiscard]] std::string lineText(SourceLine line) const { return placeOf(line).lineText(path()); }

  [[noreturn]] void fail(Span where, const std::string& message, const std::string& hint = "") const {
    files_.at(where.line.file).fail(where, message, hint);
  }

 private:
  std::vector<Source> files_;
};

}  // namespace probate
