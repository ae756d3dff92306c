#pragma once

// What the searches with and without a model have in common.

#include "cluster/harness/run/job.h"
#include "reports/results/results.h"

namespace probate::harness {

inline constexpr std::size_t defaultRuns = 400;
inline constexpr std::chrono::seconds defaultTime(120);
/// A slow operator gets this many all the same.
inline constexpr std::size_t fewestRuns = 50;
/// Of a search that cannot try every single perturbation, the rest goes to generated schedules.
inline constexpr double shareOfSingles = 0.85;

/// Each step with its outcome, and each two that follow one another.
std::set<std::string> featuresOf(const Outcome& outcome);
/// Two runs that have the same took the same steps.
std::vector<std::string> stepNamesOf(const Outcome& outcome);
/// The same on every machine, even if its plain runs have gone a little differently.
bool isOfShard(const Schedule& schedule, const Shard& shard);
std::uint64_t seedOfShard(std::uint64_t seed, const Shard& shard);

/// The text of a Go file that is at hand. For any other it is empty, since a manifest may hold a Secret.
Source sourceFor(const std::string& path);
/// The line's text without its indentation, or "".
std::string codeAt(const Source& file, int line);
/// Adds the files that a story names, so that a page can show their lines.
void addSources(const Story& story, Sources& sources);

}  // namespace probate::harness
