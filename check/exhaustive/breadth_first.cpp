// The search over states, in the order of their cost: faults first, and then steps. A level is the states of one cost,
// and a layer is the levels with one number of faults. A level comes from the one before it by a step, and from the
// layer before by a fault. Threads expand batches of states, which are merged in order, so the result does not depend
// on their number. No cycle has a fault in it, so edges are kept for one layer only, and searched for fair cycles when
// it is complete. Start at `Search::explore`.

#include "check/exhaustive/breadth_first.h"

#include <algorithm>
#include <new>
#include <utility>

#include "check/exhaustive/expander_pool.h"
#include "check/exhaustive/lasso.h"
#include "check/exhaustive/retrace.h"

namespace probate {
namespace {

std::vector<int> budgetsOf(const System& system) {
  std::vector<int> budgets;
  for (int variable = 0; variable < std::ssize(system.variables); ++variable) {
    if (system.variables[variable].isBudget && system.prefersBudgets) budgets.push_back(variable);
  }
  return budgets;
}

class Search {
 public:
  Search(const System& system, const std::vector<Goal>& goals, Limits& limits, const SearchOptions& options)
      : system_(system),
        options_(options),
        goals_(goals),
        limits_(limits),
        memory_(limits),
        layout_(system),
        stepper_(system),
        labels_(system),
        states_(layout_, budgetsOf(system), memory_),
        parents_(memory_),
        graph_(system, labels_, memory_),
        best_(goals.size()),
        pool_(system, labels_, options.threads, memory_) {
    for (const Goal& goal : goals) {
      needsCycles_ = needsCycles_ || goal.kind == Goal::Kind::FairCycle;
      unmet_ += goal.isProbe ? 0 : 1;
    }
  }

  Exploration run() {
    Exploration result{std::vector<GoalOutcome>(goals_.size())};
    try {
      result.finished = explore();
    } catch (const LimitReached& limit) {
      result.stopAt(limit);
    } catch (const std::bad_alloc&) {
      result.stopAt(LimitReached(LimitReached::Kind::Memory));
    }
    result.states = states_.size();
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (result.finished) result.outcomes[goal] = Proved{};
      if (!best_[goal]) continue;
      try {
        RunFound found;
        if (!goals_[goal].isProbe && !(options_.isAbstraction && best_[goal]->tailLoops))
          found.proposals.push_back({.run = runOf(*best_[goal], goals_[goal]), .isShortest = true});
        result.outcomes[goal] = std::move(found);
      } catch (const LimitReached& limit) {
        result.outcomes[goal] = StoppedByLimit{};
        result.limit = limit;
      }
    }
    return result;
  }

 private:
  /// The states whose cheapest runs have this cost. Budgets are part of the state, so all runs to one have its faults.
  struct Level {
    Cost cost;
    StateId begin = 0;
    StateId end = 0;
  };
  /// The run to `state`, and then `tail`.
  struct GoalHit {
    Cost cost;
    StateId state = 0;
    std::vector<int> tail;
    bool tailLoops = false;
  };

  /// Returns whether it has expanded every state.
  bool explore() {
    limits_.poll();
    parents_.reserve(1);
    states_.insert(stepper_.state().data(), 1, ids_);
    parents_.add(0);
    levels_.push_back({{0, 0}, 0, 1});
    // A layer is the levels with one number of faults. Those from `source` up to `layer` have yet to take one more.
    std::size_t source = 0;
    for (std::size_t next = 0, layer = 0; source < levels_.size();) {
      if (next > 0 && unmet_ == 0 && options_.stopsEarly) {
        if (!options_.isAbstraction) findLassos();
        return false;
      }
      if (next == levels_.size() && source == layer) {
        findLassos();
        graph_.clear();
        layer = next;
        layerBegin_ = static_cast<StateId>(states_.size());
        if (levels_.back().cost.first == system_.mostFaults) break;
        continue;
      }
      const auto afterFault = [&] { return Cost{levels_[source].cost.first + 1, levels_[source].cost.second + 1}; };
      const Cost cost =
          next < levels_.size() ? Cost{levels_[next].cost.first, levels_[next].cost.second + 1} : afterFault();
      const auto begin = static_cast<StateId>(states_.size());
      beginSortingIfAllowed();
      if (next < levels_.size()) expand(levels_[next++], cost, false);
      if (source < layer && afterFault() == cost) expand(levels_[source++], cost, true);
      if (states_.size() > begin) levels_.push_back({cost, begin, static_cast<StateId>(states_.size())});
    }
    return true;
  }

