#include "cluster/replay/object_mapping.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/kubernetes/metadata.h"

namespace probate {

ObjectMapping::ObjectMapping(const LoweredModel& lowered, const Sandbox& sandbox) : catalog_(lowered.catalog()) {
  for (const ObjectInfo& object : catalog_.objects)
    addresses_.push_back(sandbox.address(catalog_.kinds[object.kind].name, object.space, object.name,
                                         catalog_.kinds[object.kind].isOptedInto));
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

Json ObjectMapping::fieldValue(int field, int value) const {
  switch (catalog_.fields[field].type) {
    case TypeTag::Bool: return true;
    case TypeTag::String: return catalog_.strings[value];
    case TypeTag::Uid: return realUid(value);
    case TypeTag::Ref:
      return catalog_.fields[field].path == "spec.claim" ? address(value).name : catalog_.describe(value);
    default: return value;
  }
}

SandboxObject ObjectMapping::realOf(const Record& record) const {
  SandboxObject object{.uid = realUid(record.uid().constant()), .terminating = record.terminating().isTrue()};
  for (const auto& [slot, value] : record) {
    if (!slot.isContent() || value.isFalse()) continue;
    if (slot.part == Part::Finalizer) object.finalizers.push_back(catalog_.strings[slot.key]);
    if (slot.part == Part::Label) object.labels[catalog_.strings[slot.key]] = catalog_.strings[value.constant()];
    if (slot.part == Part::Annotation)
      object.annotations[catalog_.strings[slot.key]] = catalog_.strings[value.constant()];
    if (slot.part == Part::Field)
      object.fields[catalog_.fields[slot.key].path] = fieldValue(slot.key, value.constant());
    if (slot.part != Part::Owner) continue;
    const OwnerReference reference = referenceIn(record, slot);
    object.owners.push_back(
        {address(slot.key), realUid(value.constant()), reference.controller.isTrue(), reference.blocks.isTrue()});
    object.owners.back().owner.space.clear();
  }
  const auto placeOf = [&](const std::string& finalizer) {
    return record[{Part::FinalizerPlace, catalog_.strings.numberOf(finalizer)}].constant();
  };
  std::stable_sort(object.finalizers.begin(), object.finalizers.end(),
                   [&](const std::string& a, const std::string& b) { return placeOf(a) < placeOf(b); });
  return object;
}

std::optional<SandboxObject> ObjectMapping::presentIn(const Record& record) const {
  return record.exists().isTrue() ? std::optional(realOf(record)) : std::nullopt;
}

SandboxObject ObjectMapping::comparable(SandboxObject object) const {
  object.version.clear();
  object.generation = 0;
  std::sort(object.finalizers.begin(), object.finalizers.end());
  std::sort(object.owners.begin(), object.owners.end());
  // Clusters put labels and annotations of their own on namespaces.
  const auto isUnknown = [this](const auto& entry) { return !modelsStrings_.contains(entry.first); };
  std::erase_if(object.labels, isUnknown);
  std::erase_if(object.annotations, isUnknown);
  return object;
}

bool ObjectMapping::matches(const Record& record, const std::optional<SandboxObject>& real) const {
  const std::optional<SandboxObject> modelled = presentIn(record);
  return modelled && real ? comparable(*modelled) == comparable(*real) : !modelled && !real;
}

std::string ObjectMapping::describe(const Record& record) const { return describe(presentIn(record)); }

std::string ObjectMapping::describe(const std::optional<SandboxObject>& real) const {
  if (!real) return "absent";
  constexpr std::size_t uidShown = 8;
  const SandboxObject object = comparable(*real);
  std::vector<std::string> parts = {"uid " + object.uid.substr(0, uidShown)};
  if (object.terminating) parts.emplace_back("Terminating");
  for (const std::string& finalizer : object.finalizers) parts.push_back("finalizer " + finalizer);
  for (const SandboxOwner& each : object.owners) {
    parts.push_back(fmt::format("owner {} {} (uid {}{}{})", each.owner.kind, each.owner.name,
                                each.uid.substr(0, uidShown), each.controller ? ", controller" : "",
                                each.blocks ? ", blocking" : ""));
  }
  for (const auto& [key, value] : object.labels) parts.push_back(fmt::format("label {}={}", key, value));
  for (const auto& [key, value] : object.annotations) parts.push_back(fmt::format("annotation {}={}", key, value));
  for (const auto& [path, value] : object.fields) parts.push_back(fmt::format("{} = {}", path, value.dump()));
  return join(parts, ", ");
}

}  // namespace probate
