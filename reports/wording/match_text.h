#pragma once

// Words for how a binary stands to a model.

#include "reports/wording/evidence.h"

namespace probate {

inline constexpr std::string_view matchMeaning = "Every run of the operator is a run of the model.";

/// "The binary matched the model in 400 runs.", or what went wrong.
std::string matchStatement(const Result& result, const MatchResult& match);
/// Which counterexamples were confirmed, which calls were never made, and what was not compared.
std::vector<Detail> matchDetails(const Report& report);
/// For the conclusion on the design that these variants of the model have. It is "" unless a binary was tested.
std::string binaryText(const Report& report, const std::vector<std::size_t>& variants);

}  // namespace probate
