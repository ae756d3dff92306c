#pragma once

#include "reports/results/results.h"

namespace probate {

/// Drops the variants that are left to other shards. They are dealt out in turn, across all the models.
void keepShard(std::vector<ModelResult>& plans, const CheckRequest& request);

/// A report, and the file that it was read from.
struct ShardReport {
  std::string path;
  Report report;
  /// False if it does not say how many variants its models skip, which only all the shards together then show.
  bool countsSkips = true;
};

/// The report of the whole check, on the first one's models. Throws InputError unless these are all the shards of one
/// check, each once.
Report mergeShards(const std::vector<ShardReport>& shards);

}  // namespace probate
