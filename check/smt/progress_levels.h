#pragma once

#include <vector>

#include "check/smt/sample_graph.h"

namespace probate {

/// Finds conditions that the sampled steps make false and never true, one level after another. The steps that change
/// one are progress, and are left out when it looks for the next level.
class LevelFinder {
 public:
  /// `meetsGoal` is by the number of an arc.
  LevelFinder(const System& system, const SampleGraph& graph, const std::vector<bool>& meetsGoal, Limits& limits);

  /// Empty once there is none. Throws LimitReached.
  std::vector<Cube> next();
  /// The level that makes the arc progress, or a number above them all.
  [[nodiscard]] std::size_t levelOf(std::size_t arc) const { return levels_[arc]; }

 private:
  struct Origin {
    SampleGraph::Vertex vertex;
    std::size_t arc;
  };
  /// Some states that only progress leaves or enters, and their other steps.
  struct Region {
    Cube states;
    std::vector<Origin> steps;
    bool isSpent = false;
  };
  /// How many steps that meet the goal have each effect, for those that any step has.
  using Weights = std::vector<std::pair<std::size_t, std::size_t>>;

  [[nodiscard]] Weights weightsOf(const std::vector<Origin>& steps) const;
  /// Appends the conditions that these effects change in one direction only. Marks the effects that do, and returns
  /// their weight.
  std::size_t findOneWay(const Weights& weights, std::vector<Membership>& conditions,
                         std::vector<bool>& changesOne) const;
  [[nodiscard]] std::vector<Region> partsOf(const Region& region, int variable) const;
  [[nodiscard]] std::vector<Region> bestPartsOf(const Region& region) const;
  void addConditions(Region& region, std::vector<Cube>& level);

  const System& system_;
  const SampleGraph& graph_;
  const std::vector<bool>& meetsGoal_;
  Limits& limits_;
  MemoryAccount memory_;
  std::vector<std::uint32_t> levels_;
  std::uint32_t nextLevel_ = 0;
  std::vector<Region> regions_;
};

}  // namespace probate
