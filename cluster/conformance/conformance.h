#pragma once

#include <optional>
#include <string>

#include "generators/scripts/recording.h"

namespace probate {

/// The faults that a healthy cluster shows when calls overlap.
inline constexpr std::array faultsOfOverlaps = {Fault::Races, Fault::CollectorLag};

/// The most of each of them that may explain a recording whose calls overlap. One that is not here has no limit. Calls
/// that are made one at a time must need no fault at all.
using Allowances = std::map<Fault, int>;

struct Conformance {
  enum class Kind {
    /// The rules reach the recorded outcome, and no other.
    Only,
    /// They reach it, and with another order of the collector's steps something else.
    AmongOthers,
    Unreachable,
    /// It needs a rule outside the core.
    Skipped,
    /// The collector has more interleavings than are followed.
    TooLarge,
  };

  Kind kind = Kind::Only;
  /// The first step that the rules cannot match, or can match in more than one way, from 0.
  std::size_t step = 0;
  std::string detail;
};

/// Follows a recording through every interleaving of its overlapping calls, the collector and the namespace controller.
Conformance conform(const Recording& recording, const Allowances& allowances = {});

}  // namespace probate
