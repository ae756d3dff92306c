#include "model/lowering/lowered_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/lowering/translator.h"

namespace probate {
namespace {

int processOf(World& world, const AgentDeclaration& controller) {
  const Word& name = controller.process;
  auto found = std::find_if(world.processes.begin(), world.processes.end(),
                            [&](const Process& p) { return p.name == name.text; });
  if (found == world.processes.end())
    found = world.processes.insert(found, {name.text, name.where.line, controller.isReliable});
  return static_cast<int>(found - world.processes.begin());
}

void addAgent(World& world, const AgentDeclaration& declared) {
  Translator constants(world.design);
  Agent agent{declared};
  for (const Expression& finalizer : declared.finalizers) {
    for (const Value& item : constants.oneOrMany(finalizer)) agent.finalizers.insert(item.scalar.constant());
  }
  if (declared.isController) {
    const int workers = declared.workers.given() ? constants.scalar(declared.workers).constant() : 1;
    if (workers < 1)
      world.design.model.source.fail(declared.workers.where,
                                     fmt::format("a controller cannot have {} workers", workers));
    agent.process = processOf(world, declared);
    agent.queue.emplace(world.transitions, world.catalog(), declared.name.text, declared.kind, workers);
    if (declared.kind != anyKind) world.needed.allowCache(agent.process, declared.kind);
    for (const Watch& watch : declared.watches) world.needed.allowCache(agent.process, watch.kind);
  } else {
    agent.thread = addThread(world.transitions.system, declared.name.text);
  }
  world.agents.push_back(std::move(agent));
}

void addVariable(World& world, const VariableDeclaration& declared) {
  const Source& source = world.design.model.source;
  const Value initial = declared.initial.given() ? Translator(world.design).value(declared.initial) : Value{};
  const Type& scalarType = declared.type.is(TypeTag::List) ? declared.type.elements[0] : declared.type;
  for (const Value& each : declared.type.is(TypeTag::List) ? initial.items : std::vector{initial}) {
    if (scalarType.is(TypeTag::Int) && !rangeOf(world.design, scalarType).contains(each.scalar.constant())) {
      source.fail(
          declared.initial.given() ? declared.initial.where : declared.name.where,
          fmt::format("'{}' starts at {}, which is outside its range", declared.name.text, each.scalar.constant()),
          "a range excludes its end");
    }
  }
  Storage storage = world.storage(
      declared.controller ? world.agents[*declared.controller].declaration.name.text + "." : "", noThread);
  AssignAll starts;
  store(world.variables.emplace_back(storage.variable(declared.name.text, declared.type, initial.items.size())),
        initial, starts);
  for (const auto& [variable, value] : starts) {
    if (!variable.isConstant()) world.transitions.system.variables[variable.variable()].initial = value.constant();
  }
  for (const Expr variable : storage.variables()) world.transitions.system.variables[variable.variable()].shown = true;
  if (!declared.controller) return;
  std::vector<Expr>& memory = world.agents[*declared.controller].memory;
  memory.insert(memory.end(), storage.variables().begin(), storage.variables().end());
}

void addWakes(World& world, const Agent& controller, const Event& event, std::vector<Wake>& wakes) {
  const AgentDeclaration& declared = controller.declaration;
  const int kind = world.catalog().object(event.name).kind;
  Translator translator(world);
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

Expr isDenied(World& world, const Event& event) {
  Expr denied;
  for (const Denial& denial : world.design.model.denials) {
    if (denial.kind != world.catalog().object(event.name).kind) continue;
    Translator translator(world);
    translator.bindEvent(event);
    denied = denied || translator.scalar(denial.condition);
  }
  return denied;
}

}  // namespace

World::World(Design resolved, Vocabulary known, Capacity capacity)
    : design(std::move(resolved)),
      vocabulary(std::move(known)),
      needed(vocabulary),
      plane(transitions, design.catalog, vocabulary, capacity) {
  for (const Fault fault : allFaults) {
    const int budget = fault == Fault::Lag ? 0 : design.budgets[fault];
    faultsLeft[fault] = budget == 0 ? Expr()
                                    : transitions.system.addVariable({fmt::format("{}.left", nameOf(fault)),
                                                                      ValueSet::between(0, budget), budget});
    transitions.system.mostFaults = transitions.system.mostFaults.value_or(0) + budget;
    // What is left of the rewinds also decides which old versions are kept.
    if (budget > 0) transitions.system.variables.back().isBudget = fault != Fault::Rewinds;
  }
  for (const AgentDeclaration& declared : design.model.agents) addAgent(*this, declared);
  for (const VariableDeclaration& declared : design.model.variables) addVariable(*this, declared);

  const auto listener = [this](int process, const Event& event) {
    std::vector<Wake> wakes;
    for (const Agent& agent : agents) {
      if (agent.process == process) addWakes(*this, agent, event, wakes);
    }
    return wakes;
  };
  caches = std::make_unique<Caches>(transitions, plane.store, vocabulary, processes,
                                    nonZero(faultsLeft[Fault::Rewinds]), listener);
  plane.store.addWatcher([this](Draft& draft, const Change& change) { caches->observe(draft, change); });

  plane.server.denies = [this](const Event& event) { return isDenied(*this, event); };

  idle = plane.idle() && caches->idle();
  for (const Agent& agent : agents) {
    if (agent.queue) idle = idle && agent.queue->idle();
  }
}

}  // namespace probate
