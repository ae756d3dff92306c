// Whether a model can stay silent for ever, and still be fair. That is so in a state in which nothing is enabled, and
// also in a cycle such as polling. It is the usual fixed point for fair cycles: states from which some task can never
// get what it is owed are removed until none is. Whatever is left has a bottom component, and that is fair.

#include <algorithm>

#include "cluster/harness/model/state_set.h"

namespace probate::harness {
namespace {

struct SilentGraph {
  struct Edge {
    std::size_t from = 0;
    int task = noTask;
  };

  /// By state.
  std::vector<std::vector<Edge>> edgesInto;
  std::vector<std::set<int>> enabledTasks;
  std::vector<bool> isLeft;

  /// Returns whether it has removed any state.
  bool removeUnfair(int task, bool isStrong) {
    std::vector<bool> isServed(isLeft.size());
    std::vector<std::size_t> open;
    const auto serve = [&](std::size_t state) {
      if (!isLeft[state] || isServed[state]) return;
      isServed[state] = true;
      open.push_back(state);
    };
    for (std::size_t state = 0; state < isLeft.size(); ++state) {
      if (!isStrong && !enabledTasks[state].contains(task)) serve(state);
      for (const Edge& edge : edgesInto[state]) {
        if (edge.task == task && isLeft[state]) serve(edge.from);
      }
    }
    while (!open.empty()) {
      const std::size_t state = open.back();
      open.pop_back();
      for (const Edge& edge : edgesInto[state]) serve(edge.from);
    }
    bool hasRemoved = false;
    for (std::size_t state = 0; state < isLeft.size(); ++state) {
      if (!isLeft[state] || isServed[state] || !enabledTasks[state].contains(task)) continue;
      isLeft[state] = false;
      hasRemoved = true;
    }
    return hasRemoved;
  }
};

}  // namespace

bool StateSet::canRest(Owed owed, std::optional<std::size_t> avoidedGoal) {
  const Goals avoided = avoidedGoal ? 1U << *avoidedGoal : 0;
  const Commands which = [&](const CommandRole& role) {
    return (role.permit == Permit::Always || role.permit == Permit::AtRest) &&
           (owed == Owed::Actors || role.party != Party::Actor);
  };
  SilentGraph graph{std::vector<std::vector<SilentGraph::Edge>>(members_.size()),
                    std::vector<std::set<int>>(members_.size()), std::vector<bool>(members_.size())};
  std::set<int> tasks;
  for (std::size_t member = 0; member < members_.size(); ++member) {
    if ((members_[member].met & avoided) != 0) continue;
    graph.isLeft[member] = true;
    expand(member, which, [&](int command, const Move& move, bool isSilent) {
      const int task = model_.system().commands[command].task;
      if (task == noTask || (owed == Owed::Controllers && move.raises(model_.timerSignal()))) return;
      tasks.insert(*graph.enabledTasks[member].insert(task).first);
      const auto next =
          isSilent && (goalsRaisedBy(move) & avoided) == 0 ? indices_.find(stateAfter(member, move)) : indices_.end();
      if (next != indices_.end()) graph.edgesInto[next->second].push_back({member, task});
    });
    if (graph.enabledTasks[member].empty()) return true;
  }
  for (bool hasRemoved = true; std::exchange(hasRemoved, false);) {
    for (const int task : tasks)
      hasRemoved = graph.removeUnfair(task, model_.system().tasks[task].strong) || hasRemoved;
  }
  return std::count(graph.isLeft.begin(), graph.isLeft.end(), true) > 0;
}

}  // namespace probate::harness
