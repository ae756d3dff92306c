#pragma once

#include <cstddef>

/// Input beyond these is refused at once. docs/limits.md lists them for users.
namespace probate::limits {

inline constexpr std::size_t modelBytes = std::size_t{1} << 20;
inline constexpr std::size_t dataBytes = std::size_t{64} << 20;
inline constexpr std::size_t resultsBytes = std::size_t{512} << 20;
inline constexpr int nesting = 200;
inline constexpr std::size_t aliasedBytes = std::size_t{16} << 20;
/// What `audit` must hold in memory at once: a line, a JSON value other than a List, or a run of YAML.
inline constexpr std::size_t heldTextBytes = std::size_t{2000} << 20;
inline constexpr int callDepth = 32;
inline constexpr int nestingThroughCalls = 600;
inline constexpr int largestInteger = 1'000'000'000;
inline constexpr int objects = 256;
inline constexpr int variants = 4096;
inline constexpr int listLength = 1024;
/// How much a list that is kept in the state can grow beyond its first room.
inline constexpr int extraListItems = 6;
inline constexpr int replicas = 8;
inline constexpr int lag = 16;
inline constexpr int generation = 14;
inline constexpr int importedFiles = 64;
inline constexpr int faultBudget = 255;
inline constexpr int choicesPerStep = 4096;
inline constexpr int unfoldedSyntax = 500'000;
inline constexpr int systemParts = 3'000'000;
/// Of all the states that are kept while the collector's steps are tried in every order.
inline constexpr std::size_t collectorValues = std::size_t{1} << 23;

}  // namespace probate::limits
