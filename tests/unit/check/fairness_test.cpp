// The search for fair cycles, on small graphs whose every set of edges can be tried.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "check/exhaustive/exhaustive.h"
#include "tests/support/generated_models.h"

namespace probate::test {
namespace {

struct Arc {
  int from;
  int to;
  int task;
};

struct ToyGraph {
  std::vector<Arc> arcs;
  std::vector<bool> strong;
  int bad = 0;

  [[nodiscard]] bool enabled(int state, int task) const {
    return std::any_of(arcs.begin(), arcs.end(), [&](const Arc& arc) { return arc.from == state && arc.task == task; });
  }

  /// By the definition: whether going round all these arcs for ever is fair, and passes the bad state.
  [[nodiscard]] bool isFairAndBad(const std::vector<Arc>& cycle) const {
    for (int task = 0; task < std::ssize(strong); ++task) {
      const auto isEnabled = [&](const Arc& arc) { return enabled(arc.from, task); };
      const bool owed = strong[task] ? std::any_of(cycle.begin(), cycle.end(), isEnabled)
                                     : std::all_of(cycle.begin(), cycle.end(), isEnabled);
      if (owed && std::none_of(cycle.begin(), cycle.end(), [&](const Arc& arc) { return arc.task == task; }))
        return false;
    }
    return std::any_of(cycle.begin(), cycle.end(), [&](const Arc& arc) { return arc.from == bad; });
  }

  [[nodiscard]] bool violates(const std::vector<Arc>& run) const {
    const int end = run.empty() ? 0 : run.back().to;
    if (end == bad && std::none_of(arcs.begin(), arcs.end(), [&](const Arc& arc) { return arc.from == end; }))
      return true;
    for (auto start = run.begin(); start != run.end(); ++start) {
      if (start->from == end && isFairAndBad({start, run.end()})) return true;
    }
    return false;
  }

  [[nodiscard]] bool hasViolationOfLength(std::vector<Arc>& run, std::size_t length) const {
    if (run.size() == length) return violates(run);
    for (const Arc& arc : arcs) {
      if (arc.from != (run.empty() ? 0 : run.back().to)) continue;
      run.push_back(arc);
      const bool found = hasViolationOfLength(run, length);
      run.pop_back();
      if (found) return true;
    }
    return false;
  }

  [[nodiscard]] std::optional<Path> search() const {
    System system;
    const Expr at = system.addVariable({"at", ValueSet::between(0, 7)});
    for (const bool isStrong : strong) system.addTask("task", isStrong);
    for (const Arc& arc : arcs)
      system.commands.push_back({.guard = equal(at, arc.from), .assignments = {{0, arc.to}}, .task = arc.task});
    system.conditions = {equal(at, bad)};
    Limits limits;
    const GoalOutcome outcome = searchExhaustively(system, {}, {{Goal::Kind::FairCycle, 0}}, limits).outcomes[0];
    if (std::holds_alternative<Proved>(outcome)) return std::nullopt;
    return std::get<RunFound>(outcome).proposals.at(0).run;
  }
};

TEST(Fairness, AStrongTaskIsOwedATurnWhereAWeakOneIsNot) {
  ToyGraph graph{{{0, 1, 0}, {1, 0, 0}, {1, 2, 1}}, {false, false}};
  EXPECT_TRUE(graph.search());
  graph.strong[1] = true;
  EXPECT_FALSE(graph.search());
}

TEST(Fairness, ACycleCanAvoidTheStatesWhereAStrongTaskIsEnabled) {
  const ToyGraph graph{{{0, 1, 0}, {1, 0, 0}, {1, 2, 1}, {0, 3, 0}, {3, 0, 0}}, {false, true}};
  EXPECT_EQ(graph.search().value().commands, (std::vector{3, 4}));
}

TEST(FairnessProperty, TheSearchFindsTheShortestViolationThatBruteForceDoes) {
  constexpr std::size_t longestTried = 7;
  int violations = 0;
  forAllCases(400, [&](const Pick& pick) {
    ToyGraph graph{{}, {pick(2) == 1, pick(2) == 1, false}, pick(4)};
    for (int count = 3 + pick(5); count > 0; --count) graph.arcs.push_back({pick(4), pick(4), pick(3)});
    const std::optional<Path> found = graph.search();
    std::vector<Arc> run;
    const std::size_t length = found ? found->commands.size() : longestTried + 1;
    for (std::size_t shorter = 0; shorter < std::min(length, longestTried + 1); ++shorter) {
      require(!graph.hasViolationOfLength(run, shorter), "it missed a violation of length " + std::to_string(shorter));
    }
    if (!found) return;
    ++violations;
    for (const int command : found->commands) run.push_back(graph.arcs[command]);
    require(graph.violates(run), "its run is no violation");
  });
  EXPECT_GT(violations, 50);
}

}  // namespace
}  // namespace probate::test
