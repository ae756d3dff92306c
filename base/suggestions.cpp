#include "base/suggestions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace probate {
namespace {

/// Edits that turn one word into the other, ignoring case; swapping two neighbours is one edit.
std::size_t editDistance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longestWord = 80;
  const std::string* best = nullptr;
  std::size_t bestDistance = word.size() / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == word || std::max(candidate.size(), word.size()) > longestWord) continue;
    const std::size_t distance = editDistance(word, candidate);
    if (distance < bestDistance) {
      best = &candidate;
      bestDistance = distance;
    }
  }
  return best == nullptr ? "" : fmt::format("did you mean '{}'?", *best);
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates, std::string_view introduction) {
  std::string closest = didYouMean(word, candidates);
  if (!closest.empty() || candidates.empty()) return closest;
  return fmt::format("{} {}", introduction, enumerate(candidates));
}

}  // namespace probate
