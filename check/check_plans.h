#pragma once

#include <atomic>

#include "check/attempt.h"

namespace probate {

/// Called from any thread, with the indices of a variant that has been checked.
using OnOutcome = std::function<void(std::size_t model, std::size_t variant, const VariantResult& outcome)>;

/// Checks every variant of each model's plan, `threads` at a time, counting them in `done`. No result depends on
/// `threads`.
void checkPlans(const std::vector<Model>& models, std::vector<ModelResult>& plans, const SearchMethod& method,
                Limits& limits, int threads, std::atomic<std::size_t>& done, const OnOutcome& onOutcome = {});

}  // namespace probate
