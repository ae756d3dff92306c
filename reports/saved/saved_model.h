#pragma once

#include "base/json_input.h"
#include "reports/results/model_info.h"

namespace probate {

inline constexpr const char* damagedHint = "the file is damaged; run 'probate check --format json' again";

inline int readNumber(const JsonInput& json) { return json.integer(0, std::numeric_limits<int>::max()); }

inline std::vector<JsonInput> readItems(const JsonInput& json, const std::string& key) {
  return json.find(key) ? json[key].items() : std::vector<JsonInput>();
}

/// An item of the `models` of saved results, and the meaning of the lines that the rest of the file gives.
class SavedModel {
 public:
  explicit SavedModel(const JsonInput& json);

  [[nodiscard]] const ModelInfo& info() const { return info_; }
  /// From the members `line` and `file`.
  [[nodiscard]] SourceLine lineOf(const JsonInput& json) const;
  /// From an array of lines of the file that `holder` names, if it names one.
  [[nodiscard]] std::set<SourceLine> linesOf(const JsonInput& holder, const std::string& key) const;

 private:
  [[nodiscard]] SourceLine lineOf(const JsonInput& holder, int number) const;
  void readDeclarations(const JsonInput& json);

  ModelInfo info_;
  /// For a model whose files were saved as one text: the number of lines that come before each file.
  std::vector<int> linesBefore_;
};

}  // namespace probate
