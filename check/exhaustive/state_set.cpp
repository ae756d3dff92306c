#include "check/exhaustive/state_set.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "check/exhaustive/state_words.h"

namespace probate {
namespace {

/// How many states ahead memory is fetched.
constexpr std::size_t lookAhead = 16;
/// On average, out of a bucket's twelve.
constexpr std::size_t mostStatesInABucket = 7;

}  // namespace

[[gnu::always_inline]] inline unsigned StateSet::Bucket::find(std::uint8_t tag) const {
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
  Bytes bytes;
  std::memcpy(&bytes, this, sizeof bytes);
  const auto matches = std::bit_cast<std::array<std::uint64_t, 2>>((bytes == tag) | (bytes == 0));
  static_assert(std::endian::native == std::endian::little);
  // The tags beyond the capacity are zero, so there is always a match.
  constexpr std::uint64_t topBit = std::uint64_t{1} << 63U;
  const unsigned first = std::countr_zero(matches[0] | topBit);
  const unsigned second = 64 + std::countr_zero(matches[1] | topBit);
  return (first + (second - first) * (matches[0] == 0 ? 1 : 0)) / 8;
}

void StateSet::Bucket::add(std::uint8_t tag, StateId id) {
  tags[used] = tag;
  ids[used++] = id;
}

StateSet::StateSet(const StateLayout& layout, const std::vector<int>& budgets, MemoryAccount& memory)
    : words_(layout.words()), keyBits_(words_, ~StateWord{0}), memory_(memory), states_(memory, words_) {
  for (const int budget : budgets) {
    budgets_.push_back({layout.wordOf(budget), layout.bitsOf(budget)});
    keyBits_[layout.wordOf(budget)] &= ~layout.bitsOf(budget);
  }
}

template <typename Count>
StateSet::Probe StateSet::homeOf(Count words, const StateWord* state) const {
  std::uint64_t hash = maskedHash(words, state, keyBits_.data());
  hash = (hash ^ (hash >> 32U)) * 0xBF58476D1CE4E5B9U;
  const auto tag = static_cast<std::uint8_t>(hash >> 24U);
  return {buckets_.data() + (hash >> (64 - bucketBits_)), std::max<std::uint8_t>(tag, 1)};
}

StateSet::Bucket* StateSet::after(Bucket* bucket) const {
  return bucket + 1 == buckets_.data() + buckets_.size() ? buckets_.data() : bucket + 1;
}

template <typename Count>
void StateSet::grow(Count words) {
  // A small table costs next to nothing, and growing it does.
  constexpr unsigned smallBits = 15;
  const unsigned bits = bucketBits_ + (bucketBits_ < smallBits ? 3 : 1);
  const std::size_t larger = std::size_t{1} << bits;
  memory_.charge((larger - buckets_.size()) * sizeof(Bucket));
  buckets_ = {};
  buckets_ = LargeArray<Bucket>(larger);
  bucketBits_ = bits;
  std::fill_n(buckets_.data(), larger, Bucket{});
  std::array<Probe, lookAhead> homes{};
  for (std::size_t id = 0; id < size() + lookAhead; ++id) {
    Probe& home = homes[id % lookAhead];
    if (id >= lookAhead) {
      while (home.bucket->used == Bucket::capacity) home.bucket = after(home.bucket);
      home.bucket->add(home.tag, static_cast<StateId>(id - lookAhead));
    }
    if (id >= size()) continue;
    home = homeOf(words, states_.row(id));
    __builtin_prefetch(home.bucket);
  }
}

void StateSet::insert(const StateWord* states, std::size_t count, std::vector<StateId>& ids) {
  if (size() + count >= std::numeric_limits<StateId>::max()) throw LimitReached(LimitReached::Kind::Memory);
  withWordCount(words_, [&](auto words) {
    while (size() + count >= buckets_.size() * mostStatesInABucket) grow(words);
    states_.reserve(count + 1);
    ids.resize(count);
    placeAll(words, states, ids);
  });
}

template <typename Count>
void StateSet::placeAll(Count words, const StateWord* states, std::vector<StateId>& ids) {
  const std::size_t count = ids.size();
  std::array<Probe, 4 * lookAhead> homes{};
  for (std::size_t i = 0; i < count + 2 * lookAhead; ++i) {
    if (i < count) {
      homes[i % homes.size()] = homeOf(words, states + i * words);
      __builtin_prefetch(homes[i % homes.size()].bucket);
    }
    if (const std::size_t soon = i - lookAhead; soon < count) {
      // A place that is not in use holds state 0.
      const Probe& home = homes[soon % homes.size()];
      const StateWord* known =
          states_.row(home.bucket->ids[std::min(home.bucket->find(home.tag), Bucket::capacity - 1)]);
      __builtin_prefetch(known);
      __builtin_prefetch(known + words - 1);
    }
    if (const std::size_t now = i - 2 * lookAhead; now < count)
      ids[now] = place(words, states + now * words, homes[now % homes.size()]);
  }
}

template <typename Count>
bool StateSet::covers(Count words, const StateWord* known, const StateWord* state) const {
  return differInMask(words, known, state, keyBits_.data()) == 0 &&
         std::all_of(budgets_.begin(), budgets_.end(), [&](const BudgetBits& budget) {
           return (known[budget.word] & budget.bits) >= (state[budget.word] & budget.bits);
         });
}

template <typename Count>
StateId StateSet::place(Count words, const StateWord* state, Probe home) {
  const unsigned at = home.bucket->find(home.tag);
  if (at < home.bucket->used) {
    const StateId id = home.bucket->ids[at];
    if (std::memcmp(states_.row(id), state, words * sizeof(StateWord)) == 0) [[likely]]
      return id;
  } else if (at < Bucket::capacity) [[likely]] {
    home.bucket->add(home.tag, static_cast<StateId>(size()));
    std::memcpy(states_.addRow(), state, words * sizeof(StateWord));
    return home.bucket->ids[at];
  }
  return placeAmongOthers(words, state, home);
}

template <typename Count>
StateId StateSet::placeAmongOthers(Count words, const StateWord* state, Probe home) {
  for (;; home.bucket = after(home.bucket)) {
    for (unsigned at = home.bucket->find(home.tag); at < home.bucket->used; ++at) {
      const StateId id = home.bucket->ids[at];
      if (home.bucket->tags[at] == home.tag && covers(words, states_.row(id), state)) return id;
    }
    if (home.bucket->used < Bucket::capacity) break;
  }
  const auto id = static_cast<StateId>(size());
  home.bucket->add(home.tag, id);
  std::memcpy(states_.addRow(), state, words * sizeof(StateWord));
  return id;
}

}  // namespace probate
