// The first state. Each object's block is translated like any other code, and executed on constants. Start at
// `setInitialState`: it runs the blocks to a fixed point, refuses objects that the server would not store, and then
// queues what the collector and the controllers see when they first list.

#include "model/lowering/initial_state.h"

#include <fmt/core.h>

#include <utility>

#include "model/lowering/executor.h"
#include "model/lowering/translator.h"
#include "model/system/interpreter.h"

namespace probate {
namespace {

Record blankObject(const LoweredModel& lowered, Name name) {
  Record object;
  for (const Slot slot : lowered.plane.store.slots(name)) object.set(slot, 0);
  object.set(Part::Exists, 1);
  object.set(Part::Uid, lowered.plane.store.firstUid(name));
  if (lowered.catalog().kindOf(name).countsGenerations) object.set(Part::Generation, 1);
  return lowered.plane.server.admitted(name, object);
}

StartingObject translateBlock(LoweredModel& lowered, const ObjectDeclaration& declared, Name name) {
  CodeBuilder builder(lowered.storage("start." + lowered.catalog().labelOf(name) + ".", noThread));
  Translator translator(lowered, builder, noAgent);
  const Value self = builder.copyOf(copyFrom(blankObject(lowered, name), name, 1), declared.kind, "self");
  translator.bind(SelfLocal, self);
  translator.bind(IndexLocal, {lowered.catalog().object(name).index});
  translator.body(declared.body, {});
  return {declared, name, self, builder.finish(0)};
}

/// Every variable that a block can read, as a constant.
PendingUpdate currentValues(const LoweredModel& lowered) {
  PendingUpdate pending;
  const System& system = lowered.transitions.system;
  for (int i = 0; i < std::ssize(system.variables); ++i) {
    if (system.variables[i].thread == noThread) pending.set(system.variable(i), system.variables[i].initial);
  }
  return pending;
}

/// Blocks may read each other's objects in any order, so they are run until the objects stop changing. Each round
/// starts the model's variables afresh.
PendingUpdate runBlocks(const LoweredModel& lowered, const std::vector<StartingObject>& objects) {
  const Sources& source = lowered.design.model.sources;
  const PendingUpdate start = currentValues(lowered);
  std::vector<Record> stored;
  stored.reserve(objects.size());
  for (const StartingObject& object : objects) stored.push_back(blankObject(lowered, object.name));
  Rewriter rewriter;
  for (std::size_t round = 0;; ++round) {
    PendingUpdate state = start;
    for (std::size_t i = 0; i < objects.size(); ++i) state.set(lowered.live(objects[i].name), stored[i]);
    const StartingObject* changed = nullptr;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      state = std::move(execute(objects[i].block, 0, state, source, rewriter).at(0).pending);
      if (state.overflow().isTrue()) throw Overflow(state.overflow().constant());
      const Record result = state.read(objects[i].self.record);
      if (std::exchange(stored[i], result) != result) changed = &objects[i];
      state.set(lowered.live(objects[i].name), result);
      for (const Expr local : objects[i].block.locals) state.set(local, 0);
    }
    if (changed == nullptr) return state;
    if (round > objects.size())
      source.fail(changed->declaration.name.where, "this object's starting state depends on itself");
  }
}

void checkStart(const LoweredModel& lowered, const std::vector<StartingObject>& objects, const PendingUpdate& state) {
  const Sources& source = lowered.design.model.sources;
  for (const Fact& fact : state.facts()) {
    if (fact.kind != Fact::Kind::Mistake) continue;
    const bool absentOwner = fact.text.ends_with("has no UID");
    source.fail({fact.line,
                 1 + static_cast<int>(source.files()[fact.line.file].line(fact.line.number).find_first_not_of(" \t"))},
                "at the start, " + fact.text,
                absentOwner ? "an object that is absent at the start cannot own one that exists" : "");
  }
  for (const StartingObject& object : objects) {
    const Span where = object.declaration.name.where;
    const std::string& label = lowered.catalog().object(object.name).label;
    if (lowered.plane.server.isMalformed(object.name, state.read(lowered.live(object.name))).isTrue()) {
      source.fail(
          where, fmt::format("the API server would refuse '{}' as Invalid", label),
          "it refuses two controller owners, 'orphan' beside 'foregroundDeletion', and on a Secret, ConfigMap or "
          "Namespace a finalizer with no '/'");
    }
    const Name space = lowered.catalog().namespaceOf(object.name);
    if (space != 0 && state.read(lowered.live(space).exists()).isFalse()) {
      source.fail(where, fmt::format("'{}' exists at the start, but its namespace is absent", label));
    }
    if (state.read(lowered.plane.server.isServed(object.declaration.kind)).isFalse()) {
      source.fail(where, fmt::format("'{}' exists at the start, but its CustomResourceDefinition is absent", label));
    }
  }
}

void makeInitial(System& system, const PendingUpdate& pending) {
  Interpreter interpreter(system);
  for (const auto& [variable, value] : pending.assignments())
    system.variables[variable].initial = interpreter.value(value);
}

}  // namespace

std::vector<StartingObject> translateObjects(LoweredModel& lowered) {
  std::vector<StartingObject> objects;
  for (std::size_t i = 0; i < lowered.design.names.size(); ++i) {
    const ObjectDeclaration& declared = lowered.design.model.objects[i];
    for (const Name name : lowered.design.names[i]) {
      Translator constants(lowered.design);
      constants.bind(IndexLocal, {lowered.catalog().object(name).index});
      for (const Expression& owners : declared.belongsTo) {
        for (const Value& owner : constants.oneOrMany(owners)) {
          if (!owner.scalar.isFalse()) lowered.intendedOwners[name].push_back(owner.scalar.constant());
        }
      }
      if (constants.scalar(declared.absent).isFalse()) objects.push_back(translateBlock(lowered, declared, name));
    }
  }
  return objects;
}

void setInitialState(LoweredModel& lowered, const std::vector<StartingObject>& objects) {
  System& system = lowered.transitions.system;
  const PendingUpdate stored = runBlocks(lowered, objects);
  checkStart(lowered, objects, stored);
  makeInitial(system, stored);
  for (const Fact& fact : stored.facts()) {
    if (fact.kind == Fact::Kind::RefusedController) lowered.refusedControllers.insert(fact.line);
  }

  PendingUpdate seen;
  for (const StartingObject& object : objects)
    lowered.plane.collector.observe(seen, {object.name, 1, {}, lowered.live(object.name)});
  std::vector<Name> names;
  names.reserve(objects.size());
  for (const StartingObject& object : objects) names.push_back(object.name);
  lowered.plane.ages.start(seen, names);
  for (const Agent& agent : lowered.agents) {
    if (agent.queue && agent.declaration.kind == anyKind) agent.queue->reset(seen, 0);
  }
  for (int process = 0; process < std::ssize(lowered.processes); ++process) {
    if (lowered.processes[process].metadataOf == Process::none) lowered.caches->restart(seen, process);
  }
  makeInitial(system, seen);
}

}  // namespace probate
