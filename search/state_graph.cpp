#include "search/state_graph.h"

#include <algorithm>

namespace probate {

StateGraph::StateGraph(const System& system, MemoryAccount& memory)
    : system_(system), edges_(memory), ends_(memory), labelsByCommand_(system.commands.size()) {}

void StateGraph::addEdge(StateId target, int command, const std::vector<int>& signals) {
  std::vector<std::uint32_t>& known = labelsByCommand_[command];
  auto same =
      std::find_if(known.begin(), known.end(), [&](std::uint32_t label) { return labels_[label].signals == signals; });
  if (same == known.end()) {
    const int own = system_.commands[command].task;
    EdgeLabel label{command, own, {own}, signals};
    for (int task = 0; task < std::ssize(system_.tasks); ++task) {
      if (std::count(signals.begin(), signals.end(), system_.tasks[task].signal) > 0) label.turns.push_back(task);
    }
    same = known.insert(same, static_cast<std::uint32_t>(labels_.size()));
    labels_.push_back(std::move(label));
  }
  edges_.add({target, *same});
}

bool StateGraph::isEnabled(StateId state, int task) const {
  bool enabled = false;
  forEachEdge(state, [&](const Edge&, const EdgeLabel& each) { enabled = enabled || each.task == task; });
  return enabled;
}

}  // namespace probate
