#include "model/system/run_monitor.h"

#include <algorithm>
#include <utility>

namespace probate {

RunMonitor::RunMonitor(Stepper& stepper, std::vector<Goal> goals)
    : stepper_(stepper),
      system_(stepper.system()),
      goals_(std::move(goals)),
      goalsBySignal_(system_.signalCount),
      taskBySignal_(system_.signalCount, noTask) {
  for (int goal = 0; goal < std::ssize(goals_); ++goal) {
    if (goals_[goal].condition != Goal::none) stateGoals_.push_back(goal);
    if (goals_[goal].signal != Goal::none) goalsBySignal_[goals_[goal].signal].push_back(goal);
  }
  for (int task = 0; task < std::ssize(system_.tasks); ++task) taskBySignal_[system_.tasks[task].signal] = task;
  restart();
}

void RunMonitor::restart() {
  constexpr std::size_t firstTableSize = 128;
  stepper_.reset();
  commands_.clear();
  faults_ = 0;
  states_.clear();
  visits_.clear();
  latestVisit_.assign(firstTableSize, never);
  tasks_.assign(system_.tasks.size(), {});
  lastInGoal_.assign(goals_.size(), never);
  meetings_.assign(goals_.size(), std::nullopt);
  goalsMet_.clear();
  observeState();
}

void RunMonitor::take(int command) {
  const int time = now();
  stepper_.take(command);
  commands_.push_back(command);
  if (system_.commands[command].isFault()) {
    ++faults_;
  } else {
    tasks_[system_.commands[command].task].taken = time;
  }
  for (const int signal : stepper_.signals()) {
    if (taskBySignal_[signal] != noTask) tasks_[taskBySignal_[signal]].taken = time;
    for (const int goal : goalsBySignal_[signal]) {
      lastInGoal_[goal] = time;
      if (goals_[goal].kind == Goal::Kind::Transition) meet(goal);
    }
  }
  observeState();
}

void RunMonitor::observeState() {
  atRest_ = true;
  for (const int command : stepper_.enabled()) {
    if (system_.commands[command].isFault()) continue;
    atRest_ = false;
    TaskHistory& task = tasks_[system_.commands[command].task];
    if (task.enabled == never || task.enabled < now() - 1) task.enabledSince = now();
    task.enabled = now();
  }
  for (const int goal : stateGoals_) {
    if (!stepper_.holds(goals_[goal].condition)) continue;
    lastInGoal_[goal] = now();
    if (goals_[goal].kind == Goal::Kind::Reach || atRest_) meet(goal);
  }
  recordVisit();
  observeCycles();
}

void RunMonitor::recordVisit() {
  const PackedState state = stepper_.state();
  states_.insert(states_.end(), state.begin(), state.end());
  visits_.push_back({hashOf(state) >> 32U, never});
  const auto enter = [this](int time) {
    const std::size_t words = stepper_.words();
    const StateWord* entered = &states_[time * words];
    for (std::size_t bucket = visits_[time].hash;; ++bucket) {
      int& latest = latestVisit_[bucket & (latestVisit_.size() - 1)];
      if (latest == never || std::equal(entered, entered + words, &states_[latest * words]))
        return std::exchange(latest, time);
    }
  };
  if (visits_.size() * 2 > latestVisit_.size()) {
    latestVisit_.assign(latestVisit_.size() * 4, never);
    for (int time = 0; time < now(); ++time) enter(time);
  }
  visits_.back().previous = enter(now());
}

void RunMonitor::observeCycles() {
  // A cycle that needs more returns to one state than this is found from another of its states, or on another run.
  constexpr int mostReturns = 16;
  closesFairCycle_ = false;
  int start = visits_.back().previous;
  for (int returns = 0; start != never && returns < mostReturns; start = visits_[start].previous, ++returns) {
    if (!isFairSince(start)) continue;
    closesFairCycle_ = true;
    for (int goal = 0; goal < std::ssize(goals_); ++goal) {
      if (goals_[goal].kind == Goal::Kind::FairCycle && lastInGoal_[goal] >= start) meet(goal, start);
    }
  }
}

bool RunMonitor::isFairSince(int time) const {
  for (std::size_t i = 0; i < tasks_.size(); ++i) {
    const TaskHistory& task = tasks_[i];
    const bool owed =
        system_.tasks[i].strong ? task.enabled >= time : task.enabled == now() && task.enabledSince <= time;
    if (owed && task.taken < time) return false;
  }
  return true;
}

void RunMonitor::meet(int goal, std::optional<std::size_t> loopStart) {
  if (meetings_[goal]) return;
  meetings_[goal] = {{faults_, commands_.size()}, loopStart};
  goalsMet_.push_back(goal);
}

Path RunMonitor::runTo(int goal) const {
  const auto length = static_cast<std::ptrdiff_t>(meetings_[goal]->cost.second);
  return {{commands_.begin(), commands_.begin() + length}, meetings_[goal]->loopStart};
}

int RunMonitor::fairestCommand(std::uint64_t pick) const {
  int fairest = noTask;
  std::uint64_t alternatives = 0;
  for (const int command : stepper_.enabled()) {
    const int task = system_.commands[command].task;
    if (task == noTask) continue;
    if (fairest == noTask || tasks_[task].taken < tasks_[fairest].taken) {
      fairest = task;
      alternatives = 0;
    }
    alternatives += task == fairest ? 1 : 0;
  }
  pick %= std::max<std::uint64_t>(alternatives, 1);
  return *std::find_if(stepper_.enabled().begin(), stepper_.enabled().end(),
                       [&](int command) { return system_.commands[command].task == fairest && pick-- == 0; });
}

}  // namespace probate
