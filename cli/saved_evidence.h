#pragma once

#include <string>

#include "reports/results/results.h"

namespace probate {

struct Saved {
  std::size_t traces = 0;
  std::size_t certificates = 0;
  /// Why the first few files that could not be written were not.
  std::vector<Diagnostic> failures;
};

/// Writes each counterexample's trace and each proof's certificate, named after its model, variant and property. It
/// records the certificates' paths in the report. It goes on after a failure, and replaces no input, nor the file
/// that is to hold the report.
Saved saveEvidence(Report& report, const std::string& directory, const std::vector<std::string>& inputs,
                   const std::string& output);

}  // namespace probate
