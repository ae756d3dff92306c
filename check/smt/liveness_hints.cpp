// Works out hints from the steps between the samples. Levels come from what those steps change. Without
// the progress steps, the graph's strongly connected components are in an order (`Stretches`), and one pass along that
// bounds the rounds for any choice of tasks. Start at `HintMiner::guess`.

#include "check/smt/liveness_hints.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/add_once.h"
#include "check/smt/progress_levels.h"

namespace probate {
namespace {

using Vertex = SampleGraph::Vertex;

/// How far the monitor has come since the last progress step.
struct Count {
  int rounds = 0;
  bool inRound = false;
  TaskSet owed;

  void take(const TaskSet& turns, bool meetsGoal, const TaskSet& watched) {
    if (!inRound && !meetsGoal) return;
    owed = (inRound ? owed : watched) & ~turns;
    inRound = owed.any();
    rounds += inRound ? 0 : 1;
  }

  /// Becomes at least as far on as either.
  void join(const Count& other) {
    if (std::tie(other.rounds, other.inRound) > std::tie(rounds, inRound)) *this = other;
    if (std::tie(other.rounds, other.inRound) == std::tie(rounds, inRound)) owed &= other.owed;
  }
};

/// The steps that are no progress and can come after the goal is met, between components and in their order. Those
/// within a component are joined into one, which comes before the steps out of it.
struct Stretches {
  struct Move {
    Vertex from;
    Vertex to;
    bool meetsGoal;
    TaskSet turns;
  };

  explicit Stretches(Limits& limits) : memory(limits) {}

  [[nodiscard]] int mostRounds(const TaskSet& watched) const {
    std::vector<Count> counts(components);
    int most = 0;
    for (const auto& [from, to, meetsGoal, turns] : moves) {
      if (from == to && meetsGoal && (watched & ~turns).none()) return LivenessHints::endless;
      Count count = counts[from];
      count.take(turns, meetsGoal, watched);
      // A component can end one round and begin another.
      if (from == to) count.take(turns, meetsGoal, watched);
      counts[to].join(count);
      most = std::max(most, count.rounds);
    }
    return most;
  }

  MemoryAccount memory;
  std::vector<Move> moves;
  std::size_t components = 0;
};

std::vector<bool> arcsThatMeet(const Goal& goal, const SampleGraph& graph) {
  std::vector<bool> raises;
  for (const SampleGraph::Effect& effect : graph.effects())
    raises.push_back(std::count(effect.signals.begin(), effect.signals.end(), goal.signal) > 0);
  std::vector<bool> meets;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    const bool holds = goal.condition != Goal::none && graph.holdsAt(vertex, goal.condition);
    while (meets.size() < graph.firstArc(vertex + 1)) meets.push_back(holds || raises[graph.arc(meets.size()).effect]);
  }
  return meets;
}

class HintMiner {
 public:
  HintMiner(const System& system, const Goal& goal, const SampleGraph& graph, Limits& limits)
      : graph_(graph),
        limits_(limits),
        meetsGoal_(arcsThatMeet(goal, graph)),
        levels_(system, graph, meetsGoal_, limits) {
    for (int task = 0; task < std::min<int>(std::ssize(system.tasks), mostTasksInHints); ++task) {
      all_[task] = true;
      strong_[task] = system.tasks[task].strong;
    }
  }

  LivenessHints guess(bool keepsAllTasks) {
    LivenessHints hints{.rounds = stretchesWithout({}).mostRounds(all_)};
    std::vector<std::vector<Cube>> levels;
    while (hints.rounds > 0 && !levels.emplace_back(levels_.next()).empty()) {
      levelsInUse_ = levels.size();
      stretches_.clear();
      const int rounds = stretchesWithout({}).mostRounds(all_);
      // A true level saves more lemmas than it costs. On a partial graph it may be false, and one round costs little.
      if (rounds >= hints.rounds && hints.rounds == 1 && !graph_.isComplete()) continue;
      hints = {.levels = levels, .rounds = rounds};
    }
    stretches_.clear();
    levelsInUse_ = hints.levels.size();
    hints.rounds = mostRounds(all_);
    // It starts from every task and drops those that do not matter, since some help only together.
    TaskSet watched = all_;
    for (const bool strong : {true, false}) {
      for (int task = 0; task < mostTasksInHints && !keepsAllTasks && hints.rounds != LivenessHints::endless; ++task) {
        if (watched[task] && strong_[task] == strong)
          watched[task] = mostRounds(TaskSet(watched).reset(task)) > hints.rounds;
      }
    }
    for (int task = 0; task < mostTasksInHints; ++task) {
      if (watched[task]) hints.tasks.push_back(task);
    }
    return hints;
  }

