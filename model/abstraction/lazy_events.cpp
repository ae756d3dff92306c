// Takes out the steps in which a cache takes an event that wakes nobody. In the abstraction a cache passes such events
// only on the way to one that does wake somebody, in the same step as a read of that object or list of its kind, or all
// at once when no controller has work. Start at `deliverLazily`, which picks the caches for which this is safe, and
// then read `makeLazy`.

#include <algorithm>

#include "model/abstraction/fusion.h"

namespace probate {
namespace {

/// Whether nobody is woken by the events ahead of this one.
Expr isNextToMatter(const Backlog& backlog, const Backlog::Item& event) {
  Expr next = nonZero(event.place);
  for (const Backlog::Item& other : backlog.events) {
    if (&other != &event) next = next && !(nonZero(other.place) && other.wakes && less(other.place, event.place));
  }
  return next;
}

void makeLazy(Fusion& fusion, const Backlog& backlog, int origin) {
  System& system = fusion.abstraction.system;
  const Signal turn{system.tasks[backlog.task].signal, 1};
  // A fair run drains every cache, so a read that is repeated for ever comes to see the event.
  const int catchingUp = static_cast<int>(system.tasks.size());
  system.tasks.push_back({system.tasks[backlog.task].name + " read", true, turn.id});

  std::vector<Command> added;
  for (const Backlog::Item& event : backlog.events) {
    const Expr isNext = isNextToMatter(backlog, event);
    added.push_back({.guard = isNext && event.wakes,
                     .assignments = event.delivered.assignments(),
                     .signals = {turn},
                     .task = backlog.task,
                     .origin = origin});
    const Command passing{.guard = isNext && !event.wakes, .assignments = event.passed.assignments()};
    for (const Command& read : fusion.lowered.transitions.system.commands) {
      const Step& step = fusion.stepOf(read);
      const bool sees = isList(step.verb) ? step.kind == backlog.kind : step.target == event.name;
      if (passing.guard.isFalse() || !sees || step.process != backlog.process ||
          !fusion.lowered.readsCache(step.process, step.verb, backlog.kind))
        continue;
      fusion.handOver(added.emplace_back(fusion.joined(passing, read)), catchingUp);
      added.back().signals.push_back(turn);
    }
  }
  std::erase_if(system.commands, [&](const Command& command) { return command.task == backlog.task; });
  system.commands.insert(system.commands.end(), added.begin(), added.end());
}

/// `idle` and a state of rest need the caches empty. So once no controller has work, they may pass what is left.
void addFlush(Fusion& fusion, const std::vector<Backlog>& lazy, int origin) {
  System& system = fusion.abstraction.system;
  Command flush{.guard = 1, .task = system.addTask("caches catch up"), .origin = origin};
  system.tasks[flush.task].isUnconstrained = true;
  for (const Agent& agent : fusion.lowered.agents) {
    if (agent.queue) flush.guard = flush.guard && agent.queue->idle();
  }
  Expr anyPending;
  PendingUpdate emptied;
  for (const Backlog& backlog : lazy) {
    Expr isBehind;
    for (const Backlog::Item& event : backlog.events) {
      isBehind = isBehind || nonZero(event.place);
      flush.guard = flush.guard && !(nonZero(event.place) && event.wakes);
    }
    anyPending = anyPending || isBehind;
    flush.signals.push_back({system.tasks[backlog.task].signal, isBehind});
    fusion.lowered.caches->empty(emptied, backlog.process, backlog.kind);
  }
  flush.guard = flush.guard && anyPending;
  flush.assignments = emptied.assignments();
  system.commands.push_back(std::move(flush));
}

}  // namespace

void deliverLazily(Fusion& fusion) {
  // A resync reads all of a process's caches at once.
  if (fusion.lowered.design.budgets[Fault::Resyncs] > 0) return;
  std::vector<Backlog> lazy;
  int origin = 0;
  for (Backlog& backlog : fusion.lowered.caches->backlogs()) {
    if (!backlog.isPlain) continue;
    bool invisible = true;
    std::vector<int> deliveries;
    for (const Command& command : fusion.lowered.transitions.system.commands) {
      if (command.task != backlog.task) continue;
      invisible = invisible && fusion.isInvisible(command);
      deliveries.push_back(command.origin);
    }
    const bool alwaysWakes = std::all_of(backlog.events.begin(), backlog.events.end(),
                                         [](const Backlog::Item& event) { return event.wakes.isTrue(); });
    if (!invisible || alwaysWakes) continue;
    fusion.abstraction.implied.insert(deliveries.begin(), deliveries.end());
    origin = deliveries.at(0);
    makeLazy(fusion, backlog, origin);
    lazy.push_back(std::move(backlog));
  }
  if (!lazy.empty()) addFlush(fusion, lazy, origin);
}

}  // namespace probate
