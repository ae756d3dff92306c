#pragma once

#include <vector>

#include "model/lowering/thread_commands.h"

namespace probate {

/// Adds the steps of each process as a whole: its faults, and its starting, stopping and elections.
void addProcessCommands(LoweredModel& lowered, const std::vector<Thread>& threads);

/// Adds a step in which each deadline passes.
void addDeadlineCommands(LoweredModel& lowered);

}  // namespace probate
