#pragma once

#include <functional>

#include "properties/problem.h"
#include "reports/results/results.h"

namespace probate {

/// A fixed amount of work. It is counted in states and runs and never in time, so the outcome is the same everywhere.
struct BriefEffort {
  /// Of a breadth-first search, which is left out if this is 0.
  std::size_t states = 0;
  /// To generate if that search does not finish.
  int runs = 0;
  /// Faults that the breadth-first search does without, so that it reaches further.
  std::vector<Fault> spared;
  /// Whether it starts with the abstraction, which takes longer to build than a small model takes to search.
  bool abstracts = true;

  static BriefEffort unbounded() { return {std::numeric_limits<std::size_t>::max()}; }
};

struct BriefOutcome {
  /// For each property whose goal a replayed run meets. Only one that is no `possible` has a story.
  std::vector<Result> found;
  /// Whether the model could be lowered within that effort.
  bool hasSearched = false;
};

/// Looks for runs of a variant, and proves nothing. `ask` adds the properties to a problem that has none. Throws
/// LimitReached if one of the user's own limits is.
BriefOutcome searchBriefly(const Model& model, const Variant& variant, const std::function<void(Problem&)>& ask,
                           const BriefEffort& effort, Limits& limits);

}  // namespace probate
