#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "check/exhaustive/fair_components.h"
#include "model/system/goal.h"

namespace probate {

/// A fair cycle, and the state in which it starts and ends.
struct Lasso {
  Cost cost;
  StateId entry = 0;
  std::vector<int> cycle;
};

/// All the states of the graph take equally many faults to reach.
struct LassoQuery {
  const StateGraph& graph;
  const std::vector<Component>& components;
  /// The cycle must pass through such a state, or raise the signal.
  std::function<bool(StateId)> meetsGoal;
  int signal = Goal::none;
  /// The cost of the best run to a state.
  std::function<Cost(StateId)> costTo;
  /// Only a lasso that costs less is of interest.
  std::optional<Cost> bound;
};

bool hasLasso(const LassoQuery& query);

/// The cheapest lasso. Whether there is one is decided exactly; the search for the very shortest is NP-hard, so it has
/// a fixed budget and otherwise keeps the best that it has.
std::optional<Lasso> cheapestLasso(const LassoQuery& query, Limits& limits);

}  // namespace probate
