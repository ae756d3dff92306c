#include "check/exhaustive/exhaustive.h"

#include "check/exhaustive/automorphism.h"
#include "check/exhaustive/breadth_first.h"
#include "check/exhaustive/lift.h"

namespace probate {
namespace {

std::optional<Abstraction> abstractionIfAny(const System& system) {
  try {
    return system.abstraction ? std::optional(system.abstraction()) : std::nullopt;
  } catch (const SystemTooLarge&) {
    return std::nullopt;
  }
}

Exploration searchAbstraction(Abstraction& abstraction, const std::vector<Goal>& goals, Limits& limits,
                              SearchOptions options) {
  std::vector<Swap> swaps;
  // Each proof reads the whole system, and where a few fail the rest usually do.
  int failuresLeft = 3;
  for (const Exchange& exchange : abstraction.exchanges) {
    std::optional<Swap> swap = provedSwap(abstraction.system, exchange, goals);
    if (!swap && --failuresLeft == 0) break;
    if (!swap) continue;
    swaps.push_back(std::move(*swap));
    // Once states are put in order, one tenant's turns can no longer be told from another's.
    for (const int task : exchange.movedTasks) abstraction.system.tasks[task].isUnconstrained = true;
  }
  const Symmetry symmetry(abstraction.system, swaps);
  abstraction.system.pool->meter = nullptr;
  options.isAbstraction = true;
  options.symmetry = swaps.empty() ? nullptr : &symmetry;
  Exploration result = searchBreadthFirst(abstraction.system, goals, limits, options);
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    if (goals[goal].isProbe && abstraction.raisedAtStart.contains(goals[goal].signal))
      result.findings[goal].found = true;
  }
  return result;
}

}  // namespace

Exploration searchExhaustively(const System& system, const std::vector<Goal>& goals, Limits& limits, int threads) {
  std::optional<Abstraction> abstraction = abstractionIfAny(system);
  if (!abstraction) return searchBreadthFirst(system, goals, limits, {threads});
  Exploration result = searchAbstraction(*abstraction, goals, limits, {threads});

  // A lead counts only as a run of the system. A lifted one will do for a witness, and for a violation it stands in if
  // a limit stops the search for the cheapest.
  const auto liftLead = [&](std::size_t goal) {
    GoalResult& finding = result.findings[goal];
    const std::optional<Run> run =
        finding.proposals.empty() ? std::nullopt : lift(*abstraction, finding.proposals[0].run, system, goals[goal]);
    finding = run ? GoalResult{.found = true, .proposals = {{*run}}} : GoalResult{};
    return run.has_value();
  };
  std::vector<std::size_t> leads;
  std::vector<Goal> leadGoals;
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    GoalResult& finding = result.findings[goal];
    finding.isExcluded = result.exhausted && !finding.found;
    if (!finding.found || goals[goal].isProbe || (goals[goal].isWitness && liftLead(goal))) continue;
    leads.push_back(goal);
    leadGoals.push_back(goals[goal]);
  }
  if (leads.empty()) return result;

  Exploration followed = searchBreadthFirst(system, leadGoals, limits, {threads});
  result.states += followed.states;
  result.exhausted = false;
  if (!result.limit) result.limit = followed.limit;
  for (std::size_t i = 0; i < leads.size(); ++i) {
    if (followed.findings[i].found || followed.exhausted) {
      result.findings[leads[i]] = std::move(followed.findings[i]);
      result.findings[leads[i]].isExcluded = !result.findings[leads[i]].found;
    } else {
      liftLead(leads[i]);
    }
  }
  // The abstraction was left early for leads that include a false one. A verdict that holds is owed its probes.
  if (!result.finished && !result.limit && followed.exhausted) {
    const Exploration whole = searchAbstraction(*abstraction, goals, limits, {.threads = threads, .stopsEarly = false});
    result.finished = whole.finished;
    result.states += whole.states;
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (goals[goal].isProbe) result.findings[goal] = whole.findings[goal];
    }
  }
  return result;
}

}  // namespace probate
