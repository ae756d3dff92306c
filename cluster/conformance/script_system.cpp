// Turns a recording into a transition system, with the rules that any model gets. `Universe` finds the names and values
// that its steps can use. The constructor then adds the control plane's commands, and one command for each call but a
// list, whose reply `addCall` gets from the API server's rules. `observe` reads a state back as recorded objects.

#include "cluster/conformance/script_system.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/kubernetes/metadata.h"
#include "model/system/interpreter.h"

namespace probate {
namespace {

/// Every recorded kind has these fields.
const Slot dataSlot(Part::Field, 0);
const Slot immutableSlot(Part::Field, 1);
const Slot statusSlot(Part::Field, 2);
/// And these are a Pod's.
const Slot scheduledSlot(Part::Field, 3);
const Slot noGraceSlot(Part::Field, 4);
const Slot claimSlot(Part::Field, 5);

bool hasCommand(const Operation& step) { return !step.isSettle() && step.verb != Verb::List; }

/// Older recordings have the generations of custom resources only.
bool hasPodGenerations(const Recording& recording) {
  return std::any_of(recording.steps.begin(), recording.steps.end(), [&](const Operation& step) {
    return step.returned && step.returned->generation > 0 && recording.objects.at(step.id).kind.isCore("Pod");
  });
}

Budgets budgetsFor(const Recording& recording, const Allowances& allowances) {
  Budgets budgets;
  for (const Fault fault : allFaults) budgets[fault] = 0;
  for (const Fault fault : faultsOfOverlaps) {
    if (recording.isConcurrent()) budgets[fault] = allowances.contains(fault) ? allowances.at(fault) : 1;
  }
  return budgets;
}

}  // namespace

ScriptSystem::Universe::Universe(const Recording& recording) {
  for (const auto& [id, key] : recording.objects) {
    const std::string& kindName = key.kind.name;
    auto kind = std::find_if(catalog.kinds.begin(), catalog.kinds.end(),
                             [&](const KindInfo& each) { return each.name == kindName; });
    if (kind == catalog.kinds.end()) {
      kind = catalog.kinds.insert(kind, {.name = kindName,
                                         .clusterScoped = key.space.empty(),
                                         .fields = {0, 1, 2},
                                         .isOptedInto = isOptedInto(key.kind),
                                         .ordersFinalizers = recording.uses(Verb::JsonPatch)});
      kind->countsGenerations = recording.hasGenerations && kind->hasGeneration(recording.release) &&
                                (!kind->isPod() || hasPodGenerations(recording));
      if (kind->isPod()) kind->fields = {0, 1, 2, 3, 4, 5};
    }
    names[id] = catalog.add({id, static_cast<int>(kind - catalog.kinds.begin()), key.space, id});
  }
  catalog.release = recording.release;
  catalog.strings.intern(recordedLabel);
  for (const char* finalizer : {claimFinalizer, definitionFinalizer}) catalog.strings.intern(finalizer);
  for (const Operation& step : recording.steps) {
    if (hasCommand(step)) allow(step);
  }
  vocabulary.complete(catalog);
  catalog.fields = {{dataField, TypeTag::String, catalog.strings.all()},
                    {immutableField, TypeTag::Bool, ValueSet::boolean()},
                    {statusField, TypeTag::String, catalog.strings.all()},
                    {"spec.scheduled", TypeTag::Bool, ValueSet::boolean()},
                    {"spec.noGracePeriod", TypeTag::Bool, ValueSet::boolean()},
                    {"spec.claim", TypeTag::Ref, ValueSet::between(0, static_cast<int>(names.size()))}};
}

void ScriptSystem::Universe::allow(const Operation& step) {
  const Name name = names.at(step.id);
  const auto allowText = [&](Part part, const std::string& key) {
    vocabulary.allow(name, part, catalog.strings.intern(key));
  };
  for (const std::string& finalizer : step.content.finalizers) allowText(Part::Finalizer, finalizer);
  for (const Owner& owner : step.content.owners) vocabulary.allow(name, Part::Owner, names.at(owner.key.name));
  if (step.edit.addFinalizer) allowText(Part::Finalizer, *step.edit.addFinalizer);
  for (const FinalizerEdit& edit : step.listEdits) {
    if (!edit.finalizer.empty()) allowText(Part::Finalizer, edit.finalizer);
  }
  if (step.edit.addOwner) vocabulary.allow(name, Part::Owner, names.at(step.edit.addOwner->key.name));
  if (step.edit.label || !step.content.labels.empty()) allowText(Part::Label, recordedLabel);
  if (step.verb == Verb::Delete) vocabulary.allowDelete(catalog, name, ValueSet::of(codeOf(step.policy)));
  if (step.verb == Verb::Apply)
    vocabulary.allowApply(name,
                          managers.try_emplace(step.manager, static_cast<int>(managers.size()) + 1).first->second);
  for (const Edit& edit : {valuesIn(step.content), step.edit}) {
    for (const auto& text : {edit.data, edit.removeFinalizer, edit.label, edit.status})
      catalog.strings.intern(text.value_or(""));
  }
}

ScriptSystem::ScriptSystem(const Recording& recording, Capacity capacity, const Allowances& allowances)
    : universe_(recording),
      plane_(transitions_, universe_.catalog, universe_.vocabulary, capacity,
             FaultsLeft(transitions_.system, budgetsFor(recording, allowances))) {
  for (const Fault fault : faultsOfOverlaps) {
    if (plane_.faults.allows(fault) && !allowances.contains(fault))
      unlimited_.push_back(plane_.faults[fault].variable());
  }
  Store& store = plane_.store;
  // An owner that has never been created has a UID that no object will get.
  for (const auto& [id, name] : universe_.names)
    latestUids_[name] = store.addUidVariable({id + ".latestUid", store.uids(name), store.firstUid(name)});
  for (std::size_t step = 0; step < recording.steps.size(); ++step) {
    const Operation& operation = recording.steps[step];
    if (operation.result != "Ok") continue;
    if (operation.declares() && operation.isInRound()) {
      createdUids_[step] = store.addUidVariable(
          variableNamed(fmt::format("step{}.uid", step), store.uids(universe_.names.at(operation.id))));
    }
    if (operation.saveAs.empty()) continue;
    const std::string label = fmt::format("{}@{}", operation.saveAs, step);
    Record& copy = saved_[step] = store.addRecord(label, {universe_.names.at(operation.id)});
    copy.set(Part::Fresh, transitions_.addFlag(label + ".fresh"));
    copy.set(Part::Identity, universe_.names.at(operation.id));
    store.addCopy(copy);
  }
  plane_.addCommands(transitions_);
  firstScriptCommand_ = static_cast<int>(system().commands.size());
  for (std::size_t step = 0; step < recording.steps.size(); ++step) {
    takeUidsKnownTo(recording.steps[step]);
    if (hasCommand(recording.steps[step])) addCall(step, recording.steps[step]);
  }
}

void ScriptSystem::takeUidsKnownTo(const Operation& operation) {
  const auto end = operation.isInRound() ? unrepliedUids_.lower_bound(operation.overlap.sent) : unrepliedUids_.end();
  for (auto known = unrepliedUids_.begin(); known != end; known = unrepliedUids_.erase(known))
    latestUids_[known->second.first] = known->second.second;
}

void ScriptSystem::addCall(std::size_t step, const Operation& operation) {
  const Name name = universe_.names.at(operation.id);
  PendingUpdate pending;
  Arguments arguments = argumentsOf(operation, pending);
  if (operation.verb == Verb::Delete && operation.isInRound() && plane_.faults.allows(Fault::Races)) {
    const Expr canBegin = plane_.server.removesAtOnce(name, DeleteOptions::of(arguments));
    arguments.isUnderWay = transitions_.addFlag(fmt::format("step{}.underWay", step));
    pending.set(arguments.isUnderWay, 0);
    PendingUpdate begun;
    begun.set(arguments.isUnderWay, 1);
    beginnings_[step] = static_cast<int>(system().commands.size());
    plane_.faults.addFault(transitions_, {.verb = Verb::BeginDelete}, {.guard = canBegin && !arguments.isUnderWay},
                           begun);
    // A command that can never be taken is not added.
    if (beginnings_[step] == std::ssize(system().commands)) beginnings_.erase(step);
  }
  const int manager = operation.verb == Verb::Apply ? universe_.managers.at(operation.manager) : 0;
  const Reply& reply = replies_[step] = plane_.server.serve(pending, operation.call(), name, arguments, manager);
  if (createdUids_.contains(step)) {
    pending.setIf(reply.succeeded(), createdUids_.at(step), reply.object.uid());
    unrepliedUids_.emplace(operation.overlap.replied, std::pair(name, createdUids_.at(step)));
  } else if (operation.declares()) {
    pending.setIf(reply.succeeded(), latestUids_.at(name), reply.object.uid());
  }
  if (saved_.contains(step)) pending.set(copies_[operation.saveAs] = saved_.at(step), reply.object);
  commands_[step] = static_cast<int>(system().commands.size());
  transitions_.add({}, {.guard = 1}, pending);
}

std::optional<int> ScriptSystem::beginningOf(std::size_t step) const {
  return beginnings_.contains(step) ? std::optional(beginnings_.at(step)) : std::nullopt;
}

Valuation ScriptSystem::successor(Interpreter& interpreter, int command) const {
  Valuation next = interpreter.successor(command);
  for (const int budget : unlimited_) next[budget] = system().variables[budget].initial;
  return next;
}

Arguments ScriptSystem::argumentsOf(const Operation& operation, PendingUpdate& pending) const {
  const Name name = universe_.names.at(operation.id);
  Arguments arguments{.lock = operation.isLocked(), .policy = codeOf(operation.policy), .force = operation.force};
  if (operation.editsCopy()) {
    arguments.object = edited(copies_.at(operation.from), operation.edit, pending);
    arguments.from = copies_.at(operation.patchBase());
  } else if (operation.sendsContent()) {
    arguments.object = contentOf(operation, pending);
  } else if (!operation.versionOf.empty()) {
    const Record& versioned = copies_.at(operation.versionOf);
    arguments.object.set(Part::Fresh, versioned[Part::Fresh] && equal(versioned.name(), name));
  }
  if (!operation.uidOf.empty()) arguments.uid = copies_.at(operation.uidOf).uid();
  for (const FinalizerEdit& edit : operation.listEdits)
    arguments.edits.push_back({edit.kind, edit.index, universe_.catalog.strings.numberOf(edit.finalizer)});
  return arguments;
}

Record ScriptSystem::contentOf(const Operation& operation, PendingUpdate& pending) const {
  const Object& wanted = operation.content;
  Record copy = edited(plane_.store.live(universe_.names.at(operation.id)).mapped([](Expr) { return Expr(); }),
                       valuesIn(wanted), pending);
  for (const std::string& finalizer : wanted.finalizers) copy = edited(copy, {.addFinalizer = finalizer}, pending);
  for (const Owner& owner : wanted.owners) addOwner(copy, owner, pending);
  copy.set(scheduledSlot, textIn(wanted, podField) != "unscheduled");
  copy.set(noGraceSlot, textIn(wanted, podField).empty());
  if (const std::string claim = textIn(wanted, dataField); universe_.names.contains(claim))
    copy.set(claimSlot, universe_.names.at(claim));
  return copy;
}

Record ScriptSystem::edited(Record copy, const Edit& edit, PendingUpdate& pending) const {
  const Strings& strings = universe_.catalog.strings;
  if (edit.addFinalizer) setKeyed(copy, Part::Finalizer, strings.numberOf(*edit.addFinalizer), 1);
  if (edit.removeFinalizer) setKeyed(copy, Part::Finalizer, strings.numberOf(*edit.removeFinalizer), 0);
  if (edit.addOwner) addOwner(copy, *edit.addOwner, pending);
  if (edit.removeOwner) removeOwner(copy, universe_.names.at(*edit.removeOwner));
  if (edit.data) copy.set(dataSlot, strings.numberOf(*edit.data));
  if (edit.immutable) copy.set(immutableSlot, *edit.immutable);
  if (edit.label) setKeyed(copy, Part::Label, strings.numberOf(recordedLabel), strings.numberOf(*edit.label));
  if (edit.status) copy.set(statusSlot, strings.numberOf(*edit.status));
  return copy;
}

void ScriptSystem::addOwner(Record& copy, const Owner& owner, PendingUpdate& pending) const {
  const Name name = universe_.names.at(owner.key.name);
  pending.overflowIf(appendOwner(copy, {name, latestUids_.at(name), owner.isController, owner.blocks}),
                     codeOf(Capacity::Shortage::References));
}

Object ScriptSystem::observe(const Record& record, Interpreter& interpreter) const {
  const Catalog& catalog = universe_.catalog;
  const Record object = evaluate(record, interpreter);
  Object seen{.terminating = object.terminating().isTrue(), .generation = object[Part::Generation].constant()};
  seen.fields[dataField] = catalog.strings[object[dataSlot].constant()];
  seen.fields[immutableField] = object[immutableSlot].isTrue();
  seen.fields[statusField] = catalog.strings[object[statusSlot].constant()];
  seen.labels[recordedLabel] =
      catalog.strings[keyed(object, Part::Label, catalog.strings.numberOf(recordedLabel)).constant()];
  for (const Slot slot : object.slots(Part::Finalizer)) {
    if (object[slot].isTrue()) seen.finalizers.push_back(catalog.strings[slot.key]);
  }
  for (const Slot slot : object.slots(Part::Owner)) {
    const OwnerReference reference = referenceIn(object, slot);
    if (reference.uid.isTrue())
      seen.owners.push_back(
          {{.name = catalog.object(slot.key).label}, "", reference.controller.isTrue(), reference.blocks.isTrue()});
  }
  return inRecordedForm(seen);
}

RecordedState ScriptSystem::observe(Interpreter& interpreter) const {
  RecordedState state;
  for (const auto& [id, name] : universe_.names) {
    const Reply found = plane_.server.get(name);
    if (interpreter.holds(found.succeeded())) state[id] = observe(found.object, interpreter);
  }
  return state;
}

}  // namespace probate
