#include "model/lowering/initial_state.h"

#include <fmt/core.h>

#include <utility>

#include "model/lowering/executor.h"
#include "model/lowering/translator.h"
#include "model/system/interpreter.h"

namespace probate {
namespace {

Record blankObject(const World& world, Name name) {
  Record object;
  for (const Slot slot : world.plane.store.slots(name)) object.set(slot, 0);
  object.set(Part::Exists, 1);
  object.set(Part::Uid, world.plane.store.firstUid(name));
  if (world.catalog().kindOf(name).countsGenerations) object.set(Part::Generation, 1);
  return world.plane.server.admitted(name, object);
}

StartingObject translateBlock(World& world, const ObjectDeclaration& declared, Name name) {
  Coder coder(world.storage("start." + world.catalog().object(name).label + ".", noThread));
  Translator translator(world, coder, noAgent);
  const Value self = coder.copyOf(copyFrom(blankObject(world, name), name, 1), declared.kind, "self");
  translator.bind(SelfLocal, self);
  translator.bind(IndexLocal, {world.catalog().object(name).index});
  translator.body(declared.body, {});
  return {declared, name, self, coder.finish(0)};
}

/// Every variable that a block can read, as a constant.
Draft currentValues(const World& world) {
  Draft draft;
  const System& system = world.transitions.system;
  for (int i = 0; i < std::ssize(system.variables); ++i) {
    if (system.variables[i].thread == noThread) draft.set(system.variable(i), system.variables[i].initial);
  }
  return draft;
}

/// Blocks may read each other's objects in any order, so they are run until the objects stop changing. Each round
/// starts the model's variables afresh.
Draft runBlocks(const World& world, const std::vector<StartingObject>& objects) {
  const Source& source = world.design.model.source;
  const Draft start = currentValues(world);
  std::vector<Record> stored;
  stored.reserve(objects.size());
  for (const StartingObject& object : objects) stored.push_back(blankObject(world, object.name));
  Rewriter rewriter;
  for (std::size_t round = 0;; ++round) {
    Draft state = start;
    for (std::size_t i = 0; i < objects.size(); ++i) state.set(world.live(objects[i].name), stored[i]);
    const StartingObject* changed = nullptr;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      state = std::move(execute(objects[i].block, 0, state, source, rewriter).at(0).draft);
      const Record result = state.read(objects[i].self.record);
      if (std::exchange(stored[i], result) != result) changed = &objects[i];
      state.set(world.live(objects[i].name), result);
      for (const Expr local : objects[i].block.locals) state.set(local, 0);
    }
    if (changed == nullptr) return state;
    if (round > objects.size())
      source.fail(changed->declaration.name.where, "this object's starting state depends on itself");
  }
}

void checkStart(const World& world, const std::vector<StartingObject>& objects, const Draft& state) {
  const Source& source = world.design.model.source;
  for (const Fact& fact : state.facts()) {
    if (fact.kind != Fact::Kind::Mistake) continue;
    const bool absentOwner = fact.text.ends_with("has no UID");
    source.fail({fact.line, 1 + static_cast<int>(source.line(fact.line).find_first_not_of(" \t"))},
                "at the start, " + fact.text,
                absentOwner ? "an object that is absent at the start cannot own one that exists" : "");
  }
  for (const StartingObject& object : objects) {
    const Location where = object.declaration.name.where;
    const std::string& label = world.catalog().object(object.name).label;
    if (world.plane.server.isMalformed(object.name, state.read(world.live(object.name))).isTrue()) {
      source.fail(
          where, fmt::format("the API server would refuse '{}' as Invalid", label),
          "it refuses two controller owners, 'orphan' beside 'foregroundDeletion', and on a Secret, ConfigMap or "
          "Namespace a finalizer with no '/'");
    }
    const Name space = world.catalog().namespaceOf(object.name);
    if (space != 0 && state.read(world.live(space).exists()).isFalse()) {
      source.fail(where, fmt::format("'{}' exists at the start, but its namespace is absent", label));
    }
  }
}

void makeInitial(System& system, const Draft& draft) {
  Interpreter interpreter(system);
  for (const auto& [variable, value] : draft.assignments())
    system.variables[variable].initial = interpreter.value(value);
}

}  // namespace

std::vector<StartingObject> translateObjects(World& world) {
  std::vector<StartingObject> objects;
  for (std::size_t i = 0; i < world.design.names.size(); ++i) {
    const ObjectDeclaration& declared = world.design.model.objects[i];
    for (const Name name : world.design.names[i]) {
      Translator constants(world.design);
      constants.bind(IndexLocal, {world.catalog().object(name).index});
      for (const Expression& owners : declared.belongsTo) {
        for (const Value& owner : constants.oneOrMany(owners)) {
          if (!owner.scalar.isFalse()) world.intendedOwners[name].push_back(owner.scalar.constant());
        }
      }
      if (constants.scalar(declared.absent).isFalse()) objects.push_back(translateBlock(world, declared, name));
    }
  }
  return objects;
}

void setInitialState(World& world, const std::vector<StartingObject>& objects) {
  System& system = world.transitions.system;
  const Draft stored = runBlocks(world, objects);
  checkStart(world, objects, stored);
  makeInitial(system, stored);
  for (const Fact& fact : stored.facts()) {
    if (fact.kind == Fact::Kind::RefusedController) world.refusedControllers.insert(fact.line);
  }

  Draft seen;
  for (const StartingObject& object : objects)
    world.plane.collector.observe(seen, {object.name, 1, {}, world.live(object.name)});
  for (int process = 0; process < std::ssize(world.processes); ++process) world.caches->relist(seen, process);
  makeInitial(system, seen);
}

}  // namespace probate
