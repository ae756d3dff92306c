#pragma once

#include <vector>

#include "reports/results/shards.h"

namespace probate {

/// Reads back what `jsonReport` has written, in this release or an earlier one. The report is whole only after
/// `mergeShards`, and its counterexamples have stories but no traces. Throws InputError, naming the place and the
/// cause, if the file is damaged or of a later format.
ShardReport readResults(const Source& source);

}  // namespace probate
