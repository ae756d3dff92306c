#pragma once

#include "cluster/harness/model/binding.h"
#include "cluster/harness/run/follower.h"

namespace probate::harness {

/// Follows the history as it grows. Both arguments must outlive the result.
std::unique_ptr<Follower> followerOf(const Binding& binding, const History& history);

}  // namespace probate::harness
