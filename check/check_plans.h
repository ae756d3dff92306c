#pragma once

#include <atomic>

#include "check/attempt.h"

namespace probate {

/// Checks every variant of each model's plan, `threads` at a time, counting them in `done`. No result depends on
/// `threads`.
void checkPlans(const std::vector<Model>& models, std::vector<ModelResult>& plans, const SearchMethod& method,
                Limits& limits, int threads, std::atomic<std::size_t>& done);

}  // namespace probate
