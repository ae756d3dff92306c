#pragma once

#include <rapidcheck/Gen.h>

#include <vector>

#include "counterexamples/shrinking/path_reruns.h"

namespace probate {

/// Generates runs, choosing among the enabled actions at each step, so that no case is ever discarded. A prefix of up
/// to `depth` steps follows a uniform or a priority-based schedule; a fair schedule then takes the run to rest or round
/// a cycle. Generating a value leaves `monitor` at the end of that run.
rc::Gen<std::vector<int>> actionSequences(RunMonitor& monitor, int depth);

/// Lets RapidCheck take chunks out of a run for as long as it still meets the goal of `reruns`. At a limit it returns
/// the best run so far.
Path shrinkSequence(PathReruns& reruns, const Path& run);

}  // namespace probate
