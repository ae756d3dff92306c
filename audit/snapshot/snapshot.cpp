#include "audit/snapshot/snapshot.h"

#include <tuple>

#include "audit/data/well_known.h"

namespace probate::audit {
namespace {

/// Of two copies of one version, the one with managedFields says more.
bool isLater(const Object& a, const Object& b) {
  const auto rank = [](const Object& object) {
    return std::tuple(object.version, object.created, object.deletion.has_value(), object.managers.size());
  };
  return rank(a) > rank(b);
}

template <typename Part>
std::span<const Object> having(std::span<const Object> objects, Part part, const std::string& value) {
  const auto first =
      std::partition_point(objects.begin(), objects.end(), [&](const Object& each) { return each.key.*part < value; });
  return {first,
          std::partition_point(first, objects.end(), [&](const Object& each) { return each.key.*part == value; })};
}

}  // namespace

Snapshot::Snapshot(std::vector<Dump> dumps, const std::vector<std::string>& completeKinds) {
  for (const std::string& kind : completeKinds) completeKinds_.insert(lowerCase(kind));
  for (const Dump& dump : dumps) {
    if (dump.form == Dump::Form::List) noteList(dump.objects);
    if (dump.form == Dump::Form::Loose) noteLoose(dump.objects);
  }
  keepLatest(dumps);
  for (const Object& object : objects_) {
    latest_ = std::max(latest_, object.latest);
    // A manifest may leave its namespace out.
    if (!object.key.space.empty()) clusterScoped_[object.key.kind] = false;
    if (object.key.space.empty() && !object.uid.empty()) clusterScoped_.try_emplace(object.key.kind, true);
  }
}

// One `kubectl get` gives its kinds one after another, each from the same namespaces. A list that is not so was put
// together, and speaks only of the namespaces in which it has a kind.
void Snapshot::noteList(const std::vector<Object>& objects) {
  std::set<Kind> kinds;
  std::set<std::string> spaces;
  bool isOneCommands = true;
  const ObjectKey* previous = nullptr;
  for (const Object& object : objects) {
    const ObjectKey& key = object.key;
    const bool startsKind = previous == nullptr || previous->kind != key.kind;
    if (startsKind && !kinds.insert(key.kind).second) isOneCommands = false;
    if (startsKind || previous->space != key.space) {
      listed_.emplace(key.kind, key.space);
      if (!key.space.empty()) spaces.insert(key.space);
    }
    previous = &key;
  }
  if (isOneCommands && spaces.size() > 1) listedEverywhere_.merge(kinds);
}

// An object by itself was asked for by name, and says nothing of others of its kind.
void Snapshot::noteLoose(const std::vector<Object>& objects) {
  const ObjectKey& first = objects.front().key;
  if (std::all_of(objects.begin(), objects.end(), [&](const Object& each) { return each.key == first; })) {
    alone_[{first.kind, first.space}].insert(first.name);
    return;
  }
  for (const Object& object : objects) streamed_.emplace(object.key.kind, object.key.space);
}

void Snapshot::keepLatest(std::vector<Dump>& dumps) {
  std::vector<Object*> all;
  for (Dump& dump : dumps) {
    for (Object& object : dump.objects) all.push_back(&object);
  }
  std::stable_sort(all.begin(), all.end(), [](const Object* a, const Object* b) {
    const auto order = a->key <=> b->key;
    return std::is_eq(order) ? isLater(*a, *b) : std::is_lt(order);
  });
  objects_.reserve(all.size());
  for (Object* object : all) {
    if (objects_.empty() || objects_.back().key != object->key) objects_.push_back(std::move(*object));
  }
}

std::span<const Object> Snapshot::inNamespace(const std::string& space) const {
  return having(objects_, &ObjectKey::space, space);
}

std::span<const Object> Snapshot::named(const std::string& space, const std::string& name) const {
  return having(inNamespace(space), &ObjectKey::name, name);
}

std::optional<Index> Snapshot::find(const ObjectKey& key) const {
  const auto found =
      std::partition_point(objects_.begin(), objects_.end(), [&](const Object& each) { return each.key < key; });
  return found != objects_.end() && found->key == key ? std::optional(indexOf(*found)) : std::nullopt;
}

std::optional<bool> Snapshot::isClusterScoped(const Kind& kind) const {
  if (const std::optional<bool> known = isBuiltInClusterScoped(kind)) return known;
  const auto found = clusterScoped_.find(kind);
  return found == clusterScoped_.end() ? std::nullopt : std::optional(found->second);
}

Snapshot::Coverage Snapshot::coverageOf(const Kind& kind, Index dependent) const {
  const ObjectKey& key = objects_[dependent].key;
  const KindIn wanted(kind, isClusterScoped(kind).value_or(false) ? "" : key.space);
  if (listed_.contains(wanted) || completeKinds_.contains(lowerCase(kind.name)) ||
      completeKinds_.contains(lowerCase(kind.name + "." + kind.group)))
    return Coverage::Listed;
  const auto others = alone_.find(wanted);
  const auto own = alone_.find({key.kind, key.space});
  const bool isFileForEach =
      others != alone_.end() && others->second.size() > 1 && own != alone_.end() && own->second.contains(key.name);
  const bool isOfAllNamespaces = listedEverywhere_.contains(kind) && listedEverywhere_.contains(key.kind);
  return isFileForEach || isOfAllNamespaces || streamed_.contains(wanted) ? Coverage::Inferred : Coverage::None;
}

}  // namespace probate::audit
