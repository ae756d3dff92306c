// Orders the variables for a decision diagram, which is small if little has to be remembered from one level to the
// next. So what belongs to no object comes first, and then each object with its past versions, its threads and the
// copies of it. Members of arrays of one length go by index, since a tenant's objects depend on each other and not on
// other tenants'. This is only a guess, and no verdict depends on it. Start at `levelsOf`.

#include "model/abstraction/variable_levels.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/system/expr_walk.h"

namespace probate {
namespace {

/// Where an object's variables stand: its array's length and its index there, or 0 for both, and then its own rank.
using ObjectPlace = std::tuple<std::size_t, std::size_t, int>;

constexpr ObjectPlace ofNoObject = {0, 0, -1};

std::map<Name, ObjectPlace> placesOfObjects(const LoweredModel& lowered, const System& system) {
  std::map<Name, ObjectPlace> places;
  for (const Name name : lowered.catalog().names()) places[name] = {0, 0, name};
  for (const std::vector<Name>& array : lowered.design.names) {
    for (std::size_t index = 0; array.size() > 1 && index < array.size(); ++index)
      places[array[index]] = {array.size(), index, array[index]};
  }
  // The longest reconcile is likely to be the one that goes through the other objects.
  std::pair<std::int64_t, Name> longest;
  for (const Expr position : system.threads) {
    if (!position.is(Op::Variable)) continue;
    const Variable& variable = system.variables[position.variable()];
    if (!variable.subject.objects.empty() && std::get<0>(places[variable.subject.objects[0]]) == 0)
      longest = std::max(longest, {variable.domain.size(), variable.subject.objects[0]});
  }
  if (longest.first > 0) places[longest.second] = {0, 0, 0};
  return places;
}

/// Of the variables in an expression: the lowest place, and whether they belong to several indexes of arrays.
struct Reads {
  ObjectPlace lowest = ofNoObject;
  bool spansMembers = false;

  Reads operator+(const Reads& other) const {
    const bool areOfArrays = std::get<0>(lowest) > 0 && std::get<0>(other.lowest) > 0;
    return {std::max(lowest, other.lowest),
            spansMembers || other.spansMembers || (areOfArrays && std::get<1>(lowest) != std::get<1>(other.lowest))};
  }
};

/// A local that only ever holds what comes from one object, below its thread's own, moves there.
void moveCopies(const System& system, std::vector<ObjectPlace>& places) {
  const std::vector<ObjectPlace> ofThreads = places;
  constexpr int longestChainOfCopies = 3;
  for (int round = 0; round < longestChainOfCopies; ++round) {
    ExprWalk<Reads> walk;
    const auto known = [&](Expr part) { return part.isConstant() ? Reads{} : walk[*part.node()]; };
    std::map<int, std::set<ObjectPlace>> sources;
    for (const Command& command : system.commands) {
      system.pool->account();
      for (const auto& [variable, value] : command.assignments) {
        if (system.variables[variable].thread == noThread) continue;
        walk.visit(
            value,
            [&](const Node& node) {
              return node.op == Op::Variable ? std::optional(Reads{places[Expr(node).variable()]}) : std::nullopt;
            },
            [&](const Node& node) {
              return known(node.operands[0]) + known(node.operands[1]) + known(node.operands[2]);
            });
        if (known(value).lowest > ofThreads[variable]) sources[variable].insert(known(value).lowest);
        if (known(value).spansMembers) sources[variable].insert(ofNoObject);
      }
    }
    for (const auto& [variable, from] : sources)
      places[variable] = from.size() == 1 ? std::max(*from.begin(), ofThreads[variable]) : ofThreads[variable];
  }
}

}  // namespace

Levels levelsOf(const LoweredModel& lowered, const System& system) {
  std::map<Name, ObjectPlace> ofObjects = placesOfObjects(lowered, system);
  std::vector<ObjectPlace> places;
  for (const Variable& variable : system.variables) {
    ObjectPlace& place = places.emplace_back(ofNoObject);
    for (const Name name : variable.subject.objects) place = std::max(place, ofObjects[name]);
  }
  moveCopies(system, places);
  std::set<int> positions;
  for (const Expr position : system.threads) {
    if (position.is(Op::Variable)) positions.insert(position.variable());
  }
  // Budgets go last, where states that differ in nothing else share all that is above. A position has a level of its
  // own, so that the commands of other positions are ruled out before the rest is looked at.
  std::map<std::tuple<bool, ObjectPlace, bool>, std::vector<int>> groups;
  for (int variable = 0; variable < std::ssize(system.variables); ++variable)
    groups[{system.variables[variable].isBudget, places[variable], !positions.contains(variable)}].push_back(variable);
  Levels levels;
  levels.reserve(groups.size());
  for (auto& entry : groups) levels.push_back(std::move(entry.second));
  return levels;
}

}  // namespace probate
