// The SMT engine's plan; start at `decideAll`. Random walks come first, and give samples and some runs. The Decider
// then takes the goals that no walk has met, with fair cycles last. Finally Z3 looks for runs of its own to the goals
// that walks did meet. With a depth, bounded model checking replaces all of that.

#include "check/smt/smt_engine.h"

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

/// Lets Z3 find a run of its own to each goal that a walk has met, for as long as that is quick enough.
void findOwnRuns(Session& session, const System& system, const std::vector<Goal>& goals, Limits& limits,
                 const std::vector<std::size_t>& met, std::vector<GoalOutcome>& outcomes) {
  constexpr std::size_t queriesForEach = 8000;
  Decider decider(session, system, limits, {});
  for (const std::size_t goal : met) {
    GoalOutcome own;
    try {
      session.allowQueries(queriesForEach);
      decider.decideWithoutCycles(goals[goal], own);
      if (std::holds_alternative<ProvedAtRest>(own)) decider.decideCycles(goals[goal], own);
    } catch (const OutOfQueries&) {
      continue;
    }
    if (std::holds_alternative<Proved>(own)) throw InternalError("Z3 proves that a walk which was taken cannot be");
    if (isFound(own)) outcomes[goal] = std::move(own);
  }
}

void decideAll(Session& session, const System& system, const std::vector<Goal>& goals, Limits& limits,
               const SmtOptions& options, Exploration& result) {
  MemoryAccount memory(limits);
  Decider decider(session, system, limits, takeWalks(system, goals, limits, memory, options, result.outcomes));
  result.states = decider.samples();
  std::vector<std::size_t> met;
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    if (goals[goal].isProbe) continue;
    if (isFound(result.outcomes[goal])) {
      met.push_back(goal);
    } else {
      decider.decideWithoutCycles(goals[goal], result.outcomes[goal]);
    }
  }
  // Cycles are the dearest to exclude, so they come after the other proofs in case time runs out.
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    if (std::holds_alternative<ProvedAtRest>(result.outcomes[goal]))
      decider.decideCycles(goals[goal], result.outcomes[goal]);
  }
  findOwnRuns(session, system, goals, limits, met, result.outcomes);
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
      throw InternalError(std::string("Z3 failed: ") + error.msg());
    }
  } catch (const LimitReached& limit) {
    result.stopAt(limit);
    // No run comes to rest on a step, so for a goal with no condition nothing at all has been shown yet.
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (goals[goal].condition == Goal::none && std::holds_alternative<ProvedAtRest>(result.outcomes[goal]))
        result.outcomes[goal] = StoppedByLimit{};
    }
  }
  result.queries = session.queries();
  return result;
}

}  // namespace probate
