#pragma once

#include "check/attempt.h"

namespace probate {

/// How far above the model's own budgets `stress` goes.
inline constexpr int stressRounds = 3;

/// Checks what holds again under larger budgets, and fills in each variant's `stress`. Unless a limit stops it, the
/// outcome does not depend on `threads`.
void stress(const std::vector<Model>& models, std::vector<ModelResult>& checked, const SearchMethod& method,
            Limits& limits, int threads);

}  // namespace probate
