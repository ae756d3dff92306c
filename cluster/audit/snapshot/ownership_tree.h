#pragma once

#include "cluster/audit/snapshot/wait_graph.h"

namespace probate::audit {

/// The lines of a drawing: the object's owners above it, and below it what it waits for and what it owns. A large tree
/// keeps the ways to the root causes, and says how much it leaves out.
std::vector<std::string> drawTree(const Survey& survey, const WaitGraph& waits, Index object);

}  // namespace probate::audit
