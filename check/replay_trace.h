#pragma once

#include "model/language/syntax.h"
#include "reports/results/results.h"

namespace probate {

struct TraceOutcome {
  Variant variant;
  /// Given if the trace still shows its violation.
  std::optional<Counterexample> counterexample;
  /// Otherwise the index of the step at which it stops fitting, if one does, and why it shows none.
  std::optional<std::size_t> misfit;
  std::string reason;
};

/// Runs a saved trace on a model, with `settings` in place of the trace's own. If the model has gained options, every
/// value of them is tried. Throws InputError if the trace names a property or setting that the model lacks.
TraceOutcome replayTrace(const Model& model, const Trace& trace, const std::string& tracePath,
                         const std::vector<Setting>& settings = {});

}  // namespace probate
