#include "cluster/harness/run/user.h"

#include "base/json_access.h"
#include "cluster/sandbox/object_json.h"

namespace probate::harness {
namespace {

Step usersStep(Verb verb, const ObjectKey& key, const Place& place = {}) {
  return {{"user", Role::Actor}, verb, key, place};
}

bool isHeldByThirdParty(const Stored& object) { return hasFinalizer(object, thirdPartyFinalizer); }

Json optionsFor(ActionKind kind) {
  Policy policy = Policy::Background;
  if (kind == ActionKind::DeleteForeground) policy = Policy::Foreground;
  if (kind == ActionKind::DeleteOrphan) policy = Policy::Orphan;
  return {{"propagationPolicy", nameOf(policy)}};
}

}  // namespace

std::string appliedName(const Manifest& manifest) { return keyOf(manifest.object).text(); }

Stored User::own(const ObjectKey& key) const {
  Stored object = store_.find(key);
  return object && created_.contains(key) && created_.at(key).uid == uidOf(object) ? object : nullptr;
}

bool User::hasObjects() const {
  return std::any_of(created_.begin(), created_.end(), [this](const auto& entry) { return own(entry.first); });
}

bool User::isThirdPartyHolding() const {
  return std::any_of(store_.objects().begin(), store_.objects().end(),
                     [](const auto& entry) { return isHeldByThirdParty(entry.second); });
}

// Nobody else writes between the look at the store and the patch, so a whole list is as careful as a locked update.
Write User::finalizerWrite(const ObjectKey& key, bool adds) const {
  std::vector<std::string> finalizers = finalizersOf(store_.find(key));
  std::erase(finalizers, thirdPartyFinalizer);
  if (adds) finalizers.emplace_back(thirdPartyFinalizer);
  return {{{"third-party", Role::Actor}, Verb::Patch, key},
          jsonRequest("PATCH", api_.pathOf(key), {{"metadata", {{"finalizers", finalizers}}}})};
}

// As `kubectl apply` does, it sends what differs from the manifest that was last applied.
std::vector<Write> User::editWrites(const Action& action) const {
  if (action.edit >= std::ssize(manifests_.edits)) return {};
  const Manifest& edit = manifests_.edits[action.edit];
  const ObjectKey key = keyOf(edit.object);
  if (!own(key)) return {};
  const Json patch = mergePatch(*created_.at(key).manifest, edit.object);
  if (patch.empty()) return {};
  return {{usersStep(Verb::Patch, key, edit.place),
           strictly(jsonRequest("PATCH", api_.pathOf(key, textAt(edit.object, {"apiVersion"})), patch))}};
}

std::vector<Write> User::writesFor(const Action& action, const std::vector<ObjectKey>& made) const {
  std::vector<const Manifest*> applied;
  for (const Manifest& each : manifests_.applied) {
    if (follower_ != nullptr && follower_->startsWithout(keyOf(each.object))) continue;
    if (action.target.empty() || action.target == appliedName(each)) applied.push_back(&each);
  }
  const auto isLive = [](const Stored& object) { return object && !isBeingDeleted(object); };
  const auto dependent = std::find_if(made.begin(), made.end(), [&](const ObjectKey& key) {
    return isLive(store_.find(key)) && api_.find(key.kind) != nullptr &&
           stableName(key, store_.find(key)) == action.target;
  });

  std::vector<Write> writes;
  switch (action.kind) {
    case ActionKind::Create:
      for (const Manifest* each : applied) {
        const ObjectKey key = keyOf(each->object);
        if (!created_.empty() && (store_.find(key) || isBeingDeleted(store_.find({"", key.space, {"Namespace"}}))))
          continue;
        writes.push_back({usersStep(Verb::Create, key, each->place), strictly(api_.creation(each->object))});
      }
      break;
    case ActionKind::Edit: return editWrites(action);
    case ActionKind::Act:
      if (std::optional<Write> write = follower_ != nullptr ? follower_->writeFor(action.target) : std::nullopt)
        writes.push_back(std::move(*write));
      break;
    case ActionKind::Delete:
    case ActionKind::DeleteForeground:
    case ActionKind::DeleteOrphan:
      for (const Manifest* each : applied) {
        const ObjectKey key = keyOf(each->object);
        if (isLive(own(key)))
          writes.push_back({usersStep(Verb::Delete, key, each->place), api_.deletion(key, optionsFor(action.kind))});
      }
      break;
    case ActionKind::DeleteDependent:
      if (dependent != made.end())
        writes.push_back({usersStep(Verb::Delete, *dependent), api_.deletion(*dependent, optionsFor(action.kind))});
      break;
    case ActionKind::DeleteNamespace:
      // An operator cannot outlive its Lease. Kubernetes' own namespaces cannot be deleted.
      if (const ObjectKey key{"", action.target.empty() ? manifests_.space : action.target, {"Namespace"}};
          isLive(store_.find(key)) && !isKubernetesOwn(key.name) && !store_.hasLeaseIn(key.name))
        writes.push_back({usersStep(Verb::Delete, key), api_.deletion(key, optionsFor(action.kind))});
      break;
    case ActionKind::AddFinalizer:
      for (const Manifest* each : applied) {
        const ObjectKey key = keyOf(each->object);
        if (isLive(own(key)) && !isHeldByThirdParty(own(key))) writes.push_back(finalizerWrite(key, true));
      }
      if (dependent != made.end() && !isHeldByThirdParty(store_.find(*dependent)))
        writes.push_back(finalizerWrite(*dependent, true));
      break;
    case ActionKind::RemoveFinalizer:
      for (const auto& [key, object] : store_.objects()) {
        if (isHeldByThirdParty(object)) writes.push_back(finalizerWrite(key, false));
      }
      break;
  }
  return writes;
}

void User::note(const Step& step, const Action& action) {
  if (step.reply != ErrorCode::None) return;
  if (action.kind == ActionKind::Edit) created_.at(step.target).manifest = &manifests_.edits[action.edit].object;
  for (const Manifest& each : manifests_.applied) {
    if (action.kind == ActionKind::Create && keyOf(each.object) == step.target)
      created_[step.target] = {uidOf(step.after), &each.object};
  }
}

}  // namespace probate::harness
