#include "model/language/imports.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/input_limits.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "embedded/pods.probate.h"
#include "embedded/scheduler.probate.h"

namespace probate {
namespace {

std::string identityOf(const Source& source) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::canonical(source.path(), failure);
  return failure ? source.path() : real.string();
}

class Importer {
 public:
  /// Each file comes after those that it imports.
  std::vector<LexedFile> files;

  // A file's index, which the syntax tree holds, depends on its imports. So they are taken from its tokens.
  void follow(const Source& source, const std::string& identity) {
    chain_.emplace_back(identity, source.path());
    LexedFile file{source, lex(source)};
    const std::vector<Token>& tokens = file.text.tokens;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
      const Token& path = tokens[at + 1];
      const bool startsStatement = at == 0 || tokens[at - 1].tag == TokenTag::EndOfStatement;
      if (!startsStatement || !tokens[at].is("import") || path.tag != TokenTag::String) continue;
      const int line = path.where.line.number;
      if (std::ssize(seen_) > limits::importedFiles || file.importErrors.size() > mostErrors) break;
      if (file.importErrors.contains(line)) continue;
      try {
        add(source, path);
      } catch (const InputError& error) {
        file.importErrors.emplace(line, error.diagnostics().front());
      }
    }
    chain_.pop_back();
    files.push_back(std::move(file));
  }

 private:
  static Source read(const Source& importer, const Token& path) {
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

  void add(const Source& importer, const Token& path) {
    const Source source = read(importer, path);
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
  }

  /// The identity and the path of each file that is being read.
  std::vector<std::pair<std::string, std::string>> chain_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<LexedFile> lexWithImports(const Source& main) {
  Importer importer;
  importer.follow(main, identityOf(main));
  std::vector<LexedFile> files = std::move(importer.files);
  std::rotate(files.begin(), files.end() - 1, files.end());
  for (int index = 0; index < std::ssize(files); ++index) {
    for (Token& token : files[index].text.tokens) token.where.line.file = index;
    for (auto& entry : files[index].text.errors) entry.second.where.line.file = index;
    for (auto& entry : files[index].importErrors) entry.second.where.line.file = index;
  }
  return files;
}

}  // namespace probate
