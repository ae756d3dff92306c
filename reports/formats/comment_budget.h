#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "base/text.h"

namespace probate {

/// The bytes that are left of a pull request comment, and a count of what did not fit.
class CommentBudget {
 public:
  explicit CommentBudget(std::size_t bytes) : bytes_(bytes) {}

  /// The text if it fits within what is left but `reserve`, and otherwise nothing.
  std::string take(const std::string& text, const std::string& noun, std::size_t reserve = 0) {
    if (text.size() + reserve > bytes_) {
      ++leftOut_[noun];
      return "";
    }
    bytes_ -= text.size();
    return text;
  }

  [[nodiscard]] std::size_t left() const { return bytes_; }

  [[nodiscard]] std::string note() const {
    std::vector<std::string> parts;
    parts.reserve(leftOut_.size());
    for (const auto& [noun, count] : leftOut_) parts.push_back(counted(count, noun));
    if (parts.empty()) return "";
    return fmt::format("*Left out to fit a comment: {}. `--format html` has everything.*\n", enumerate(parts));
  }

 private:
  std::size_t bytes_;
  std::map<std::string, std::size_t> leftOut_;
};

}  // namespace probate
