// Holds every #include of the product to tests/allowed_includes.txt.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "tests/support/checking.h"

namespace probate::test {
namespace {

namespace fs = std::filesystem;
using Paths = std::set<std::string>;

std::string folderOf(const std::string& file) { return fs::path(file).parent_path(); }
std::string topOf(const std::string& path) { return path.substr(0, path.find('/')); }

/// In the order of the list.
std::vector<std::pair<std::string, Paths>> allowList() {
  std::vector<std::pair<std::string, Paths>> rows;
  std::istringstream lines(readText(projectFile("tests/allowed_includes.txt")));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.starts_with('#') ? "" : line);
    for (std::string word; words >> word;) {
      if (word.ends_with(':')) {
        rows.emplace_back(word.substr(0, word.size() - 1), Paths());
      } else {
        rows.back().second.insert(word);
      }
    }
  }
  return rows;
}

/// The project's own files that a file includes, however it spells their paths.
Paths includesOf(const std::string& file) {
  Paths included;
  std::istringstream lines(readText(projectFile(file)));
  for (std::string line; std::getline(lines, line);) {
    std::erase(line, ' ');
    if (!line.starts_with("#include")) continue;
    const std::size_t start = line.find_first_of("\"<") + 1;
    const std::string named = line.substr(start, line.find_first_of("\">", start) - start);
    for (const std::string& base : {folderOf(file), std::string(), std::string("cli/api")}) {
      const std::string path = (fs::path(base) / named).lexically_normal();
      if (fs::is_regular_file(projectFile(path))) included.insert(path);
    }
  }
  return included;
}

std::map<std::string, Paths> includeGraph() {
  Paths tops;
  for (const auto& row : allowList()) tops.insert(topOf(row.first));
  std::map<std::string, Paths> graph;
  for (const std::string& top : tops) {
    for (const fs::path& path : fs::recursive_directory_iterator(projectFile(top))) {
      const std::string file = path.lexically_relative(projectFile(""));
      if (path.extension() == ".cpp" || path.extension() == ".h") graph[file] = includesOf(file);
    }
  }
  return graph;
}

/// The folders of all that the files of one folder include, directly or not.
Paths foldersSeenFrom(const std::string& folder, const std::map<std::string, Paths>& graph) {
  std::vector<std::string> open;
  for (const auto& entry : graph) {
    if (folderOf(entry.first) == folder) open.push_back(entry.first);
  }
  Paths files;
  Paths folders;
  for (std::size_t next = 0; next < open.size(); ++next) {
    folders.insert(folderOf(open[next]));
    for (const std::string& included : graph.at(open[next])) {
      if (files.insert(included).second) open.push_back(included);
    }
  }
  return folders;
}

TEST(Layers, EachFolderIncludesJustWhatTheListAllows) {
  const auto rows = allowList();
  const std::map<std::string, Paths> allowed(rows.begin(), rows.end());
  std::map<std::string, Paths> unused = allowed;
  for (const auto& [file, includes] : includeGraph()) {
    const std::string folder = folderOf(file);
    ASSERT_TRUE(allowed.contains(folder)) << folder << " has no line";
    for (const std::string& included : includes) {
      const std::string from = folderOf(included);
      EXPECT_TRUE(from == folder || from == "base" || allowed.at(folder).contains(from) ||
                  allowed.at(folder).contains(included))
          << file << " includes " << included;
      unused[folder].erase(from);
      unused[folder].erase(included);
    }
  }
  for (const auto& [folder, paths] : unused)
    EXPECT_THAT(paths, testing::IsEmpty()) << folder << " no longer needs these";
}

TEST(Layers, RunOneWay) {
  Paths above;
  std::vector<std::string> tops;
  for (const auto& [folder, paths] : allowList()) {
    for (const std::string& path : paths)
      EXPECT_TRUE(above.contains(path.ends_with(".h") ? folderOf(path) : path)) << folder << " names " << path;
    above.insert(folder);
    if (tops.empty() || tops.back() != topOf(folder)) tops.push_back(topOf(folder));
  }
  EXPECT_EQ(tops.size(), Paths(tops.begin(), tops.end()).size()) << "two top folders use each other";
}

TEST(Layers, TheListHasEveryFolderThatIsBuilt) {
  std::istringstream lines(readText(projectFile("CMakeLists.txt")));
  Paths built;
  constexpr std::string_view command = "add_subdirectory(";
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(command)) built.insert(line.substr(command.size(), line.size() - command.size() - 1));
  }
  Paths listed;
  for (const auto& row : allowList()) listed.insert(topOf(row.first));
  EXPECT_EQ(listed, built);
}

TEST(Layers, NoEngineSeesKubernetesAndNoStoryOrReportAModel) {
  const std::map<std::string, Paths> graph = includeGraph();
  const Paths forEngines = {
      "base", "model/system", "counterexamples/shrinking", "generators/runs", "check/exhaustive", "check/smt"};
  for (const std::string engine : {"check/exhaustive", "check/smt", "generators/runs"})
    EXPECT_THAT(foldersSeenFrom(engine, graph),
                testing::AllOf(testing::Contains("model/system"), testing::IsSubsetOf(forEngines)))
        << engine;
  for (const std::string folder : {"counterexamples/story", "reports/results", "reports/wording", "reports/formats"}) {
    for (const std::string& seen : foldersSeenFrom(folder, graph))
      EXPECT_TRUE(topOf(seen) != "model" || seen == "model/tables") << folder << " sees " << seen;
  }
}

}  // namespace
}  // namespace probate::test
