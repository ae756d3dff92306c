#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "check/exhaustive/chunked_array.h"
#include "model/system/state_layout.h"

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

  /// Numbers `count` states that stand one after another, adding those that are new. Doing many at once lets their
  /// memory be fetched ahead. Throws LimitReached, before it has added any.
  void insert(const StateWord* states, std::size_t count, std::vector<StateId>& ids);

 private:
  /// One cache line. A tag is a byte of a state's hash, and never zero, so few states are compared in vain.
  struct alignas(64) Bucket {
    static constexpr unsigned capacity = 12;

    /// The place of the first state with this tag, or `used`.
    [[nodiscard]] unsigned find(std::uint8_t tag) const;
    void add(std::uint8_t tag, StateId id);

    std::array<std::uint8_t, 15> tags;
    std::uint8_t used;
    std::array<StateId, capacity> ids;
  };
  struct Probe {
    Bucket* bucket;
    std::uint8_t tag;
  };
  struct BudgetBits {
    std::size_t word;
    StateWord bits;
  };

  template <typename Count>
  [[nodiscard]] Probe homeOf(Count words, const StateWord* state) const;
  [[nodiscard]] Bucket* after(Bucket* bucket) const;
  template <typename Count>
  [[nodiscard]] bool covers(Count words, const StateWord* known, const StateWord* state) const;
  template <typename Count>
  StateId place(Count words, const StateWord* state, Probe home);
  template <typename Count>
  StateId placeAmongOthers(Count words, const StateWord* state, Probe home);
  template <typename Count>
  void placeAll(Count words, const StateWord* states, std::vector<StateId>& ids);
  template <typename Count>
  void grow(Count words);

  std::vector<BudgetBits> budgets_;
  std::size_t words_;
  /// Every bit but those of the budgets. Only these are hashed, so that states which may outdo each other meet.
  std::vector<StateWord> keyBits_;
  MemoryAccount& memory_;
  ChunkedArray<StateWord> states_;
  LargeArray<Bucket> buckets_;
  unsigned bucketBits_ = 0;
};

}  // namespace probate
