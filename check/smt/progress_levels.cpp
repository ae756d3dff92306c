// A finalizer comes and goes, but it only comes while its object is live and only goes afterwards. So where no
// variable changes in one direction any more, the states are split by one that no longer changes at all, and each
// region is looked at alone. Start at `LevelFinder::next`.

#include "check/smt/progress_levels.h"

#include <algorithm>
#include <map>

namespace probate {

LevelFinder::LevelFinder(const System& system, const SampleGraph& graph, const std::vector<bool>& meetsGoal,
                         Limits& limits)
    : system_(system),
      graph_(graph),
      meetsGoal_(meetsGoal),
      limits_(limits),
      memory_(limits),
      levels_(meetsGoal.size(), UINT32_MAX),
      regions_(1) {
  // A region and its parts are there at once.
  memory_.charge(meetsGoal.size() * (2 * sizeof(Origin) + sizeof(std::uint32_t)));
  for (SampleGraph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    for (std::size_t arc = graph.firstArc(vertex); arc < graph.firstArc(vertex + 1); ++arc)
      regions_[0].steps.push_back({vertex, arc});
  }
}

LevelFinder::Weights LevelFinder::weightsOf(const std::vector<Origin>& steps) const {
  limits_.poll();
  // One more than the weight, where the effect occurs.
  std::vector<std::size_t> counts(graph_.effects().size());
  for (const Origin& step : steps) {
    std::size_t& count = counts[graph_.arc(step.arc).effect];
    count = std::max<std::size_t>(count, 1) + (meetsGoal_[step.arc] ? 1 : 0);
  }
  Weights weights;
  for (std::size_t effect = 0; effect < counts.size(); ++effect) {
    if (counts[effect] > 0) weights.emplace_back(effect, counts[effect] - 1);
  }
  return weights;
}

std::size_t LevelFinder::findOneWay(const Weights& weights, std::vector<Membership>& conditions,
                                    std::vector<bool>& changesOne) const {
  constexpr int fewValues = 63;
  std::vector<ValueSet> entered(system_.variables.size());
  std::vector<ValueSet> left(system_.variables.size());
  for (const auto& entry : weights) {
    for (const auto& [variable, from, to] : graph_.effects()[entry.first].changes) {
      if (!entered[variable].contains(to)) entered[variable] = entered[variable] | ValueSet::of(to);
      if (!left[variable].contains(from)) left[variable] = left[variable] | ValueSet::of(from);
    }
  }
  std::size_t gain = 0;
  changesOne.assign(graph_.effects().size(), false);
  for (const auto& [effect, weight] : weights) {
    std::vector<Membership> own;
    for (const auto& [variable, from, to] : graph_.effects()[effect].changes) {
      const ValueSet& domain = system_.variables[variable].domain;
      if (domain.size() > fewValues) continue;
      if (!entered[variable].contains(from)) own.push_back({variable, ValueSet::of(from)});
      if (!left[variable].contains(to)) own.push_back({variable, without(domain, to, from)});
    }
    if (own.empty()) continue;
    changesOne[effect] = true;
    gain += weight;
    if (std::ranges::find_first_of(own, conditions) == own.end()) conditions.push_back(own.front());
  }
  return gain;
}

std::vector<LevelFinder::Region> LevelFinder::partsOf(const Region& region, int variable) const {
  std::map<int, std::vector<Origin>> byValue;
  for (const Origin& step : region.steps) byValue[graph_.valueAt(step.vertex, variable)].push_back(step);
  std::vector<Region> parts;
  for (auto& [value, steps] : byValue) {
    parts.push_back({region.states, std::move(steps)});
    parts.back().states.push_back({variable, ValueSet::of(value)});
  }
  return parts;
}

std::vector<LevelFinder::Region> LevelFinder::bestPartsOf(const Region& region) const {
  constexpr int fewValues = 4;
  std::vector<bool> changes(system_.variables.size());
  for (const auto& entry : weightsOf(region.steps)) {
    for (const SampleGraph::Difference& change : graph_.effects()[entry.first].changes) changes[change.variable] = true;
  }
  // Some of the steps are enough to choose by.
  constexpr std::size_t mostSteps = 50'000;
  Region some;
  for (std::size_t step = 0; step < region.steps.size(); step += 1 + region.steps.size() / mostSteps)
    some.steps.push_back(region.steps[step]);
  std::optional<int> best;
  std::size_t bestGain = 0;
  for (int variable = 0; variable < std::ssize(changes); ++variable) {
    if (changes[variable] || system_.variables[variable].domain.size() > fewValues) continue;
    std::size_t gain = 0;
    for (const Region& part : partsOf(some, variable)) {
      std::vector<Membership> conditions;
      std::vector<bool> changesOne;
      gain += findOneWay(weightsOf(part.steps), conditions, changesOne);
    }
    if (gain <= bestGain) continue;
    best = variable;
    bestGain = gain;
  }
  return best ? partsOf(region, *best) : std::vector<Region>();
}

void LevelFinder::addConditions(Region& region, std::vector<Cube>& level) {
  std::vector<Membership> conditions;
  std::vector<bool> changesOne;
  findOneWay(weightsOf(region.steps), conditions, changesOne);
  for (const Membership& condition : conditions) {
    level.emplace_back(region.states).push_back(condition);
    std::ranges::sort(level.back(), {}, &Membership::variable);
  }
  std::erase_if(region.steps, [&](const Origin& step) {
    const bool isProgress = changesOne[graph_.arc(step.arc).effect];
    if (isProgress) levels_[step.arc] = nextLevel_;
    return isProgress;
  });
  region.isSpent = conditions.empty();
}

std::vector<Cube> LevelFinder::next() {
  constexpr std::size_t deepestSplit = 2;
  std::vector<Cube> level;
  std::vector<Region> open;
  for (Region& region : regions_) {
    addConditions(region, level);
    if (!region.isSpent) {
      open.push_back(std::move(region));
    } else if (region.states.size() < deepestSplit && graph_.isComplete()) {
      // A region of a partial graph would have too few steps to go by.
      for (Region& part : bestPartsOf(region)) addConditions(open.emplace_back(std::move(part)), level);
    }
  }
  regions_ = std::move(open);
  ++nextLevel_;
  return level;
}

}  // namespace probate
