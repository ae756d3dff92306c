#include "search/state_set.h"

#include <algorithm>

namespace probate {

StateId& StateSet::bucketOf(PackedState state) {
  for (std::size_t bucket = hashOf(state) >> 30U;; ++bucket) {
    StateId& id = buckets_[bucket & (buckets_.size() - 1)];
    if (id == vacant || std::equal(state.begin(), state.end(), states_.row(id))) return id;
  }
}

void StateSet::grow() {
  constexpr std::size_t firstSize = 1024;
  const std::size_t larger = std::max(firstSize, buckets_.size() * 2);
  if (size() >= vacant / 2) throw LimitReached(LimitReached::Kind::Memory);
  memory_.charge((larger - buckets_.size()) * sizeof(StateId));
  buckets_ = {};
  buckets_.shrink_to_fit();
  buckets_.resize(larger, vacant);
  for (StateId id = 0; id < size(); ++id) bucketOf((*this)[id]) = id;
}

std::pair<StateId, bool> StateSet::insert(PackedState state) {
  if (size() * 2 >= buckets_.size()) grow();
  StateId& id = bucketOf(state);
  if (id != vacant) return {id, false};
  std::copy(state.begin(), state.end(), states_.addRow());
  id = static_cast<StateId>(size() - 1);
  return {id, true};
}

}  // namespace probate
