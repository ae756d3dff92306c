// Server-side apply. A stored object has a flag for each value and each manager that may apply it, and one for all
// updaters together. `Holders` reads and writes those flags for one value. Start at `afterApply`: a value that the
// intent sets is taken by force, and one that it leaves out stays only if another manager holds it or the server added
// it. Owner references merge by UID (`applyOwners`), and the list of finalizers can go as a whole (`prunesFinalizers`).

#include "model/kubernetes/field_managers.h"

#include "model/kubernetes/metadata.h"
#include "model/kubernetes/mutation_point.h"

namespace probate {
namespace {

/// An owner reference is held as a whole, under the slot of its UID, and so is a list field, under that of its length.
Expr entryChanges(const Record& before, const Record& after, Slot slot) {
  if (slot.part == Part::Field) return differInField(before, after, slot.key);
  Expr changes = differ(before[slot], after[slot]);
  if (slot.part != Part::Owner) return changes;
  for (const Part flag : {Part::OwnerIsController, Part::OwnerBlocks}) {
    changes = changes || differ(before[slot.as(flag)], after[slot.as(flag)]);
  }
  return changes;
}

class Holders {
 public:
  Holders(const Record& stored, Slot slot, int manager) : stored_(stored), slot_(slot), manager_(manager) {
    for (const auto& [other, held] : stored) {
      if (other.heldBy(0) != slot || other.manager <= 0 || other.manager == manager) continue;
      otherAppliers_.push_back(other);
      anotherApplier_ = anotherApplier_ || held;
    }
    updaters_ =
        stored[slot.heldBy(Slot::updaters)] || (nonZero(stored[slot]) && !anotherApplier_ && !mine() && !isUnmanaged());
  }

  /// Whether the value stays if this manager leaves it out.
  [[nodiscard]] Expr outlastsOmission() const { return isOthers() || isUnmanaged(); }
  [[nodiscard]] Expr isOthers() const { return isBroken("S2") ? anotherApplier_ : anotherApplier_ || updaters_; }
  [[nodiscard]] Expr mine() const { return stored_[slot_.heldBy(manager_)]; }

  /// Records the holders, once `object` has its new value.
  void record(Record& object, Expr applied) const {
    const Expr kept = !entryChanges(stored_, object, slot_);
    object.set(slot_.heldBy(manager_), applied);
    for (const Slot other : otherAppliers_) object.set(other, stored_[other] && kept);
    object.set(slot_.heldBy(Slot::updaters), updaters_ && kept && (applied || anotherApplier_));
    if (!isUnmanaged().isFalse()) object.set(slot_.heldBy(Slot::nobody), isUnmanaged() && kept && !applied);
  }

 private:
  [[nodiscard]] Expr isUnmanaged() const { return stored_[slot_.heldBy(Slot::nobody)]; }

  const Record& stored_;
  Slot slot_;
  int manager_;
  std::vector<Slot> otherAppliers_;
  Expr anotherApplier_;
  Expr updaters_;
};

/// References merge by UID, so one to a recreated owner stands beside an old one that somebody else holds.
void applyOwners(const Record& stored, const Record& intent, int manager, Applied& result) {
  const std::vector<Slot> slots = stored.slots(Part::Owner);
  for (const Slot slot : slots) {
    const Expr stays = refersTo(intent, slot.key, stored[slot]) || Holders(stored, slot, manager).outlastsOmission();
    setReference(result.object, slot, !stays, {});
  }
  for (const Slot wanted : slots) {
    const OwnerReference reference = referenceIn(intent, wanted);
    const Expr known = refersTo(result.object, wanted.key, reference.uid);
    Expr placed = !nonZero(reference.uid);
    for (const Slot slot : slots) {
      if (slot.key != wanted.key) continue;
      const Expr here = !placed && equal(result.object[slot], choose(known, reference.uid, 0));
      setReference(result.object, slot, here, reference);
      // It also replaces any duplicate, which an update can have made (A4).
      setReference(result.object, slot, placed && nonZero(reference.uid) && equal(result.object[slot], reference.uid),
                   {});
      placed = placed || here;
    }
    result.outOfSlots = result.outOfSlots || !placed;
  }
  for (const Slot slot : slots)
    Holders(stored, slot, manager).record(result.object, refersTo(intent, slot.key, result.object[slot]));
}

/// S5: the last manager to give up the list takes the whole of it along.
Expr prunesFinalizers(const Record& stored, const Record& intent, int manager) {
  Expr hadAny;
  Expr prunes = stored[unmanagedList()] && !hasAny(intent, Part::Finalizer);
  for (const Slot slot : stored.slots(Part::Finalizer)) {
    const Holders holders(stored, slot, manager);
    hadAny = hadAny || holders.mine();
    prunes = prunes && !holders.isOthers();
  }
  return isBroken("S5") ? 0 : prunes && hadAny;
}

/// After a change to the list that is not an updater's.
void noteUnmanagedList(const Record& stored, const Record& before, Record& object) {
  if (stored[unmanagedList()].isFalse()) return;
  object.set(unmanagedList(),
             hasAny(object, Part::Finalizer) && (before[unmanagedList()] || !hasAny(before, Part::Finalizer)));
}

}  // namespace

Record afterServerAdds(const Record& stored, const Record& before, Record object) {
  for (const Slot slot : stored.slots(Part::Finalizer)) {
    const Slot flag = slot.heldBy(Slot::nobody);
    if (!stored[flag].isFalse()) object.set(flag, object[flag] || (object[slot] && !before[slot]));
  }
  noteUnmanagedList(stored, before, object);
  return object;
}

Record afterUpdate(const Record& stored, Record object) {
  for (const auto& [slot, held] : stored) {
    if (slot.manager == 0) continue;
    Expr changes = entryChanges(stored, object, slot.heldBy(0));
    // References with one UID are one entry to the server.
    for (const Slot other : slot.part == Part::Owner ? stored.slots(Part::Owner) : std::vector<Slot>()) {
      if (other.key == slot.key && other.repeat != slot.repeat)
        changes = changes || (equal(object[other], stored[slot.heldBy(0)]) && entryChanges(stored, object, other));
    }
    object.set(slot, held && (slot == unmanagedList() ? hasAny(object, Part::Finalizer) : !changes));
  }
  return object;
}

Applied afterApply(const Record& stored, const Record& intent, int manager) {
  Applied result{stored};
  const Expr prunes = prunesFinalizers(stored, intent, manager);
  for (const auto& [slot, value] : intent) {
    if (slot.isOwnerPart()) continue;
    const Slot whole(slot.part, slot.key);
    const Expr stays =
        Holders(stored, whole, manager).outlastsOmission() && (slot.part == Part::Finalizer ? !prunes : 1);
    result.object.set(slot, choose(nonZero(intent[whole]), value, choose(stays, stored[slot], 0)));
  }
  for (const auto& [slot, value] : intent) {
    if (!slot.isOwnerPart() && !slot.isListItem()) Holders(stored, slot, manager).record(result.object, nonZero(value));
  }
  applyOwners(stored, intent, manager, result);
  noteUnmanagedList(stored, stored, result.object);
  return result;
}

}  // namespace probate
