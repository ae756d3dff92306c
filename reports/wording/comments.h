#pragma once

#include <string>
#include <vector>

#include "base/source.h"

namespace probate {

/// A model's `//` comments, which reports use to describe it in its author's words.
class Comments {
 public:
  explicit Comments(const Source& source);

  /// The first comment in the file but a licence, unless it runs straight into a declaration.
  [[nodiscard]] std::string opening() const;
  /// The comment that ends this line, or else the lines of comment just above it.
  [[nodiscard]] std::string about(int line) const;

  struct Line {
    std::string code;
    /// With its `//`.
    std::string comment;
  };
  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }

 private:
  [[nodiscard]] bool isOnlyComment(std::size_t index) const;
  [[nodiscard]] std::string words(std::size_t begin, std::size_t end) const;

  std::vector<Line> lines_;
};

}  // namespace probate
