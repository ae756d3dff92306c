#pragma once

#include <memory>
#include <string>
#include <vector>

#include "check/engines.h"
#include "check/plan.h"
#include "check/smt/smt_engine.h"
#include "generators/runs/random_engine.h"

namespace probate::test {

/// A path below the project's root.
std::string projectFile(const std::string& path);
std::string readText(const std::string& path);
std::string replaced(std::string text, const std::string& from, const std::string& to);

Model modelOf(const std::string& text);

SearchMethod exhaustive(bool reduce = true, int threads = 1);
SearchMethod randomly(RandomOptions options = {});
SearchMethod withSmt(SmtOptions options = {});

/// A model with its results.
class Checked {
 public:
  explicit Checked(const std::string& text, const Selection& selection = {}, const SearchMethod& method = exhaustive(),
                   int threads = 1);

  [[nodiscard]] const Model& model() const { return models_[0]; }
  [[nodiscard]] const Report& report() const { return report_; }
  [[nodiscard]] const std::vector<VariantResult>& variants() const { return report_.models[0].variants; }
  [[nodiscard]] const Result& result(const std::string& property, std::size_t variant = 0) const;
  [[nodiscard]] const Story& story(const std::string& property) const {
    return result(property).counterexample.value().story;
  }
  /// The steps that are not folded away, as "by: text".
  [[nodiscard]] std::vector<std::string> told(const std::string& property) const;
  /// As "line: message".
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  std::vector<Model> models_;
  Report report_;
};

/// What `probate check` would print on standard error for this model, or "" if it is valid.
std::string errorsOf(const std::string& text);

}  // namespace probate::test