  void beginSortingIfAllowed() {
    if (options_.symmetry == nullptr || sorting_ != nullptr) return;
    for (const Swap& swap : options_.symmetry->swaps()) {
      if (!std::all_of(swap.waitsFor.begin(), swap.waitsFor.end(), [&](int goal) { return best_[goal].has_value(); }))
        return;
    }
    sorting_ = options_.symmetry;
  }

  void expand(Level level, Cost after, bool faults) {
    constexpr std::size_t batchSize = 512;
    const auto firstOf = [&](std::size_t batch) {
      return static_cast<StateId>(std::min<std::size_t>(level.begin + batch * batchSize, level.end));
    };
    const auto fill = [&](std::size_t index, Batch& batch) {
      batch.forFaults = faults;
      batch.symmetry = sorting_;
      batch.states.resize((firstOf(index + 1) - firstOf(index)) * layout_.words());
      StateWord* out = batch.states.data();
      for (StateId state = firstOf(index); state < firstOf(index + 1); ++state) {
        for (const StateWord word : states_[state]) *out++ = word;
      }
    };
    pool_.run((level.end - level.begin + batchSize - 1) / batchSize, fill,
              [&](std::size_t index, const Batch& batch) { merge(batch, firstOf(index), level.cost, after); });
  }

  void merge(const Batch& batch, StateId first, Cost before, Cost after) {
    const std::size_t count = batch.ends.back();
    const bool recordsEdges = needsCycles_ && !batch.forFaults;
    limits_.poll(batch.forFaults ? 0 : batch.ends.size());
    if (states_.size() > statesBeforeMemoCounts && !std::exchange(memoCharged_, true))
      memory_.charge(Expander::mostBytes());
    parents_.reserve(count + 1);
    if (recordsEdges) graph_.reserve(batch.ends.size(), count);
    states_.insert(batch.successors.data(), count, ids_);
    for (std::size_t i = 0; i < batch.conditions.size(); ++i) {
      const bool atRest = batch.ends[i] == (i == 0 ? 0 : batch.ends[i - 1]);
      noteConditions(batch.conditions[i], atRest, before, static_cast<StateId>(first + i));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto [from, label] = batch.steps[i];
      parents_.addIf(ids_[i] == parents_.size(), first + from);
      if (isNew(label)) noteSignals(labels_[label], first + from, after);
    }
    if (!recordsEdges) return;
    graph_.addStates(batch.ends);
    for (std::size_t i = 0; i < count; ++i) graph_.addEdge({ids_[i] - layerBegin_, batch.steps[i].label});
  }

  /// Later runs cost no less, so only a label's first occurrence can matter to a goal.
  bool isNew(LabelId label) {
    if (label >= seen_.size()) seen_.resize(label + 1);
    if (seen_[label] != 0) return false;
    seen_[label] = 1;
    return true;
  }

  void noteConditions(LabelId label, bool atRest, Cost cost, StateId state) {
    if (!isNew(label) && !atRest) return;
    const std::vector<int>& holding = labels_[label].signals;
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (best_[goal] || (goals_[goal].kind == Goal::Kind::FairCycle && !atRest)) continue;
      if (std::binary_search(holding.begin(), holding.end(), goals_[goal].condition)) recordHit(goal, {cost, state});
    }
  }

