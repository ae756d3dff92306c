#include "search/exhaustive.h"

#include <algorithm>
#include <new>

#include "model/system/stepper.h"
#include "search/lasso.h"

namespace probate {
namespace {

class Search {
 public:
  Search(const System& system, const std::vector<Goal>& goals, Limits& limits)
      : system_(system),
        goals_(goals),
        limits_(limits),
        memory_(limits),
        stepper_(system),
        states_(stepper_.words(), memory_),
        arrivals_(memory_),
        graph_(system, memory_),
        best_(goals.size()),
        lingers_(goals.size()),
        takeGoalBySignal_(system.signalCount, Goal::none) {
    for (int goal = 0; goal < std::ssize(goals); ++goal) {
      if (goals[goal].condition != Goal::none) stateGoals_.push_back(goal);
      if (goals[goal].kind == Goal::Kind::Take) takeGoalBySignal_[goals[goal].signal] = goal;
      needsCycles_ = needsCycles_ || goals[goal].kind == Goal::Kind::Linger;
      improvable_ += goals[goal].isProbe ? 0 : 1;
    }
  }

  Exploration run() {
    Exploration result;
    try {
      result.finished = explore();
      if (needsCycles_) findLassos();
      result.exhausted = result.finished;
    } catch (const LimitReached& limit) {
      result.limit = limit;
    } catch (const std::bad_alloc&) {
      result.limit = LimitReached(LimitReached::Kind::Memory);
    }
    result.states = states_.size();
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      Finding& finding = result.findings.emplace_back(Finding{best_[goal].has_value()});
      if (finding.found && !goals_[goal].isProbe)
        finding.proposals.push_back({.run = runOf(*best_[goal]), .isShortest = true});
    }
    return result;
  }

 private:
  /// Budgets are part of the state, so every run to a state has the same number of faults.
  struct Arrival {
    StateId parent = 0;
    int faults = 0;
  };
  /// The run to `state`, and then `tail`.
  struct Sighting {
    Cost cost;
    StateId state = 0;
    std::vector<int> tail;
    bool tailLoops = false;
  };

  /// Returns whether it has expanded every state.
  bool explore() {
    constexpr StateId statesBetweenPolls = 1024;
    limits_.poll();
    visit(stepper_.state(), {});
    for (StateId state = 0; state < states_.size(); ++state) {
      if (levelEnds_.empty() || state == levelEnds_.back()) {
        if (improvable_ == 0 && state > 0) return false;
        levelEnds_.push_back(static_cast<StateId>(states_.size()));
      }
      if (state % statesBetweenPolls == statesBetweenPolls - 1) limits_.poll(statesBetweenPolls);
      expand(state, {arrivals_[state].faults, levelEnds_.size() - 1});
    }
    return true;
  }

  StateId visit(PackedState state, Arrival arrival) {
    arrivals_.reserveRow();
    const auto [id, added] = states_.insert(state);
    if (added) arrivals_.add(arrival);
    return id;
  }

  void expand(StateId state, Cost cost) {
    stepper_.moveTo(states_[state]);
    const std::vector<int>& enabled = stepper_.enabled();
    const bool atRest =
        std::all_of(enabled.begin(), enabled.end(), [&](int command) { return system_.commands[command].isFault(); });
    for (const int goal : stateGoals_) {
      const bool holds = stepper_.holds(goals_[goal].condition);
      if (goals_[goal].kind == Goal::Kind::Linger) lingers_[goal].push_back(holds);
      if (holds && (atRest || goals_[goal].kind == Goal::Kind::Reach) && improves(goal, cost))
        sight(goal, {cost, state});
    }
    for (const int command : enabled) {
      const bool isFault = system_.commands[command].isFault();
      const Cost after{cost.first + (isFault ? 1 : 0), cost.second + 1};
      const StateId next = visit(stepper_.successor(command), {state, after.first});
      cycleSignals_.clear();
      for (const int signal : stepper_.signals()) {
        const int goal = takeGoalBySignal_[signal];
        if (goal == Goal::none) {
          cycleSignals_.push_back(signal);
        } else if (improves(goal, after)) {
          sight(goal, {after, state, {command}});
          if (goals_[goal].isProbe || after.first == 0) stepper_.mute(signal);
        }
      }
      if (needsCycles_ && !isFault) graph_.addEdge(next, command, cycleSignals_);
    }
    if (needsCycles_) graph_.finishState();
  }

  [[nodiscard]] bool improves(int goal, Cost cost) const { return !best_[goal] || cost < best_[goal]->cost; }

  void sight(int goal, Sighting sighting) {
    if (goals_[goal].isWitness ? !best_[goal] : sighting.cost.first == 0 && !goals_[goal].isProbe) --improvable_;
    best_[goal] = std::move(sighting);
  }

  [[nodiscard]] Cost costTo(StateId state) const {
    return {arrivals_[state].faults,
            std::upper_bound(levelEnds_.begin(), levelEnds_.end(), state) - levelEnds_.begin()};
  }

  void findLassos() {
    const std::vector<Component> components = fairComponents(graph_, limits_, memory_);
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (goals_[goal].kind != Goal::Kind::Linger) continue;
      const std::vector<bool>& lingers = lingers_[goal];
      const LassoQuery query{graph_,
                             components,
                             [&](StateId state) { return !lingers.empty() && lingers[state]; },
                             goals_[goal].signal,
                             [this](StateId state) { return costTo(state); },
                             best_[goal] ? std::optional(best_[goal]->cost) : std::nullopt};
      if (const std::optional<Lasso> lasso = cheapestLasso(query, limits_))
        best_[goal] = {{}, lasso->entry, lasso->cycle, true};
    }
  }

  /// Only parents are stored, so the commands between them are found again.
  Run runOf(const Sighting& sighting) {
    Run run;
    for (StateId state = sighting.state; state != 0; state = arrivals_[state].parent) {
      stepper_.moveTo(states_[arrivals_[state].parent]);
      run.commands.push_back(*std::find_if(stepper_.enabled().begin(), stepper_.enabled().end(), [&](int command) {
        const PackedState next = stepper_.successor(command);
        return std::equal(next.begin(), next.end(), states_[state].begin());
      }));
    }
    std::reverse(run.commands.begin(), run.commands.end());
    if (sighting.tailLoops) run.loopStart = run.commands.size();
    run.commands.insert(run.commands.end(), sighting.tail.begin(), sighting.tail.end());
    return run;
  }

  const System& system_;
  const std::vector<Goal>& goals_;
  Limits& limits_;
  MemoryAccount memory_;
  Stepper stepper_;
  StateSet states_;
  ChunkedArray<Arrival> arrivals_;
  /// One past the last state at each depth.
  std::vector<StateId> levelEnds_;
  StateGraph graph_;
  std::vector<std::optional<Sighting>> best_;
  /// For a Linger goal, whether its condition is true in each expanded state.
  std::vector<std::vector<bool>> lingers_;
  std::vector<int> stateGoals_;
  std::vector<int> takeGoalBySignal_;
  std::vector<int> cycleSignals_;
  bool needsCycles_ = false;
  /// Goals that have no run yet, or only one with faults.
  int improvable_ = 0;
};

}  // namespace

Exploration searchExhaustively(const System& system, const std::vector<Goal>& goals, Limits& limits) {
  return Search(system, goals, limits).run();
}

}  // namespace probate
