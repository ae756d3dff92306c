#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "language/diagnostic.h"

namespace probate {

/// A user's file as valid UTF-8 with "\n" line ends, however it was saved.
class Source {
 public:
  Source(std::string path, std::string_view bytes);
  static Source read(const std::string& path, std::size_t maxBytes);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string line(int number) const;
  [[nodiscard]] Location locate(std::size_t offset) const;

  [[noreturn]] void fail(Location where, const std::string& message, const std::string& hint = "") const;

 private:
  std::string path_;
  std::string text_;
};

}  // namespace probate
