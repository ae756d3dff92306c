#pragma once

#include <string_view>

namespace probate {

enum class Verdict { Holds, Violated, NotFound, Unknown };

std::string_view nameOf(Verdict verdict);

/// How a verdict compares with what the model expects.
enum class Standing { AsExpected, Open, Unexpected };

Standing standingOf(Verdict verdict, bool expectedViolated, bool isPossible);

}  // namespace probate
