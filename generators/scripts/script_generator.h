#pragma once

#include <cstdint>

#include "generators/scripts/recording.h"

namespace probate {

/// Sequences of operations, with no results yet. The same seed gives the same ones.
std::vector<Recording> generateScripts(std::uint64_t seed, int count);
/// The same, with rounds of calls that overlap.
std::vector<Recording> generateConcurrentScripts(std::uint64_t seed, int count);

/// The script with each stretch of a few steps taken out, with the finalizers or the owners of each step taken out, and
/// with each call that overlaps others delayed.
std::vector<Recording> shorterScripts(const Recording& script);

}  // namespace probate
