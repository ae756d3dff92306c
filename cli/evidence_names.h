#pragma once

#include <string>
#include <vector>

#include "reports/results/results.h"

namespace probate {

/// Names the files that are saved for one of a report's models: the model, each option's value and the property, with
/// dots between. A name does not depend on which variants and properties were chosen, so the shards of a check can
/// share a folder. No two are the same, even where the file system ignores case.
class EvidenceNames {
 public:
  EvidenceNames(const std::vector<ModelResult>& models, std::size_t index);

  /// With no extension.
  [[nodiscard]] std::string of(const Variant& variant, const std::string& property) const;

 private:
  using Parts = std::map<std::string, std::string>;

  std::string model_;
  /// By an option's name and value.
  std::map<std::string, Parts> options_;
  Parts properties_;
};

}  // namespace probate
