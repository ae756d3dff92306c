// From a checked model to guarded commands, in two stages. The Translator turns each thread's code into a flat Program,
// with functions inlined and loops over lists unrolled. Symbolic execution (executor.cpp) then cuts that at its API
// calls, and each stretch from one call to the next becomes commands (thread_commands.cpp). The caches, the control
// plane and the faults add commands of their own. Start at `lower`, at the end.

#include "model/lowering/lower.h"

#include "model/lowering/initial_state.h"
#include "model/lowering/process_commands.h"
#include "model/lowering/thread_commands.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

Thread translateThread(LoweredModel& lowered, int agent, Name request) {
  const AgentDeclaration& declared = lowered.agents[agent].declaration;
  const int index = declared.isController ? lowered.agents[agent].queue->thread(request) : lowered.agents[agent].thread;
  const QualifiedName prefix =
      lowered.agents[agent].name + (request == 0 ? "." : "(" + lowered.catalog().labelOf(request) + ").");
  CodeBuilder builder(lowered.storage(prefix, index));
  Translator translator(lowered, builder, agent);
  if (request != 0) translator.pass(declared.request.local, {request}, declared.request.name.where);
  const Expr result =
      translator.body(declared.body, {declared.isController ? TypeTag::Error : TypeTag::Void}, declared.namedResults)
          .scalar;
  if (result.values().max() >= codeOf(ErrorCode::RequeueAfter))
    lowered.needed.allowTimers(lowered.agents[agent].number);
  return {agent, request, index, builder.finish(result)};
}

std::vector<Thread> translateThreads(LoweredModel& lowered) {
  std::vector<Thread> threads;
  for (int agent = 0; agent < std::ssize(lowered.agents); ++agent) {
    const std::optional<WorkQueue>& queue = lowered.agents[agent].queue;
    for (const Name request : queue ? queue->names() : std::vector<Name>{0})
      threads.push_back(translateThread(lowered, agent, request));
  }
  const Store& store = lowered.plane.store;
  for (Thread& thread : threads) {
    for (Instruction& instruction : thread.program.code) {
      auto* fresh = std::get_if<AssignFresh>(&instruction);
      if (fresh != nullptr && fresh->pool) {
        fresh->value = store.lowestFreeName(lowered.catalog().pools[*fresh->pool]);
      } else if (fresh != nullptr) {
        std::tie(fresh->value, fresh->isShort) = store.lowestFreeUid(store.freshValues());
      }
    }
  }
  return threads;
}

}  // namespace

std::unique_ptr<LoweredModel> lower(const Model& model, const Variant& variant, Capacity capacity, const Meter& meter) {
  Design design = resolveDesign(model, variant, capacity);
  // The state needs a place for each finalizer, label and owner that the code can set, and only translating the code
  // shows which those are. So it is translated again until it asks for nothing new.
  for (Vocabulary vocabulary;;) {
    auto lowered = std::make_unique<LoweredModel>(design, vocabulary);
    lowered->transitions.system.pool->meter = meter;
    const std::vector<StartingObject> objects = translateObjects(*lowered);
    std::vector<Thread> threads = translateThreads(*lowered);
    translateMappings(*lowered);
    lowered->needed.complete(lowered->catalog());
    if (lowered->needed != vocabulary || lowered->design.signedLocals != design.signedLocals) {
      vocabulary = lowered->needed;
      design.signedLocals = lowered->design.signedLocals;
      continue;
    }
    setInitialState(*lowered, objects);
    Rewriter rewriter;
    for (const Thread& thread : threads) addThreadCommands(*lowered, thread, rewriter);
    lowered->caches->addCommands();
    lowered->plane.addCommands(lowered->transitions);
    addProcessCommands(*lowered, threads);
    addDeadlineCommands(*lowered);
    for (Command& command : lowered->transitions.system.commands)
      command.guard = command.guard && !nonZero(lowered->ranOut);
    lowered->threads = std::make_shared<const std::vector<Thread>>(std::move(threads));
    return lowered;
  }
}

}  // namespace probate
