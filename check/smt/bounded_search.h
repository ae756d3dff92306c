#pragma once

#include <functional>
#include <vector>

#include "check/smt/session.h"
#include "model/system/goal.h"

namespace probate {

/// Unrolls the system a step at a time, and asks at each depth for every goal that has no run yet, lassos included.
/// `outcomes` keeps the runs found if a limit is reached. Throws LimitReached and Overflow.
void searchToDepth(Session& session, const System& system, const std::vector<Goal>& goals, int depth,
                   std::vector<GoalOutcome>& outcomes);

}  // namespace probate
