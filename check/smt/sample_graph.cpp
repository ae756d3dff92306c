#include "check/smt/sample_graph.h"

#include <algorithm>
#include <unordered_map>

namespace probate {
namespace {

struct WordsHash {
  std::size_t operator()(const std::vector<StateWord>& words) const { return hashOf(words); }
};

TaskSet turnsOf(const System& system, int command, const std::vector<int>& signals) {
  TaskSet turns;
  for (int task = 0; task < std::min<int>(std::ssize(system.tasks), mostTasksInHints); ++task) {
    turns[task] = task == system.commands[command].task ||
                  std::count(signals.begin(), signals.end(), system.tasks[task].signal) > 0;
  }
  return turns;
}

}  // namespace

SampleGraph::SampleGraph(const System& system, const Samples& samples, Limits& limits)
    : samples_(samples),
      isComplete_(samples.isComplete()),
      memory_(limits),
      enabled_(samples.size()),
      holds_(system.conditions.size(), std::vector<bool>(samples.size())) {
  const StateLayout layout(system);
  Stepper stepper(system);
  std::unordered_map<std::vector<StateWord>, std::uint32_t, WordsHash> effectsByKey;
  std::vector<StateWord> key;
  std::vector<Difference> changes;
  for (Vertex vertex = 0; vertex < size(); ++vertex) {
    constexpr Vertex verticesBetweenPolls = 256;
    if (vertex % verticesBetweenPolls == 0) limits.poll();
    stepper.moveTo(samples.state(vertex));
    memory_.charge(sizeof(TaskSet) + stepper.enabled().size() * sizeof(Arc));
    for (int condition = 0; condition < std::ssize(holds_); ++condition)
      holds_[condition][vertex] = stepper.holds(condition);
    for (const int command : stepper.enabled()) {
      if (const int task = system.commands[command].task; task != noTask && task < mostTasksInHints)
        enabled_[vertex].set(task);
      const PackedState next = stepper.successor(command);
      key.assign({static_cast<StateWord>(command), static_cast<StateWord>(stepper.signals().size())});
      key.insert(key.end(), stepper.signals().begin(), stepper.signals().end());
      changes.clear();
      for (const Assignment& each : system.commands[command].assignments) {
        const Difference change{each.variable, stepper.value(each.variable), layout.read(next.data(), each.variable)};
        if (change.from == change.to) continue;
        changes.push_back(change);
        for (const int part : {change.variable, change.from, change.to}) key.push_back(part);
      }
      const auto [effect, isNew] = effectsByKey.try_emplace(key, effects_.size());
      if (isNew) {
        memory_.charge(2 * (sizeof(Effect) + key.size() * sizeof(StateWord)));
        effects_.push_back({changes, stepper.signals(), turnsOf(system, command, stepper.signals())});
      }
      arcs_.push_back({static_cast<Vertex>(samples.idOf(next).value_or(unsampled)), effect->second});
    }
    firstArcs_.push_back(arcs_.size());
  }
}

// Tarjan's algorithm.
std::vector<SampleGraph::Vertex> SampleGraph::components(
    const std::function<bool(Vertex, std::size_t arc)>& keeps) const {
  struct Visit {
    Vertex vertex;
    Vertex lowest;
    std::size_t nextArc;
  };
  std::vector<Vertex> numbers(size(), unsampled);
  std::vector<Vertex> order(size());
  std::vector<Vertex> unnumbered;
  std::vector<Visit> visits;
  Vertex visited = 0;
  Vertex finished = 0;
  const auto enter = [&](Vertex vertex) {
    visits.push_back({vertex, order[vertex] = ++visited, firstArcs_[vertex]});
    unnumbered.push_back(vertex);
  };
  for (Vertex root = 0; root < size(); ++root) {
    if (order[root] == 0) enter(root);
    while (!visits.empty()) {
      Visit& visit = visits.back();
      if (visit.nextArc < firstArcs_[visit.vertex + 1]) {
        const std::size_t number = visit.nextArc++;
        const Arc& arc = arcs_[number];
        if (arc.to == unsampled || numbers[arc.to] != unsampled || !keeps(visit.vertex, number)) continue;
        order[arc.to] == 0 ? enter(arc.to) : void(visit.lowest = std::min(visit.lowest, order[arc.to]));
        continue;
      }
      const Visit done = visit;
      visits.pop_back();
      if (done.lowest < order[done.vertex]) {
        visits.back().lowest = std::min(visits.back().lowest, done.lowest);
        continue;
      }
      for (; numbers[done.vertex] == unsampled; unnumbered.pop_back()) numbers[unnumbered.back()] = finished;
      ++finished;
    }
  }
  return numbers;
}

}  // namespace probate
