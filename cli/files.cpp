#include "cli/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "counterexamples/trace_file.h"
#include "language/text.h"
#include "reports/phrases.h"

namespace probate {
namespace {

namespace fs = std::filesystem;

InputError cannotWrite(const std::string& path, int error) {
  return fileError(path, "cannot write here: " + std::generic_category().message(error));
}

/// A device or a pipe, such as /dev/stdout, cannot be replaced.
bool isSpecial(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
}

std::string evidenceName(const Model& model, const Variant& variant, const std::string& property) {
  constexpr std::size_t longest = 200;
  std::vector<std::string> parts = {fs::path(model.source.path()).stem().string()};
  for (const Literal& value : variant.options) parts.push_back(spell(value));
  parts.push_back(property);
  for (std::string& part : parts) {
    std::replace_if(
        part.begin(), part.end(), [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-'; },
        '_');
  }
  return join(parts, ".").substr(0, longest);
}

}  // namespace

void requireWritableFile(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw cannotWrite(path, EISDIR);
  const fs::path directory = fs::absolute(path, ignored).parent_path() / ".";
  if (access((isSpecial(path) ? fs::path(path) : directory).c_str(), W_OK) != 0) throw cannotWrite(path, errno);
}

void requireWritableDirectory(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw cannotWrite(path, error.value());
  if (access((fs::path(path) / ".").c_str(), W_OK) != 0) throw cannotWrite(path, errno);
}

void writeFile(const std::string& path, const std::string& text) {
  std::error_code ignored;
  const bool inPlace = isSpecial(path) || fs::is_symlink(path, ignored);
  const std::string written = inPlace ? path : fmt::format("{}.{}.tmp", path, getpid());
  std::ofstream file(written, std::ios::binary);
  file << text;
  file.close();
  if (file && (inPlace || std::rename(written.c_str(), path.c_str()) == 0)) return;
  const int error = errno;
  if (!inPlace) fs::remove(written, ignored);
  throw cannotWrite(path, error);
}

void writeStandardOutput(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw cannotWrite("standard output", errno);
}

Saved saveEvidence(Report& report, const std::string& directory) {
  Saved saved;
  std::set<std::string> names;
  for (ModelResult& checked : report.models) {
    for (VariantResult& variant : checked.variants) {
      for (Result& result : variant.results) {
        const std::string wanted = evidenceName(checked.model, variant.variant, result.property);
        std::string name = wanted;
        for (int repeat = 2; !names.insert(name).second; ++repeat) name = fmt::format("{}.{}", wanted, repeat);
        const std::string stem = (fs::path(directory) / name).string();
        if (result.counterexample) {
          writeFile(stem + ".json", traceText(result.counterexample->trace, result.counterexample->story));
          ++saved.traces;
        }
        if (result.certificate.empty()) continue;
        result.certificatePath = stem + ".smt2";
        writeFile(result.certificatePath, certificateHeading(checked.model, variant, result) + result.certificate);
        ++saved.certificates;
      }
    }
  }
  return saved;
}

}  // namespace probate
