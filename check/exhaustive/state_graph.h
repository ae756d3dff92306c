#pragma once

#include "check/exhaustive/expander.h"
#include "check/exhaustive/state_set.h"

namespace probate {

struct Edge {
  /// Not below the graph's size if that state has not been expanded, or needs fewer faults.
  StateId target = 0;
  LabelId label = 0;
};

/// The steps between the states that have been expanded. Faults are left out: their budgets keep them off any cycle.
class StateGraph {
 public:
  StateGraph(const System& system, LabelTable& labels, MemoryAccount& memory)
      : system_(system), labels_(labels), edges_(memory), ends_(memory) {}

  /// Throws LimitReached.
  void reserve(std::size_t states, std::size_t edges) {
    ends_.reserve(states);
    edges_.reserve(edges);
  }
  /// The next states in order, with where each one's edges end among those that are added next.
  void addStates(const std::vector<std::uint32_t>& ends) {
    for (const std::uint32_t end : ends) ends_.add(edges_.size() + end);
  }
  void addEdge(const Edge& edge) { edges_.add(edge); }
  void clear() {
    edges_.clear();
    ends_.clear();
  }

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] StateId size() const { return static_cast<StateId>(ends_.size()); }
  [[nodiscard]] std::size_t firstEdge(StateId state) const { return state == 0 ? 0 : ends_[state - 1]; }
  [[nodiscard]] std::size_t endEdge(StateId state) const { return ends_[state]; }
  [[nodiscard]] const Edge& edge(std::size_t index) const { return edges_[index]; }
  [[nodiscard]] const EdgeLabel& label(const Edge& edge) const { return labels_[edge.label]; }

  template <typename Visit>
  void forEachEdge(StateId state, Visit&& visit) const {
    for (std::size_t i = firstEdge(state), end = endEdge(state); i < end; ++i) visit(edges_[i], label(edges_[i]));
  }

  [[nodiscard]] bool isEnabled(StateId state, int task) const {
    bool enabled = false;
    forEachEdge(state, [&](const Edge&, const EdgeLabel& each) { enabled = enabled || each.task == task; });
    return enabled;
  }

 private:
  const System& system_;
  LabelTable& labels_;
  ChunkedArray<Edge> edges_;
  ChunkedArray<std::size_t> ends_;
};

}  // namespace probate
