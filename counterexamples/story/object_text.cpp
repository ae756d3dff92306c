#include "counterexamples/story/object_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "model/kubernetes/metadata.h"

namespace probate {
namespace {

std::string ownerText(const LoweredModel& lowered, const Record& object, Slot slot) {
  const OwnerReference reference = referenceIn(object, slot);
  std::string text = lowered.catalog().object(slot.key).label;
  if (reference.controller.isTrue()) return text + " (controller)";
  return reference.blocks.isTrue() ? text + " (blocking)" : text;
}

bool isAssignable(Slot slot) { return slot.isContent() && slot.part >= Part::Label; }

std::string creationText(const LoweredModel& lowered, const Record& object) {
  std::vector<std::string> owners;
  for (const Slot slot : object.slots(Part::Owner)) {
    if (object[slot].isTrue()) owners.push_back(ownerText(lowered, object, slot));
  }
  std::vector<std::string> parts = {"created", owners.empty() ? "with no owner" : "owned by " + enumerate(owners)};
  for (const std::string& finalizer : finalizersOf(lowered, object)) parts.push_back("finalizer " + finalizer);
  for (const auto& [slot, value] : object) {
    if (isAssignable(slot) && value.isTrue()) parts.push_back(assignmentText(lowered, slot, value));
  }
  return join(parts, ", ");
}

std::string ownerChangeText(const LoweredModel& lowered, const Record& before, const Record& after, Slot slot) {
  const std::string& label = lowered.catalog().object(slot.key).label;
  if (after[slot].isFalse()) return fmt::format("owner {} removed", label);
  if (before[slot].isFalse()) return fmt::format("owner {} added", ownerText(lowered, after, slot));
  if (before[slot] != after[slot]) return fmt::format("owner {} now has another UID", label);
  if (before[slot.as(Part::OwnerBlocks)].isTrue() && after[slot.as(Part::OwnerBlocks)].isFalse())
    return "no longer blocks its owner " + label;
  return "owner is now " + ownerText(lowered, after, slot);
}

std::string editText(const LoweredModel& lowered, const Record& before, const Record& after) {
  std::vector<std::string> parts;
  for (const auto& [slot, value] : after) {
    if (!slot.isContent()) continue;
    const auto differs = [&, slot = slot](Part part) { return before[slot.as(part)] != after[slot.as(part)]; };
    if (slot.part == Part::Owner &&
        (differs(Part::Owner) || differs(Part::OwnerIsController) || differs(Part::OwnerBlocks))) {
      parts.push_back(ownerChangeText(lowered, before, after, slot));
    } else if (slot.part == Part::Finalizer && value != before[slot]) {
      parts.push_back(
          fmt::format("finalizer {} {}", lowered.catalog().strings[slot.key], value.isTrue() ? "added" : "removed"));
    } else if (isAssignable(slot) && value != before[slot]) {
      parts.push_back(assignmentText(lowered, slot, value));
    }
  }
  if (parts.empty() &&
      differIn(before, after, [](Slot slot) { return slot.isFinalizerPart() && slot.manager == 0; }).isTrue())
    parts.emplace_back("its finalizers change places");
  if (before[Part::Emptying] != after[Part::Emptying]) parts.emplace_back("found empty");
  return parts.empty() ? "only its field managers change" : join(parts, ", ");
}

}  // namespace

Record evaluate(const Record& record, Interpreter& interpreter) {
  return record.mapped([&](Expr value) { return interpreter.value(value); });
}

std::string valueText(const LoweredModel& lowered, TypeTag type, int value) {
  switch (type) {
    case TypeTag::Bool: return value != 0 ? "true" : "false";
    case TypeTag::String: return quote(lowered.catalog().strings[value]);
    case TypeTag::Error: return std::string(errorNames.at(value));
    case TypeTag::Ref: return value == 0 ? "nil" : lowered.catalog().object(value).label;
    case TypeTag::Uid:
      for (const Name name : lowered.catalog().names()) {
        if (value != 0 && lowered.plane.store.uids(name).contains(value))
          return "a UID of " + lowered.catalog().object(name).label;
      }
      return value == 0 ? "\"\""
                        : fmt::format("fresh value {}",
                                      value - lowered.plane.store.firstUid(lowered.plane.store.freshValues()) + 1);
    default: return std::to_string(value);
  }
}

std::string assignmentText(const LoweredModel& lowered, Slot slot, Expr value) {
  const TypeTag type = slot.part == Part::Field ? lowered.catalog().fields[slot.key].type : TypeTag::String;
  return fmt::format("{} = {}", lowered.plane.store.describe(slot), valueText(lowered, type, value.constant()));
}

std::string variableText(const LoweredModel& lowered, std::size_t variable, Interpreter& interpreter) {
  const auto oneText = [&](const Value& value, const Type& type) {
    if (!type.is(TypeTag::Copy)) return valueText(lowered, type.tag, interpreter.value(value.scalar));
    const Name name = interpreter.value(value.record.name());
    return name == 0 ? "nil" : "a copy of " + lowered.catalog().object(name).label;
  };
  const Type& type = lowered.design.model.variables[variable].type;
  if (!type.is(TypeTag::List)) return oneText(lowered.variables[variable], type);
  std::vector<std::string> items;
  for (const Value& item : lowered.variables[variable].items) {
    if (interpreter.holds(item.present)) items.push_back(oneText(item, type.elements[0]));
  }
  return "[" + join(items, ", ") + "]";
}

std::vector<std::string> finalizersOf(const LoweredModel& lowered, const Record& object) {
  std::vector<std::string> names;
  for (const Slot slot : object.slots(Part::Finalizer)) {
    if (object[slot].isTrue()) names.push_back(lowered.catalog().strings[slot.key]);
  }
  return names;
}

ObjectView stateOf(const LoweredModel& lowered, Name name, Interpreter& interpreter) {
  const Catalog& catalog = lowered.catalog();
  ObjectView state{catalog.object(name).label, catalog.describe(name)};
  if (!interpreter.holds(lowered.live(name).exists())) return state;
  const Record object = evaluate(lowered.live(name), interpreter);
  state.exists = true;
  state.terminating = object.terminating().isTrue();
  state.finalizers = finalizersOf(lowered, object);
  for (const Slot slot : object.slots(Part::Owner)) {
    if (object[slot].isFalse()) continue;
    const OwnerReference reference = referenceIn(object, slot);
    const Record& owner = lowered.live(slot.key);
    const bool isThere = interpreter.holds(owner.exists()) && object[slot] == interpreter.value(owner.uid());
    state.owners.push_back(
        {catalog.object(slot.key).label, reference.controller.isTrue(), reference.blocks.isTrue(), !isThere});
  }
  if (lowered.intendedOwners.contains(name)) {
    for (const Name owner : lowered.intendedOwners.at(name)) state.belongsTo.push_back(catalog.object(owner).label);
  }
  for (const auto& [slot, value] : object) {
    if (isAssignable(slot) && value.isTrue()) state.values.push_back(assignmentText(lowered, slot, value));
  }
  return state;
}

std::string terminatingText(const LoweredModel& lowered, const Record& object) {
  std::vector<std::string> holders = finalizersOf(lowered, object);
  if (object[Part::Emptying].isTrue()) holders.emplace_back("what is in it");
  if (object[Part::InGrace].isTrue()) holders.emplace_back("its grace period");
  return "Terminating, held by " + enumerate(holders);
}

std::string changeText(const LoweredModel& lowered, Name name, const Record& before, const Record& after,
                       bool byDelete) {
  if (before == after) return "no change";
  if (before.exists().isFalse()) return creationText(lowered, after);
  if (after.exists().isTrue()) return byDelete ? terminatingText(lowered, after) : editText(lowered, before, after);
  std::string gone = lowered.catalog().object(name).label + " is gone";
  const std::vector<std::string> finalizers = finalizersOf(lowered, before);
  if (byDelete || finalizers.empty()) return gone;
  return finalizers.size() == 1 ? "last finalizer removed, " + gone
                                : fmt::format("finalizers {} removed, {}", enumerate(finalizers), gone);
}

}  // namespace probate
