#include "model/language/imports.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/input_limits.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "embedded/pods.probate.h"
#include "embedded/scheduler.probate.h"
#include "model/language/parser.h"

namespace probate {
namespace {

std::string identityOf(const Source& source) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::canonical(source.path(), failure);
  return failure ? source.path() : real.string();
}

class Importer {
 public:
  /// Those that others import come first.
  std::vector<Source> imported;

  void follow(const Source& source, const std::string& identity) {
    chain_.emplace_back(identity, source.path());
    Model parsed{.sources = Sources(source)};
    Parser(parsed, 0).parseFile();
    for (const Word& path : parsed.imports) add(source, path);
    chain_.pop_back();
  }

 private:
  static Source read(const Source& importer, const Word& path) {
    static const std::map<std::string, std::string_view> library = {{"kubernetes/pods", podsLibrary},
                                                                    {"kubernetes/scheduler", schedulerLibrary}};
    if (library.contains(path.text)) return {path.text, library.at(path.text)};
    if (!path.text.ends_with(".probate") || printable(path.text) != path.text) {
      importer.fail(path.where, "there is no library " + quote(path.text),
                    suggest(path.text, {"kubernetes/pods", "kubernetes/scheduler"},
                            "a file's name ends in .probate, and the libraries are"));
    }
    const std::string file = (std::filesystem::path(importer.path()).parent_path() / path.text).lexically_normal();
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored))
      importer.fail(path.where, "there is no file " + file, "a path starts at the folder of the file that imports it");
    return Source::read(file, limits::modelBytes);
  }

  void add(const Source& importer, const Word& path) {
    Source source = read(importer, path);
    const std::string identity = identityOf(source);
    const auto start =
        std::find_if(chain_.begin(), chain_.end(), [&](const auto& link) { return link.first == identity; });
    if (start != chain_.end()) {
      std::string cycle;
      for (auto link = start; link != chain_.end(); ++link) cycle += link->second + " imports ";
      importer.fail(path.where, "these imports form a cycle: " + cycle + source.path());
    }
    if (!seen_.insert(identity).second) return;
    if (std::ssize(seen_) > limits::importedFiles)
      importer.fail(path.where,
                    fmt::format("the model imports more than the limit of {} files", limits::importedFiles));
    follow(source, identity);
    imported.push_back(std::move(source));
  }

  /// The identity and the path of each file that is being read.
  std::vector<std::pair<std::string, std::string>> chain_;
  std::set<std::string> seen_;
};

}  // namespace

Sources withImports(const Source& main) {
  Sources sources(main);
  if (main.text().find("import") == std::string::npos) return sources;
  Importer importer;
  importer.follow(main, identityOf(main));
  for (Source& each : importer.imported) sources.add(std::move(each));
  return sources;
}

}  // namespace probate
