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

bool isOnlyComment(const Comments::Line& line) { return isBlank(line.code) && !line.comment.empty(); }

std::string wordsIn(const std::vector<Comments::Line>& lines, std::size_t begin, std::size_t end) {
  std::vector<std::string> all;
  for (std::size_t index = begin; index < end; ++index) {
    const std::string& comment = lines[index].comment;
    std::istringstream text(comment.substr(std::min(comment.find_first_not_of('/'), comment.size())));
    for (std::string word; text >> word;) all.push_back(word);
  }
  return join(all, " ");
}

}  // namespace

Comments::Comments(const Sources& sources) {
  for (const Source& file : sources.files()) {
    std::vector<Line>& lines = files_.emplace_back();
    std::istringstream text(file.text());
    bool inBlockComment = false;
    for (std::string line; std::getline(text, line);) {
      const std::size_t start = commentStart(line, inBlockComment);
      lines.push_back({line.substr(0, start), line.substr(start)});
    }
  }
}

std::string Comments::opening() const {
  const std::vector<Line>& lines = files_.front();
  std::size_t begin = 0;
  for (std::size_t end = 0; end < lines.size() && isBlank(lines[end].code); ++end) {
    if (isOnlyComment(lines[end])) continue;
    std::string text = wordsIn(lines, std::exchange(begin, end + 1), end);
    if (!text.empty() && !text.starts_with("Copyright") && !text.starts_with("SPDX-")) return text;
  }
  return "";
}

std::string Comments::about(SourceLine line) const {
  const std::vector<Line>& lines = files_.at(line.file);
  const auto index = static_cast<std::size_t>(line.number - 1);
  if (index >= lines.size()) return "";
  if (!lines[index].comment.empty()) return wordsIn(lines, index, index + 1);
  std::size_t begin = index;
  while (begin > 0 && isOnlyComment(lines[begin - 1])) --begin;
  return wordsIn(lines, begin, index);
}

}  // namespace probate
