#pragma once

// What a test of a binary says about a model.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.h"
#include "model/tables/variant.h"

namespace probate {

inline constexpr std::string_view matchProperty = "model-matches-operator";

struct ModelCall {
  Place place;
  /// Such as "delete password".
  std::string text;

  bool operator==(const ModelCall&) const = default;
};

/// Goes with one variant's result for `matchProperty`.
struct MatchResult {
  std::string model;
  std::vector<NamedValue> options;
  /// All its runs; those of its search that were runs of the model to their end; and the operators' writes in those.
  std::size_t runs = 0;
  std::size_t matchedRuns = 0;
  std::size_t matchedWrites = 0;
  /// The model's writes that changed nothing in any of those runs.
  std::vector<ModelCall> unmadeCalls;
  /// For a mismatch, the operator's line and the model's.
  std::vector<std::string> sideBySide;
  std::vector<std::string> notes;
};

/// What came of trying a model's counterexample on the binary.
struct Confirmation {
  bool isConfirmed = false;
  /// A sentence or two.
  std::string text;
};

}  // namespace probate
