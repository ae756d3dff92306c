#include "model/language/foreign_text.h"

#include <algorithm>
#include <vector>

#include "model/language/recovery.h"

namespace probate {
namespace {

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

/// Those that are neither blank nor a comment of YAML or of a model.
std::vector<std::string_view> linesWithContent(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::string_view content = unindented(line);
    if (!content.empty() && !content.starts_with('#') && !content.starts_with("//")) lines.push_back(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

/// As in "name: value" or "- name: value".
bool startsWithKey(std::string_view line) {
  line = unindented(line);
  if (line.starts_with("- ")) line.remove_prefix(2);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  return word.size() > 1 && word.ends_with(':');
}

bool startsDeclaration(std::string_view line) {
  line = unindented(line);
  const std::vector<std::string>& words = declarationWords();
  return std::find(words.begin(), words.end(), line.substr(0, line.find_first_of(" \t"))) != words.end();
}

}  // namespace

std::string_view foreignFormat(const Source& source) {
  const std::vector<std::string_view> lines = linesWithContent(source.text());
  const auto hasLine = [&](std::string_view start) {
    return std::any_of(lines.begin(), lines.end(), [&](std::string_view line) { return line.starts_with(start); });
  };
  const std::string_view first = lines.empty() ? "" : unindented(lines.front());
  if (first.starts_with('{') || first.starts_with('[') || hasLine("{\"")) return "JSON";
  if (first.starts_with("-----BEGIN")) return "a key or a certificate";
  if (hasLine("apiVersion:") || hasLine("kind:") || hasLine("---") || hasLine("- apiVersion:")) return "YAML";
  if (hasLine("package ")) return "Go";
  const bool hasDeclaration = std::any_of(lines.begin(), lines.end(), startsDeclaration);
  const bool isNamedAsModel = source.path().ends_with(".probate");
  if (hasDeclaration && isNamedAsModel) return "";
  if (startsWithKey(first)) return "YAML";
  if (source.text().find("apiVersion") != std::string::npos) return "a dump or a log";
  return hasDeclaration || isNamedAsModel ? "" : "another kind of file";
}

}  // namespace probate
