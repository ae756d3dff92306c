#include "counterexamples/replay/model_objects.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/kubernetes/metadata.h"
#include "model/lowering/processes.h"

namespace probate {
namespace {

std::string uidText(const LoweredModel& lowered, int uid) {
  if (uid == 0) return quote("");
  const Store& store = lowered.plane.store;
  for (const Name name : lowered.catalog().names()) {
    if (store.uids(name).contains(uid)) return "a UID of " + lowered.catalog().object(name).label;
  }
  return fmt::format("fresh value {}", uid - store.firstUid(store.freshValues()) + 1);
}

FieldValue valueOf(const LoweredModel& lowered, TypeTag type, int value) {
  switch (type) {
    case TypeTag::Bool: return value != 0;
    case TypeTag::String: return lowered.catalog().strings[value];
    case TypeTag::Error: return SymbolicValue{std::string(nameOf(errorWithCode(value))), value};
    case TypeTag::Ref: return SymbolicValue{value == 0 ? "nil" : lowered.catalog().object(value).label, value};
    case TypeTag::Uid: return SymbolicValue{uidText(lowered, value), value};
    case TypeTag::Int:
    case TypeTag::Event:
    case TypeTag::Policy: return std::int64_t{value};
    case TypeTag::Void:
    case TypeTag::Nil:
    case TypeTag::Copy:
    case TypeTag::List:
    case TypeTag::Tuple: break;
  }
  throw InternalError("a value of this type is not one number");
}

SymbolicValue listValueOf(const LoweredModel& lowered, const Record& record, int field) {
  std::vector<std::string> items;
  unsigned identity = 0;
  for (const int item : itemsOf(record, field)) {
    items.push_back(fieldText(valueOf(lowered, lowered.catalog().fields[field].type, item)));
    identity = identity * 1'000'003U + static_cast<unsigned>(item) + 1;
  }
  return {"[" + join(items, ", ") + "]", items.empty() ? 0 : static_cast<int>(identity << 1U | 1U)};
}

}  // namespace

ObjectKey keyOf(const Catalog& catalog, Name name) {
  return {catalog.object(name).space, catalog.object(name).name, {catalog.kindOf(name).name}};
}

std::vector<int> itemsOf(const Record& record, int field) {
  std::vector<int> items(record[{Part::Field, field}].constant());
  for (int at = 0; at < std::ssize(items); ++at) items[at] = record[{Part::Field, field, at + 1}].constant();
  return items;
}

Place placeOfCache(const LoweredModel& lowered, int process, Name name) {
  const CacheDeclaration* clause = cacheClauseOf(lowered, process, lowered.catalog().object(name).kind);
  return lowered.design.model.sources.placeOf(clause == nullptr ? lowered.processes[process].line
                                                                : clause->kindName.where.line);
}

std::optional<Object> objectOf(const LoweredModel& lowered, const Record& record) {
  if (record.exists().isFalse()) return std::nullopt;
  const Catalog& catalog = lowered.catalog();
  Object object{.uid = std::to_string(record.uid().constant()),
                .terminating = record.terminating().isTrue(),
                .generation = record[Part::Generation].constant(),
                .isEmptying = record[Part::Emptying].isTrue(),
                .isInGrace = record[Part::InGrace].isTrue()};
  std::vector<Slot> finalizers = record.slots(Part::Finalizer);
  std::stable_sort(finalizers.begin(), finalizers.end(), [&](Slot a, Slot b) {
    return record[a.as(Part::FinalizerPlace)].constant() < record[b.as(Part::FinalizerPlace)].constant();
  });
  for (const Slot slot : finalizers) {
    if (record[slot].isTrue()) object.finalizers.push_back(catalog.strings[slot.key]);
  }
  for (const Slot slot : record.slots(Part::Owner)) {
    const OwnerReference reference = referenceIn(record, slot);
    if (reference.uid.isFalse()) continue;
    object.owners.push_back({keyOf(catalog, slot.key), std::to_string(reference.uid.constant()),
                             reference.controller.isTrue(), reference.blocks.isTrue()});
  }
  for (const auto& [part, entries] :
       {std::pair(Part::Label, &object.labels), {Part::Annotation, &object.annotations}}) {
    for (const Slot slot : record.slots(part)) {
      if (record[slot].isTrue()) (*entries)[catalog.strings[slot.key]] = catalog.strings[record[slot].constant()];
    }
  }
  for (const Slot slot : record.slots(Part::Field)) {
    const FieldInfo& field = catalog.fields[slot.key];
    if (slot.isListItem()) continue;
    object.fields[field.path] =
        field.isList() ? listValueOf(lowered, record, slot.key) : valueOf(lowered, field.type, record[slot].constant());
  }
  return object;
}

std::string variableText(const LoweredModel& lowered, std::size_t variable, Interpreter& interpreter) {
  const auto oneText = [&](const Value& value, const Type& type) {
    if (!type.is(TypeTag::Copy)) return fieldText(valueOf(lowered, type.tag, interpreter.value(value.scalar)));
    const Name name = interpreter.value(value.record.name());
    return name == 0 ? "nil" : "a copy of " + lowered.catalog().object(name).label;
  };
  const Type& type = lowered.design.model.variables[lowered.variableOrigins[variable].first].type;
  if (!type.is(TypeTag::List)) return oneText(lowered.variables[variable], type);
  std::vector<std::string> items;
  for (const Value& item : lowered.variables[variable].items) {
    if (interpreter.holds(item.present)) items.push_back(oneText(item, type.elements[0]));
  }
  return "[" + join(items, ", ") + "]";
}

Run runAtStart(const LoweredModel& lowered) {
  const Catalog& catalog = lowered.catalog();
  const Model& model = lowered.design.model;
  Interpreter start(lowered.transitions.system);
  Run run{.path = model.sources.path()};
  for (const Name name : catalog.names()) {
    const KindInfo& kind = catalog.kindOf(name);
    RunObject& object = run.objects.emplace_back(
        RunObject{keyOf(catalog, name), catalog.object(name).label, kind.clusterScoped, kind.external});
    if (lowered.intendedOwners.contains(name)) {
      for (const Name owner : lowered.intendedOwners.at(name)) object.belongsTo.push_back(keyOf(catalog, owner));
    }
    if (const Name definition = catalog.definitionOf(catalog.object(name).kind); definition != 0)
      object.definition = keyOf(catalog, definition);
    object.place = model.sources.placeOf(catalog.object(name).line);
    object.atStart = objectOf(lowered, evaluate(lowered.live(name), start));
    for (const int field : kind.fields) object.fieldOrder.push_back(catalog.fields[field].path);
  }
  for (const int string : catalog.strings.all().values()) run.keyOrder[catalog.strings[string]] = string;
  for (std::size_t index = 0; index < lowered.variables.size(); ++index) {
    const auto [declared, holder] = lowered.variableOrigins[index];
    run.variablesAtStart.push_back({holder == noAgent ? "" : lowered.agents[holder].name,
                                    model.variables[declared].name.text, variableText(lowered, index, start)});
  }
  for (const Denial& denial : model.denials) {
    if (!denial.reason.empty())
      run.ruleReasons[model.sources.placeOf(denial.kindName.where.line).text()] = denial.reason;
  }
  return run;
}

}  // namespace probate
