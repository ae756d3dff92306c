#pragma once

#include <memory>
#include <vector>

#include "reports/results/results.h"

namespace probate {

/// A JSON report that has been read back, with the models that it carries.
struct SavedResults {
  std::vector<std::unique_ptr<Model>> models;
  /// It has no warnings until `mergeShards`, and its counterexamples have stories but no traces.
  Report report;
};

/// Throws InputError, naming the place and the cause, if the file is damaged or of a later format.
SavedResults readResults(const Source& source);

}  // namespace probate
