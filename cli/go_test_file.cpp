#include "cli/go_test_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/streams.h"
#include "base/text.h"
#include "embedded/probate_test.go.h"

namespace probate {
namespace {

/// The name in a Go file's package clause, or "" if it has none or no build takes the file.
std::string goPackageOf(const std::filesystem::path& file) {
  std::ifstream stream(file);
  bool isInComment = false;
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with("\uFEFF")) line.erase(0, std::string_view("\uFEFF").size());
    if (line.starts_with("//go:build ignore") || line.starts_with("//go:build tools")) break;
    if (!isInComment && line.starts_with("//")) continue;
    std::string keyword;
    std::string name;
    std::istringstream(line) >> keyword >> name;
    if (!isInComment && keyword == "package") return name.substr(0, name.find_first_of(";/"));
    isInComment = (isInComment || keyword.starts_with("/*")) && line.find("*/") == std::string::npos;
  }
  return "";
}

/// Go lets a folder have one package, and another for tests that has the same name and "_test".
std::string testPackageIn(const std::filesystem::path& folder) {
  std::map<std::string, int> filesByPackage;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.ends_with(".go") || name[0] == '.' || name[0] == '_' || !entry.is_regular_file(ignored)) continue;
    const std::string package = goPackageOf(entry.path());
    if (!package.empty()) ++filesByPackage[package.ends_with("_test") ? package : package + "_test"];
  }
  const auto commonest = std::max_element(filesByPackage.begin(), filesByPackage.end(),
                                          [](const auto& a, const auto& b) { return a.second < b.second; });
  return commonest == filesByPackage.end() ? "probate_test" : commonest->first;
}

}  // namespace

void writeGoTest(std::string path) {
  if (path.empty()) path = "probate_test.go";
  if (!path.ends_with("_test.go")) throw fileError(path, "go test would not run this file", "end its name in _test.go");
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored))
    throw fileError(path, "this file exists already", "remove it, or choose another name with --output");
  requireWritableFile(path);
  constexpr std::string_view clause = "package probate_test";
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::string text(goTestTemplate);
  text.replace(text.find(clause), clause.size(), "package " + testPackageIn(folder.empty() ? "." : folder));
  writeFile(path, text);
  writeStandardError(fmt::format("Wrote {}. Try: go test -run TestProbate ./...\n", printable(path)));
}

}  // namespace probate
