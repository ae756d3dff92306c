// Turns fair components into a lasso: a run to some state, and a fair cycle from there that meets the goal. A component
// has such a cycle exactly if one of its own edges meets the goal. `anyCycle` builds one greedily, which gives a bound.
// `shortestCycle` then looks for shorter ones, breadth first over pairs of a state and the tasks that are still owed a
// turn. Start at `cheapestLasso`, at the end.

#include "check/exhaustive/lasso.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/diagnostic.h"

namespace probate {
namespace {

using EdgePath = std::vector<Edge>;

class CycleSearch {
 public:
  CycleSearch(const LassoQuery& query, const Component& component)
      : query_(query), graph_(query.graph), component_(component) {}

  /// Whether a cycle in the component can be what the query asks for.
  [[nodiscard]] bool qualifies() const {
    bool found = false;
    for (const StateId state : component_) {
      graph_.forEachEdge(state, [&](const Edge& edge, const EdgeLabel&) {
        found = found || (meetsGoal(edge) && contains(edge.target));
      });
    }
    return found;
  }

  /// Some fair cycle: it goes to what the query asks for, and then satisfies the fairness constraints one at a time.
  [[nodiscard]] EdgePath anyCycle(StateId entry) const {
    EdgePath cycle;
    const auto extend = [&](const std::function<bool(const Edge&)>& arrives) {
      const EdgePath more = pathTo(cycle.empty() ? entry : cycle.back().target, arrives);
      cycle.insert(cycle.end(), more.begin(), more.end());
    };
    extend([&](const Edge& edge) { return meetsGoal(edge); });
    while (true) {
      if (const std::optional<int> task = starvedTask(entry, cycle)) {
        const bool strong = graph_.system().tasks[*task].strong;
        extend(
            [&](const Edge& edge) { return takes(edge, *task) || (!strong && !graph_.isEnabled(edge.target, *task)); });
      } else if (cycle.back().target != entry) {
        extend([&](const Edge& edge) { return edge.target == entry; });
      } else {
        return cycle;
      }
    }
  }

  /// The shortest fair cycle of fewer than `bound` steps, by a search over states paired with owed tasks. A cycle
  /// through an earlier state is better entered there, so those are left out.
  std::optional<EdgePath> shortestCycle(StateId entry, std::size_t bound, std::size_t& budget) {
    if (!numberTasks()) return std::nullopt;
    std::vector<PathNode> visits = {{{entry, enabledAt(entry), 0, false}}};
    std::set<OwedTasks> seen;
    for (std::size_t next = 0; next < visits.size() && visits[next].length + 1 < bound && budget > 0;
         ++next, --budget) {
      const PathNode visit = visits[next];
      for (std::size_t i = graph_.firstEdge(visit.tasks.state); i < graph_.endEdge(visit.tasks.state); ++i) {
        const Edge& edge = graph_.edge(i);
        if (edge.target < entry || !contains(edge.target)) continue;
        const OwedTasks tasks = after(visit.tasks, edge);
        if (!seen.insert(tasks).second) continue;
        visits.push_back({tasks, visit.length + 1, next, edge});
        if (tasks.state != entry || tasks.owed != 0 || !tasks.hasMetGoal) continue;
        EdgePath cycle;
        for (std::size_t at = visits.size() - 1; at != 0; at = visits[at].parent) cycle.push_back(visits[at].edge);
        return EdgePath(cycle.rbegin(), cycle.rend());
      }
    }
    return std::nullopt;
  }

 private:
  using Tasks = std::uint64_t;

  struct OwedTasks {
    StateId state;
    Tasks owed;
    Tasks strongTaken;
    bool hasMetGoal;

    auto operator<=>(const OwedTasks&) const = default;
  };
  struct PathNode {
    OwedTasks tasks;
    std::size_t length = 0;
    std::size_t parent = 0;
    Edge edge;
  };

  [[nodiscard]] bool contains(StateId state) const {
    return std::binary_search(component_.begin(), component_.end(), state);
  }

  [[nodiscard]] bool meetsGoal(const Edge& edge) const {
    const std::vector<int>& signals = graph_.label(edge).signals;
    return std::count(signals.begin(), signals.end(), query_.signal) > 0 ||
           (edge.target < graph_.size() && query_.meetsGoal(edge.target));
  }

  [[nodiscard]] bool takes(const Edge& edge, int task) const {
    const std::vector<int>& turns = graph_.label(edge).turns;
    return std::count(turns.begin(), turns.end(), task) > 0;
  }

  [[nodiscard]] EdgePath pathTo(StateId from, const std::function<bool(const Edge&)>& arrives) const {
    std::unordered_map<StateId, std::pair<StateId, Edge>> cameBy = {{from, {}}};
    std::vector<StateId> queue = {from};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (std::size_t i = graph_.firstEdge(queue[next]); i < graph_.endEdge(queue[next]); ++i) {
        const Edge& edge = graph_.edge(i);
        if (!contains(edge.target)) continue;
        if (cameBy.try_emplace(edge.target, queue[next], edge).second) queue.push_back(edge.target);
        if (!arrives(edge)) continue;
        EdgePath path = {edge};
        for (StateId at = queue[next]; at != from; at = cameBy.at(at).first) path.push_back(cameBy.at(at).second);
        return {path.rbegin(), path.rend()};
      }
    }
    throw InternalError("a fair component has no fair cycle");
  }

