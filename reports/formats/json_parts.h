#pragma once

// The parts of the JSON report that other files write or read too.

#include <array>
#include <string>

#include "base/json_input.h"
#include "reports/results/results.h"

namespace probate {

inline constexpr int resultsFormat = 1;

/// Saved results hold these names, so they must not change.
inline constexpr auto trafficTable = std::to_array<Named<Traffic>>({{Traffic::None, "none"},
                                                                    {Traffic::Write, "write"},
                                                                    {Traffic::Read, "read"},
                                                                    {Traffic::CachedRead, "cached-read"},
                                                                    {Traffic::Event, "event"}});
inline constexpr auto troubleTable = std::to_array<Named<Trouble>>(
    {{Trouble::None, "none"}, {Trouble::Stale, "stale"}, {Trouble::Outdated, "outdated"}, {Trouble::Fault, "fault"}});
inline constexpr auto limitTable =
    std::to_array<Named<LimitReached::Kind>>({{LimitReached::Kind::Deadline, "time"},
                                              {LimitReached::Kind::Memory, "memory"},
                                              {LimitReached::Kind::Interrupt, "interrupt"},
                                              {LimitReached::Kind::Solver, "solver"}});

/// Adds `line`, and `file` unless that is `homePath`.
void addPlace(Json& json, const Place& place, const std::string& homePath);
Json storyJson(const Story& story, const std::string& homePath);
Json valuesJson(const std::vector<NamedValue>& values);

/// In ASCII, so that nothing in it can drive a terminal. An indent of -1 gives one line.
std::string jsonText(const Json& json, int indent = 2);

}  // namespace probate
