#pragma once

#include <cstdint>

#include "model/system/run_monitor.h"

namespace probate {

struct RandomOptions {
  std::uint64_t seed = 1;
  int runs = 5000;
  /// The most steps that are generated before the fair schedule takes over.
  int depth = 200;
  /// Only the runs whose number leaves this remainder when divided by `shards` are made.
  int shard = 0;
  int shards = 1;
  /// No result depends on it.
  int threads = 1;
};

/// Generates runs on the monitor, for as long as `afterRun` returns true.
void generateRuns(RunMonitor& monitor, const RandomOptions& options, const std::function<bool()>& afterRun);

/// Tests the goals on action sequences that RapidCheck generates and shrinks. The same options give the same result.
Exploration testRandomly(const System& system, const std::vector<Goal>& goals, Limits& limits,
                         const RandomOptions& options);

}  // namespace probate
