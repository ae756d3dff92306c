#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace probate {

/// "did you mean 'x'?" for the closest candidate, or "" if none is close.
std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates);

/// The closest candidate if there is one, and otherwise all of them after `introduction`.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates, std::string_view introduction);

}  // namespace probate
