#pragma once

#include <string>

#include "reports/results/results.h"

namespace probate {

struct Saved {
  std::size_t traces = 0;
  std::size_t certificates = 0;
};

/// Writes each counterexample's trace and each proof's certificate, named after its model, variant and property. It
/// records the certificates' paths in the report.
Saved saveEvidence(Report& report, const std::string& directory);

}  // namespace probate