  [[nodiscard]] std::optional<int> starvedTask(StateId entry, const EdgePath& path) const {
    for (int task = 0; task < std::ssize(graph_.system().tasks); ++task) {
      const auto enabled = [&](const Edge& edge) { return graph_.isEnabled(edge.target, task); };
      const bool owed = graph_.system().tasks[task].strong
                            ? graph_.isEnabled(entry, task) || std::any_of(path.begin(), path.end(), enabled)
                            : graph_.isEnabled(entry, task) && std::all_of(path.begin(), path.end(), enabled);
      if (owed && std::none_of(path.begin(), path.end(), [&](const Edge& edge) { return takes(edge, task); }))
        return task;
    }
    return std::nullopt;
  }

  /// Gives a bit to each task that is enabled in the component. False if there are too many.
  bool numberTasks() {
    constexpr int mostTasks = 64;
    if (bits_.empty()) {
      bits_.resize(graph_.system().tasks.size());
      for (const StateId state : component_) {
        graph_.forEachEdge(state, [&](const Edge&, const EdgeLabel& label) {
          if (bits_[label.task] != 0 || ++tasksNumbered_ > mostTasks) return;
          bits_[label.task] = Tasks{1} << (tasksNumbered_ - 1);
          if (graph_.system().tasks[label.task].strong) strong_ |= bits_[label.task];
        });
      }
    }
    return tasksNumbered_ <= mostTasks;
  }

  [[nodiscard]] Tasks enabledAt(StateId state) const {
    Tasks enabled = 0;
    graph_.forEachEdge(state, [&](const Edge&, const EdgeLabel& label) { enabled |= bits_[label.task]; });
    return enabled;
  }

  [[nodiscard]] OwedTasks after(const OwedTasks& before, const Edge& edge) const {
    Tasks taken = 0;
    for (const int task : graph_.label(edge).turns) taken |= bits_[task];
    const Tasks enabled = enabledAt(edge.target);
    const Tasks strongTaken = before.strongTaken | (taken & strong_);
    const Tasks weakOwed = before.owed & enabled & ~taken & ~strong_;
    const Tasks strongOwed = (before.owed | enabled) & strong_ & ~strongTaken;
    return {edge.target, weakOwed | strongOwed, strongTaken, before.hasMetGoal || meetsGoal(edge)};
  }

  const LassoQuery& query_;
  const StateGraph& graph_;
  const Component& component_;
  std::vector<Tasks> bits_;
  int tasksNumbered_ = 0;
  Tasks strong_ = 0;
};

}  // namespace

bool hasLasso(const LassoQuery& query) {
  return std::any_of(query.components.begin(), query.components.end(),
                     [&](const Component& component) { return CycleSearch(query, component).qualifies(); });
}

std::optional<Lasso> cheapestLasso(const LassoQuery& query, Limits& limits) {
  // For each state of a component: its entry below, and its place in the search for a path.
  constexpr std::size_t bytesOfAState = 96;
  MemoryAccount memory(limits);
  std::vector<CycleSearch> searches;
  std::vector<std::pair<StateId, std::size_t>> entries;
  std::optional<Cost> bound = query.bound;
  const int faults = query.costTo(0).first;
  if (bound && bound->first < faults) return std::nullopt;
  for (const Component& component : query.components) {
    if (!CycleSearch(query, component).qualifies()) continue;
    memory.charge(component.size() * bytesOfAState);
    for (const StateId state : component) entries.emplace_back(state, searches.size());
    searches.emplace_back(query, component);
  }
  if (entries.empty()) return std::nullopt;
  std::sort(entries.begin(), entries.end());

  std::optional<Lasso> best;
  const auto consider = [&](StateId entry, const EdgePath& cycle) {
    const Cost cost{faults, query.costTo(entry).second + cycle.size()};
    if (bound && cost >= *bound) return;
    bound = cost;
    best = {cost, entry};
    for (const Edge& edge : cycle) best->cycle.push_back(query.graph.label(edge).command);
  };
  consider(entries[0].first, searches[entries[0].second].anyCycle(entries[0].first));
  std::size_t budget = 200'000;
  try {
    for (const auto& [entry, search] : entries) {
      const std::size_t depth = query.costTo(entry).second;
      if (depth + 1 >= bound->second || budget == 0) break;
      limits.poll();
      if (const auto cycle = searches[search].shortestCycle(entry, bound->second - depth, budget))
        consider(entry, *cycle);
    }
  } catch (const LimitReached&) {
    // The verdict stands, with a longer story.
  }
  return best;
}

}  // namespace probate
