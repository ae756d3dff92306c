#pragma once

#include "counterexamples/replay/code_paths.h"
#include "counterexamples/story/run.h"

namespace probate {

/// The last changes to what a thread's last reconcile has read, and why they queue no other. With no reconcile, those
/// to its own object.
std::vector<MissedChange> missedChanges(const LoweredModel& lowered, const Run& run, const Thread& thread,
                                        const Pass* last);

/// Gives a write the selectors and event filters that drop its event. The records hold constants.
void noteWhoMissesIt(LoweredModel& lowered, Name name, const Record& before, const Record& after, RunStep& write);

}  // namespace probate
