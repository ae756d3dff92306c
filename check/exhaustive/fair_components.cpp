#include "check/exhaustive/fair_components.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace probate {
namespace {

/// Splits the graph into strongly connected components (Tarjan). A component that starves a weak task has no fair
/// cycle at all. One that starves a strong task may still have one that avoids the states where the task is enabled,
/// so those are taken out and the rest is split again.
class ComponentSearch {
 public:
  ComponentSearch(const StateGraph& graph, Limits& limits, MemoryAccount& memory)
      : graph_(graph), limits_(limits), memory_(memory), order_(graph.size(), unvisited) {}

  std::vector<Component> run() {
    for (StateId state = 0; state < graph_.size(); ++state) splitFrom(state);
    while (!remainders_.empty()) {
      const Component remainder = std::move(remainders_.back());
      remainders_.pop_back();
      visited_ = 0;
      for (const StateId state : remainder) order_[state] = unvisited;
      for (const StateId state : remainder) splitFrom(state);
    }
    return std::move(fair_);
  }

 private:
  static constexpr std::uint32_t unvisited = 0;
  static constexpr std::uint32_t judging = ~std::uint32_t{0} - 1;
  static constexpr std::uint32_t done = ~std::uint32_t{0};

  struct Frame {
    StateId state;
    std::uint32_t lowest;
    std::size_t nextEdge;
  };

  void splitFrom(StateId root) {
    if (order_[root] != unvisited) return;
    enter(root);
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      if (frame.nextEdge == graph_.endEdge(frame.state)) {
        leave();
        continue;
      }
      const StateId target = graph_.edge(frame.nextEdge++).target;
      if (target >= graph_.size()) continue;
      if (order_[target] == unvisited) {
        enter(target);
      } else {
        frame.lowest = std::min(frame.lowest, order_[target]);
      }
    }
  }

  void enter(StateId state) {
    constexpr std::uint32_t statesBetweenPolls = 1 << 14;
    order_[state] = ++visited_;
    if (visited_ % statesBetweenPolls == 0) limits_.poll();
    if (open_.size() == chargedFor_) {
      memory_.charge(2 * (sizeof(Frame) + sizeof(StateId)) * statesBetweenPolls);
      chargedFor_ += statesBetweenPolls;
    }
    open_.push_back(state);
    frames_.push_back({state, visited_, graph_.firstEdge(state)});
  }

  void leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    if (frame.lowest < order_[frame.state]) {
      frames_.back().lowest = std::min(frames_.back().lowest, frame.lowest);
      return;
    }
    const auto first = std::find(open_.rbegin(), open_.rend(), frame.state).base() - 1;
    const std::span<const StateId> states(first, open_.end());
    for (const StateId state : states) order_[state] = judging;
    if (states.size() > 1 || loopsOnItself(frame.state)) judge(states);
    for (const StateId state : states) order_[state] = done;
    open_.erase(first, open_.end());
  }

  [[nodiscard]] bool loopsOnItself(StateId state) const {
    bool loops = false;
    graph_.forEachEdge(state, [&](const Edge& edge, const EdgeLabel&) { loops = loops || edge.target == state; });
    return loops;
  }

  void judge(std::span<const StateId> states) {
    struct TaskCounts {
      std::size_t statesEnabled = 0;
      StateId lastEnabled = done;
      bool taken = false;
    };
    const std::vector<Task>& tasks = graph_.system().tasks;
    std::vector<TaskCounts> tallies(tasks.size());
    for (const StateId state : states) {
      graph_.forEachEdge(state, [&](const Edge& edge, const EdgeLabel& label) {
        if (std::exchange(tallies[label.task].lastEnabled, state) != state) ++tallies[label.task].statesEnabled;
        if (edge.target >= graph_.size() || order_[edge.target] != judging) return;
        for (const int task : label.turns) tallies[task].taken = true;
      });
    }
    std::vector<int> starved;
    for (int task = 0; task < std::ssize(tasks); ++task) {
      if (tallies[task].taken || tallies[task].statesEnabled == 0) continue;
      if (tallies[task].statesEnabled == states.size()) return;
      if (tasks[task].strong) starved.push_back(task);
    }
    memory_.charge(states.size() * sizeof(StateId) + 2 * sizeof(Component));
    Component kept(states.begin(), states.end());
    std::erase_if(kept, [&](StateId state) {
      return std::any_of(starved.begin(), starved.end(), [&](int task) { return graph_.isEnabled(state, task); });
    });
    std::sort(kept.begin(), kept.end());
    (starved.empty() ? fair_ : remainders_).push_back(std::move(kept));
  }

  const StateGraph& graph_;
  Limits& limits_;
  MemoryAccount& memory_;
  /// When each state on the stack was entered, or one of the three marks.
  std::vector<std::uint32_t> order_;
  std::uint32_t visited_ = 0;
  std::vector<Frame> frames_;
  std::vector<StateId> open_;
  std::size_t chargedFor_ = 0;
  std::vector<Component> remainders_;
  std::vector<Component> fair_;
};

}  // namespace

std::vector<Component> fairComponents(const StateGraph& graph, Limits& limits, MemoryAccount& memory) {
  memory.charge(graph.size() * sizeof(std::uint32_t));
  return ComponentSearch(graph, limits, memory).run();
}

}  // namespace probate
