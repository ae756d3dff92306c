// The exhaustive engine's plan. The abstraction is searched first, and a goal that it cannot meet is proved. An
// abstract counterexample is never reported as it is: a witness is lifted to a run of the system, and other goals are
// searched for again in the system itself, which gives the cheapest run or shows the abstract one to be spurious. Start
// at `searchExhaustively`.

#include "check/exhaustive/exhaustive.h"

#include "check/exhaustive/automorphism.h"
#include "check/exhaustive/breadth_first.h"
#include "check/exhaustive/lift.h"

namespace probate {
namespace {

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
      result.outcomes[goal] = RunFound{};
  }
  return result;
}

void completeProbes(Abstraction& abstraction, const std::vector<Goal>& goals, Limits& limits, int threads,
                    Exploration& result) {
  try {
    abstraction.system.pool->meter = [&limits](std::size_t /*bytes*/) { limits.poll(); };
    const Exploration whole = searchAbstraction(abstraction, goals, limits, {.threads = threads, .stopsEarly = false});
    result.finished = whole.finished;
    result.limit = whole.limit;
    result.states += whole.states;
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (goals[goal].isProbe) result.outcomes[goal] = whole.outcomes[goal];
    }
  } catch (const LimitReached& limit) {
    result.limit = limit;
  }
}

/// An abstract counterexample counts only as a run of the system itself.
std::optional<RunFound> lifted(const Abstraction& abstraction, const GoalOutcome& outcome, const System& system,
                               const Goal& goal, Limits& limits) try {
  const std::vector<Proposal>& proposals = std::get<RunFound>(outcome).proposals;
  const std::optional<Path> run =
      proposals.empty() ? std::nullopt : lift(abstraction, proposals[0].run, system, goal, limits);
  return run ? std::optional(RunFound{{{*run}}}) : std::nullopt;
} catch (const LimitReached&) {
  return std::nullopt;
}

}  // namespace

Exploration searchExhaustively(const System& system, std::optional<Abstraction> abstraction,
                               const std::vector<Goal>& goals, Limits& limits, int threads) {
  if (!abstraction) return searchBreadthFirst(system, goals, limits, {threads});
  Exploration result = searchAbstraction(*abstraction, goals, limits, {threads});

  // Any run will do for a witness. The other goals that the abstraction meets are searched for in the system.
  std::vector<std::size_t> unconfirmed;
  std::vector<Goal> unconfirmedGoals;
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    GoalOutcome& outcome = result.outcomes[goal];
    if (!isFound(outcome) || goals[goal].isProbe) continue;
    if (goals[goal].isWitness) {
      const std::optional<RunFound> witness = lifted(*abstraction, outcome, system, goals[goal], limits);
      outcome = witness.value_or(RunFound{});
      if (witness) continue;
    }
    unconfirmed.push_back(goal);
    unconfirmedGoals.push_back(goals[goal]);
  }
  if (unconfirmed.empty()) return result;

  Exploration concrete = searchBreadthFirst(system, unconfirmedGoals, limits, {threads});
  result.states += concrete.states;
  if (!result.limit) result.limit = concrete.limit;
  for (std::size_t i = 0; i < unconfirmed.size(); ++i) {
    GoalOutcome& outcome = result.outcomes[unconfirmed[i]];
    // If a limit stops the search for the cheapest run, a lifted one is reported.
    const std::optional<RunFound> liftedRun = std::holds_alternative<StoppedByLimit>(concrete.outcomes[i])
                                                  ? lifted(*abstraction, outcome, system, unconfirmedGoals[i], limits)
                                                  : std::nullopt;
    outcome = liftedRun ? *liftedRun : std::move(concrete.outcomes[i]);
  }

  // The abstraction was left early, for counterexamples of which one is spurious. A verdict that holds needs its
  // probes.
  if (!result.finished && !result.limit && concrete.finished)
    completeProbes(*abstraction, goals, limits, threads, result);
  return result;
}

}  // namespace probate
