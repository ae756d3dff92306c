#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/system/state_layout.h"
#include "search/chunked_array.h"

namespace probate {

using StateId = std::uint32_t;

/// Whole states, numbered in the order in which they are added. No hash stands in for a state, so none is ever missed.
class StateSet {
 public:
  StateSet(std::size_t words, MemoryAccount& memory) : words_(words), memory_(memory), states_(memory, words) {}

  [[nodiscard]] std::size_t size() const { return states_.size(); }
  PackedState operator[](StateId id) const { return {states_.row(id), words_}; }

  /// The state's number, and whether it is new. Throws LimitReached.
  std::pair<StateId, bool> insert(PackedState state);

 private:
  static constexpr StateId vacant = ~StateId{0};

  StateId& bucketOf(PackedState state);
  void grow();

  std::size_t words_;
  MemoryAccount& memory_;
  ChunkedArray<StateWord> states_;
  std::vector<StateId> buckets_;
};

}  // namespace probate
