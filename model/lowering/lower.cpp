#include "model/lowering/lower.h"

#include <fmt/core.h>

#include "model/lowering/initial_state.h"
#include "model/lowering/thread_commands.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

Thread translateThread(World& world, int agent, Name request) {
  const AgentDeclaration& declared = world.agents[agent].declaration;
  const int index = declared.isController ? world.agents[agent].queue->thread(request) : world.agents[agent].thread;
  const std::string prefix = request == 0
                                 ? declared.name.text + "."
                                 : fmt::format("{}({}).", declared.name.text, world.catalog().object(request).label);
  Coder coder(world.storage(prefix, index));
  Translator translator(world, coder, agent);
  if (request != 0) translator.pass(declared.request.local, {request}, declared.request.name.where);
  const Expr result = translator.body(declared.body, {declared.isController ? TypeTag::Error : TypeTag::Void}).scalar;
  return {agent, request, index, coder.finish(result)};
}

std::vector<Thread> translateThreads(World& world) {
  std::vector<Thread> threads;
  for (int agent = 0; agent < std::ssize(world.agents); ++agent) {
    const std::optional<WorkQueue>& queue = world.agents[agent].queue;
    for (const Name request : queue ? queue->names() : std::vector<Name>{0})
      threads.push_back(translateThread(world, agent, request));
  }
  const Store& store = world.plane.store;
  for (Thread& thread : threads) {
    for (Instruction& instruction : thread.program.code) {
      if (auto* fresh = std::get_if<AssignFresh>(&instruction))
        std::tie(fresh->value, fresh->isShort) = store.lowestFreeUid(store.freshValues());
    }
  }
  return threads;
}

/// A process that has lost its reconciles, queues and variables (C7).
Draft crashed(const World& world, const std::vector<Thread>& threads, int process) {
  const System& system = world.transitions.system;
  Draft draft;
  for (const Thread& thread : threads) {
    const Agent& agent = world.agents[thread.agent];
    if (agent.process != process) continue;
    draft.set(system.threads[thread.index], 0);
    draft.set(agent.queue->queued(thread.request), thread.request == 0);
    for (const Expr local : thread.program.locals) draft.set(local, 0);
    for (const Expr variable : agent.memory) draft.set(variable, system.variables[variable.variable()].initial);
  }
  return draft;
}

void addProcessFaults(World& world, const std::vector<Thread>& threads, int process) {
  for (const auto& [fault, verb] :
       {std::pair(Fault::Restarts, Verb::Restart), {Fault::Rewinds, Verb::Rewind}, {Fault::Resyncs, Verb::Resync}}) {
    const Expr left = world.faultsLeft.at(fault);
    if (left.isFalse() || world.processes[process].isReliable) continue;
    Draft draft = verb == Verb::Resync ? Draft() : crashed(world, threads, process);
    draft.set(left, left - 1);
    if (verb == Verb::Restart) world.caches->relist(draft, process);
    if (verb == Verb::Rewind) world.caches->rewind(draft, process, less(1, left));
    if (verb == Verb::Resync) world.caches->resync(draft, process);
    world.transitions.add({.verb = verb, .process = process, .line = world.processes[process].line},
                          {.guard = nonZero(left)}, draft);
  }
}

}  // namespace

std::unique_ptr<World> lower(const Model& model, const Variant& variant, Capacity capacity, const Meter& meter) {
  const Design design = resolveDesign(model, variant);
  // The state needs a place for each finalizer, label and owner that the code can set, and only translating the code
  // shows which those are. So it is translated again until it asks for nothing new.
  for (Vocabulary vocabulary;;) {
    auto world = std::make_unique<World>(design, vocabulary, capacity);
    world->transitions.system.pool->meter = meter;
    const std::vector<StartingObject> objects = translateObjects(*world);
    const std::vector<Thread> threads = translateThreads(*world);
    world->needed.complete(world->catalog());
    if (world->needed != vocabulary) {
      vocabulary = world->needed;
      continue;
    }
    setInitialState(*world, objects);
    Rewriter rewriter;
    for (const Thread& thread : threads) addThreadCommands(*world, thread, rewriter);
    world->caches->addCommands();
    world->plane.addCommands(world->transitions);
    for (int process = 0; process < std::ssize(world->processes); ++process) addProcessFaults(*world, threads, process);
    return world;
  }
}

}  // namespace probate
