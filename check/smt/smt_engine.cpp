#include "check/smt/smt_engine.h"

#include <utility>

#include "base/diagnostic.h"
#include "check/smt/bounded_search.h"
#include "check/smt/decider.h"
#include "generators/runs/random_engine.h"

namespace probate {
namespace {

/// Takes random walks to mine lemmas from. A goal that one meets has its run as a first finding.
std::vector<Decider::Commands> takeWalks(const System& system, const std::vector<Goal>& goals, Limits& limits,
                                         MemoryAccount& memory, const SmtOptions& options,
                                         std::vector<GoalResult>& findings) {
  Stepper stepper(system);
  RunMonitor monitor(stepper, goals);
  std::vector<Decider::Commands> walks;
  generateRuns(monitor, {options.seed, options.walks}, [&] {
    memory.charge(sizeof(Decider::Commands) + monitor.commands().size() * sizeof(int));
    walks.push_back(monitor.commands());
    for (const int goal : monitor.goalsMet()) {
      if (findings[goal].found && costOf(system, findings[goal].proposals[0].run) <= monitor.costTo(goal)) continue;
      findings[goal] = {true, {{.run = monitor.runTo(goal), .isFromWalk = true}}};
    }
    limits.poll();
    return true;
  });
  return walks;
}

/// Lets Z3 find a run of its own to each goal that a walk has met, for as long as that is quick enough.
void findOwnRuns(Session& session, const System& system, const std::vector<Goal>& goals, Limits& limits,
                 const std::vector<std::size_t>& met, std::vector<GoalResult>& findings) {
  constexpr std::size_t queriesForEach = 8000;
  Decider decider(session, system, limits, {});
  for (const std::size_t goal : met) {
    GoalResult own;
    try {
      session.allowQueries(queriesForEach);
      decider.decideWithoutCycles(goals[goal], own);
      if (!own.partialProof.empty()) decider.decideCycles(goals[goal], own);
    } catch (const OutOfQueries&) {
      continue;
    }
    if (!own.certificate.empty()) throw InternalError("Z3 proves that a walk which was taken cannot be");
    if (own.found) findings[goal] = std::move(own);
  }
}

void decideAll(Session& session, const System& system, const std::vector<Goal>& goals, Limits& limits,
               const SmtOptions& options, Exploration& result) {
  MemoryAccount memory(limits);
  Decider decider(session, system, limits, takeWalks(system, goals, limits, memory, options, result.findings));
  result.states = decider.samples();
  std::vector<std::size_t> met;
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    if (goals[goal].isProbe) continue;
    if (result.findings[goal].found) {
      met.push_back(goal);
    } else {
      decider.decideWithoutCycles(goals[goal], result.findings[goal]);
    }
  }
  // Cycles are the dearest to exclude, so they come after the other proofs in case time runs out.
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    if (!result.findings[goal].partialProof.empty()) decider.decideCycles(goals[goal], result.findings[goal]);
  }
  findOwnRuns(session, system, goals, limits, met, result.findings);
}

}  // namespace

Exploration decideWithSmt(const System& system, const std::vector<Goal>& goals, Limits& limits,
                          const SmtOptions& options) {
  Exploration result{std::vector<GoalResult>(goals.size())};
  Session session(limits);
  try {
    try {
      if (options.depth) {
        searchToDepth(session, system, goals, *options.depth, result.findings);
      } else {
        decideAll(session, system, goals, limits, options, result);
      }
    } catch (const z3::exception& error) {
      // An interrupt can surface in any call.
      session.poll();
      throw InternalError(std::string("Z3 failed: ") + error.msg());
    }
  } catch (const LimitReached& limit) {
    result.limit = limit;
    // No run comes to rest on a step, so for a goal with no condition nothing at all has been shown yet.
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (goals[goal].condition == Goal::none) result.findings[goal].partialProof.clear();
    }
  }
  result.queries = session.queries();
  return result;
}

}  // namespace probate
