#include "reports/wording/comments.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/text.h"

namespace probate {
namespace {

std::size_t commentStart(std::string_view line, bool& inBlockComment) {
  bool inString = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (inString) {
      inString = rest[0] != '"';
      if (rest[0] == '\\') ++at;
    } else if (rest.starts_with(inBlockComment ? "*/" : "/*")) {
      inBlockComment = !inBlockComment;
      ++at;
    } else if (!inBlockComment) {
      if (rest.starts_with("//")) return at;
      inString = rest[0] == '"';
    }
  }
  return line.size();
}

bool isBlank(const std::string& text) { return text.find_first_not_of(" \t") == std::string::npos; }

}  // namespace

Comments::Comments(const Source& source) {
  std::istringstream text(source.text());
  bool inBlockComment = false;
  for (std::string line; std::getline(text, line);) {
    const std::size_t start = commentStart(line, inBlockComment);
    lines_.push_back({line.substr(0, start), line.substr(start)});
  }
}

std::string Comments::opening() const {
  std::size_t begin = 0;
  for (std::size_t end = 0; end < lines_.size() && isBlank(lines_[end].code); ++end) {
    if (isOnlyComment(end)) continue;
    std::string text = words(std::exchange(begin, end + 1), end);
    if (!text.empty() && !text.starts_with("Copyright") && !text.starts_with("SPDX-")) return text;
  }
  return "";
}

std::string Comments::about(int line) const {
  const auto index = static_cast<std::size_t>(line - 1);
  if (!lines_.at(index).comment.empty()) return words(index, index + 1);
  std::size_t begin = index;
  while (begin > 0 && isOnlyComment(begin - 1)) --begin;
  return words(begin, index);
}

bool Comments::isOnlyComment(std::size_t index) const {
  return isBlank(lines_[index].code) && !lines_[index].comment.empty();
}

std::string Comments::words(std::size_t begin, std::size_t end) const {
  std::vector<std::string> all;
  for (std::size_t index = begin; index < end; ++index) {
    const std::string& comment = lines_[index].comment;
    std::istringstream text(comment.substr(std::min(comment.find_first_not_of('/'), comment.size())));
    for (std::string word; text >> word;) all.push_back(word);
  }
  return join(all, " ");
}

}  // namespace probate
