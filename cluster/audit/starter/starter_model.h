#pragma once

#include "cluster/audit/snapshot/snapshot.h"

namespace probate::audit {

/// The text of a model with the snapshot's objects, a skeleton controller for each field manager, and an actor that
/// deletes the root. Throws InputError.
std::string starterModelOf(const Snapshot& snapshot, const std::string& root);

}  // namespace probate::audit
