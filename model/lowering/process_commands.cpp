// What happens to a process from outside its code: C7, C12 and C17 to C19 of docs/kubernetes.md.

#include "model/lowering/process_commands.h"

#include "model/lowering/processes.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

class ProcessLowering {
 public:
  ProcessLowering(LoweredModel& lowered, const std::vector<Thread>& threads, int index)
      : lowered_(lowered), threads_(threads), index_(index), process_(lowered.processes[index]) {}

  void addFaults() {
    if (process_.isReliable) return;
    const FaultsLeft& faults = lowered_.plane.faults;
    const auto add = [&](Verb verb, Expr guard, const PendingUpdate& pending) {
      faults.addFault(lowered_.transitions, stepOf(verb), {.guard = guard}, pending);
    };
    if (faults.allows(Fault::Restarts)) add(Verb::Restart, process_.isWatching, startedAgain(process_.isRunning));
    if (faults.allows(Fault::Rewinds)) {
      // It keeps the lease, or there would be nobody to read the old caches.
      PendingUpdate pending;
      forget(pending);
      lowered_.caches->rewind(pending, index_);
      add(Verb::Rewind, process_.isWatching && !process_.isDeposed, pending);
    }
    if (faults.allows(Fault::Resyncs)) {
      PendingUpdate pending;
      lowered_.caches->resync(pending, index_);
      add(Verb::Resync, process_.isWatching, pending);
    }
    if (!process_.isDeposed.isConstant()) {
      PendingUpdate pending;
      pending.set(process_.leads, 0);
      pending.set(process_.isDeposed, 1);
      add(Verb::LoseLease, process_.leads, pending);
    }
  }

  void addLifecycle() {
    const Expr isWanted = lowered_.isWanted[process_.declaration];
    if (!isWanted.isConstant()) {
      add(Verb::Launch, isWanted && !process_.isRunning, startedAgain(1));
      add(Verb::Stop, !isWanted && process_.isRunning, startedAgain(0));
    }
    if (!process_.isDeposed.isConstant()) add(Verb::Exit, process_.isDeposed, startedAgain(process_.isRunning));
    const Expr isVacant = canTakeLease(lowered_, index_);
    if (isVacant.isFalse()) return;
    PendingUpdate pending;
    pending.set(process_.leads, 1);
    for (const Thread& thread : threads_) {
      const Agent& agent = lowered_.agents[thread.agent];
      if (agent.process == index_ && agent.queue->isListening() == process_.leads)
        agent.queue->reset(pending, thread.request);
    }
    lowered_.caches->startControllers(pending, index_, process_.leads);
    add(Verb::Elect, isVacant, pending);
  }

 private:
  [[nodiscard]] Step stepOf(Verb verb) const { return {.verb = verb, .process = index_, .line = process_.line}; }

  void add(Verb verb, Expr guard, const PendingUpdate& pending) {
    const int task = lowered_.transitions.system.addTask(process_.name + " " + std::string(nameOf(verb)));
    lowered_.transitions.add(stepOf(verb), {.guard = guard, .task = task}, pending);
  }

  /// It loses its reconciles, queues and variables.
  void forget(PendingUpdate& pending) const {
    const System& system = lowered_.transitions.system;
    for (const Thread& thread : threads_) {
      const Agent& agent = lowered_.agents[thread.agent];
      if (agent.process != index_) continue;
      pending.set(system.threads[thread.index], 0);
      agent.queue->reset(pending, thread.request);
      for (const Expr local : thread.program.locals) pending.set(local, 0);
      for (const Expr variable : agent.memory) pending.set(variable, system.variables[variable.variable()].initial);
    }
    lowered_.lateWrites.crash(pending, index_);
  }

  /// Without the lease, and with caches that are current.
  [[nodiscard]] PendingUpdate startedAgain(Expr isRunning) const {
    PendingUpdate pending;
    for (const Expr flag : {process_.leads, process_.isDeposed}) pending.set(flag, 0);
    pending.set(process_.isRunning, isRunning);
    forget(pending);
    lowered_.caches->restart(pending, index_);
    return pending;
  }

  LoweredModel& lowered_;
  const std::vector<Thread>& threads_;
  int index_;
  const Process& process_;
};

}  // namespace

void addProcessCommands(LoweredModel& lowered, const std::vector<Thread>& threads) {
  for (int index = 0; index < std::ssize(lowered.processes); ++index) {
    if (lowered.processes[index].metadataOf != Process::none) continue;
    ProcessLowering process(lowered, threads, index);
    process.addFaults();
    process.addLifecycle();
  }
}

void addDeadlineCommands(LoweredModel& lowered) {
  for (const int index : deadlinesOf(lowered.design.model)) {
    const VariableDeclaration& declared = lowered.design.model.variables[index];
    const Expr hasPassed = lowered.variables[index].scalar;
    PendingUpdate pending;
    pending.set(hasPassed, 1);
    for (const Agent& agent : lowered.agents) {
      if (agent.queue) agent.queue->expire(pending, index);
    }
    const Expr mayPass = declared.after.given() ? Translator(lowered).scalar(declared.after) : 1;
    lowered.transitions.add(
        {.verb = Verb::PassDeadline, .agent = clockAgent, .line = declared.name.where.line, .deadline = index},
        {.guard = !hasPassed && mayPass, .task = lowered.transitions.system.addTask("deadline " + declared.name.text)},
        pending, {index});
  }
}

}  // namespace probate
