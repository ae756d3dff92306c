#include "audit/log/history.h"

#include <utility>

#include "audit/data/well_known.h"

namespace probate::audit {

std::vector<History::Entry> History::existingIn(const std::string& space, const std::string& resource) const {
  std::vector<Entry> entries;
  for (auto each = existing_.lower_bound({space, resource});
       each != existing_.end() && each->first.first == space && (resource.empty() || each->first.second == resource);
       ++each) {
    for (const auto& member : each->second) entries.push_back(member.second);
  }
  // Addresses differ from run to run.
  std::sort(entries.begin(), entries.end(), [](Entry a, Entry b) { return a->first < b->first; });
  return entries;
}

void History::setExists(Entry entry, bool exists) {
  const auto group = existing_.try_emplace({entry->first.space, entry->first.resource}).first;
  if (exists) {
    group->second.emplace(&entry->second, entry);
  } else {
    group->second.erase(&entry->second);
  }
  if (group->second.empty()) existing_.erase(group);
}

ObjectKey History::keyOf(const Target& target) const {
  std::string kind(builtInKindOf(target.group, target.resource));
  if (kind.empty()) {
    const auto learnt = kindNames_.find({target.group, target.resource});
    kind = learnt == kindNames_.end() ? target.resource : learnt->second;
  }
  return {target.space, target.name, {kind, target.group}};
}

void History::take(const Request& request) {
  end_ = std::max(end_, request.ended);
  const Deed deed{request.place, request.ended, &*callers_.insert(request.caller).first, request.method, ++turns_};
  showsCollector_ = showsCollector_ || request.caller.name.ends_with(":generic-garbage-collector");
  if (request.outcome > Request::Outcome::Removed) {
    takeFailure(request, deed);
  } else if (!request.target.name.empty()) {
    takeSuccess(request, deed);
  } else {
    deleteUnnamed(request, deed);
  }
  for (; graves_.size() > rememberedRemovals; graves_.pop_front()) {
    Track& track = graves_.front()->second;
    if (--track.graves > 0 || track.exists()) continue;
    close(track);
    tracks_.erase(graves_.front());
  }
}

// A deletecollection that does not say which. It is safer to lose sight of a Secret than to call it leaked.
void History::deleteUnnamed(const Request& request, const Deed& deed) {
  for (const Entry entry : existingIn(request.target.space, request.target.resource)) {
    if (entry->first.group == request.target.group) noteDeletion(entry, request, deed);
  }
}

void History::takeFailure(const Request& request, const Deed& deed) {
  auto entry = tracks_.find(request.target);
  const Life* life = entry != tracks_.end() ? entry->second.life.get() : nullptr;
  if (life != nullptr && life->removed && !life->isRemovalPresumed) life = nullptr;
  if (request.outcome == Request::Outcome::NotFound) {
    if (life != nullptr && request.began > life->lastSeen) remove(entry, deed, true);
    return;
  }
  const bool isKnownTerminating = life != nullptr && life->deletionBegan && !life->removed;
  if (request.outcome == Request::Outcome::MetExisting && !isKnownTerminating) return;
  if (entry == tracks_.end()) {
    entry = tracks_.try_emplace(request.target).first;
    bury(entry);
  }
  for (BlockedCreates& blocked : entry->second.blockedCreates) {
    if (blocked.isOf(deed)) return blocked.failsAgain(deed);
  }
  entry->second.blockedCreates.emplace_back(keyOf(request.target), deed, life);
}

void History::takeSuccess(const Request& request, const Deed& deed) {
  const Entry entry = tracks_.try_emplace(request.target).first;
  Track& track = entry->second;
  const SharedLife before = track.life;
  if (!findLife(entry, request, deed)) return;
  Life& life = *track.life;
  life.lastSeen = std::max(life.lastSeen, request.ended);
  if (request.method == Method::Get) life.read = deed;
  update(track, request, deed);
  for (BlockedCreates& blocked : track.blockedCreates) {
    if (request.creates) blocked.succeeds(deed, before.get());
  }
  if (request.creates && before) noteRecreation(entry, before);
  noteDeletion(entry, request, deed);
}

bool History::findLife(Entry entry, const Request& request, const Deed& deed) {
  Track& track = entry->second;
  if (Life* life = track.life.get()) {
    const bool isKnownOther = !request.uid.empty() && !life->uid.empty() && request.uid != life->uid;
    const bool isOlder = request.version() != 0 ? request.version() < life->version : request.ended < life->lastSeen;
    const bool isRecent = request.ended < life->lastSeen + std::chrono::minutes(1);
    if (isKnownOther || request.creates) {
      if ((isOlder && isRecent) || (!isKnownOther && request.version() != 0 && request.version() == life->version))
        return false;
      if (!life->removed) remove(entry, deed, true);
    } else if (life->removed && life->isRemovalPresumed) {
      if (request.object) life->deleted = std::exchange(life->removed, std::nullopt);
      life->isRemovalPresumed = !request.object;
      setExists(entry, request.object.has_value());
      return request.object.has_value();
    } else if (!life->removed || !request.uid.empty() || isRecent) {
      return !life->removed && (!isOlder || request.version() == 0 || request.outcome == Request::Outcome::Removed);
    }
    if (!life->owners.empty() || !track.recreation) track.formerOwners = life->owners;
    life->hasSuccessor = true;
    closeLife(track);
  }
  if (request.object && request.object->key.kind.name != partialKind && !request.object->key.kind.name.empty())
    kindNames_.try_emplace({request.target.group, request.target.resource}, request.object->key.kind.name);
  track.life = std::make_shared<Life>(Life{keyOf(request.target)});
  if (request.creates) track.life->created = deed;
  setExists(entry, true);
  return true;
}

void History::update(Track& track, const Request& request, const Deed& deed) {
  Life& life = *track.life;
  if (!request.uid.empty()) life.uid = request.uid;
  const bool mayLoop =
      request.edits() && !request.creates && !request.isHeartbeat && request.outcome == Request::Outcome::Done;
  if (!request.object) {
    if (mayLoop) track.loops.changed(life, deed, request, result_.findings);
    if (request.edits() && request.mayChangeFinalizers) life.isInSight = false;
    return;
  }
  const Object& object = *request.object;
  if (mayLoop && object.version != life.version) track.loops.changed(life, deed, request, result_.findings);
  finalizerRule_.follow(request, deed, life, track.strippings);
  life.version = object.version;
  life.isInSight = true;
  life.owners = object.owners;
  life.instance = object.instance;
  life.labelHashes = object.labelHashes;
}

void History::noteRecreation(Entry entry, const SharedLife& previous) {
  Track& track = entry->second;
  if (!previous->isRemovalIndirect || previous->deleted)
    track.loops.recreated(*track.life, *previous, result_.findings);
  if (!entry->first.isSecret()) return;
  const auto livesNamed = [this](const std::string& space, const std::string& name) {
    std::vector<SharedLife> lives;
    for (auto each = tracks_.lower_bound({space, name});
         each != tracks_.end() && each->first.space == space && each->first.name == name; ++each) {
      if (each->second.life) lives.push_back(each->second.life);
    }
    return lives;
  };
  track.recreation = traceRecreation(*track.life, previous, track.formerOwners, {livesNamed, deleting_});
  if (!track.recreation && !track.formerOwners.empty() && track.life->owners.empty())
    unseenOwnerKinds_.try_emplace(track.formerOwners.front().kind, track.life);
}

void History::noteDeletion(Entry entry, const Request& request, const Deed& deed) {
  Life& life = *entry->second.life;
  const bool isRemoved = request.outcome == Request::Outcome::Removed;
  const bool isPresumed = request.deletes() && !isRemoved && !request.object && life.holds.empty();
  const bool isNamespace = life.key.kind.isCore("Namespace");
  if (!life.deletionBegan && (request.deletes() || (request.object && request.object->deletion))) {
    life.deletionBegan = request.deletes() ? request.began : *request.object->deletion - request.object->grace;
    if (request.deletes() && !isRemoved && !isPresumed) life.deleted = deed;
    constexpr std::size_t mostDeleting = 100;
    if (!isBuiltInGroup(life.key.kind.group)) deleting_.push_back(entry->second.life);
    if (deleting_.size() > mostDeleting) deleting_.pop_front();
    // The log may leave out the namespace controller, or end before it has come to them.
    for (const Entry inside : isNamespace ? existingIn(life.key.name, "secrets") : std::vector<Entry>()) {
      std::optional<Time>& began = inside->second.life->deletionBegan;
      began = began.value_or(*life.deletionBegan);
    }
  }
  if (!isRemoved && !isPresumed) return;
  remove(entry, deed, false);
  life.isRemovalPresumed = isPresumed;
  if (!isNamespace || !isRemoved) return;
  for (const Entry inside : existingIn(life.key.name)) remove(inside, deed, true);
}

void History::remove(Entry entry, const Deed& deed, bool isIndirect) {
  Life& life = *entry->second.life;
  if (life.isRemovalPresumed) life.deleted = life.removed;
  // All that is sure is that it went some time after it was last seen.
  if (!life.deletionBegan) life.deletionBegan = life.lastSeen;
  life.removed = deed;
  life.isRemovalPresumed = false;
  life.isRemovalIndirect = isIndirect;
  setExists(entry, false);
  bury(entry);
}

void History::bury(Entry entry) {
  ++entry->second.graves;
  graves_.push_back(entry);
}

void History::closeLife(Track& track) {
  for (const Stripping& stripping : std::exchange(track.strippings, {}))
    result_.findings.push_back(finalizerRule_.findingOn(*track.life, stripping));
  if (const std::unique_ptr<Recreation> recreation = std::move(track.recreation)) {
    if (std::optional<Finding> finding = judgeRecreation(*track.life, *recreation, end_, showsCollector_))
      result_.findings.push_back(std::move(*finding));
  }
}

void History::close(Track& track) {
  closeLife(track);
  for (const BlockedCreates& blocked : track.blockedCreates) result_.findings.push_back(blocked.finding());
  if (track.life) track.loops.finish(track.life->key, end_, result_.findings);
}

void History::finish() {
  for (auto& entry : tracks_) close(entry.second);
  finalizerRule_.finish(result_);
  for (const auto& [kind, secret] : unseenOwnerKinds_) {
    const auto isOfKind = [&wanted = kind](const auto& each) {
      return each.first.first == wanted.group && each.second == wanted.name;
    };
    if (!secret->removed && std::none_of(kindNames_.begin(), kindNames_.end(), isOfKind))
      result_.findings.push_back(unseenOwnerNote(*secret, kind));
  }
}

}  // namespace probate::audit
