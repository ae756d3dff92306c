#include "check/brief_search.h"

#include <algorithm>
#include <new>

#include "check/exhaustive/exhaustive.h"
#include "check/judge.h"
#include "check/state_cost.h"
#include "generators/runs/random_engine.h"
#include "model/system/reduce.h"

namespace probate {
namespace {

/// Calls of a system's meter. A model that needs more takes longer to lower than a brief search may.
constexpr std::size_t mostLoweringWork = 2'000;

/// Each run of the result is a run of `system`, with the same commands.
System without(const std::vector<Fault>& faults, System system) {
  for (const Fault fault : faults) {
    const std::string name = FaultsLeft::variableNameOf(fault);
    for (Variable& variable : system.variables) {
      if (variable.name == name && variable.domain.contains(0)) variable.initial = 0;
    }
  }
  return system;
}

Exploration searchStates(const Problem& problem, const System& system, const BriefEffort& effort, Limits& limits) {
  const bool abstracts =
      effort.abstracts && (!isLargeSystem(system) || effort.states == BriefEffort::unbounded().states);
  std::optional<Abstraction> abstraction = abstracts ? problem.abstractionIfAny() : std::nullopt;
  if (abstraction) abstraction->system = without(effort.spared, std::move(abstraction->system));
  problem.system().pool->meter = nullptr;
  system.pool->meter = nullptr;
  if (abstraction) abstraction->system.pool->meter = nullptr;
  const std::size_t states = effort.states / costOfAState(system);
  Limits brief(std::nullopt, limits.memoryBytes(), [&] {
    limits.poll();
    return brief.work() > states;
  });
  return searchExhaustively(without(effort.spared, system), std::move(abstraction), problem.goals, brief, 1);
}

/// Moves the properties that have a run from the problem to the outcome.
void takeIn(Problem& problem, const System& system, Exploration exploration, Limits& limits, BriefOutcome& outcome) {
  // The effort has run out, but not the time to shorten what was found.
  exploration.limit.reset();
  Judge judge(problem, system, exploration, limits);
  std::erase_if(problem.properties, [&](const Property& property) {
    if (!isFound(exploration.outcomes[property.goals.at(0)])) return false;
    outcome.found.push_back(judge.resultOf(property));
    return true;
  });
}

}  // namespace

BriefOutcome searchBriefly(const Model& model, const Variant& variant, const std::function<void(Problem&)>& ask,
                           const BriefEffort& effort, Limits& limits) {
  BriefOutcome outcome;
  const auto search = [&](Capacity capacity) {
    outcome = {};
    MemoryAccount memory(limits);
    std::size_t work = 0;
    const bool isBounded = effort.states != BriefEffort::unbounded().states;
    Problem problem = buildProblem(model, variant, {}, capacity, [&](std::size_t bytes) {
      memory.charge(bytes);
      limits.poll();
      if (isBounded && ++work > mostLoweringWork) throw SystemTooLarge();
    });
    ask(problem);
    if (problem.properties.empty()) return;
    bool isComplete = false;
    const System system = reduced(problem.system());
    if (effort.states > 0) {
      const Exploration exploration = searchStates(problem, system, effort, limits);
      limits.poll();
      takeIn(problem, system, exploration, limits, outcome);
      isComplete = (!exploration.limit && effort.spared.empty()) || problem.properties.empty();
    }
    problem.system().pool->meter = nullptr;
    system.pool->meter = nullptr;
    if (isComplete || effort.runs == 0) return;
    // What is found already needs no run.
    for (Goal& goal : problem.goals) goal.isProbe = true;
    for (const Property& property : problem.properties) problem.goals[property.goals[0]].isProbe = false;
    takeIn(problem, system, testRandomly(system, problem.goals, limits, {.runs = effort.runs}), limits, outcome);
  };
  try {
    limits.poll();
    withEnoughRoom(model, search);
    limits.poll();
    outcome.hasSearched = true;
  } catch (const InputError&) {
    // The larger system has passed a limit on input, which must not cost the verdicts already reached.
  } catch (const std::bad_alloc&) {
    throw LimitReached(LimitReached::Kind::Memory);
  }
  return outcome;
}

}  // namespace probate
