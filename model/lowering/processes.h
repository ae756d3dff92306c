#pragma once

#include "model/lowering/lowered_model.h"

namespace probate {

/// Gives the model a process for each replica, with the flags and the caches that its declaration calls for.
void addProcesses(LoweredModel& lowered);

/// The `cache` clause that applies to a kind in a process, if any.
const CacheDeclaration* cacheClauseOf(const LoweredModel& lowered, int process, int kind);

/// Whether a process's cache takes the object in.
Expr isSelected(LoweredModel& lowered, int process, Name name, const Record& object);

/// Whether any replica runs.
Expr isRunning(const LoweredModel& lowered, int declaration);

/// Whether a replica runs with an election, and nobody holds its lease.
Expr canTakeLease(const LoweredModel& lowered, int process);

/// Whether no replica is about to start, stop, take the lease or exit.
Expr areProcessesSettled(const LoweredModel& lowered);

}  // namespace probate
