#include "check/attempt.h"

#include <algorithm>
#include <new>
#include <utility>

#include "check/exhaustive/exhaustive.h"
#include "check/judge.h"
#include "check/state_cost.h"
#include "counterexamples/replay/prompt_run.h"
#include "model/system/reduce.h"
#include "properties/blind_spots.h"
#include "properties/vacuity.h"

namespace probate {
namespace {

bool isReplayable(const Problem& problem, const Goal& goal, const Trace& trace) {
  try {
    return survivesPromptCollector(problem, goal, trace.steps, trace.loopStart);
  } catch (const Overflow&) {
    return false;
  } catch (const SystemTooLarge&) {
    return false;
  }
}

/// A real collector cannot be held back. So beside a story that needs it to wait goes one that does not, if a short
/// search finds one with no more faults.
void offerReplayable(const Problem& problem, const SearchMethod& method, bool isSolver, Limits& limits,
                     std::vector<Result>& results) try {
  constexpr std::size_t statesOfShortSearch = 500'000;
  std::optional<System> prompt;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Property& property = problem.properties[i];
    std::optional<Counterexample>& told = results[i].counterexample;
    if (!told || isReplayable(problem, problem.goals[property.goals[0]], told->trace)) continue;
    const Goal& goal = problem.goals[property.goals[0]];
    if (!prompt) prompt = reduced(withPromptCollector(problem));
    prompt->mostFaults = told->faults;
    Limits brief(std::nullopt, limits.memoryBytes(), [&] {
      limits.poll();
      return brief.work() > statesOfShortSearch / costOfAState(*prompt);
    });
    const std::vector<Goal> goals = {goal};
    // For a solver no search is short.
    const Exploration exploration =
        isSolver ? searchExhaustively(*prompt, std::nullopt, goals, brief, 1) : method.explore({*prompt, goals}, brief);
    std::optional<Counterexample> other = Judge(problem, *prompt, exploration, brief).soleCounterexample(property);
    if (!other || other->faults > told->faults || !isReplayable(problem, goal, other->trace)) continue;
    told->trace.replayable = {std::move(other->trace.steps), other->trace.loopStart};
    told->replayable = std::move(other->story);
  }
} catch (const LimitReached&) {
  // In each of these cases the stories stay alone.
} catch (const Overflow&) {
} catch (const SystemTooLarge&) {
}

/// A run that there was no time to replay decides nothing.
Result judged(Judge& judge, const Property& property, VariantResult& outcome) {
  try {
    return judge.resultOf(property);
  } catch (const LimitReached& limit) {
    outcome.limit = limit;
    return {.property = property.name, .isPossible = property.isPossible};
  }
}

}  // namespace

VariantResult attempt(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                      const SearchMethod& method, Limits& limits, bool withCoverage) {
  const Design design = resolveDesign(model, variant);
  VariantResult outcome{variant, design.budgets, design.catalog.release, exemptionsOf(model, variant)};
  const auto explore = [&](Capacity capacity) {
    MemoryAccount memory(limits);
    limits.poll();
    Problem problem = buildProblem(model, variant, properties, capacity, [&](std::size_t bytes) {
      memory.charge(bytes);
      limits.poll();
    });
    if (withCoverage) addVacuityProbes(problem);
    outcome.mayCancelOrphan = mayCancelOrphan(problem);
    System searched = method.reduce ? reduced(problem.system()) : narrowed(problem.system());
    Query query{searched, problem.goals};
    if (method.usesAbstraction) {
      query.abstraction = [&] { return problem.abstractionIfAny(); };
      query.unordered = [&] { return problem.unorderedAbstraction(); };
    }
    // From here on a limit must not cost us what has been found.
    searched.pool->meter = nullptr;
    const Exploration exploration = method.explore(query, limits);
    // The meter is told every few hundred steps. Short runs are replayed however late this thread has come to them.
    problem.system().pool->meter = [&limits, unchecked = 4](std::size_t /*bytes*/) mutable {
      if (unchecked == 0) return limits.pollWithGrace();
      --unchecked;
    };
    outcome.states = exploration.states;
    outcome.statesInSets =
        static_cast<std::size_t>(std::min<double>(exploration.statesInSets, VariantResult::mostStatesInSets));
    outcome.runs = exploration.runs;
    outcome.queries = exploration.queries;
    outcome.limit = exploration.limit;
    outcome.results.clear();
    Judge judge(problem, searched, exploration, limits);
    for (const Property& property : problem.properties) outcome.results.push_back(judged(judge, property, outcome));
    outcome.isCutShort = problem.mistakeProbe && isFound(exploration.outcomes[*problem.mistakeProbe]);
    if (!outcome.limit) offerReplayable(problem, method, exploration.queries > 0, limits, outcome.results);
    if (withCoverage && exploration.finished) outcome.coverage = judge.coverage();
  };
  const auto stop = [&](const LimitReached& limit) {
    outcome.limit = limit;
    outcome.results.clear();
    for (const std::string& property : properties) outcome.results.push_back({property});
  };
  try {
    withEnoughRoom(model, explore);
  } catch (const LimitReached& limit) {
    stop(limit);
  } catch (const std::bad_alloc&) {
    stop(LimitReached(LimitReached::Kind::Memory));
  }
  return outcome;
}

}  // namespace probate
