#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <unordered_set>
#include <vector>

#include "base/limits.h"
#include "check/smt/cube.h"
#include "model/system/stepper.h"

namespace probate {

/// States that random walks have reached, each with a run to it. They suggest lemmas and refute them; no proof rests
/// on them.
class Samples {
 public:
  using Id = std::size_t;

  Samples(const System& system, Limits& limits);

  [[nodiscard]] std::size_t size() const { return arrivals_.size(); }
  /// These throw Overflow.
  void addRun(const std::vector<int>& commands);
  Id addStep(Id from, int command);
  /// Walks on at random, since a state that was missed usually has missed neighbours.
  void addWalks(Id from, int walks, int length);

  /// The first sample in the cube.
  std::optional<Id> find(const Cube& cube);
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
    const Samples* samples;
    std::size_t operator()(Id sample) const { return hashOf(samples->state(sample)); }
    bool operator()(Id a, Id b) const;
  };

  [[nodiscard]] PackedState state(Id sample) const { return {&states_[sample * stepper_.words()], stepper_.words()}; }
  [[nodiscard]] int valueIn(Id sample, int variable) const { return layout_.read(state(sample).data(), variable); }
  Id record(Arrival arrival);
  [[nodiscard]] Bits everything() const;
  Bits matching(const Membership& membership);
  void widen(Membership& membership, const Bits& others);

  const System& system_;
  Limits& limits_;
  MemoryAccount memory_;
  StateLayout layout_;
  Stepper stepper_;
  std::vector<StateWord> states_;
  std::vector<Arrival> arrivals_;
  std::unordered_set<Id, ByState, ByState> known_;
  /// For a variable with few values: the samples that have each, among the first `indexed`.
  struct ValueIndex {
    std::size_t indexed = 0;
    std::map<int, Bits> byValue;
  };
  std::vector<ValueIndex> indexes_;
  /// Its default seed makes every check repeatable.
  std::mt19937 random_;
};

}  // namespace probate
