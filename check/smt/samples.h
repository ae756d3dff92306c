#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>
#include <unordered_set>
#include <vector>

#include "base/limits.h"
#include "check/smt/cube.h"
#include "model/system/stepper.h"

namespace probate {

/// States that have been reached, each with a run to it. They suggest lemmas and refute them; no proof rests
/// on them.
class Samples {
 public:
  using Id = std::size_t;

  Samples(const System& system, Limits& limits);

  [[nodiscard]] std::size_t size() const { return arrivals_.size(); }
  /// Whether they are all the states that can be reached.
  [[nodiscard]] bool isComplete() const { return firstUnexpanded_ == size(); }
  /// These throw Overflow.
  void addRun(const std::vector<int>& commands);
  Id addStep(Id from, int command);
  /// Walks on at random, since a state that was missed usually has missed neighbours.
  void addWalks(Id from, int walks, int length);

  /// Adds the successors of the samples from `first` on, and then of the others, until there are `more` new ones.
  void addNeighbours(Id first, std::size_t more);

  [[nodiscard]] PackedState state(Id sample) const { return {&states_[sample * stepper_.words()], stepper_.words()}; }
  [[nodiscard]] int valueIn(Id sample, int variable) const { return layout_.read(state(sample).data(), variable); }
  [[nodiscard]] std::optional<Id> idOf(PackedState state) const;
  /// The first sample in the cube. It may pass over those before `first`.
  std::optional<Id> find(const Cube& cube, Id first = 0);
  /// A cube that contains this one, with as few and as wide memberships as the samples allow.
  Cube generalise(const Cube& cube);

  [[nodiscard]] std::vector<int> runTo(Id sample) const;

 private:
  using Bits = std::vector<std::uint64_t>;

  struct Arrival {
    Id parent = 0;
    int command = 0;
  };
  struct ByState {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library's name.

    const Samples* samples;

    [[nodiscard]] PackedState stateOf(Id sample) const { return samples->state(sample); }
    [[nodiscard]] static PackedState stateOf(PackedState state) { return state; }
    std::size_t operator()(const auto& key) const { return hashOf(stateOf(key)); }
    bool operator()(const auto& a, const auto& b) const { return std::ranges::equal(stateOf(a), stateOf(b)); }
  };

  Id record(PackedState state, Arrival arrival);
  void expand(Id sample);
  [[nodiscard]] Bits everything() const;
  Bits matching(const Membership& membership, std::size_t firstWord = 0);
  void widen(Membership& membership, const Bits& others);

  const System& system_;
  Limits& limits_;
  MemoryAccount memory_;
  StateLayout layout_;
  Stepper stepper_;
  std::vector<StateWord> states_;
  std::vector<Arrival> arrivals_;
  /// Whether all its successors are samples. That is so of all before `firstUnexpanded_`.
  std::vector<bool> isExpanded_;
  Id firstUnexpanded_ = 0;
  std::unordered_set<Id, ByState, ByState> known_;
  /// For a variable with few values: the samples that have each, among the first `indexed`.
  struct ValueIndex {
    std::size_t indexed = 0;
    /// By the value's distance from the lowest.
    std::vector<Bits> byValue;
  };
  std::vector<ValueIndex> indexes_;
  /// Its default seed makes every check repeatable.
  std::mt19937 random_;
};

}  // namespace probate
