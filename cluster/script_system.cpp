#include "cluster/script_system.h"

#include <fmt/core.h>

#include <algorithm>

#include "counterexamples/object_text.h"
#include "model/kubernetes/metadata.h"

namespace probate {
namespace {

/// Every recorded kind has these two fields.
const Slot dataSlot(Part::Field, 0);
const Slot immutableSlot(Part::Field, 1);

}  // namespace

ScriptSystem::Cast::Cast(const Recording& recording) {
  for (const auto& [id, name] : recording.objects) {
    const std::string& kindName = name.kind;
    auto kind = std::find_if(catalog.kinds.begin(), catalog.kinds.end(),
                             [&](const KindInfo& each) { return each.name == kindName; });
    if (kind == catalog.kinds.end())
      kind = catalog.kinds.insert(kind, {.name = kindName, .clusterScoped = name.space.empty(), .fields = {0, 1}});
    names[id] = catalog.add({id, static_cast<int>(kind - catalog.kinds.begin()), name.space, id});
  }
  for (const Operation& step : recording.steps) {
    if (step.kind == Operation::Kind::Settle) continue;
    const Name name = names.at(step.id);
    for (const std::string& finalizer : step.created.finalizers) allow(name, finalizer);
    for (const RecordedOwner& owner : step.created.owners) vocabulary.allow(name, Part::Owner, names.at(owner.id));
    if (step.edit.addFinalizer) allow(name, *step.edit.addFinalizer);
    if (step.edit.addOwner) vocabulary.allow(name, Part::Owner, names.at(step.edit.addOwner->id));
    if (step.kind == Operation::Kind::Delete) vocabulary.allowDelete(catalog, name, ValueSet::of(codeOf(step.policy)));
    for (const std::string& text :
         {step.created.data, step.edit.data.value_or(""), step.edit.removeFinalizer.value_or("")})
      catalog.strings.intern(text);
  }
  vocabulary.complete();
  catalog.fields = {{"data", TypeTag::String, catalog.strings.all()},
                    {"immutable", TypeTag::Bool, ValueSet::boolean()}};
}

ScriptSystem::ScriptSystem(const Recording& recording, Capacity capacity)
    : cast_(recording), plane_(transitions_, cast_.catalog, cast_.vocabulary, capacity) {
  Store& store = plane_.store;
  // An owner that has never been created has a UID that no object will get.
  for (const auto& [id, name] : cast_.names)
    latestUids_[name] = store.addUidVariable({id + ".latestUid", store.uids(name), store.firstUid(name)});
  for (std::size_t step = 0; step < recording.steps.size(); ++step) {
    const Operation& operation = recording.steps[step];
    if (operation.kind != Operation::Kind::Get || operation.result != "Ok") continue;
    const std::string label = fmt::format("{}@{}", operation.copy, step);
    Record& copy = gets_[step] = store.addRecord(label, {cast_.names.at(operation.id)});
    copy.set(Part::Fresh, transitions_.addFlag(label + ".fresh"));
    copy.set(Part::Identity, cast_.names.at(operation.id));
    store.addCopy(copy);
  }
  plane_.addCommands(transitions_);
  firstScriptCommand_ = static_cast<int>(system().commands.size());
  for (std::size_t step = 0; step < recording.steps.size(); ++step) {
    if (recording.steps[step].kind == Operation::Kind::Settle) continue;
    Draft draft;
    const Reply reply = perform(recording.steps[step], step, draft);
    commands_[step] = static_cast<int>(system().commands.size());
    transitions_.add({.reply = reply.error}, {.guard = 1}, draft);
  }
}

Reply ScriptSystem::perform(const Operation& operation, std::size_t step, Draft& draft) {
  const ApiServer& server = plane_.server;
  const Name name = cast_.names.at(operation.id);
  if (operation.kind == Operation::Kind::Get) {
    Reply reply = server.get(name);
    if (gets_.contains(step)) draft.set(copies_[operation.copy] = gets_.at(step), reply.object);
    return reply;
  }
  if (operation.kind == Operation::Kind::Delete) {
    const std::optional<Expr> uid =
        operation.copy.empty() ? std::nullopt : std::optional(copies_.at(operation.copy).uid());
    return server.remove(draft, name, {codeOf(operation.policy), uid});
  }
  if (operation.kind != Operation::Kind::Create) {
    const Record& saved = copies_.at(operation.copy);
    const Record copy = edited(saved, operation.edit, draft);
    return operation.kind == Operation::Kind::Update
               ? server.update(draft, name, copy, Section::Main)
               : server.patch(draft, name, copy, saved, operation.lock, Section::Main);
  }
  const RecordedObject& wanted = operation.created;
  Record copy = edited(plane_.store.live(name).mapped([](Expr) { return Expr(); }),
                       {.data = wanted.data, .immutable = wanted.immutable}, draft);
  for (const std::string& finalizer : wanted.finalizers) copy = edited(copy, {.addFinalizer = finalizer}, draft);
  for (const RecordedOwner& owner : wanted.owners) addOwner(copy, owner, draft);
  Reply reply = server.create(draft, name, copy);
  draft.setIf(reply.succeeded(), latestUids_.at(name), reply.object.uid());
  return reply;
}

Record ScriptSystem::edited(Record copy, const Edit& edit, Draft& draft) const {
  const Strings& strings = cast_.catalog.strings;
  if (edit.addFinalizer) setKeyed(copy, Part::Finalizer, strings.numberOf(*edit.addFinalizer), 1);
  if (edit.removeFinalizer) setKeyed(copy, Part::Finalizer, strings.numberOf(*edit.removeFinalizer), 0);
  if (edit.addOwner) addOwner(copy, *edit.addOwner, draft);
  if (edit.removeOwner) removeOwner(copy, cast_.names.at(*edit.removeOwner));
  if (edit.data) copy.set(dataSlot, strings.numberOf(*edit.data));
  if (edit.immutable) copy.set(immutableSlot, *edit.immutable);
  return copy;
}

void ScriptSystem::addOwner(Record& copy, const RecordedOwner& owner, Draft& draft) const {
  const Name name = cast_.names.at(owner.id);
  draft.overflowIf(appendOwner(copy, {name, latestUids_.at(name), owner.controller, owner.blocks}),
                   codeOf(Capacity::Shortage::References));
}

RecordedState ScriptSystem::observe(Interpreter& interpreter) const {
  const Catalog& catalog = cast_.catalog;
  RecordedState state;
  for (const auto& [id, name] : cast_.names) {
    const Record object = evaluate(plane_.store.live(name), interpreter);
    if (object.exists().isFalse()) continue;
    RecordedObject& seen = state[id];
    seen = {.terminating = object.terminating().isTrue(),
            .data = catalog.strings[object[dataSlot].constant()],
            .immutable = object[immutableSlot].isTrue()};
    for (const Slot slot : object.slots(Part::Finalizer)) {
      if (object[slot].isTrue()) seen.finalizers.insert(catalog.strings[slot.key]);
    }
    for (const Slot slot : object.slots(Part::Owner)) {
      const OwnerReference reference = referenceIn(object, slot);
      if (reference.uid.isTrue())
        seen.owners.insert({catalog.object(slot.key).label, reference.controller.isTrue(), reference.blocks.isTrue()});
    }
  }
  return state;
}

}  // namespace probate
