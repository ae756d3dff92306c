#pragma once

#include "reports/results/results.h"

namespace probate {

struct SearchMethod {
  Engine engine;
  /// Whether the engine runs on a reduced system. Runs are replayed on the unreduced one either way.
  bool reduce = true;
};

/// Runs the engine once on a variant, and replays what it proposes. The results have no expectations and no needs.
VariantResult attempt(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                      const SearchMethod& method, Limits& limits, bool withCoverage);

/// The counterexample of a replay that violates the property.
Counterexample counterexampleOf(const Problem& problem, const Property& property, const Replay& replay,
                                std::vector<TraceStep> steps);

}  // namespace probate
