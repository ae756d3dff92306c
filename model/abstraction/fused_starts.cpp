// Takes out steps in which a thread only starts. A reconcile's start is merged into its first call (`fuse`). An event
// between the two would have queued the name again, so a flag remembers that there was one, and the merged step may
// then leave the name queued. An actor's start is made part of the first state. Start at `fuseReconcileStarts`.

#include <algorithm>

#include "model/abstraction/fusion.h"

namespace probate {
namespace {

/// A name whose reconcile starts with its first call. An event that comes in between would have queued it again, which
/// `twice` remembers.
struct FusedName {
  const Agent& controller;
  int thread;
  Expr queued;
  /// Whether its reconcile could have started and be waiting to make the call.
  Expr couldStart;
  Expr twice;
};

void assign(Command& command, Expr variable, Expr value) {
  std::erase_if(command.assignments, [&](const Assignment& each) { return each.variable == variable.variable(); });
  if (value != variable) command.assignments.push_back({variable.variable(), value});
}

void fuse(Fusion& fusion, const Agent& controller, Name name, std::vector<FusedName>& fused) {
  System& system = fusion.abstraction.system;
  const int thread = controller.queue->thread(name);
  const Expr queued = controller.queue->queued(name);
  const Expr couldStart = equal(system.threads[thread], 0) && controller.queue->canTake(name);
  const Command* start = fusion.soleStartOf(thread);
  if (start == nullptr || start->to == 0 || start->guard != couldStart || !fusion.isPrivate(*start, queued)) return;
  std::vector<Command> calls;
  std::copy_if(system.commands.begin(), system.commands.end(), std::back_inserter(calls),
               [&](const Command& each) { return each.thread == thread && each.from == start->to; });
  // Only a call is sure to be possible. An await can keep the worker for ever.
  if (calls.empty() || !(isRead(fusion.stepOf(calls[0]).verb) || isWrite(fusion.stepOf(calls[0]).verb))) return;

  Variable flag = variableNamed(system.variables[queued.variable()].qualifiedName() + ".twice", ValueSet::boolean());
  flag.isBudget = true;
  const Expr twice = system.addVariable(std::move(flag));
  Command once = *start;
  assign(once, twice, 0);
  Command again = once;
  again.guard = again.guard && twice;
  assign(again, queued, 1);
  std::erase_if(system.commands, [&](const Command& each) { return each.origin == start->origin; });
  const int threadTask = fusion.lowered.transitions.system.commands[calls[0].origin].task;
  for (const Command& call : calls) {
    for (const Command* first : {&once, &again}) {
      Command& both = system.commands.emplace_back(fusion.joined(*first, call));
      both.from = 0;
      if (both.task == threadTask && !both.isFault()) fusion.handOver(both, start->task);
      both.signals.push_back({system.tasks[start->task].signal, 1});
    }
  }
  fusion.abstraction.implied.insert(start->origin);
  fused.push_back({controller, thread, queued, couldStart, twice});
}

void trackSecondWakes(Fusion& fusion, const FusedName& name) {
  for (Command& command : fusion.abstraction.system.commands) {
    if (command.thread == name.thread) continue;
    const Step& step = fusion.stepOf(command);
    const bool crashes = infoOf(step.verb).crashes && step.process == name.controller.process;
    const bool takesTheWorker = command.thread != noThread && command.from == 0 &&
                                name.controller.queue->isContended() &&
                                &fusion.lowered.agents[step.agent] == &name.controller;
    if (crashes || takesTheWorker) {
      assign(command, name.twice, 0);
    } else if (const Assignment* requeues = command.assignmentTo(name.queued.variable())) {
      fusion.rewriter.forget();
      const Expr wakes =
          fusion.rewriter.substitute(requeues->value, [&](Expr read) { return read == name.queued ? 0 : read; });
      assign(command, name.twice, name.twice || (name.couldStart && wakes));
    }
  }
}

}  // namespace

void fuseReconcileStarts(Fusion& fusion) {
  std::vector<FusedName> fused;
  for (const Agent& agent : fusion.lowered.agents) {
    // With several workers and yet more names, which reconciles could be waiting depends on too much.
    if (!agent.queue || (agent.queue->isContended() && agent.queue->workers() > 1)) continue;
    // A read that waits for the process's own write can keep the worker, as an await can.
    if (fusion.lowered.processes[agent.process].readsOwnWrites) continue;
    for (const Name name : agent.queue->names()) fuse(fusion, agent, name, fused);
  }
  for (const FusedName& name : fused) trackSecondWakes(fusion, name);
}

void startActorsAtOnce(Fusion& fusion) {
  System& system = fusion.abstraction.system;
  for (const Agent& agent : fusion.lowered.agents) {
    const Command* start = agent.queue ? nullptr : fusion.soleStartOf(agent.thread);
    if (start == nullptr || start->guard != equal(system.threads[agent.thread], 0) || !fusion.isPrivate(*start))
      continue;
    for (const auto& [variable, value] : start->assignments) system.variables[variable].initial = value.constant();
    for (const Signal& signal : start->signals) {
      if (signal.when.isTrue()) fusion.abstraction.raisedAtStart.insert(signal.id);
    }
    fusion.abstraction.implied.insert(start->origin);
  }
}

}  // namespace probate
