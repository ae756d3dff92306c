#pragma once

#include "cluster/harness/match/trials.h"
#include "reports/results/results.h"

namespace probate::harness {

/// Turns the result's counterexample into a schedule, and tries it on the binary in at most so many runs.
Confirmation reproduce(Trials& trials, const Result& result, std::size_t mostRuns);
/// For a schedule with which the binary violates a property.
Confirmation confirmationBy(const Schedule& schedule);

}  // namespace probate::harness
