#include "cluster/replay/object_mapping.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cluster/sandbox/object_json.h"

namespace probate {

ObjectMapping::ObjectMapping(const LoweredModel& lowered, const Sandbox& sandbox)
    : lowered_(lowered), catalog_(lowered.catalog()) {
  for (const Name name : catalog_.names()) {
    const ObjectKey key = keyOf(catalog_, name);
    realKeys_[key] = sandbox.keyFor(key.kind.name, key.space, key.name, catalog_.kindOf(name).isOptedInto);
  }
  for (const int string : catalog_.strings.all().values()) modelsStrings_.insert(catalog_.strings[string]);
}

std::vector<Name> ObjectMapping::realNames() const {
  std::vector<Name> names = catalog_.names();
  std::erase_if(names, [this](Name name) { return !isReal(name); });
  return names;
}

std::string ObjectMapping::realUid(int uid) const {
  if (uid == 0) return "";
  return uids_.contains(uid) ? uids_.at(uid) : fmt::format("outside-{}", uid);
}

std::string ObjectMapping::realText(int string) const {
  const int uid = catalog_.uidSpelledBy(string);
  return uid == 0 ? catalog_.strings[string] : realUid(uid);
}

FieldValue ObjectMapping::fieldValue(int field, int value) const {
  switch (catalog_.fields[field].type) {
    case TypeTag::Bool: return value != 0;
    case TypeTag::String: return realText(value);
    case TypeTag::Uid: return realUid(value);
    case TypeTag::Ref:
      if (value == 0) return std::string();
      return catalog_.fields[field].path == "spec.claim" ? realKey(value).name : catalog_.describe(value);
    case TypeTag::Int:
    case TypeTag::Error:
    case TypeTag::Event:
    case TypeTag::Policy: return std::int64_t{value};
    case TypeTag::Void:
    case TypeTag::Nil:
    case TypeTag::Copy:
    case TypeTag::List:
    case TypeTag::Tuple: break;
  }
  throw InternalError("a field of this type is not one number");
}

Object ObjectMapping::realOf(Record record) const {
  // A copy that the code has built has content, though it does not exist yet.
  record.set(Part::Exists, 1);
  Object object = objectOf(lowered_, record).value();
  object.uid = realUid(record.uid().constant());
  for (Owner& owner : object.owners) {
    owner.key = asOwner(realKeys_.at(owner.key));
    owner.uid = realUid(std::stoi(owner.uid));
  }
  object.fields.clear();
  for (const Slot slot : record.slots(Part::Field)) {
    const FieldInfo& field = catalog_.fields[slot.key];
    const int value = record[slot].constant();
    if (value == 0 || value == field.byDefault || slot.isListItem()) continue;
    Json items = Json::array();
    for (const int item : field.isList() ? itemsOf(record, slot.key) : std::vector<int>())
      items.push_back(fieldJson(fieldValue(slot.key, item)));
    object.fields[field.byDefault == 0 ? field.path : secretTypePath] =
        field.isList() ? SymbolicValue{items.dump(), 1} : fieldValue(slot.key, value);
  }
  for (const auto& [part, entries] :
       {std::pair(Part::Label, &object.labels), {Part::Annotation, &object.annotations}}) {
    for (const Slot slot : record.slots(part)) {
      if (record[slot].isTrue()) (*entries)[catalog_.strings[slot.key]] = realText(record[slot].constant());
    }
  }
  return object;
}

std::optional<Object> ObjectMapping::presentIn(const Record& record) const {
  return record.exists().isTrue() ? std::optional(realOf(record)) : std::nullopt;
}

Object ObjectMapping::comparable(Object object) const {
  object.version.clear();
  object.generation = 0;
  object.isEmptying = object.isInGrace = false;
  std::sort(object.finalizers.begin(), object.finalizers.end());
  std::sort(object.owners.begin(), object.owners.end(), [](const Owner& a, const Owner& b) {
    return std::tie(a.key.kind.group, a.key.kind.name, a) < std::tie(b.key.kind.group, b.key.kind.name, b);
  });
  // Clusters put labels and annotations of their own on namespaces.
  const auto isUnknown = [this](const auto& entry) { return !modelsStrings_.contains(entry.first); };
  std::erase_if(object.labels, isUnknown);
  std::erase_if(object.annotations, isUnknown);
  return object;
}

bool ObjectMapping::matches(const Record& record, const std::optional<Object>& real) const {
  const std::optional<Object> modelled = presentIn(record);
  return modelled && real ? comparable(*modelled) == comparable(*real) : !modelled && !real;
}

std::string ObjectMapping::describe(const Record& record) const { return describe(presentIn(record)); }

std::string ObjectMapping::describe(const std::optional<Object>& real) const {
  if (!real) return "absent";
  constexpr std::size_t uidShown = 8;
  const Object object = comparable(*real);
  std::vector<std::string> parts = {"uid " + object.uid.substr(0, uidShown)};
  if (object.terminating) parts.emplace_back("Terminating");
  for (const std::string& finalizer : object.finalizers) parts.push_back("finalizer " + finalizer);
  for (const Owner& each : object.owners) {
    parts.push_back(fmt::format("owner {} {} (uid {}{}{})", each.key.kind.name, each.key.name,
                                each.uid.substr(0, uidShown), each.isController ? ", controller" : "",
                                each.blocks ? ", blocking" : ""));
  }
  for (const auto& [key, value] : object.labels) parts.push_back(fmt::format("label {}={}", key, value));
  for (const auto& [key, value] : object.annotations) parts.push_back(fmt::format("annotation {}={}", key, value));
  for (const auto& [path, value] : object.fields)
    parts.push_back(fmt::format("{} = {}", path, fieldJson(value).dump()));
  return join(parts, ", ");
}

}  // namespace probate
