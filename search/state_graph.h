#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/system/system.h"
#include "search/state_set.h"

namespace probate {

/// What a step was: its command, the tasks that it counts as a turn of, and the other signals that it raised.
struct EdgeLabel {
  int command = 0;
  int task = noTask;
  std::vector<int> turns;
  std::vector<int> signals;
};

struct Edge {
  StateId target = 0;
  std::uint32_t label = 0;
};

/// The steps between the states that have been expanded. Faults are left out: their budgets keep them off any cycle.
class StateGraph {
 public:
  StateGraph(const System& system, MemoryAccount& memory);

  /// States are expanded in the order of their numbers, each with all its edges before the next.
  void addEdge(StateId target, int command, const std::vector<int>& signals);
  void finishState() { ends_.add(edges_.size()); }

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] StateId size() const { return static_cast<StateId>(ends_.size()); }
  [[nodiscard]] std::size_t firstEdge(StateId state) const { return state == 0 ? 0 : ends_[state - 1]; }
  [[nodiscard]] std::size_t endEdge(StateId state) const { return ends_[state]; }
  [[nodiscard]] const Edge& edge(std::size_t index) const { return edges_[index]; }
  [[nodiscard]] const EdgeLabel& label(const Edge& edge) const { return labels_[edge.label]; }

  template <typename Visit>
  void forEachEdge(StateId state, Visit&& visit) const {
    for (std::size_t i = firstEdge(state); i < endEdge(state); ++i) visit(edges_[i], label(edges_[i]));
  }

  [[nodiscard]] bool isEnabled(StateId state, int task) const;

 private:
  const System& system_;
  ChunkedArray<Edge> edges_;
  ChunkedArray<std::size_t> ends_;
  std::vector<EdgeLabel> labels_;
  std::vector<std::vector<std::uint32_t>> labelsByCommand_;
};

}  // namespace probate
