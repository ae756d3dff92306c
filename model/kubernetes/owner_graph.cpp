#include "model/kubernetes/owner_graph.h"

#include <fmt/core.h>

#include <algorithm>

namespace probate {
namespace {

/// Only an Orphan or Foreground delete asks the graph for dependents and acts on finding none. Without one, a watch
/// that is behind just delays the collector, as its queue does anyway.
bool canBeMissed(const Store& store, Name name) {
  const std::vector<Slot> owners = store.live(name).slots(Part::Owner);
  return !store.catalog().kindOf(name).external && std::any_of(owners.begin(), owners.end(), [&](Slot owner) {
    const Record& object = store.live(owner.key);
    return !object.finalizer(Strings::orphan).isFalse() || !object.finalizer(Strings::foregroundDeletion).isFalse();
  });
}

}  // namespace

Record addOwnerVariables(Transitions& transitions, Store& store, const QualifiedName& label, const Record& object) {
  Record variables;
  for (const Slot slot : object.slots(Part::Owner)) {
    const QualifiedName owner =
        label + ".owners[" + store.catalog().labelOf(slot.key) + fmt::format("{}]", std::string(slot.repeat, '\''));
    variables.set(slot, store.addUidVariable(variableNamed(owner + ".uid", store.uids(slot.key))));
    variables.set(slot.as(Part::OwnerIsController), transitions.addFlag(owner + ".controller"));
    variables.set(slot.as(Part::OwnerBlocks), transitions.addFlag(owner + ".block"));
  }
  return variables;
}

OwnerGraph::OwnerGraph(Transitions& transitions, Store& store, const FaultsLeft& faults) : store_(store) {
  const Catalog& catalog = store.catalog();
  for (int kind = 0; kind < std::ssize(catalog.kinds) && faults.allows(Fault::CollectorLag); ++kind) {
    const std::vector<Name> names = catalog.names(kind);
    if (std::none_of(names.begin(), names.end(), [&](Name name) { return canBeMissed(store, name); })) continue;
    isBehind_[kind] = transitions.addFlag("gc.behindOn." + catalog.kinds[kind].name);
    for (const Name name : names) {
      const QualifiedName label = "gc." + catalog.labelOf(name) + ".seen";
      Record& seen = lastSeen_[name] = addOwnerVariables(transitions, store, label, store.live(name));
      seen.set(Part::Exists, transitions.addFlag(label + ".exists"));
      seen.set(Part::Terminating, transitions.addFlag(label + ".terminating"));
      seen.set(Part::Uid, store.addUidVariable(variableNamed(label + ".uid", store.uids(name))));
    }
  }
}

Record OwnerGraph::node(Name name, const PendingUpdate& pending) const {
  Record live = pending.read(store_.live(name));
  if (!lastSeen_.contains(name)) return live;
  return choose(pending.read(isBehind(store_.catalog().object(name).kind)), lastSeen_.at(name), live);
}

std::vector<int> OwnerGraph::laggingKinds() const {
  std::vector<int> kinds;
  kinds.reserve(isBehind_.size());
  for (const auto& entry : isBehind_) kinds.push_back(entry.first);
  return kinds;
}

PendingUpdate OwnerGraph::fallenBehind(int kind) const {
  PendingUpdate pending;
  pending.set(isBehind(kind), 1);
  for (const Name name : store_.catalog().names(kind)) pending.set(lastSeen_.at(name), store_.live(name));
  return pending;
}

PendingUpdate OwnerGraph::caughtUp(int kind) const {
  PendingUpdate pending;
  pending.set(isBehind(kind), 0);
  for (const Name name : store_.catalog().names(kind)) pending.set(lastSeen_.at(name), Record{});
  return pending;
}

}  // namespace probate
