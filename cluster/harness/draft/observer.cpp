#include "cluster/harness/draft/observer.h"

#include <algorithm>

#include "base/add_once.h"
#include "cluster/audit/data/well_known.h"

namespace probate::harness {
namespace {

using KeysByUid = std::map<std::string, ObjectKey>;

ObjectKey lastingKey(ObjectKey key, const Stored& object) {
  if (const std::string prefix = generatedPrefix(key, object); !prefix.empty()) key.name = prefix + "*";
  return key;
}

Ties tiesOf(const Stored& object, const KeysByUid& keys) {
  const std::vector<std::string> finalizers = finalizersOf(object);
  Ties ties{{finalizers.begin(), finalizers.end()}};
  for (const Owner& owner : referencesOf(object))
    ties.owners.insert(
        {keys.contains(owner.uid) ? keys.at(owner.uid) : owner.key, "", owner.isController, owner.blocks});
  return ties;
}

Ties without(Ties ties, const Ties& others) {
  for (const std::string& each : others.finalizers) ties.finalizers.erase(each);
  for (const Owner& each : others.owners) ties.owners.erase(each);
  return ties;
}

WriteShape shapeOf(const Step& step, const ObjectKey& key, const KeysByUid& keys) {
  WriteShape shape{step.operatorIndex.value(), step.verb, key, !step.before};
  if (infoOf(step.verb).deletes) {
    if (hasFinalizer(step.after, audit::foregroundFinalizer)) shape.policy = Policy::Foreground;
    if (hasFinalizer(step.after, audit::orphanFinalizer)) shape.policy = Policy::Orphan;
    return shape;
  }
  const Ties before = tiesOf(step.before, keys);
  const Ties after = step.after ? tiesOf(step.after, keys) : Ties{.owners = before.owners};
  shape.added = without(after, before);
  shape.removed = without(before, after);
  shape.isLocked = step.precondition == Precondition::Version;
  // A reference to an earlier object of the same name is replaced.
  for (const Owner& owner : step.before ? referencesOf(step.after) : std::vector<Owner>()) {
    const std::vector<Owner> old = referencesOf(step.before);
    if (keys.contains(owner.uid) && std::count(old.begin(), old.end(), owner) == 0)
      shape.added.owners.insert({keys.at(owner.uid), "", owner.isController, owner.blocks});
  }
  return shape;
}

}  // namespace

void Observer::learnFrom(const Outcome& outcome) {
  constexpr std::size_t mostSchedules = 1000;
  ++runs_;
  if (all_.schedules.size() < mostSchedules) addOnce(all_.schedules, outcome.schedule);
  all_.operators.resize(outcome.isGo.size());
  for (const auto& [index, kinds] : outcome.watched) {
    if (index < all_.operators.size()) all_.operators[index].informers.insert(kinds.begin(), kinds.end());
  }
  KeysByUid keys;
  std::set<ObjectKey> present;
  const auto note = [&](const ObjectKey& key, Origin origin, const Stored& object) {
    if (present.insert(key).second && ++runsWith_[key] == 1)
      all_.objects.push_back(
          {key, origin, origin == Origin::Applied || origin == Origin::Setup ? tiesOf(object, keys) : Ties()});
  };
  for (const auto& [key, object] : outcome.history.atStart) keys[uidOf(object)] = key;
  for (const auto& [key, object] : outcome.history.atStart) note(key, Origin::Setup, object);
  // By their keys, the applied objects as they are.
  std::map<ObjectKey, Stored> applied;
  for (const Step& step : outcome.history.steps) {
    if (step.revision == 0) continue;
    const ObjectKey key = lastingKey(step.target, step.after ? step.after : step.before);
    if (step.after) keys[uidOf(step.after)] = key;
    const bool isApplied = applied.contains(key) || (step.by.role == Role::Actor && !step.before);
    const Origin maker = step.operatorIndex && !step.before ? Origin::Operator : Origin::Kubernetes;
    note(key, isApplied ? Origin::Applied : maker, step.after);
    if (step.operatorIndex) {
      const auto [entry, isNew] = indices_.try_emplace(shapeOf(step, key, keys), all_.writes.size());
      if (isNew) all_.writes.push_back({entry->first});
      if (isNew && outcome.isGo[*step.operatorIndex] && !step.name.name.empty())
        unlocated_.push_back({entry->second, outcome.schedule, step.name});
      ObservedWrite& write = all_.writes[entry->second];
      for (const std::string& path : step.before&& step.after && !infoOf(step.verb).deletes
                                         ? changedPaths(*step.before, *step.after)
                                         : std::vector<std::string>())
        write.otherChanges.insert(path);
      write.isOnlyInDeletion =
          write.isOnlyInDeletion && std::any_of(applied.begin(), applied.end(), [](const auto& each) {
            return !each.second || isBeingDeleted(each.second);
          });
    }
    if (isApplied) applied[key] = step.after;
  }
}

std::vector<Observer::Sighting> Observer::takeUnlocated() {
  constexpr std::size_t mostLines = 40;
  std::vector<Sighting> taken;
  for (Sighting& each : std::exchange(unlocated_, {})) {
    const bool isDue = recurs(all_.writes[each.write].target) && located_ < mostLines;
    located_ += isDue ? 1 : 0;
    (isDue ? taken : unlocated_).push_back(std::move(each));
  }
  return taken;
}

void Observer::noteLine(const Sighting& sighting, const Place& place, const std::string& code) {
  all_.writes[sighting.write].place = place;
  all_.writes[sighting.write].code = code;
}

Observations Observer::observations() const {
  Observations kept = all_;
  std::erase_if(kept.objects, [this](const ObservedObject& each) { return !recurs(each.key); });
  std::erase_if(kept.writes, [this](const ObservedWrite& each) { return !recurs(each.target); });
  return kept;
}

}  // namespace probate::harness
