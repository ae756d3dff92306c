#pragma once

// What goals ask, as conditions on a single state.

#include <vector>

#include "model/system/system.h"

namespace probate {

Expr isAmong(Expr value, const ValueSet& values);
Expr canRaise(const System& system, int signal);
Expr isEnabled(const System& system, int task);
Expr isAtRest(const System& system);

/// Whether a step is possible whose result the state has no room for. Every proof excludes this too.
Expr canOverflow(const System& system);

/// The commands that can affect a condition. The others are no steps at all as far as it is concerned.
std::vector<int> coneOf(const System& system, Expr condition);

}  // namespace probate
