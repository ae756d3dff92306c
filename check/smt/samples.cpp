#include "check/smt/samples.h"

#include <algorithm>
#include <bit>

namespace probate {
namespace {

bool isIndexed(const ValueSet& domain) {
  constexpr std::int64_t fewValues = 63;
  constexpr std::int64_t widestSpan = 4096;
  return domain.size() <= fewValues && std::int64_t{domain.max()} - domain.min() < widestSpan;
}

std::size_t countBoth(const std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    count += (a[i] & b[i]) == 0 ? 0 : std::popcount(a[i] & b[i]);
  return count;
}

void keepBoth(std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] &= b[i];
}

bool isEmpty(const std::vector<std::uint64_t>& bits) {
  return std::all_of(bits.begin(), bits.end(), [](std::uint64_t word) { return word == 0; });
}

bool hasBit(const std::vector<std::uint64_t>& bits, std::size_t index) {
  return ((bits[index / 64] >> (index % 64)) & 1U) != 0;
}

void setBit(std::vector<std::uint64_t>& bits, std::size_t index) {
  if (bits.size() <= index / 64) bits.resize(index / 64 + 1);
  bits[index / 64] |= std::uint64_t{1} << (index % 64);
}

}  // namespace

Samples::Samples(const System& system, Limits& limits)
    : system_(system),
      limits_(limits),
      memory_(limits),
      layout_(system),
      stepper_(system),
      known_(0, ByState{this}, ByState{this}),
      indexes_(system.variables.size()) {
  record(stepper_.state(), {});
}

std::optional<Samples::Id> Samples::idOf(PackedState state) const {
  const auto known = known_.find(state);
  return known == known_.end() ? std::nullopt : std::optional(*known);
}

Samples::Id Samples::record(PackedState state, Arrival arrival) {
  if (const std::optional<Id> known = idOf(state)) return *known;
  const Id sample = size();
  states_.insert(states_.end(), state.begin(), state.end());
  known_.insert(sample);
  arrivals_.push_back(arrival);
  isExpanded_.push_back(false);
  constexpr std::size_t bookkeeping = 64;
  memory_.charge(bookkeeping + 2 * sizeof(StateWord) * stepper_.words() + system_.variables.size() / 2);
  return sample;
}

void Samples::addRun(const std::vector<int>& commands) {
  limits_.poll();
  stepper_.reset();
  Id at = 0;
  for (const int command : commands) {
    stepper_.take(command);
    at = record(stepper_.state(), {at, command});
  }
}

Samples::Id Samples::addStep(Id from, int command) {
  stepper_.moveTo(state(from));
  stepper_.take(command);
  return record(stepper_.state(), {from, command});
}

void Samples::addWalks(Id from, int walks, int length) {
  for (int walk = 0; walk < walks; ++walk) {
    limits_.poll();
    stepper_.moveTo(state(from));
    Id at = from;
    for (int step = 0; step < length && !stepper_.enabled().empty(); ++step) {
      const int command = stepper_.enabled()[random_() % stepper_.enabled().size()];
      stepper_.take(command);
      at = record(stepper_.state(), {at, command});
    }
  }
}

void Samples::expand(Id sample) {
  constexpr Id samplesBetweenPolls = 256;
  if (isExpanded_[sample]) return;
  if (sample % samplesBetweenPolls == 0) limits_.poll();
  isExpanded_[sample] = true;
  stepper_.moveTo(state(sample));
  for (const int command : stepper_.enabled()) record(stepper_.successor(command), {sample, command});
}

void Samples::addNeighbours(Id first, std::size_t more) {
  // Each lemma is compared with all of them, and a large system has far too many for more to help.
  constexpr std::size_t mostSamples = 200'000;
  constexpr std::size_t mostCommandsOfAll = 10'000'000;
  const std::size_t wanted = std::min({size() + more, mostSamples, mostCommandsOfAll / (system_.commands.size() + 1)});
  for (Id sample = first; sample < size() && size() < wanted; ++sample) expand(sample);
  while (firstUnexpanded_ < size() && size() < wanted) expand(firstUnexpanded_++);
}

Samples::Bits Samples::everything() const {
  Bits bits((size() + 63) / 64, ~std::uint64_t{0});
  bits.back() >>= bits.size() * 64 - size();
  return bits;
}

