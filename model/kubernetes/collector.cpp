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

Expr orphaning(const Record& object) { return object.terminating() && object.finalizer(Strings::orphan); }

Expr haveSameOwners(const Record& a, const Record& b) {
  return !differIn(a, b, [](Slot slot) { return slot.isOwnerPart() && slot.manager == 0; });
}

}  // namespace

Collector::Collector(Transitions& transitions, Store& store, const ApiServer& server, const FaultsLeft& faults)
    : transitions_(transitions),
      store_(store),
      server_(server),
      catalog_(store.catalog()),
      faults_(faults),
      graph_(transitions, store, faults) {
  for (const Name name : catalog_.names()) {
    if (catalog_.kindOf(name).external) continue;
    const QualifiedName label = "gc." + catalog_.labelOf(name);
    GraphNode& node = nodes_[name];
    node.queued = transitions.addFlag(label + ".queued");
    if (!store.live(name).finalizer(Strings::foregroundDeletion).isFalse())
      node.marked = transitions.addFlag(label + ".marked");
    const bool retries = guardsDeletes() && faults.allows(Fault::Races) && !store.live(name).slots(Part::Owner).empty();
    if (!guardsDeletes() || retries) {
      node.decided = transitions.system.addVariable(variableNamed(label + ".decided", codesIn(policyTable)));
      node.deletion = UnguardedDelete(transitions, server, faults, label, name);
    }
    if (retries) {
      node.decidedOn = addOwnerVariables(transitions, store, label + ".decidedOn", store.live(name));
      node.isUnguarded = transitions.addFlag(label + ".unguarded");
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

/// From 1.34 on, the collector's delete carries the resourceVersion that it decided on (G15).
bool Collector::guardsDeletes() const {
  constexpr int firstReleaseWithGuardedDelete = 34;
  return catalog_.release >= firstReleaseWithGuardedDelete;
}

void Collector::observe(PendingUpdate& pending, const Change& change) const {
  if (!nodes_.contains(change.name)) return;
  const GraphNode& node = nodes_.at(change.name);
  const Expr isBehind = graph_.isBehind(catalog_.object(change.name).kind);
  queueFor(pending,
           {change.name, change.happened && !isBehind, change.before, choose(isBehind, change.before, change.after)});

  // R2: its delete meets a Conflict, it finds the owners as they were, and it will try again with no precondition.
  pending.setIf(change.happened && nonZero(node.decided) && haveSameOwners(change.after, node.decidedOn),
                node.isUnguarded, !isBroken("R2"));
  for (const Slot slot : store_.live(change.name).slots(Part::Owner)) {
    if (nodes_.contains(slot.key))
      pending.setIf(!change.after.exists(), nodes_.at(slot.key).dependents.at(change.name), 0);
  }
  const Expr removed = change.before.exists() && !change.after.exists();
  for (const Expr variable : {node.queued, node.marked}) pending.setIf(removed, variable, 0);
  forgetDecision(pending, node, removed);
}

void Collector::forgetDecision(PendingUpdate& pending, const GraphNode& node, Expr when) {
  for (const Expr variable : {node.decided, node.isUnguarded, node.deletion.isUnderWay()})
    pending.setIf(when, variable, 0);
  for (const auto& entry : node.decidedOn) pending.setIf(when, entry.second, 0);
}

void Collector::queueFor(PendingUpdate& pending, const Change& change) const {
  const GraphNode& node = nodes_.at(change.name);
  const Expr removed = change.before.exists() && !change.after.exists();
  const Expr startsWaiting = change.after.waiting() && !change.before.waiting();
  for (const auto& entry : node.dependents) {
    const Expr depends = refersTo(graph_.node(entry.first, pending), change.name, change.before.uid());
    pending.setIf(isBroken("G1") ? startsWaiting && depends : (removed || startsWaiting) && depends,
                  nodes_.at(entry.first).queued, 1);  // G1, G2
  }
  pending.setIf(startsWaiting, node.queued, 1);
  pending.setIf(startsWaiting, node.marked, 1);
  pending.setIf(orphaning(change.after) && !orphaning(change.before), node.orphanQueued, change.after.uid());  // G3
  observeReferences(pending, change);
}

void Collector::observeReferences(PendingUpdate& pending, const Change& change) const {
  const Expr removed = !change.after.exists();
  for (const Slot slot : store_.live(change.name).slots(Part::Owner)) {
    if (!nodes_.contains(slot.key)) continue;
    const GraphNode& owner = nodes_.at(slot.key);
    const Expr ownerUid = graph_.node(slot.key, pending).uid();

    const Expr added = nonZero(change.after[slot]) && !refersTo(change.before, slot.key, change.after[slot]);
    const Expr unknown = differ(change.after[slot], ownerUid) || !catalog_.mayOwn(slot.key, change.name);
    pending.setIf(isBroken("G4") ? 0 : added && unknown, nodes_.at(change.name).queued, 1);  // G4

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
  for (const int kind : graph_.laggingKinds()) idle = idle && !graph_.isBehind(kind);
  return idle;
}

void Collector::addCommands() {
  for (const auto& [name, node] : nodes_) {
    addWorkerCommands(name);
    if (!node.orphanPass.isFalse()) addOrphanCommands(name);
  }
  for (const int kind : graph_.laggingKinds()) addLagCommands(kind);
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
    const Expr blocking = blocks(graph_.node(entry.first), name, object.uid());
    waits.setIf(node.marked && blocking && !dependent.marked, dependent.queued, 1);
    blocked = blocked || blocking;
  }
  const Expr finishes = isBroken("G9") ? node.marked && object.waiting() : node.marked && !blocked && object.waiting();
  PendingUpdate finish = dequeued(name);
  server_.rewrite(finish, name, without(name, Strings::foregroundDeletion));
  add(Verb::FinishForeground, name, task, ready && finishes, finish);

  // G8, G10. Only the graph is asked whether the object is Terminating.
  const Expr isLeftAlone = object.terminating() && graph_.node(name).terminating();
  const Owners owners = classifyOwners(name);
  const Expr classified = !isLeftAlone && hasAny(object, Part::Owner) && !owners.unresolvable;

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
    const Expr depends = refersTo(graph_.node(entry.first), name, object.uid());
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
  const bool guarded = guardsDeletes();

  // G16: with a guarded delete, this write defeats the delete that follows it, so the object stays queued.
  Record unblocked = object;
  clear(unblocked, Part::OwnerBlocks);
  PendingUpdate unblock = guarded ? PendingUpdate() : dequeued(name);
  server_.rewrite(unblock, name, unblocked);
  if (!guarded) unblock.set(node.decided, policy);
  add(Verb::Unblock, name, task, guard && unblocks, unblock);

  PendingUpdate first = dequeued(name);
  if (guarded) {
    server_.remove(first, name, {.policy = policy});
    add(Verb::Collect, name, task, guard && !unblocks, first);
    if (!node.isUnguarded.isFalse()) addRetriedDelete(name, task, guard && !unblocks, policy);
    return;
  }
  first.set(node.decided, policy);
  add(Verb::Decide, name, task, guard && !unblocks, first);
  PendingUpdate second;
  second.set(node.decided, 0);
  node.deletion.addCommands(transitions_, stepOf(Verb::Collect, name), Verb::BeginCollect,
                            {.guard = nonZero(node.decided), .task = task}, node.decided, second);
}

// R2
void Collector::addRetriedDelete(Name name, int task, Expr guard, Expr policy) {
  const GraphNode& node = nodes_.at(name);
  PendingUpdate decision = dequeued(name);
  decision.set(node.decided, policy);
  decision.set(node.decidedOn, store_.live(name));
  faults_.addFault(transitions_, stepOf(Verb::DecideEarly, name), {.guard = guard}, decision);

  PendingUpdate done;
  forgetDecision(done, node, 1);
  node.deletion.addCommands(transitions_, stepOf(Verb::Collect, name), Verb::BeginCollect,
                            {.guard = node.isUnguarded, .task = task}, node.decided, done);

  // If it keeps its precondition, the delete goes through while nobody has written to the object, whatever has become
  // of its owners. If it fails, the collector starts again.
  const Expr isGuarded = nonZero(node.decided) && !node.isUnguarded;
  PendingUpdate first = done;
  server_.remove(first, name, {.policy = node.decided});
  add(Verb::Collect, name, task, isGuarded && haveSameOwners(store_.live(name), node.decidedOn), first);
  done.set(node.queued, 1);
  add(Verb::Examine, name, task, isGuarded, done);
}

// G21
void Collector::addLagCommands(int kind) {
  const SourceLine line = catalog_.object(catalog_.names(kind).at(0)).line;
  Step step{.verb = Verb::FallBehind, .agent = collectorAgent, .kind = kind, .line = line};
  faults_.addFault(transitions_, step, {.guard = !graph_.isBehind(kind)}, graph_.fallenBehind(kind));

  PendingUpdate pending = graph_.caughtUp(kind);
  for (const Name name : catalog_.names(kind)) catchUpOn(pending, name);
  step.verb = Verb::CatchUp;
  const int task = transitions_.system.addTask("gc watch of " + catalog_.kinds[kind].name);
  transitions_.add(step, {.guard = graph_.isBehind(kind), .task = task}, pending);
}

/// Queues what the events that it has missed would have. They are not kept, so it goes by where they have led.
void Collector::catchUpOn(PendingUpdate& pending, Name name) const {
  const GraphNode& node = nodes_.at(name);
  const Record& object = store_.live(name);
  const Record seen = graph_.node(name);
  const Record sameObject = choose(equal(seen.uid(), object.uid()), seen, Record{});
  observeReferences(pending, {name, 1, seen, sameObject});
  observeReferences(pending, {name, 1, sameObject, object});
  // A reference may have gone and come back, or have come and gone, so any that could have queued something does.
  observeReferences(pending, {name, 1, {}, object});
  for (const Slot slot : object.slots(Part::Owner)) {
    if (nodes_.contains(slot.key)) pending.setIf(nodes_.at(slot.key).marked, nodes_.at(slot.key).queued, 1);
  }

  const Expr startsWaiting = object.waiting() && !node.marked;
  for (const auto& entry : node.dependents) {
    const Record dependent = graph_.node(entry.first, pending);
    Expr isQueued = startsWaiting && refersTo(dependent, name, object.uid());
    for (const Slot slot : dependent.slots(Part::Owner)) {
      if (slot.key == name) isQueued = isQueued || (nonZero(dependent[slot]) && differ(dependent[slot], object.uid()));
    }
    pending.setIf(isQueued, nodes_.at(entry.first).queued, 1);
  }
  pending.setIf(object.waiting(), node.queued, 1);
  pending.setIf(object.waiting(), node.marked, 1);
  pending.setIf(orphaning(object) && differ(node.orphanPass, object.uid()), node.orphanQueued, object.uid());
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
    begun.setIf(!underWay, remains, refersTo(graph_.node(dependent), name, uid));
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

Step Collector::stepOf(Verb verb, Name target, Name owner) const {
  return {
      .verb = verb, .agent = collectorAgent, .request = owner, .target = target, .line = catalog_.object(target).line};
}

void Collector::add(Verb verb, Name target, int task, Expr guard, const PendingUpdate& pending, Name owner) {
  transitions_.add(stepOf(verb, target, owner), {.guard = guard && !pending.denied, .task = task}, pending);
}

}  // namespace probate
