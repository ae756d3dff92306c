#include "model/lowering/lowered_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/lowering/translator.h"

namespace probate {
namespace {

int processOf(LoweredModel& lowered, const AgentDeclaration& controller) {
  const Word& name = controller.process;
  auto found = std::find_if(lowered.processes.begin(), lowered.processes.end(),
                            [&](const Process& p) { return p.name == name.text; });
  if (found == lowered.processes.end())
    found = lowered.processes.insert(found, {name.text, name.where.line, controller.isReliable});
  return static_cast<int>(found - lowered.processes.begin());
}

void addAgent(LoweredModel& lowered, const AgentDeclaration& declared) {
  Translator constants(lowered.design);
  Agent agent{declared};
  for (const Expression& finalizer : declared.finalizers) {
    for (const Value& item : constants.oneOrMany(finalizer)) agent.finalizers.insert(item.scalar.constant());
  }
  if (declared.isController) {
    const int workers = declared.workers.given() ? constants.scalar(declared.workers).constant() : 1;
    if (workers < 1)
      lowered.design.model.sources.fail(declared.workers.where,
                                        fmt::format("a controller cannot have {} workers", workers));
    agent.process = processOf(lowered, declared);
    agent.queue.emplace(lowered.transitions, lowered.catalog(), declared.name.text, declared.kind, workers);
    if (declared.kind != anyKind) lowered.needed.allowCache(agent.process, declared.kind);
    for (const Watch& watch : declared.watches) lowered.needed.allowCache(agent.process, watch.kind);
  } else {
    agent.thread = addThread(lowered.transitions.system, declared.name.text);
  }
  lowered.agents.push_back(std::move(agent));
}

void addVariable(LoweredModel& lowered, const VariableDeclaration& declared) {
  const Sources& source = lowered.design.model.sources;
  const Value initial = declared.initial.given() ? Translator(lowered.design).value(declared.initial) : Value{};
  const Type& scalarType = declared.type.is(TypeTag::List) ? declared.type.elements[0] : declared.type;
  for (const Value& each : declared.type.is(TypeTag::List) ? initial.items : std::vector{initial}) {
    if (scalarType.is(TypeTag::Int) && !rangeOf(lowered.design, scalarType).contains(each.scalar.constant())) {
      source.fail(
          declared.initial.given() ? declared.initial.where : declared.name.where,
          fmt::format("'{}' starts at {}, which is outside its range", declared.name.text, each.scalar.constant()),
          "a range excludes its end");
    }
  }
  Storage storage = lowered.storage(
      declared.controller ? lowered.agents[*declared.controller].declaration.name.text + "." : "", noThread);
  AssignAll starts;
  store(lowered.variables.emplace_back(storage.variable(declared.name.text, declared.type, initial.items.size())),
        initial, starts);
  for (const auto& [variable, value] : starts) {
    if (!variable.isConstant()) lowered.transitions.system.variables[variable.variable()].initial = value.constant();
  }
  for (const Expr variable : storage.variables())
    lowered.transitions.system.variables[variable.variable()].shown = true;
  if (!declared.controller) return;
  std::vector<Expr>& memory = lowered.agents[*declared.controller].memory;
  memory.insert(memory.end(), storage.variables().begin(), storage.variables().end());
}

void addWakes(LoweredModel& lowered, const Agent& controller, const Event& event, std::vector<Wake>& wakes) {
  const AgentDeclaration& declared = controller.declaration;
  const int kind = lowered.catalog().object(event.name).kind;
  Translator translator(lowered);
  translator.bindEvent(event);
  if (declared.kind == kind) {
    Expr passes = 1;
    for (const Expression& filter : declared.filters) passes = passes && translator.scalar(filter);
    controller.queue->enqueue(wakes, event.name, passes);
  }
  for (const Watch& watch : declared.watches) {
    if (watch.kind != kind) continue;
    translator.bind(SelfLocal, {.record = event.self});
    const Expr passes = watch.predicate.given() ? translator.scalar(watch.predicate) : 1;
    if (declared.kind == anyKind) {
      controller.queue->enqueue(wakes, 0, passes);
      continue;
    }
    for (const Record* object : {&event.self, &event.oldSelf}) {
      if (!watch.mapping.given()) {
        controller.queue->enqueueOwner(wakes, event.name, *object, watch.everyOwner, passes);
        continue;
      }
      translator.bind(SelfLocal, {.record = *object});
      for (const Value& name : translator.oneOrMany(watch.mapping))
        controller.queue->enqueue(wakes, name.scalar, passes && name.present);
    }
  }
}

Expr isDenied(LoweredModel& lowered, const Event& event) {
  Expr denied;
  for (const Denial& denial : lowered.design.model.denials) {
    if (denial.kind != lowered.catalog().object(event.name).kind) continue;
    Translator translator(lowered);
    translator.bindEvent(event);
    denied = denied || translator.scalar(denial.condition);
  }
  return denied;
}

}  // namespace

LoweredModel::LoweredModel(Design resolved, Vocabulary known, Capacity capacity)
    : design(std::move(resolved)),
      vocabulary(std::move(known)),
      needed(vocabulary),
      plane(transitions, design.catalog, vocabulary, capacity, {transitions.system, design.budgets}),
      lateWrites(transitions, plane.store, plane.server, plane.faults, design.budgets[Fault::LateWrites]) {
  for (const AgentDeclaration& declared : design.model.agents) addAgent(*this, declared);
  for (const VariableDeclaration& declared : design.model.variables) addVariable(*this, declared);

  const auto listener = [this](int process, const Event& event) {
    std::vector<Wake> wakes;
    for (const Agent& agent : agents) {
      if (agent.process == process) addWakes(*this, agent, event, wakes);
    }
    return wakes;
  };
  caches = std::make_unique<Caches>(transitions, plane.store, vocabulary, processes, plane.faults, listener);
  plane.store.addWatcher([this](PendingUpdate& pending, const Change& change) { caches->observe(pending, change); });

  plane.server.denies = [this](const Event& event) { return isDenied(*this, event); };

  idle = plane.idle() && caches->idle() && lateWrites.idle();
  for (const Agent& agent : agents) {
    if (agent.queue) idle = idle && agent.queue->idle();
  }
}

bool LoweredModel::canShuffle(int agent, Verb verb, int kind) const {
  const Agent& lister = agents[agent];
  const bool isSorted = !readsCache(lister.process, verb, kind) && !catalog().kinds[kind].external;
  return plane.faults.allows(Fault::Shuffles) && lister.queue && !lister.declaration.isReliable && !isSorted &&
         catalog().names(kind).size() > 1;
}

}  // namespace probate
