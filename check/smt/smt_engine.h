#pragma once

#include <cstdint>
#include <optional>

#include "model/system/goal.h"

namespace probate {

struct SmtOptions {
  /// The random walks that lemmas are mined from.
  std::uint64_t seed = 1;
  int walks = 1000;
  /// If given, there is only a bounded search to this depth, and no proof.
  std::optional<int> depth;
  /// If given, a system that meets every goal that the other meets. Proofs are tried on it first.
  const System* abstraction = nullptr;
};

/// Decides the goals with Z3. A goal is reported as proved only with a certificate that a fresh solver has confirmed.
Exploration decideWithSmt(const System& system, const std::vector<Goal>& goals, Limits& limits,
                          const SmtOptions& options);

}  // namespace probate
