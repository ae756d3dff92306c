#pragma once

// The two hash tables that decision diagrams are made of.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/limits.h"

namespace probate::symbolic {

using Words = std::span<const std::uint32_t>;

/// Numbers sequences of words from 0, so that equal ones have one number. A sequence never moves.
class SequenceTable {
 public:
  explicit SequenceTable(MemoryAccount& memory) : memory_(memory) {}

  /// Throws LimitReached.
  std::uint32_t intern(Words words);
  Words operator[](std::uint32_t id) const { return {starts_[id] + 1, starts_[id][0]}; }
  [[nodiscard]] std::size_t size() const { return starts_.size(); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    /// One more than the number, or 0.
    std::uint32_t entry = 0;
  };

  void grow();
  const std::uint32_t* stored(Words words);

  MemoryAccount& memory_;
  std::vector<Slot> slots_;
  /// Each sequence follows its length.
  std::vector<const std::uint32_t*> starts_;
  std::vector<std::vector<std::uint32_t>> blocks_;
};

/// The results of a function of up to three numbers. Once it is large it forgets them all, and starts again.
class ResultCache {
 public:
  using Key = std::array<std::uint32_t, 3>;
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};

  explicit ResultCache(MemoryAccount& memory) : memory_(memory), entries_(256) {}

  [[nodiscard]] std::uint32_t find(const Key& key) const { return entries_[placeOf(key)].result; }
  /// Returns the result. Throws LimitReached.
  std::uint32_t add(const Key& key, std::uint32_t result);

 private:
  struct Entry {
    Key key{};
    std::uint32_t result = unknown;
  };

  [[nodiscard]] std::size_t placeOf(const Key& key) const {
    std::uint64_t hash = ((std::uint64_t{key[0]} << 32U) | key[1]) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ (hash >> 32U) ^ key[2]) * 0xBF58476D1CE4E5B9U;
    for (hash >>= 32U;; ++hash) {
      const Entry& entry = entries_[hash & (entries_.size() - 1)];
      if (entry.result == unknown || (entry.key[0] == key[0] && entry.key[1] == key[1] && entry.key[2] == key[2]))
        return hash & (entries_.size() - 1);
    }
  }

  MemoryAccount& memory_;
  std::vector<Entry> entries_;
  std::size_t used_ = 0;
};

}  // namespace probate::symbolic
