// The garbage collector, as flags for each object and the commands that work them off. `observe` runs within every
// write, and queues the objects that the real collector's graph builder would. A worker takes a queued object in a
// later step: it finishes a foreground deletion, strips references to owners that are gone or waiting, deletes the
// object, or leaves it alone. Start at `addWorkerCommands`. An owner is *solid* if it exists and is not waiting for its
// dependents. Orphaning has a queue and commands of its own. Tags such as G9 name rules of docs/kubernetes.md.

#include "model/kubernetes/collector.h"

#include "model/kubernetes/metadata.h"
#include "model/kubernetes/mutation_point.h"
#include "model/language/syntax.h"

namespace probate {
namespace {

/// From this release on, the collector's delete carries the resourceVersion that it decided on (G15).
constexpr int firstReleaseWithGuardedDelete = 34;

Expr orphaning(const Record& object) { return object.terminating() && object.finalizer(Strings::orphan); }

}  // namespace

Collector::Collector(Transitions& transitions, Store& store, const ApiServer& server)
    : transitions_(transitions), store_(store), server_(server), catalog_(store.catalog()) {
  for (const Name name : catalog_.names()) {
    if (catalog_.kindOf(name).external) continue;
    const QualifiedName label = "gc." + catalog_.labelOf(name);
    GraphNode& node = nodes_[name];
    node.queued = transitions.addFlag(label + ".queued");
    if (!store.live(name).finalizer(Strings::foregroundDeletion).isFalse())
      node.marked = transitions.addFlag(label + ".marked");
    if (catalog_.release < firstReleaseWithGuardedDelete) {
      node.decided = transitions.system.addVariable(variableNamed(label + ".decided", codesIn(policyTable)));
    }
    if (store.live(name).finalizer(Strings::orphan).isFalse()) continue;
    node.orphanQueued = store.addUidVariable(variableNamed(label + ".orphanQueued", store.uids(name)));
    node.orphanPass = store.addUidVariable(variableNamed(label + ".orphanPass", store.uids(name)));
  }
  for (const auto& entry : nodes_) {
    for (const Slot slot : store.live(entry.first).slots(Part::Owner)) {
      if (slot.repeat > 0 || !nodes_.contains(slot.key)) continue;
      GraphNode& owner = nodes_.at(slot.key);
      const QualifiedName label = "gc." + catalog_.labelOf(slot.key) + ".toOrphan." + catalog_.labelOf(entry.first);
      owner.dependents[entry.first] = owner.orphanPass.isFalse() ? Expr() : transitions.addFlag(label);
    }
  }
}

void Collector::observe(PendingUpdate& pending, const Change& change) const {
  if (!nodes_.contains(change.name)) return;
  const GraphNode& node = nodes_.at(change.name);
  const Expr removed = change.before.exists() && !change.after.exists();
  const Expr startsWaiting = change.after.waiting() && !change.before.waiting();
  for (const auto& entry : node.dependents) {
    const Expr depends = refersTo(pending.read(store_.live(entry.first)), change.name, change.before.uid());
    pending.setIf(isBroken("G1") ? startsWaiting && depends : (removed || startsWaiting) && depends,
                  nodes_.at(entry.first).queued, 1);  // G1, G2
  }
  pending.setIf(startsWaiting, node.queued, 1);
  pending.setIf(startsWaiting, node.marked, 1);
  pending.setIf(orphaning(change.after) && !orphaning(change.before), node.orphanQueued, change.after.uid());  // G3
  observeReferences(pending, change);

  for (const Expr variable : {node.queued, node.marked, node.decided}) pending.setIf(removed, variable, 0);
}

void Collector::observeReferences(PendingUpdate& pending, const Change& change) const {
  const Expr removed = !change.after.exists();
  for (const Slot slot : store_.live(change.name).slots(Part::Owner)) {
    if (!nodes_.contains(slot.key)) continue;
    const GraphNode& owner = nodes_.at(slot.key);
    const Expr ownerUid = pending.read(store_.live(slot.key).uid());

    const Expr added = nonZero(change.after[slot]) && !refersTo(change.before, slot.key, change.after[slot]);
    const Expr unknown = differ(change.after[slot], ownerUid) || !catalog_.mayOwn(slot.key, change.name);
    pending.setIf(isBroken("G4") ? 0 : added && unknown, nodes_.at(change.name).queued, 1);  // G4

    pending.setIf(removed, owner.dependents.at(change.name), 0);
    const OwnerReference before = referenceIn(change.before, slot);
    const Expr unblocked = before.blocks && !blocks(change.after, slot.key, before.uid);
    const Expr wakes = choose(removed, owner.marked, unblocked);  // G1, G5
    pending.setIf(wakes && nonZero(before.uid) && equal(before.uid, ownerUid), owner.queued, 1);
  }
}

Expr Collector::idle() const {
  Expr idle = 1;
  for (const auto& [name, node] : nodes_) {
    idle = idle && !node.queued && !nonZero(node.decided) && !nonZero(node.orphanQueued) && !nonZero(node.orphanPass);
  }
  return idle;
}

void Collector::addCommands() {
  for (const auto& [name, node] : nodes_) {
    addWorkerCommands(name);
    if (!node.orphanPass.isFalse()) addOrphanCommands(name);
  }
}

Collector::Owners Collector::classifyOwners(Name name) const {
  const Record& object = store_.live(name);
  Owners owners{.onlySolid = object};
  for (const Slot slot : object.slots(Part::Owner)) {
    const Expr present = nonZero(object[slot]);
    const KindInfo& kind = catalog_.kindOf(slot.key);
    if (kind.external || (catalog_.kindOf(name).clusterScoped && !kind.clusterScoped)) {
      owners.unresolvable = owners.unresolvable || present;
    }
    // An owner is looked up in the dependent's namespace, so one in another is never found.
    const Record& owner = store_.live(slot.key);
    const Expr found = present && equal(object[slot], owner.uid()) && catalog_.mayOwn(slot.key, name);
    const Expr solid = found && !owner.waiting();
    owners.anySolid = owners.anySolid || solid;
    owners.anyWaiting = owners.anyWaiting || (found && owner.waiting());
    setReference(owners.onlySolid, slot, !solid, {});
  }
  return owners;
}

void Collector::addWorkerCommands(Name name) {
  const GraphNode& node = nodes_.at(name);
  const Record& object = store_.live(name);
  const int task = transitions_.system.addTask("gc " + catalog_.labelOf(name));
  const Expr ready = node.queued && !nonZero(node.decided);

  // G9
  PendingUpdate waits = dequeued(name);
  Expr blocked;
  for (const auto& entry : node.dependents) {
    const GraphNode& dependent = nodes_.at(entry.first);
    const Expr blocking = blocks(store_.live(entry.first), name, object.uid());
    waits.setIf(node.marked && blocking && !dependent.marked, dependent.queued, 1);
    blocked = blocked || blocking;
  }
  const Expr finishes = isBroken("G9") ? node.marked && object.waiting() : node.marked && !blocked && object.waiting();
  PendingUpdate finish = dequeued(name);
  server_.rewrite(finish, name, without(name, Strings::foregroundDeletion));
  add(Verb::FinishForeground, name, task, ready && finishes, finish);

  // G8, G10
  const Owners owners = classifyOwners(name);
  const Expr classified = !object.terminating() && hasAny(object, Part::Owner) && !owners.unresolvable;

  // G11
  const Expr strips = classified && (isBroken("G11") ? 0 : owners.anySolid && differ(object, owners.onlySolid));
  PendingUpdate strip = dequeued(name);
  server_.rewrite(strip, name, owners.onlySolid);
  add(Verb::StripOwners, name, task, ready && strips, strip);

  const Expr deletes = classified && !owners.anySolid;
  addDeleteCommands(name, task, ready && deletes, owners.anyWaiting);
  add(Verb::Examine, name, task, ready && !finishes && !strips && !deletes, waits);
}

void Collector::addDeleteCommands(Name name, int task, Expr guard, Expr anyWaiting) {
  const GraphNode& node = nodes_.at(name);
  const Record& object = store_.live(name);
  Expr hasDependents;
  Expr hasMarkedDependent;
  for (const auto& entry : node.dependents) {
    const Expr depends = refersTo(store_.live(entry.first), name, object.uid());
    hasDependents = hasDependents || depends;
    hasMarkedDependent = hasMarkedDependent || (depends && nodes_.at(entry.first).marked);
  }
  // G12, G13
  const Expr foreground = anyWaiting && hasDependents;
  const Expr ownPolicy = choose(
      object.finalizer(Strings::orphan), codeOf(Policy::Orphan),
      choose(object.finalizer(Strings::foregroundDeletion), codeOf(Policy::Foreground), codeOf(Policy::Background)));
  const Expr policy = choose(foreground, codeOf(Policy::Foreground), ownPolicy);
  const Expr unblocks = foreground && hasMarkedDependent && hasAny(object, Part::OwnerBlocks);
  const bool guarded = catalog_.release >= firstReleaseWithGuardedDelete;

  // G16: with a guarded delete, this write defeats the delete that follows it, so the object stays queued.
  Record unblocked = object;
  clear(unblocked, Part::OwnerBlocks);
  PendingUpdate unblock = guarded ? PendingUpdate() : dequeued(name);
  server_.rewrite(unblock, name, unblocked);
  unblock.set(node.decided, policy);
  add(Verb::Unblock, name, task, guard && unblocks, unblock);

  PendingUpdate first = dequeued(name);
  if (guarded) {
    server_.remove(first, name, {.policy = policy});
    return add(Verb::Collect, name, task, guard && !unblocks, first);
  }
  first.set(node.decided, policy);
  add(Verb::Decide, name, task, guard && !unblocks, first);
  PendingUpdate second;
  second.set(node.decided, 0);
  server_.remove(second, name, {.policy = node.decided});
  add(Verb::Collect, name, task, nonZero(node.decided), second);
}

// G14. The pass takes its list of dependents with its first write.
void Collector::addOrphanCommands(Name name) {
  const GraphNode& node = nodes_.at(name);
  const int task = transitions_.system.addTask("gc orphans " + catalog_.labelOf(name));
  const Expr underWay = nonZero(node.orphanPass);
  const Expr uid = choose(underWay, node.orphanPass, node.orphanQueued);
  PendingUpdate begun;
  begun.set(node.orphanPass, uid);
  begun.setIf(!underWay, node.orphanQueued, 0);
  for (const auto& [dependent, remains] : node.dependents) {
    begun.setIf(!underWay, remains, refersTo(store_.live(dependent), name, uid));
  }
  Expr anyRemains;
  for (const auto& [dependent, remains] : node.dependents) {
    Record stripped = store_.live(dependent);
    for (const Slot slot : stripped.slots(Part::Owner)) setReference(stripped, slot, equal(stripped[slot], uid), {});
    PendingUpdate strip = begun;
    strip.set(remains, 0);
    server_.rewrite(strip, dependent, stripped);
    add(Verb::Orphan, dependent, task, begun.read(remains), strip, name);
    anyRemains = anyRemains || begun.read(remains);
  }
  const Record& object = store_.live(name);
  PendingUpdate finish = begun;
  finish.set(node.orphanPass, 0);
  server_.rewrite(finish, name, choose(equal(object.uid(), uid), without(name, Strings::orphan), object));
  add(Verb::FinishOrphan, name, task, nonZero(uid) && !anyRemains, finish);
}

PendingUpdate Collector::dequeued(Name name) const {
  PendingUpdate pending;
  pending.set(nodes_.at(name).queued, 0);
  return pending;
}

Record Collector::without(Name name, int finalizer) const {
  Record object = store_.live(name);
  setKeyed(object, Part::Finalizer, finalizer, 0);
  return object;
}

void Collector::add(Verb verb, Name target, int task, Expr guard, const PendingUpdate& pending, Name owner) {
  transitions_.add(
      {.verb = verb, .agent = collectorAgent, .request = owner, .target = target, .line = catalog_.object(target).line},
      {.guard = guard && !pending.denied, .task = task}, pending);
}

}  // namespace probate
