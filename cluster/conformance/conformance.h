#pragma once

#include <optional>
#include <string>

#include "generators/scripts/recording.h"

namespace probate {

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

/// Follows a recording through every interleaving with the collector and the namespace controller.
Conformance conform(const Recording& recording);

}  // namespace probate
