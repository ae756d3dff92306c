#pragma once

// A second reading of the language, to compare the lowering with. It walks the checked syntax tree with ordinary values
// and pointers, as Go would, and shares no code with the lowering.

#include <compare>
#include <optional>
#include <set>
#include <vector>

#include "model/language/syntax.h"

namespace probate::test {

/// What can be seen of one step of an actor.
struct SeenStep {
  /// The lines that violate `assertions`.
  std::set<int> mistakes;
  /// Each `var` that is an int or a bool, and then each property's condition.
  std::vector<int> values;

  auto operator<=>(const SeenStep&) const = default;
};

using SeenRun = std::vector<SeenStep>;

/// Every run of the model's one actor, or nothing if there are more than `most`. The model has no options, and its
/// objects are custom resources in one namespace whose owners never go.
std::optional<std::set<SeenRun>> evaluateRuns(const Model& model, int most);

}  // namespace probate::test
