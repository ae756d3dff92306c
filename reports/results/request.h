#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/tables/variant.h"
#include "reports/results/engines.h"

namespace probate {

struct Selection {
  std::vector<Setting> settings;
  /// All of them if empty.
  std::vector<std::string> properties;

  bool operator==(const Selection&) const = default;
};

/// One of `count` parts of a check, from 1.
struct Shard {
  static constexpr int mostShards = 100'000;

  int index = 1;
  int count = 1;

  [[nodiscard]] bool isWhole() const { return count == 1; }
  [[nodiscard]] std::string text() const { return std::to_string(index) + "/" + std::to_string(count); }
};

/// What was asked for, as far as results depend on it.
struct CheckRequest {
  Selection selection;
  /// Nothing for all of them.
  std::optional<Engine> engine = engineTable.front().key;
  std::uint64_t seed = 1;
  std::optional<int> runs;
  std::optional<int> depth;
  bool stress = false;
  bool caveats = true;
  Shard shard;
  /// Whether `--engine` was given. If not, a search that grows large calls in the other engines.
  bool isEngineNamed = false;

  /// The engines that run, in order.
  [[nodiscard]] std::vector<Engine> engines() const;
  /// As it is written after `--engine`.
  [[nodiscard]] std::string engineName() const;
  /// The flags that select the engine and its options, each after a space.
  [[nodiscard]] std::string engineFlags() const;
  [[nodiscard]] bool splitsRuns() const { return engine && infoOf(*engine).splitsRuns; }
};

/// What `--engine` takes. A word that names no engine means all of them.
std::vector<std::string> engineChoices();

}  // namespace probate
