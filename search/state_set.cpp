#include "search/state_set.h"

#include <algorithm>

namespace probate {
namespace {

/// How many states ahead memory is fetched.
constexpr std::size_t lookAhead = 12;

}  // namespace

StateSet::StateSet(const StateLayout& layout, const std::vector<int>& budgets, MemoryAccount& memory)
    : layout_(layout),
      budgets_(budgets),
      words_(layout.words()),
      keyBits_(words_, ~StateWord{0}),
      memory_(memory),
      states_(memory, words_) {
  for (const int budget : budgets) keyBits_[layout.wordOf(budget)] &= ~layout.bitsOf(budget);
}

template <typename Count>
std::size_t StateSet::homeOf(Count words, const StateWord* state) const {
  std::uint64_t hash = 0;
  for (std::size_t word = 0; word < words; ++word) hash += (state[word] & keyBits_[word]) * multiplierOf(word);
  return ((hash ^ (hash >> 32U)) * 0xBF58476D1CE4E5B9U) >> (64 - bucketBits_);
}

void StateSet::grow() {
  constexpr unsigned fewestBits = 10;
  constexpr unsigned mostBits = 32;
  if (bucketBits_ == mostBits) throw LimitReached(LimitReached::Kind::Memory);
  const unsigned bits = std::max(fewestBits, bucketBits_ + 1);
  const std::size_t larger = std::size_t{1} << bits;
  memory_.charge((larger - buckets_.size()) * sizeof(StateId));
  buckets_ = {};
  buckets_ = LargeArray<StateId>(larger);
  bucketBits_ = bits;
  std::fill_n(buckets_.data(), larger, vacant);
  homes_.resize(lookAhead);
  for (std::size_t id = 0; id < size() + lookAhead; ++id) {
    std::size_t& home = homes_[id % lookAhead];
    if (id >= lookAhead) {
      while (buckets_.data()[home] != vacant) home = (home + 1) & (larger - 1);
      buckets_.data()[home] = static_cast<StateId>(id - lookAhead);
    }
    if (id >= size()) continue;
    home = homeOf(words_, states_.row(id));
    __builtin_prefetch(buckets_.data() + home);
  }
}

void StateSet::insert(const StateWord* states, std::size_t count, std::size_t stride, std::vector<StateId>& ids) {
  while ((size() + count) * 2 > buckets_.size()) grow();
  states_.reserve(count);
  homes_.resize(count);
  ids.resize(count);
  withWordCount(words_, [&](auto words) { placeAll(words, states, stride, ids); });
}

template <typename Count>
void StateSet::placeAll(Count words, const StateWord* states, std::size_t stride, std::vector<StateId>& ids) {
  const std::size_t count = ids.size();
  const StateId* buckets = buckets_.data();
  for (std::size_t i = 0; i < count + 2 * lookAhead; ++i) {
    if (i < count) {
      homes_[i] = homeOf(words, states + i * stride);
      __builtin_prefetch(buckets + homes_[i]);
    }
    if (const std::size_t soon = i - lookAhead; soon < count) {
      const StateId first = buckets[homes_[soon]];
      const StateId second = buckets[(homes_[soon] + 1) & (buckets_.size() - 1)];
      if (first != vacant) __builtin_prefetch(states_.row(first));
      if (first != vacant && second != vacant) __builtin_prefetch(states_.row(second));
    }
    if (const std::size_t now = i - 2 * lookAhead; now < count)
      ids[now] = place(words, states + now * stride, homes_[now]);
  }
}

template <typename Count>
StateId StateSet::place(Count words, const StateWord* state, std::size_t home) {
  StateId* buckets = buckets_.data();
  for (; buckets[home] != vacant; home = (home + 1) & (buckets_.size() - 1)) {
    const StateWord* known = states_.row(buckets[home]);
    StateWord differences = 0;
    StateWord keyDifferences = 0;
    for (std::size_t word = 0; word < words; ++word) {
      differences |= known[word] ^ state[word];
      keyDifferences |= (known[word] ^ state[word]) & keyBits_[word];
    }
    if (differences == 0) return buckets[home];
    const auto hasAsMuch = [&](int budget) { return layout_.read(known, budget) >= layout_.read(state, budget); };
    if (keyDifferences == 0 && std::all_of(budgets_.begin(), budgets_.end(), hasAsMuch)) return buckets[home];
  }
  buckets[home] = static_cast<StateId>(size());
  StateWord* row = states_.addRow();
  for (std::size_t word = 0; word < words; ++word) row[word] = state[word];
  return buckets[home];
}

}  // namespace probate
