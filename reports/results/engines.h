#pragma once

// The engines, as requests and results know them. check/engines.cpp starts each.

#include "base/table.h"

namespace probate {

enum class Engine { Exhaustive, Random, Smt };

/// What an engine's effort is counted in.
enum class Work { States, Runs, SolverCalls };

struct EngineInfo {
  Engine key;
  /// For `--engine` and saved results. It must not change.
  std::string_view name;
  Work work;
  /// Whether it can show that no run violates a property; and whether it still can with `--depth`.
  bool proves = false;
  bool provesWithDepth = false;
  /// Whether `--seed`, `--runs` and `--depth` matter.
  bool isSeeded = false;
  /// Whether shards share out each variant's runs, rather than the variants.
  bool splitsRuns = false;
};

/// The first is the default, and `--engine all` runs them in this order.
inline constexpr auto engineTable = std::to_array<EngineInfo>({
    {.key = Engine::Exhaustive, .name = "exhaustive", .work = Work::States, .proves = true, .provesWithDepth = true},
    {.key = Engine::Random, .name = "random", .work = Work::Runs, .isSeeded = true, .splitsRuns = true},
    {.key = Engine::Smt, .name = "smt", .work = Work::SolverCalls, .proves = true, .isSeeded = true},
});

constexpr const EngineInfo& infoOf(Engine engine) { return rowOf(engineTable, engine); }
constexpr std::string_view nameOf(Engine engine) { return infoOf(engine).name; }

}  // namespace probate
