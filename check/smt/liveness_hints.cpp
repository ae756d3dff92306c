#include "check/smt/liveness_hints.h"

#include <algorithm>
#include <set>

namespace probate {

void HintMiner::addRun(const std::vector<int>& commands) {
  limits_.poll();
  stepper_.reset();
  std::vector<Observed> run;

  for (const int command : commands) {
    Observed& step = run.emplace_back();
    step.meetsGoal = goal_.condition != Goal::none && stepper_.holds(goal_.condition);
    for (const int each : stepper_.enabled()) {
      const int task = system_.commands[each].task;
      if (task != noTask && std::count(step.waiting.begin(), step.waiting.end(), task) == 0)
        step.waiting.push_back(task);
    }
    std::vector<Difference> changes;
    for (const Assignment& each : system_.commands[command].assignments)
      changes.push_back({each.variable, stepper_.value(each.variable), 0});
    stepper_.take(command);
    for (Difference& change : changes) change.to = stepper_.value(change.variable);
    std::erase_if(changes, [](const Difference& change) { return change.from == change.to; });
    step.changes = changeSets_.try_emplace(std::move(changes), changeSets_.size()).first->second;

    const std::vector<int>& raised = stepper_.signals();
    step.meetsGoal = step.meetsGoal || std::count(raised.begin(), raised.end(), goal_.signal) > 0;
    std::erase_if(step.waiting,
                  [&](int task) { return std::count(raised.begin(), raised.end(), system_.tasks[task].signal) > 0; });
  }
  // A strong task is owed a turn for as long as it will be enabled again.
  std::set<int> enabledLater;
  for (std::size_t index = run.size(); index-- > 0;) {
    std::vector<int>& waiting = run[index].waiting;
    std::copy_if(waiting.begin(), waiting.end(), std::inserter(enabledLater, enabledLater.end()),
                 [this](int task) { return system_.tasks[task].strong; });
    waiting.insert(waiting.end(), enabledLater.begin(), enabledLater.end());
    std::erase(waiting, system_.commands[commands[index]].task);
  }
  if (std::any_of(run.begin(), run.end(), [](const Observed& step) { return step.meetsGoal; }))
    runs_.push_back(std::move(run));
}

std::vector<Membership> HintMiner::nextLevel(std::vector<bool>& isProgress) const {
  constexpr int fewValues = 63;
  // By variable and value, the change sets that enter it and those that leave it.
  std::map<std::pair<int, int>, std::pair<std::vector<std::size_t>, std::vector<std::size_t>>> traffic;
  for (const auto& [changes, index] : changeSets_) {
    for (const Difference& change : changes) {
      if (isProgress[index] || system_.variables[change.variable].domain.size() > fewValues) continue;
      traffic[{change.variable, change.to}].first.push_back(index);
      traffic[{change.variable, change.from}].second.push_back(index);
    }
  }
  std::vector<Membership> level;
  for (const auto& [place, ways] : traffic) {
    const auto& [entering, leaving] = ways;
    const std::vector<std::size_t>& oneWay = entering.empty() ? leaving : entering;
    const bool isNews =
        std::any_of(oneWay.begin(), oneWay.end(), [&](std::size_t index) { return !isProgress[index]; });
    if ((!entering.empty() && !leaving.empty()) || !isNews) continue;
    const auto [variable, value] = place;
    level.push_back(
        {variable, entering.empty() ? ValueSet::of(value) : without(system_.variables[variable].domain, value, value)});
    for (const std::size_t index : oneWay) isProgress[index] = true;
  }
  return level;
}

HintMiner::Score HintMiner::scoreOf(const std::vector<bool>& isProgress, const std::vector<int>& tasks) const {
  limits_.poll();
  Score score;
  std::vector<int> owed;
  for (const std::vector<Observed>& run : runs_) {
    int rounds = 0;
    bool inRound = false;
    for (const Observed& step : run) {
      if (isProgress[step.changes]) {
        rounds = 0;
        inRound = false;
      } else if (inRound || step.meetsGoal) {
        if (!inRound) owed = tasks;
        std::erase_if(owed, [&](int task) { return std::count(step.waiting.begin(), step.waiting.end(), task) == 0; });
        inRound = !owed.empty();
        if (!inRound) score = {std::max(score.first, ++rounds), score.second + 1};
      }
    }
  }
  return score;
}

HintMiner::Score HintMiner::chooseTasks(const std::vector<bool>& isProgress, std::vector<int>& tasks) const {
  // It starts from every task and drops those that do not matter, since some help only together.
  tasks.clear();
  for (int task = 0; task < std::ssize(system_.tasks); ++task) tasks.push_back(task);
  Score best = scoreOf(isProgress, tasks);
  for (const int task : std::vector(tasks)) {
    std::vector<int> fewer = tasks;
    std::erase(fewer, task);
    const Score score = scoreOf(isProgress, fewer);
    if (score.first > best.first) continue;
    tasks = fewer;
    best = score;
  }
  return best;
}

LivenessHints HintMiner::guess() const {
  std::vector<bool> isProgress(changeSets_.size());
  LivenessHints deeper;
  deeper.rounds = chooseTasks(isProgress, deeper.tasks).first;
  LivenessHints best = deeper;
  // Each level is more to prove, so it has to save a round.
  while (best.rounds > 0) {
    deeper.levels.push_back(nextLevel(isProgress));
    if (deeper.levels.back().empty()) break;
    deeper.rounds = chooseTasks(isProgress, deeper.tasks).first;
    if (deeper.rounds < best.rounds) best = deeper;
  }
  return best;
}

}  // namespace probate
