#pragma once

#include "check/engines.h"

namespace probate {

struct RoundOptions {
  int threads = 1;
  /// Whether random runs and Z3 may help.
  bool callsIn = false;
  /// How many states the first search may visit one by one. The work of all later ones grows from this.
  std::size_t firstStates = 20'000;
};

/// The exhaustive engine for a query that has abstractions. Throws Overflow.
Exploration searchInRounds(const Query& query, const RoundOptions& options, Limits& limits);

}  // namespace probate
