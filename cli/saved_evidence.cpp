#include "cli/saved_evidence.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/input_limits.h"
#include "cli/evidence_names.h"
#include "counterexamples/trace/trace_file.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

namespace fs = std::filesystem;

/// An earlier check may have been of "a b.probate", and this one of "a_b.probate".
bool isTraceOfAnother(const std::string& path, const ModelInfo& model) {
  std::error_code ignored;
  try {
    return fs::is_regular_file(path, ignored) &&
           fs::path(parseTrace(Source::read(path, limits::dataBytes)).model).stem() != fs::path(model.path()).stem();
  } catch (const InputError&) {
    return false;
  }
}

class EvidenceFolder {
 public:
  EvidenceFolder(const std::string& directory, const std::vector<std::string>& inputs, const std::string& output)
      : directory_(directory), inputs_(inputs), output_(output) {}

  void save(const ModelInfo& model, const EvidenceNames& names, VariantResult& variant) {
    for (Result& result : variant.results) {
      if (!result.counterexample && result.certificate.empty()) continue;
      const std::string stem = freeStem(model, names.of(variant.variant, result.property));
      saveTrace(stem, result);
      if (result.certificate.empty()) continue;
      result.certificatePath = stem + ".smt2";
      if (write(result.certificatePath, certificateHeading(model.path(), variant, result) + result.certificate)) {
        ++saved_.certificates;
      } else {
        result.certificatePath.clear();
      }
    }
    for (const auto& [property, stress] : variant.stress) {
      for (const Breach& breach : stress.breaches) {
        saveTrace(freeStem(model, fmt::format("{}.{}-{}", names.of(variant.variant, property), nameOf(breach.fault),
                                              breach.budgets[breach.fault])),
                  breach.result);
      }
    }
  }

  [[nodiscard]] const Saved& saved() const { return saved_; }

 private:
  std::string freeStem(const ModelInfo& model, const std::string& name) {
    const std::string wanted = fs::path(directory_) / name;
    const auto isOutput = [&](const std::string& path) { return !output_.empty() && isSameFile(path, output_); };
    std::string stem = wanted;
    for (int repeat = 2; !stems_.insert(stem).second || isOutput(stem + ".json") || isOutput(stem + ".smt2") ||
                         isTraceOfAnother(stem + ".json", model);
         ++repeat)
      stem = fmt::format("{}.{}", wanted, repeat);
    return stem;
  }

  void saveTrace(const std::string& stem, const Result& result) {
    if (result.counterexample &&
        write(stem + ".json", traceText(result.counterexample->trace, result.counterexample->story)))
      ++saved_.traces;
  }

  bool write(const std::string& path, const std::string& text) {
    constexpr std::size_t mostFailures = 10;
    try {
      requireNoInput("--save", path, inputs_, "model");
      writeFile(path, text);
      return true;
    } catch (const InputError& error) {
      if (saved_.failures.size() < mostFailures) saved_.failures.push_back(error.diagnostics().front());
      return false;
    }
  }

  const std::string& directory_;
  const std::vector<std::string>& inputs_;
  const std::string& output_;
  std::set<std::string> stems_;
  Saved saved_;
};

}  // namespace

Saved saveEvidence(Report& report, const std::string& directory, const std::vector<std::string>& inputs,
                   const std::string& output) {
  EvidenceFolder folder(directory, inputs, output);
  for (std::size_t index = 0; index < report.models.size(); ++index) {
    const EvidenceNames names(report.models, index);
    for (VariantResult& variant : report.models[index].variants)
      folder.save(report.models[index].model, names, variant);
  }
  return folder.saved();
}

}  // namespace probate
