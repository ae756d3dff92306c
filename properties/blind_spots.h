#pragma once

#include "properties/problem.h"

namespace probate {

/// Adds a property for the blind spot to the problem, or one for each actor, or none if no step could show it.
/// `dependents` are the objects for which a lost owner counts.
void addBlindSpot(Problem& problem, BlindSpot spot, const std::vector<Name>& dependents);

bool mayCancelOrphan(const Problem& problem);

/// The goal of a mistake that ends a reconcile or an actor.
int addCutShortGoal(Problem& problem);

}  // namespace probate
