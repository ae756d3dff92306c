#pragma once

#include "properties/problem.h"

namespace probate {

/// Adds the probes that show whether a model passes by doing nothing: `lineProbes` and `ownershipProbes`.
void addVacuityProbes(Problem& problem);

}  // namespace probate