Samples::Bits Samples::matching(const Membership& membership, std::size_t firstWord) {
  Bits bits((size() + 63) / 64 - firstWord);
  const ValueSet& domain = system_.variables[membership.variable].domain;
  if (!isIndexed(domain)) {
    for (Id sample = firstWord * 64; sample < size(); ++sample) {
      if (membership.values.contains(valueIn(sample, membership.variable))) setBit(bits, sample - firstWord * 64);
    }
    return bits;
  }
  ValueIndex& index = indexes_[membership.variable];
  const int lowest = domain.min();
  index.byValue.resize(domain.max() - lowest + 1);
  for (; index.indexed < size(); ++index.indexed)
    setBit(index.byValue[valueIn(index.indexed, membership.variable) - lowest], index.indexed);
  for (int offset = 0; offset < std::ssize(index.byValue); ++offset) {
    const Bits& having = index.byValue[offset];
    if (having.empty() || !membership.values.contains(lowest + offset)) continue;
    for (std::size_t i = firstWord; i < having.size(); ++i) bits[i - firstWord] |= having[i];
  }
  return bits;
}

std::optional<Samples::Id> Samples::find(const Cube& cube, Id first) {
  const std::size_t firstWord = first / 64;
  Bits inside = everything();
  inside.erase(inside.begin(), inside.begin() + static_cast<std::ptrdiff_t>(firstWord));
  for (const Membership& membership : cube) {
    if (isEmpty(inside)) break;
    keepBoth(inside, matching(membership, firstWord));
  }
  const auto word = std::find_if(inside.begin(), inside.end(), [](std::uint64_t each) { return each != 0; });
  if (word == inside.end()) return std::nullopt;
  return (firstWord + (word - inside.begin())) * 64 + std::countr_zero(*word);
}

Cube Samples::generalise(const Cube& cube) {
  std::vector<Bits> matches;
  for (const Membership& membership : cube) matches.push_back(matching(membership));
  // Greedy set cover: each membership that is kept rules out as many of the remaining samples as any could.
  std::vector<std::size_t> kept;
  for (Bits inside = everything(); !isEmpty(inside); keepBoth(inside, matches[kept.back()])) {
    std::vector<std::size_t> left;
    left.reserve(matches.size());
    for (const Bits& match : matches) left.push_back(countBoth(inside, match));
    kept.push_back(std::min_element(left.begin(), left.end()) - left.begin());
  }
  Cube wide;
  for (const std::size_t one : kept) {
    Bits others = everything();
    for (const std::size_t other : kept) {
      if (other != one) keepBoth(others, matches[other]);
    }
    matches[one] = everything();
    if (isEmpty(others)) continue;
    widen(wide.emplace_back(cube[one]), others);
    matches[one] = matching(wide.back());
  }
  std::sort(wide.begin(), wide.end(), [](const Membership& a, const Membership& b) { return a.variable < b.variable; });
  return wide;
}

/// Adds the values that none of the `others` has.
void Samples::widen(Membership& membership, const Bits& others) {
  const ValueSet& domain = system_.variables[membership.variable].domain;
  if (domain.size() == 2) return;
  if (isIndexed(domain)) {
    for (const int value : domain.values()) {
      if (countBoth(others, indexes_[membership.variable].byValue[value - domain.min()]) == 0)
        membership.values = membership.values | ValueSet::of(value);
    }
    return;
  }
  int low = domain.min();
  int high = domain.max();
  for (Id sample = 0; sample < size(); ++sample) {
    if (!hasBit(others, sample)) continue;
    const int value = valueIn(sample, membership.variable);
    if (value >= membership.values.min() && value <= membership.values.max()) return;
    if (value < membership.values.min()) low = std::max(low, value + 1);
    if (value > membership.values.max()) high = std::min(high, value - 1);
  }
  membership.values = domain & ValueSet::between(low, high);
}

std::vector<int> Samples::runTo(Id sample) const {
  std::vector<int> commands;
  for (; sample != 0; sample = arrivals_[sample].parent) commands.push_back(arrivals_[sample].command);
  return {commands.rbegin(), commands.rend()};
}

}  // namespace probate
