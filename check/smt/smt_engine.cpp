// The SMT engine's plan; start at `decideAll`. Random walks come first, and give samples and some runs. The Decider
// then takes the goals that no walk has met, first on the abstraction and with fair cycles last. Finally Z3 looks for
// runs of its own to the goals that walks did meet. With a depth, bounded model checking replaces all of that.

#include "check/smt/smt_engine.h"

#include <functional>
#include <utility>

#include "base/diagnostic.h"
#include "check/smt/bounded_search.h"
#include "check/smt/decider.h"
#include "generators/runs/random_engine.h"

namespace probate {
namespace {

/// Takes random walks to mine lemmas from. A goal that one meets has its run as a first outcome.
std::vector<Decider::Commands> takeWalks(const System& system, const std::vector<Goal>& goals, Limits& limits,
                                         MemoryAccount& memory, const SmtOptions& options,
                                         std::vector<GoalOutcome>& outcomes) {
  Stepper stepper(system);
  RunMonitor monitor(stepper, goals);
  std::vector<Decider::Commands> walks;
  generateRuns(monitor, {options.seed, options.walks}, [&] {
    memory.charge(sizeof(Decider::Commands) + monitor.commands().size() * sizeof(int));
    walks.push_back(monitor.commands());
    for (const int goal : monitor.goalsMet()) {
      const auto* earlier = std::get_if<RunFound>(&outcomes[goal]);
      if (earlier != nullptr && costOf(system, earlier->proposals[0].run) <= monitor.costTo(goal)) continue;
      outcomes[goal] = RunFound{{{.run = monitor.runTo(goal), .isFromWalk = true}}};
    }
    limits.poll();
    return true;
  });
  return walks;
}

/// Lets Z3 find a run of its own to each goal that a walk has met, for as long as that is quick enough. The
/// guide lends it what is proved, and hints, but no step.
void findOwnRuns(Session& session, const System& system, const std::vector<Goal>& goals, Limits& limits,
                 const std::vector<std::size_t>& met, Decider& guide, std::vector<GoalOutcome>& outcomes) {
  constexpr std::size_t queriesForEach = 8000;
  Decider decider(session, system, limits, {}, guide.lemmas());
  for (const std::size_t goal : met) {
    GoalOutcome own;
    try {
      session.allowQueries(queriesForEach);
      if (std::get<RunFound>(outcomes[goal]).proposals[0].run.loopStart) {
        decider.findCycle(goals[goal], guide, own);
      } else {
        decider.decideWithoutCycles(goals[goal], own);
        if (std::holds_alternative<ProvedAtRest>(own))
          throw InternalError("Z3 proves that a walk which has come to rest cannot");
      }
    } catch (const OutOfQueries&) {
      continue;
    }
    if (std::holds_alternative<Proved>(own)) throw InternalError("Z3 proves that a walk which was taken cannot be");
    if (isFound(own)) outcomes[goal] = std::move(own);
  }
}

using GoalIndexes = std::vector<std::size_t>;

/// Tells `decided` the outcome of each of these goals, as soon as it is known.
void decideEach(Decider& decider, const std::vector<Goal>& goals, const GoalIndexes& open,
                const std::function<void(std::size_t, GoalOutcome)>& decided) {
  GoalIndexes provedAtRest;
  for (const std::size_t goal : open) {
    GoalOutcome outcome;
    decider.decideWithoutCycles(goals[goal], outcome);
    // Half a proof is no outcome until the other half has been given up. If a limit comes first, nothing is known.
    if (std::holds_alternative<ProvedAtRest>(outcome)) {
      provedAtRest.push_back(goal);
    } else {
      decided(goal, std::move(outcome));
    }
  }
  // Cycles are the dearest to exclude, so they come after the other proofs in case time runs out.
  for (const std::size_t goal : provedAtRest) {
    GoalOutcome outcome = ProvedAtRest{};
    decider.decideCycles(goals[goal], outcome);
    decided(goal, std::move(outcome));
  }
}

/// Only a proof counts, since a run of the abstraction may be spurious. Returns the goals that are still open.
GoalIndexes proveOnAbstraction(Session& session, const std::vector<Goal>& goals, GoalIndexes open, Limits& limits,
                               const SmtOptions& options, Exploration& result) {
  constexpr const char* preface =
      "; The system below is an abstraction of the model, in which a cache may take the events of different names in\n"
      "; any order. It has all the model's runs, and more.\n";
  MemoryAccount memory(limits);
  std::vector<GoalOutcome> walked(goals.size());
  Decider decider(session, *options.abstraction, limits,
                  takeWalks(*options.abstraction, goals, limits, memory, options, walked));
  result.states += decider.samples();
  GoalIndexes unmet = open;
  std::erase_if(unmet, [&](std::size_t goal) { return isFound(walked[goal]); });
  decideEach(decider, goals, unmet, [&](std::size_t goal, const GoalOutcome& outcome) {
    if (const auto* proof = std::get_if<Proved>(&outcome)) {
      result.outcomes[goal] = Proved{preface + proof->certificate};
      std::erase(open, goal);
    }
  });
  return open;
}

void decideAll(Session& session, const System& system, const std::vector<Goal>& goals, Limits& limits,
               const SmtOptions& options, Exploration& result) {
  MemoryAccount memory(limits);
  std::vector<Decider::Commands> walks = takeWalks(system, goals, limits, memory, options, result.outcomes);
  GoalIndexes met;
  GoalIndexes open;
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    if (!goals[goal].isProbe) (isFound(result.outcomes[goal]) ? met : open).push_back(goal);
  }
  if (options.abstraction != nullptr && !open.empty())
    open = proveOnAbstraction(session, goals, std::move(open), limits, options, result);
  if (open.empty() && met.empty() && options.abstraction != nullptr) return;
  Decider decider(session, system, limits, std::move(walks));
  result.states += decider.samples();
  decideEach(decider, goals, open,
             [&](std::size_t goal, GoalOutcome outcome) { result.outcomes[goal] = std::move(outcome); });
  findOwnRuns(session, system, goals, limits, met, decider, result.outcomes);
}

}  // namespace

Exploration decideWithSmt(const System& system, const std::vector<Goal>& goals, Limits& limits,
                          const SmtOptions& options) {
  Exploration result{std::vector<GoalOutcome>(goals.size())};
  Session session(limits);
  try {
    try {
      if (options.depth) {
        searchToDepth(session, system, goals, *options.depth, result.outcomes);
      } else {
        decideAll(session, system, goals, limits, options, result);
      }
    } catch (const z3::exception& error) {
      // An interrupt can surface in any call.
      session.poll();
      if (isOutOfMemory(error)) throw std::bad_alloc();
      throw InternalError(std::string("Z3 failed: ") + error.msg());
    }
  } catch (const LimitReached& limit) {
    result.stopAt(limit);
  } catch (const std::bad_alloc&) {
    result.stopAt(LimitReached(LimitReached::Kind::Memory));
  }
  result.queries = session.queries();
  return result;
}

}  // namespace probate
