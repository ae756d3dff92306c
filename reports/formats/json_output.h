#pragma once

// The parts of the JSON report that other files write or read too.

#include <array>
#include <string>

#include "base/json_input.h"
#include "reports/results/results.h"

namespace probate {

inline constexpr int resultsFormat = 1;

/// Saved results hold these, in the order of their enumerations, so they must not change.
inline constexpr auto exchangeNames =
    std::to_array<std::string_view>({"none", "write", "read", "cached-read", "event"});
inline constexpr auto troubleNames = std::to_array<std::string_view>({"none", "stale", "outdated", "fault"});
inline constexpr auto limitNames = std::to_array<std::string_view>({"time", "memory", "interrupt", "solver"});

Json storyJson(const Story& story);
Json optionsJson(const Model& model, const Variant& variant);

/// In ASCII, so that nothing in it can drive a terminal. An indent of -1 gives one line.
std::string jsonText(const Json& json, int indent = 2);

}  // namespace probate
