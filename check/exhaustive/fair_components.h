#pragma once

#include <vector>

#include "check/exhaustive/state_graph.h"

namespace probate {

/// States in ascending order.
using Component = std::vector<StateId>;

/// The largest sets of states that a fair run can go round for ever, passing through every state and edge of the set.
/// Every fair cycle lies within one of them. Throws LimitReached.
std::vector<Component> fairComponents(const StateGraph& graph, Limits& limits, MemoryAccount& memory);

}  // namespace probate
