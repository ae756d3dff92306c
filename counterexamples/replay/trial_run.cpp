#include "counterexamples/replay/trial_run.h"

#include <algorithm>

namespace probate {
namespace {

constexpr int mostStepsOfADetour = 40;

bool isCacheStep(const Step& step, int process) {
  return step.agent == noAgent && step.process == process && infoOf(step.verb).traffic == Traffic::Event;
}

}  // namespace

TrialRun::TrialRun(const Problem& problem, const Goal& goal, std::function<bool(const Step&)> isFresh)
    : problem_(problem),
      system_(problem.system()),
      goal_(goal),
      isFresh_(std::move(isFresh)),
      index_(system_),
      interpreter_(system_) {
  if (isInGoal()) lastInGoal_ = 0;
}

bool TrialRun::isInGoal() {
  return goal_.condition != Goal::none && interpreter_.holds(system_.conditions[goal_.condition]);
}

std::optional<int> TrialRun::firstEnabled(const std::function<bool(const Command&, const Step&)>& matches) {
  for (const int command : index_.enabledIn(interpreter_)) {
    if (matches(system_.commands[command], stepOf(command))) return command;
  }
  return std::nullopt;
}

void TrialRun::takeAsItIs(int command) {
  const bool raised = interpreter_.raises(command, goal_.signal);
  interpreter_.take(command);
  taken_.push_back(command);
  if (raised || isInGoal()) lastInGoal_ = taken_.size();
}

void TrialRun::catchUp(const Step& read) {
  const LoweredModel& lowered = *problem_.lowered;
  const int kind = isList(read.verb) ? read.kind : lowered.catalog().object(read.target).kind;
  if (!lowered.readsCache(read.process, read.verb, kind)) return;
  const std::vector<Name> names = isList(read.verb) ? lowered.catalog().names(kind) : std::vector{read.target};
  const int caches = lowered.cachesOf(read.process, read.verb);
  const auto isBehind = [&](Name name) { return interpreter_.holds(lowered.caches->eventsBehind(caches, name)); };
  while (std::any_of(names.begin(), names.end(), isBehind)) {
    const std::optional<int> event = firstEnabled([&](const Command&, const Step& step) {
      return isCacheStep(step, caches) &&
             (step.target == 0 ? step.kind : lowered.catalog().object(step.target).kind) == kind;
    });
    if (!event) return;
    takeAsItIs(*event);
  }
}

void TrialRun::take(int command) {
  if (isFresh_ && isRead(stepOf(command).verb) && isFresh_(stepOf(command))) {
    catchUp(stepOf(command));
    const Command& wanted = system_.commands[command];
    command = firstEnabled([&](const Command& each, const Step&) {
                return each.action == wanted.action;
              }).value_or(firstEnabled([&](const Command& each, const Step&) {
                            return each.thread == wanted.thread && !each.isFault();
                          }).value_or(-1));
    if (command < 0) return;
  }
  takeAsItIs(command);
}

std::optional<int> TrialRun::stepTowards(int command) {
  const int thread = system_.commands[command].thread;
  const Step& wanted = stepOf(command);
  if (const auto own =
          firstEnabled([&](const Command& each, const Step&) { return each.thread == thread && !each.isFault(); }))
    return own;
  // Another reconcile may have the worker, or the event may still be on its way.
  return firstEnabled([&](const Command& each, const Step& step) {
    const bool isOfMetadata =
        wanted.process >= 0 && isCacheStep(step, problem_.lowered->processes[wanted.process].metadata);
    return !each.isFault() &&
           (isCacheStep(step, wanted.process) || isOfMetadata || (step.agent == wanted.agent && each.from != 0));
  });
}

void TrialRun::follow(int command) {
  const Command& wanted = system_.commands[command];
  const auto same = [&] {
    return firstEnabled([&](const Command& each, const Step&) { return each.action == wanted.action; });
  };
  if (const std::optional<int> found = same()) return take(*found);
  if (wanted.thread != noThread && (wanted.isFault() || stepOf(command).verb == Verb::Reconcile)) {
    const auto saved = std::tuple(interpreter_.state(), taken_.size(), lastInGoal_);
    for (int steps = 0; steps < mostStepsOfADetour; ++steps) {
      const std::optional<int> next = stepTowards(command);
      if (!next) break;
      take(*next);
      if (const std::optional<int> found = same()) return take(*found);
    }
    interpreter_.moveTo(std::get<0>(saved));
    taken_.resize(std::get<1>(saved));
    lastInGoal_ = std::get<2>(saved);
  }
  if (wanted.isFault() || stepOf(command).agent == noAgent) return;
  if (const auto other = firstEnabled([&](const Command& each, const Step&) { return each.task == wanted.task; }))
    take(*other);
}

void TrialRun::finishReconcile(int command) {
  const int thread = system_.commands[command].thread;
  for (int steps = 0; steps < mostStepsOfADetour && stepOf(command).process >= 0; ++steps) {
    const std::optional<int> next = firstEnabled(
        [&](const Command& each, const Step&) { return each.thread == thread && each.from != 0 && !each.isFault(); });
    if (!next) return;
    take(*next);
  }
}

bool TrialRun::isAtRest() {
  return !firstEnabled([](const Command& each, const Step&) { return !each.isFault(); });
}

bool TrialRun::finish() {
  constexpr std::size_t mostSteps = 400;
  const std::size_t start = taken_.size();
  std::map<int, std::size_t> lastTurns;
  std::map<Valuation, std::size_t> firstVisits;
  std::map<int, std::size_t> lastEnabled;
  while (taken_.size() < start + mostSteps && (goal_.kind == Goal::Kind::FairCycle || !lastInGoal_)) {
    std::optional<int> fairest;
    for (const int command : index_.enabledIn(interpreter_)) {
      const int task = system_.commands[command].task;
      if (task == noTask) continue;
      lastEnabled[task] = taken_.size();
      if (!fairest || lastTurns[task] < lastTurns[system_.commands[*fairest].task]) fairest = command;
    }
    if (!fairest) return goal_.kind == Goal::Kind::FairCycle && isInGoal();
    const std::size_t since = firstVisits.try_emplace(interpreter_.state(), taken_.size()).first->second;
    const auto hasHadItsTurn = [&](const auto& entry) {
      return entry.second < since || lastTurns[entry.first] > since;
    };
    if (since < taken_.size() && std::all_of(lastEnabled.begin(), lastEnabled.end(), hasHadItsTurn)) {
      loopStart_ = since;
      return lastInGoal_ > since;
    }
    take(*fairest);
    lastTurns[system_.commands[*fairest].task] = taken_.size();
  }
  return goal_.kind != Goal::Kind::FairCycle && lastInGoal_;
}

}  // namespace probate
