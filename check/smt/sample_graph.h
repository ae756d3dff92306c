#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <vector>

#include "check/smt/samples.h"

namespace probate {

/// Only hints are made of these, so a system with more tasks loses no more than the use of the others.
inline constexpr int mostTasksInHints = 256;
using TaskSet = std::bitset<mostTasksInHints>;

/// The steps that can be taken from the samples, as they were when it was made.
class SampleGraph {
 public:
  using Vertex = std::uint32_t;
  static constexpr Vertex unsampled = ~Vertex{0};

  struct Difference {
    int variable;
    int from;
    int to;
  };
  /// What a step does. Many steps share one.
  struct Effect {
    std::vector<Difference> changes;
    std::vector<int> signals;
    /// The tasks that it counts as a turn of.
    TaskSet turns;
  };
  struct Arc {
    Vertex to = unsampled;
    std::uint32_t effect = 0;
  };

  /// Throws LimitReached and Overflow.
  SampleGraph(const System& system, const Samples& samples, Limits& limits);

  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(enabled_.size()); }
  /// Whether it has all the system's steps.
  [[nodiscard]] bool isComplete() const { return isComplete_; }
  /// The arcs of a vertex end where those of the next begin.
  [[nodiscard]] std::size_t firstArc(Vertex vertex) const { return firstArcs_[vertex]; }
  [[nodiscard]] const Arc& arc(std::size_t number) const { return arcs_[number]; }
  [[nodiscard]] int valueAt(Vertex vertex, int variable) const { return samples_.valueIn(vertex, variable); }
  [[nodiscard]] const TaskSet& enabledAt(Vertex vertex) const { return enabled_[vertex]; }
  [[nodiscard]] bool holdsAt(Vertex vertex, int condition) const { return holds_[condition][vertex]; }
  [[nodiscard]] const std::vector<Effect>& effects() const { return effects_; }

  /// Numbers the strongly connected components of the arcs that `keeps`. No such arc leads to a higher number.
  [[nodiscard]] std::vector<Vertex> components(const std::function<bool(Vertex, std::size_t arc)>& keeps) const;

 private:
  const Samples& samples_;
  bool isComplete_;
  MemoryAccount memory_;
  std::vector<std::size_t> firstArcs_ = {0};
  std::vector<Arc> arcs_;
  std::vector<TaskSet> enabled_;
  std::vector<std::vector<bool>> holds_;
  std::vector<Effect> effects_;
};

}  // namespace probate
