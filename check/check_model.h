#pragma once

#include <atomic>
#include <vector>

#include "check/attempt.h"

namespace probate {

/// Throws InputError if a setting or property is known to none of the models.
void requireKnown(const std::vector<Model>& models, const Selection& selection);

/// Lists a model's variants and properties, with no results yet. Throws InputError for what it can already see is
/// wrong.
ModelResult planCheck(const Model& model, const Selection& selection);

/// Checks every planned variant, `threads` at a time, counting them in `done`. No result depends on `threads`.
void runCheck(std::vector<ModelResult>& plans, const SearchMethod& method, Limits& limits, int threads,
              std::atomic<std::size_t>& done);

}  // namespace probate
