#include "counterexamples/replay/code_text.h"

#include <algorithm>

#include "base/text.h"

namespace probate {
namespace {

std::size_t offsetOf(std::string_view text, int line, int column) {
  std::size_t at = 0;
  for (int passed = 1; passed < line && at < text.size(); ++passed)
    at = std::min(text.find('\n', at), text.size() - 1) + 1;
  for (int passed = 1; passed < column && at < text.size(); ++passed) {
    for (++at; at < text.size() && continuesCharacter(text[at]);) ++at;
  }
  return at;
}

std::size_t endOfString(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// As in Go, a line that ends with an operator goes on.
bool goesOn(const std::string& condition) {
  const std::size_t last = condition.find_last_not_of(' ');
  return last == std::string::npos ||
         std::string_view("&|=<>+-*%?:,.").find(condition[last]) != std::string_view::npos ||
         std::string_view(condition).substr(0, last + 1).ends_with(" implies");
}

}  // namespace

std::string conditionTextAt(const Sources& sources, SourceLine line, int column) {
  constexpr std::size_t longest = 100;
  const std::string_view text = sources.files().at(line.file).text();
  std::size_t at = offsetOf(text, line.number, column);
  const bool isIf = text.substr(at).starts_with("if");
  const bool isCase = text.substr(at).starts_with("case");
  if (!isCase) at = std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at), text.size());
  std::string condition;
  for (int depth = 0; at < text.size();) {
    const char next = text[at];
    const bool isEnd = next == '{' || next == '}' || (isCase && next == ':') ||
                       (!isIf && (next == ';' || (next == '\n' && !goesOn(condition))));
    if (depth == 0 && isEnd) break;
    std::size_t end = at + 1;
    if (text.substr(at).starts_with("//")) {
      end = std::min(text.find('\n', at), text.size());
    } else if (text.substr(at).starts_with("/*")) {
      end = std::min(text.find("*/", at), text.size() - 2) + 2;
    } else if (next == ';' && depth == 0) {
      condition.clear();
    } else if (next == ' ' || next == '\t' || next == '\n') {
      if (!condition.empty() && condition.back() != ' ') condition += ' ';
    } else {
      if (next == '"') end = endOfString(text, at);
      depth += (next == '(' || next == '[' ? 1 : 0) - (next == ')' || next == ']' ? 1 : 0);
      condition += text.substr(at, end - at);
    }
    at = end;
  }
  if (condition.ends_with(' ')) condition.pop_back();
  return shortened(condition, longest);
}

}  // namespace probate
