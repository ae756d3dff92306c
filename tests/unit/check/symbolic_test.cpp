// The search on sets of states, and the abstraction that it runs on.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "check/exhaustive/breadth_first.h"
#include "check/symbolic/symbolic_search.h"
#include "model/abstraction/unordered_events.h"
#include "model/language/model_file.h"
#include "model/system/interpreter.h"
#include "properties/problem.h"
#include "properties/vacuity.h"
#include "tests/support/checking.h"
#include "tests/support/generated_loops.h"

namespace probate::test {
namespace {

void withWholeProblem(const std::string& text, const std::function<void(Problem&)>& work) {
  const Model model = modelOf(text);
  withEnoughRoom(model, [&](Capacity capacity) {
    Problem problem = buildProblem(model, expandVariants(model, {})[0], propertyNames(model), capacity);
    addVacuityProbes(problem);
    work(problem);
  });
}

/// Moves some variables to other levels, and turns the levels upside down.
void disarrange(Levels& levels, const Pick& pick) {
  const auto anyLevel = [&]() -> std::vector<int>& { return levels[pick(static_cast<int>(levels.size()))]; };
  for (int moves = levels.empty() ? 0 : pick(4); moves > 0; --moves) {
    std::vector<int>& from = anyLevel();
    if (from.empty()) continue;
    const int variable = from.back();
    from.pop_back();
    anyLevel().push_back(variable);
  }
  if (pick(3) == 0) std::reverse(levels.begin(), levels.end());
}

TEST(SymbolicProperty, CountsTheStatesAndDecidesTheGoalsAsTheSearchOneByOneDoes) {
  std::map<bool, int> fairCycles;
  int resumed = 0;
  const auto compare = [&](const std::string& text, const Pick& pick) {
    withWholeProblem(text, [&](Problem& problem) {
      LevelledSystem searched = problem.unorderedAbstraction();
      searched.system.prefersBudgets = false;
      disarrange(searched.levels, pick);
      Limits limits;
      const Exploration each =
          searchBreadthFirst(searched.system, problem.goals, limits, {.isAbstraction = true, .stopsEarly = false});
      SymbolicSearch sets(searched, problem.goals, limits);
      for (std::size_t work = 3000; !sets.advance(std::vector(problem.goals.size(), true), work); work *= 2) ++resumed;
      require(sets.states() == static_cast<double>(each.states), "the numbers of states differ");
      for (std::size_t goal = 0; goal < problem.goals.size(); ++goal) {
        require(sets.isMet(goal) == isFound(each.outcomes[goal]), "they differ on goal " + std::to_string(goal));
        if (problem.goals[goal].kind == Goal::Kind::FairCycle) ++fairCycles[isFound(each.outcomes[goal])];
      }
    });
  };
  forAllModels(30, compare);
  forAllModels(40, compare, generateLoops);
  forAllModels(10, compare, generateTenants);
  EXPECT_GE(fairCycles[true], 40);
  EXPECT_GE(fairCycles[false], 40);
  EXPECT_GE(resumed, 40);
}

bool forgetsOrder(const Problem& problem, const System& unordered) {
  return unordered.tasks.size() > problem.system().tasks.size();
}

/// The states after the command, once the caches have taken any of their events.
std::set<Valuation> afterDeliveriesAnd(int command, const Valuation& start, const Problem& problem,
                                       const System& system) {
  Interpreter interpreter(system);
  std::set<Valuation> seen = {start};
  std::set<Valuation> after;
  for (std::vector<Valuation> open = {start}; !open.empty();) {
    interpreter.moveTo(open.back());
    open.pop_back();
    for (const int each : interpreter.enabledCommands()) {
      const int origin = system.commands[each].origin;
      if (origin == command) after.insert(interpreter.successor(each));
      if (problem.lowered->transitions.steps[origin].verb != Verb::Deliver) continue;
      if (const auto [state, isNew] = seen.insert(interpreter.successor(each)); isNew) open.push_back(*state);
    }
  }
  return after;
}

TEST(UnorderedEventsProperty, EachStepOfTheModelIsSomeDeliveriesAndThenThatStep) {
  int forgotten = 0;
  int kept = 0;
  int overtaken = 0;
  const auto follow = [&](const std::string& text, const Pick& pick) {
    withWholeProblem(text, [&](Problem& problem) {
      const System unordered = withUnorderedEvents(*problem.lowered);
      ++(forgetsOrder(problem, unordered) ? forgotten : kept);
      std::vector<int> places;
      for (const Backlog& cache : problem.lowered->caches->backlogs()) {
        const auto isOfCache = [&](const Command& each) {
          return each.task == cache.task && problem.lowered->transitions.steps[each.origin].verb == Verb::Deliver;
        };
        if (std::any_of(unordered.commands.begin(), unordered.commands.end(), isOfCache)) continue;
        for (const Backlog::Item& event : cache.events) places.push_back(event.place.variable());
      }
      const auto abstracted = [&](Valuation state) {
        for (const int place : places) state[place] = std::min(state[place], 1);
        return state;
      };
      Interpreter model(problem.system());
      Interpreter direct(unordered);
      for (int step = 0; step < 60 && !places.empty(); ++step) {
        std::vector<int> enabled = model.enabledCommands();
        const Valuation before = abstracted(model.state());
        direct.moveTo(before);
        for (const int command : enabled) {
          const Valuation after = abstracted(model.successor(command));
          if (direct.isEnabled(command) && direct.successor(command) == after) continue;
          require(afterDeliveriesAnd(command, before, problem, unordered).contains(after), "a step is lost");
          ++overtaken;
        }
        // Caches that seldom take an event by themselves have the most to catch up on.
        const auto isDelivery = [&](int each) {
          return problem.lowered->transitions.steps[each].verb == Verb::Deliver;
        };
        if (!std::all_of(enabled.begin(), enabled.end(), isDelivery) && pick(8) > 0) std::erase_if(enabled, isDelivery);
        if (enabled.empty()) break;
        model.take(enabled[pick(static_cast<int>(enabled.size()))]);
      }
    });
  };
  forAllModels(120, follow, generateLoops);
  forAllModels(30, follow, generateTenants);
  EXPECT_GE(forgotten, 50);
  EXPECT_GE(kept, 10);
  EXPECT_GE(overtaken, 20);
  for (const auto& generate : {generateLoopsOfPods, generateLoopsWithRelists}) {
    forgotten = overtaken = 0;
    forAllModels(60, follow, generate);
    EXPECT_GE(forgotten, 15);
    EXPECT_GE(overtaken, 3);
  }
  forgotten = kept = 0;
  forAllModels(40, follow, generateLoopsWithNames);
  EXPECT_GE(forgotten, 5);
  EXPECT_GE(kept, 5);
}

TEST(UnorderedEvents, ACacheKeepsItsOrderWhereAStepCouldTell) {
  const std::string loop = readText(projectFile("bench/models/loop.probate"));
  const auto forgets = [](const std::string& text) {
    bool result = false;
    withWholeProblem(text,
                     [&](Problem& problem) { result = forgetsOrder(problem, withUnorderedEvents(*problem.lowered)); });
    return result;
  };
  EXPECT_TRUE(forgets(loop));
  EXPECT_TRUE(forgets(loop + "faults { lag: 3, resyncs: 1, races: 1, lateWrites: 1, collectorLag: 1 }"));
  EXPECT_TRUE(forgets(loop + "eventually \"calm\": idle"));
  EXPECT_FALSE(forgets(loop + "var calm: bool\nactor other { delete(secrets[0]); calm = idle }"));
  EXPECT_TRUE(forgets(loop + "process databases { replicas 2; leaderElection }"));
  EXPECT_TRUE(forgets(loop + "process databases { readsOwnWrites }"));
  EXPECT_TRUE(forgets(loop + "faults { relists: 1 }"));
  EXPECT_TRUE(forgets(replaced(loop, "    }\n  }\n}", "    }\nreturn RequeueAfter\n  }\n}")));
  EXPECT_TRUE(forgets(asPods(loop)));
  const auto mappedBy = [&](const std::string& read) {
    return replaced(loop, "owns Secret", "watches Secret -> users()") + "func users() []ref Database { try get(" +
           read + "); return [db] }";
  };
  EXPECT_TRUE(forgets(mappedBy("db")));
  EXPECT_FALSE(forgets(mappedBy("secrets[0]")));
  EXPECT_FALSE(forgets(loop + "faults { rewinds: 1 }"));
}

}  // namespace
}  // namespace probate::test
