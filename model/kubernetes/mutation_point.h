#pragma once

#include <string_view>

namespace probate {

/// Marks a place where tests/broken_rules makes one rule of docs/kubernetes.md wrong, to show that the recordings of a
/// real cluster would notice. In the product it is the constant false, so the wrong branch is compiled and left out.
#ifdef PROBATE_BROKEN_RULES
bool isBroken(std::string_view rule);
#else
constexpr bool isBroken(std::string_view /*rule*/) { return false; }
#endif

}  // namespace probate