  void noteSignals(const EdgeLabel& label, StateId from, Cost cost) {
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (best_[goal] || goals_[goal].kind != Goal::Kind::Transition) continue;
      if (std::count(label.signals.begin(), label.signals.end(), goals_[goal].signal) > 0)
        recordHit(goal, {cost, from, {label.command}});
    }
  }

  void recordHit(std::size_t goal, const GoalHit& hit) {
    unmet_ -= goals_[goal].isProbe || best_[goal] ? 0 : 1;
    best_[goal] = hit;
  }

  [[nodiscard]] Cost costTo(StateId state) const {
    return std::partition_point(levels_.begin(), levels_.end(), [&](const Level& level) { return level.end <= state; })
        ->cost;
  }

  /// In the current layer. No cycle leaves one, since a fault uses up its budget.
  void findLassos() {
    if (!needsCycles_) return;
    MemoryAccount scratch(limits_);
    const std::vector<Component> components = fairComponents(graph_, limits_, scratch);
    if (components.empty()) return;
    scratch.charge(graph_.size());
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (goals_[goal].kind != Goal::Kind::FairCycle || (best_[goal] && options_.isAbstraction)) continue;
      // Few states are on fair cycles, so their conditions are computed again and not stored.
      enum class Known : std::uint8_t { Not, False, True };
      std::vector<Known> known(graph_.size(), Known::Not);
      const auto meetsGoal = [&](StateId state) {
        if (goals_[goal].condition == Goal::none) return false;
        if (known[state] == Known::Not) {
          stepper_.moveTo(states_[layerBegin_ + state]);
          known[state] = stepper_.holds(goals_[goal].condition) ? Known::True : Known::False;
        }
        return known[state] == Known::True;
      };
      const LassoQuery query{graph_,
                             components,
                             meetsGoal,
                             goals_[goal].signal,
                             [this](StateId state) { return costTo(layerBegin_ + state); },
                             best_[goal] ? std::optional(best_[goal]->cost) : std::nullopt};
      if (options_.isAbstraction) {
        if (hasLasso(query)) recordHit(goal, {.tailLoops = true});
      } else if (const std::optional<Lasso> lasso = cheapestLasso(query, limits_)) {
        recordHit(goal, {lasso->cost, layerBegin_ + lasso->entry, lasso->cycle, true});
      }
    }
  }

  Path runOf(const GoalHit& hit, const Goal& goal) {
    std::vector<PackedState> path;
    for (StateId state = hit.state; state != 0; state = parents_[state]) path.push_back(states_[state]);
    path.push_back(states_[0]);
    std::reverse(path.begin(), path.end());
    Path run{commandsAlong(path, stepper_, sorting_, limits_)};
    if (hit.tailLoops) run.loopStart = run.commands.size();
    run.commands.insert(run.commands.end(), hit.tail.begin(), hit.tail.end());
    // The signal was raised from a sorted state. The real one may have another command for it.
    if (sorting_ != nullptr && goal.kind == Goal::Kind::Transition) {
      for (const int command : stepper_.enabled()) {
        stepper_.successor(command);
        if (std::count(stepper_.signals().begin(), stepper_.signals().end(), goal.signal) > 0)
          run.commands.back() = command;
      }
    }
    return run;
  }

  /// Until then the expander's memory is next to nothing, and a small --memory should still check a small model.
  static constexpr std::size_t statesBeforeMemoCounts = 20'000;

  const System& system_;
  SearchOptions options_;
  const std::vector<Goal>& goals_;
  Limits& limits_;
  MemoryAccount memory_;
  StateLayout layout_;
  Stepper stepper_;
  LabelTable labels_;
  StateSet states_;
  ChunkedArray<StateId> parents_;
  std::vector<Level> levels_;
  /// Of the states from `layerBegin_` on, which it numbers from 0.
  StateGraph graph_;
  StateId layerBegin_ = 0;
  /// The symmetry, once it is in use.
  const Symmetry* sorting_ = nullptr;
  std::vector<std::optional<GoalHit>> best_;
  std::vector<std::uint8_t> seen_;
  std::vector<StateId> ids_;
  bool needsCycles_ = false;
  bool memoCharged_ = false;
  /// Goals other than probes that have no run yet.
  int unmet_ = 0;
  ExpanderPool pool_;
};

}  // namespace

Exploration searchBreadthFirst(const System& system, const std::vector<Goal>& goals, Limits& limits,
                               const SearchOptions& options) {
  return Search(system, goals, limits, options).run();
}

}  // namespace probate
