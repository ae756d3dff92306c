#include "cli/saved_evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "counterexamples/trace/trace_file.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

namespace fs = std::filesystem;

std::string evidenceName(const ModelInfo& model, const Variant& variant, const std::string& property) {
  constexpr std::size_t longest = 200;
  std::vector<std::string> parts = {fs::path(model.path()).stem().string()};
  for (const NamedValue& option : variant.options) parts.push_back(spell(option.value));
  parts.push_back(property);
  for (std::string& part : parts) {
    std::replace_if(
        part.begin(), part.end(), [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-'; },
        '_');
  }
  return join(parts, ".").substr(0, longest);
}

}  // namespace

Saved saveEvidence(Report& report, const std::string& directory) {
  Saved saved;
  std::set<std::string> names;
  const auto newStem = [&](const std::string& wanted) {
    std::string name = wanted;
    for (int repeat = 2; !names.insert(name).second; ++repeat) name = fmt::format("{}.{}", wanted, repeat);
    return (fs::path(directory) / name).string();
  };
  const auto saveTrace = [&](const std::string& stem, const Result& result) {
    if (!result.counterexample) return;
    writeFile(stem + ".json", traceText(result.counterexample->trace, result.counterexample->story));
    ++saved.traces;
  };
  for (ModelResult& checked : report.models) {
    for (VariantResult& variant : checked.variants) {
      for (Result& result : variant.results) {
        const std::string stem = newStem(evidenceName(checked.model, variant.variant, result.property));
        saveTrace(stem, result);
        if (result.certificate.empty()) continue;
        result.certificatePath = stem + ".smt2";
        writeFile(result.certificatePath,
                  certificateHeading(checked.model.path(), variant, result) + result.certificate);
        ++saved.certificates;
      }
      for (const auto& [property, stress] : variant.stress) {
        for (const Breach& breach : stress.breaches) {
          saveTrace(newStem(fmt::format("{}.{}-{}", evidenceName(checked.model, variant.variant, property),
                                        nameOf(breach.fault), breach.budgets[breach.fault])),
                    breach.result);
        }
      }
    }
  }
  return saved;
}

}  // namespace probate
