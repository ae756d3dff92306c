#pragma once

#include <string>
#include <vector>

#include "base/source.h"

namespace probate {

/// A model's `//` comments, which reports use to describe it in its author's words.
class Comments {
 public:
  explicit Comments(const Sources& sources);

  /// The first comment in the model's own file but a licence, unless it runs straight into a declaration.
  [[nodiscard]] std::string opening() const;
  /// The comment that ends this line, or else the lines of comment just above it.
  [[nodiscard]] std::string about(SourceLine line) const;

  struct Line {
    std::string code;
    /// With its `//`.
    std::string comment;
  };
  [[nodiscard]] const std::vector<Line>& lines(int file) const { return files_.at(file); }

 private:
  std::vector<std::vector<Line>> files_;
};

}  // namespace probate
