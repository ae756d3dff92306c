#include "model/kubernetes/strategic_merge.h"

#include <utility>

#include "model/kubernetes/metadata.h"

namespace probate {
namespace {

/// An empty list is not encoded, so the patch that takes the last item is a null, which removes the whole list.
Expr sendsNull(const Record& from, const Record& to, Part part) { return hasAny(from, part) && !hasAny(to, part); }

/// A flag of the reference with this UID.
Expr flagOf(const Record& object, Slot flag, Expr uid) {
  Expr isSet;
  for (const Slot slot : object.slots(flag.part)) {
    if (slot.key == flag.key) isSet = isSet || (equal(object[slot.as(Part::Owner)], uid) && object[slot]);
  }
  return isSet;
}

void mergeOwners(const Record& stored, const Record& from, const Record& to, MergedLists& merged) {
  const Expr isCleared = sendsNull(from, to, Part::Owner);
  for (const Slot slot : stored.slots(Part::Owner)) {
    const Expr uid = stored[slot];
    const Expr wasSeen = refersTo(from, slot.key, uid);
    const Expr isWanted = refersTo(to, slot.key, uid);
    const auto flagAfter = [&](Part part) {
      const Expr wanted = flagOf(to, slot.as(part), uid);
      const Expr isSent = isWanted && differ(wanted, flagOf(from, slot.as(part), uid));
      return choose(isSent, wanted, stored[slot.as(part)]);
    };
    setReference(merged.object, slot, 1,
                 {slot.key, uid, flagAfter(Part::OwnerIsController), flagAfter(Part::OwnerBlocks)});
    setReference(merged.object, slot, isCleared || (wasSeen && !isWanted), {});
  }
  for (const Slot slot : stored.slots(Part::Owner)) {
    const OwnerReference wanted = referenceIn(to, slot);
    const Expr isMissing = nonZero(wanted.uid) && !refersTo(merged.object, slot.key, wanted.uid);
    const Expr wasSeen = refersTo(from, slot.key, wanted.uid);
    const Expr changes = differ(wanted.controller, flagOf(from, slot.as(Part::OwnerIsController), wanted.uid)) ||
                         differ(wanted.blocks, flagOf(from, slot.as(Part::OwnerBlocks), wanted.uid));
    merged.isInvalid = merged.isInvalid || (isMissing && wasSeen && changes);
    Record added = merged.object;
    const Expr hasNoSlot = appendOwner(added, wanted);
    merged.outOfSlots = merged.outOfSlots || (isMissing && !wasSeen && hasNoSlot);
    merged.object = choose(isMissing && !wasSeen, added, merged.object);
  }
}

}  // namespace

MergedLists mergeLists(const Record& stored, const Record& from, const Record& to, Record object) {
  MergedLists merged{std::move(object)};
  const Expr isCleared = sendsNull(from, to, Part::Finalizer);
  for (const Slot slot : stored.slots(Part::Finalizer))
    merged.object.set(slot, !isCleared && choose(differ(from[slot], to[slot]), to[slot], stored[slot]));
  mergeOwners(stored, from, to, merged);
  return merged;
}

}  // namespace probate