 private:
  /// The monitor may waive strong tasks, and then goes on only where those are not enabled. This tries the smallest
  /// sets of them, and the largest.
  int mostRounds(const TaskSet& watched) {
    constexpr std::size_t mostVerticesInAll = 500'000;
    constexpr std::size_t mostSets = 32;
    const std::size_t sets = std::clamp<std::size_t>(mostVerticesInAll / graph_.size(), 2, mostSets);
    const TaskSet strong = watched & strong_;
    std::vector<TaskSet> waivers = {TaskSet()};
    addOnce(waivers, strong);
    for (std::size_t next = 0; next < waivers.size(); ++next) {
      for (int task = 0; task < mostTasksInHints && waivers.size() < sets; ++task) {
        if (strong[task]) addOnce(waivers, TaskSet(waivers[next]).set(task));
      }
    }
    if (stretches_.size() > 2 * sets) stretches_.clear();
    int most = 0;
    for (const TaskSet& waived : waivers) most = std::max(most, stretchesWithout(waived).mostRounds(watched));
    return most;
  }

  const Stretches& stretchesWithout(const TaskSet& waived) {
    limits_.poll();
    const auto [entry, isNew] = stretches_.try_emplace(waived, limits_);
    if (!isNew) return entry->second;
    const auto keeps = [&](Vertex from, std::size_t arc) {
      return levels_.levelOf(arc) >= levelsInUse_ && (graph_.enabledAt(from) & waived).none();
    };
    const std::vector<Vertex> component = graph_.components(keeps);
    std::vector<Vertex> vertices(graph_.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    std::sort(vertices.begin(), vertices.end(), [&](Vertex a, Vertex b) { return component[a] > component[b]; });
    Stretches& stretches = entry->second;
    stretches.components = component[vertices.front()] + 1;
    std::vector<bool> isAfterGoal(stretches.components);
    std::vector<Stretches::Move> out;
    for (auto next = vertices.begin(); next != vertices.end();) {
      const Vertex own = component[*next];
      std::optional<Stretches::Move> within;
      for (out.clear(); next != vertices.end() && component[*next] == own; ++next) {
        for (std::size_t arc = graph_.firstArc(*next); arc < graph_.firstArc(*next + 1); ++arc) {
          const Vertex to = graph_.arc(arc).to;
          if (to == SampleGraph::unsampled || !keeps(*next, arc)) continue;
          const Stretches::Move move{
              own, component[to], meetsGoal_[arc],
              graph_.effects()[graph_.arc(arc).effect].turns | ~(graph_.enabledAt(*next) | strong_) | waived};
          if (move.to != own) {
            out.push_back(move);
          } else {
            within = {own, own, move.meetsGoal || (within && within->meetsGoal),
                      within ? move.turns | within->turns : move.turns};
          }
        }
      }
      if (within) out.insert(out.begin(), *within);
      for (const Stretches::Move& move : out) {
        if (!move.meetsGoal && !isAfterGoal[own]) continue;
        isAfterGoal[move.to] = true;
        stretches.moves.push_back(move);
      }
    }
    stretches.memory.charge(stretches.moves.capacity() * sizeof(Stretches::Move));
    return stretches;
  }

  const SampleGraph& graph_;
  Limits& limits_;
  /// By arc.
  std::vector<bool> meetsGoal_;
  LevelFinder levels_;
  std::size_t levelsInUse_ = 0;
  TaskSet all_;
  TaskSet strong_;
  /// By the tasks that are waived.
  std::unordered_map<TaskSet, Stretches> stretches_;
};

}  // namespace

LivenessHints guessHints(const System& system, const Goal& goal, const SampleGraph& graph, bool keepsAllTasks,
                         Limits& limits) {
  return HintMiner(system, goal, graph, limits).guess(keepsAllTasks);
}

}  // namespace probate
