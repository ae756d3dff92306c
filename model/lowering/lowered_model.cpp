#include "model/lowering/lowered_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/input_limits.h"
#include "model/lowering/processes.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

/// For a controller, in one of the replicas of its process.
void addAgent(LoweredModel& lowered, int number, int process) {
  const Model& model = lowered.design.model;
  const AgentDeclaration& declared = model.agents[number];
  Translator constants(lowered.design);
  Agent agent{declared, number, declared.name.text, process};
  for (const Expression& finalizer : declared.finalizers) {
    for (const Value& item : constants.oneOrMany(finalizer)) agent.finalizers.insert(item.scalar.constant());
  }
  if (declared.isController) {
    const int workers = declared.workers.given() ? constants.scalar(declared.workers).constant() : 1;
    if (workers < 1)
      lowered.design.model.sources.fail(declared.workers.where,
                                        fmt::format("a controller cannot have {} workers", workers));
    const Process& host = lowered.processes[process];
    agent.name += host.name.substr(declared.process.text.size());
    const int timers = domainOf(lowered.design, {TypeTag::Error}).max() - codeOf(ErrorCode::RequeueAfter) + 1;
    agent.queue.emplace(lowered.transitions, lowered.catalog(), agent.name, declared.kind, workers,
                        declared.isOnEveryReplica ? host.isRunning : host.leads,
                        lowered.vocabulary.hasTimers(number) ? timers : 0);
    for (const Name name : agent.queue->names()) {
      if (!lowered.catalog().isGenerated(name)) continue;
      const Expr isInUse = agent.queue->queued(name) || nonZero(agent.queue->timer(name)) ||
                           nonZero(lowered.transitions.system.threads[agent.queue->thread(name)]);
      lowered.plane.store.addNameHolder(choose(isInUse, name, 0));
    }
    if (declared.kind != anyKind) lowered.needed.allowCache(process, declared.kind);
    for (const Watch& watch : declared.watches)
      lowered.needed.allowCache(watch.isMetadataOnly ? host.metadata : process, watch.kind);
  } else {
    agent.thread = addThread(lowered.transitions.system, declared.name.text);
  }
  lowered.agents.push_back(std::move(agent));
}

void addVariable(LoweredModel& lowered, int index, int agent) {
  const VariableDeclaration& declared = lowered.design.model.variables[index];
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
  Storage storage = lowered.storage(agent == noAgent ? "" : lowered.agents[agent].name + ".", noThread);
  lowered.variableOrigins.emplace_back(index, agent);
  AssignAll starts;
  store(lowered.variables.emplace_back(storage.variable(declared.name.text, declared.type, initial.items.size())),
        initial, starts);
  for (const auto& [variable, value] : starts) {
    if (!variable.isConstant()) lowered.transitions.system.variables[variable.variable()].initial = value.constant();
  }
  for (const Expr variable : storage.variables())
    lowered.transitions.system.variables[variable.variable()].shown = true;
  if (agent == noAgent) return;
  Agent& holder = lowered.agents[agent];
  holder.memory.insert(holder.memory.end(), storage.variables().begin(), storage.variables().end());
  holder.variables[index] = static_cast<int>(lowered.variables.size()) - 1;
}

/// Those of the first replicas have the indices of their declarations.
void addAgentsAndVariables(LoweredModel& lowered) {
  const Model& model = lowered.design.model;
  std::vector<std::pair<int, int>> later;
  for (int number = 0; number < std::ssize(model.agents); ++number) {
    if (!model.agents[number].isController) addAgent(lowered, number, -1);
    for (int process = 0; process < std::ssize(lowered.processes); ++process) {
      const Process& host = lowered.processes[process];
      if (host.declaration != model.agents[number].processIndex || host.metadataOf != Process::none) continue;
      if (std::ssize(lowered.agents) > number) {
        later.emplace_back(number, process);
      } else {
        addAgent(lowered, number, process);
      }
    }
  }
  for (int index = 0; index < std::ssize(model.variables); ++index)
    addVariable(lowered, index, model.variables[index].controller.value_or(noAgent));
  for (const auto& [number, process] : later) {
    addAgent(lowered, number, process);
    for (int index = 0; index < std::ssize(model.variables); ++index) {
      if (model.variables[index].controller == number)
        addVariable(lowered, index, static_cast<int>(lowered.agents.size()) - 1);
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

LoweredModel::LoweredModel(Design resolved, Vocabulary known)
    : design(std::move(resolved)),
      vocabulary(std::move(known)),
      needed(vocabulary),
      plane(transitions, design.catalog, vocabulary, design.capacity, {transitions.system, design.budgets}),
      lateWrites(transitions, plane.store, plane.server, plane.faults, design.budgets[Fault::LateWrites]) {
  addProcesses(*this);
  addAgentsAndVariables(*this);

  CacheClients clients{std::bind_front(wakesOfEvent, std::ref(*this)), std::bind_front(isSelected, std::ref(*this))};
  caches = std::make_unique<Caches>(transitions, plane.store, vocabulary, processes, plane.faults, std::move(clients));
  plane.store.addWatcher([this](PendingUpdate& pending, const Change& change) { caches->observe(pending, change); });

  plane.server.denies = [this](const Event& event) { return isDenied(*this, event); };

  idle = plane.idle() && caches->idle() && lateWrites.idle() && areProcessesSettled(*this);
  for (const Agent& agent : agents) {
    if (agent.queue) idle = idle && agent.queue->idle();
  }
}

Expr LoweredModel::cachesSpace(int process, int kind, Expr space) const {
  const auto spaces = cachedSpaces.find({process, kind});
  if (spaces == cachedSpaces.end()) return 1;
  Expr isCached = equal(space, 0);
  for (const int each : spaces->second) isCached = isCached || each == 0 || equal(space, each);
  return isCached;
}

int LoweredModel::numberOf(const Scarcity& scarcity) {
  if (ranOut.isConstant())
    ranOut = transitions.system.addVariable(variableNamed("ranOut", ValueSet::between(0, limits::unfoldedSyntax)));
  auto found = std::find(scarcities.begin(), scarcities.end(), scarcity);
  if (found == scarcities.end()) found = scarcities.insert(found, scarcity);
  return static_cast<int>(found - scarcities.begin()) + 1;
}

bool LoweredModel::canShuffle(int agent, Verb verb, int kind) const {
  const Agent& lister = agents[agent];
  const bool isSorted = !readsCache(lister.process, verb, kind) && !catalog().kinds[kind].external;
  return plane.faults.allows(Fault::Shuffles) && lister.queue && !lister.declaration.isReliable && !isSorted &&
         catalog().names(kind).size() > 1;
}

}  // namespace probate
