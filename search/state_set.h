#pragma once

#include <cstdint>
#include <vector>

#include "model/system/state_layout.h"
#include "search/chunked_array.h"

namespace probate {

using StateId = std::uint32_t;

/// Whole states, numbered in the order in which they are added. No hash stands in for a state, so none is ever missed.
///
/// A state is not added if one that is there differs only in having more of some budgets: that one can do all it can,
/// and gives it its number.
class StateSet {
 public:
  StateSet(const StateLayout& layout, const std::vector<int>& budgets, MemoryAccount& memory);

  [[nodiscard]] std::size_t size() const { return states_.size(); }
  PackedState operator[](StateId id) const { return {states_.row(id), words_}; }

  /// Numbers `count` states that stand `stride` words apart, adding those that are new. Doing many at once lets their
  /// memory be fetched ahead. Throws LimitReached, before it has added any.
  void insert(const StateWord* states, std::size_t count, std::size_t stride, std::vector<StateId>& ids);

 private:
  static constexpr StateId vacant = ~StateId{0};

  template <typename Count>
  [[nodiscard]] std::size_t homeOf(Count words, const StateWord* state) const;
  template <typename Count>
  StateId place(Count words, const StateWord* state, std::size_t home);
  template <typename Count>
  void placeAll(Count words, const StateWord* states, std::size_t stride, std::vector<StateId>& ids);
  void grow();

  const StateLayout& layout_;
  std::vector<int> budgets_;
  std::size_t words_;
  /// Every bit but those of the budgets. Only these are hashed, so that states which may outdo each other meet.
  std::vector<StateWord> keyBits_;
  MemoryAccount& memory_;
  ChunkedArray<StateWord> states_;
  LargeArray<StateId> buckets_;
  unsigned bucketBits_ = 0;
  std::vector<std::size_t> homes_;
};

}  // namespace probate
