#pragma once

#include "check/attempt.h"

namespace probate {

/// Gives each property its verdict, and each violation its needs and its best counterexample.
VariantResult checkVariant(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                           const SearchMethod& method, Limits& limits);

/// "stopped by the time limit (--timeout)".
std::string causeOf(const LimitReached& limit, const Limits& limits);

}  // namespace probate
