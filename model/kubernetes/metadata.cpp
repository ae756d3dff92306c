#include "model/kubernetes/metadata.h"

namespace probate {

Expr keyed(const Record& object, Part part, Expr key) {
  Expr value;
  for (const Slot slot : object.slots(part)) value = choose(equal(key, slot.key), object[slot], value);
  return value;
}

Expr finalizerCount(const Record& object) {
  Expr count;
  for (const Slot slot : object.slots(Part::Finalizer)) count = count + object[slot];
  return count;
}

Expr finalizerAt(const Record& object, Expr index) {
  Expr found;
  for (const Slot slot : object.slots(Part::Finalizer))
    found = choose(object[slot] && equal(object[slot.as(Part::FinalizerPlace)], index), slot.key, found);
  return found;
}

void setKeyed(Record& object, Part part, Expr key, Expr value) {
  if (part == Part::Finalizer && !object.slots(Part::FinalizerPlace).empty()) {
    // A new one goes last, and those after one that goes move up.
    const Expr was = keyed(object, part, key);
    const Expr place = keyed(object, Part::FinalizerPlace, key);
    const Expr ownPlace = choose(value, choose(was, place, finalizerCount(object)), 0);
    for (const Slot slot : object.slots(Part::FinalizerPlace)) {
      const Expr other = choose(was && !value && less(place, object[slot]), object[slot] - 1, object[slot]);
      object.set(slot, choose(equal(key, slot.key), ownPlace, other));
    }
  }
  for (const Slot slot : object.slots(part)) object.set(slot, choose(equal(key, slot.key), value, object[slot]));
}

Expr hasAny(const Record& object, Part part) {
  Expr any;
  for (const Slot slot : object.slots(part)) any = any || nonZero(object[slot]);
  return any;
}

void clear(Record& object, Part part) {
  if (part == Part::Finalizer) clear(object, Part::FinalizerPlace);
  for (const Slot slot : object.slots(part)) {
    if (part == Part::Owner) {
      setReference(object, slot, 1, {});
    } else {
      object.set(slot, 0);
    }
  }
}

OwnerReference referenceIn(const Record& object, Slot owner) {
  return {owner.key, object[owner], object[owner.as(Part::OwnerIsController)], object[owner.as(Part::OwnerBlocks)]};
}

void setReference(Record& object, Slot owner, Expr when, const OwnerReference& reference) {
  const OwnerReference before = referenceIn(object, owner);
  object.set(owner, choose(when, reference.uid, before.uid));
  object.set(owner.as(Part::OwnerIsController), choose(when, reference.controller, before.controller));
  object.set(owner.as(Part::OwnerBlocks), choose(when, reference.blocks, before.blocks));
}

Expr refersToName(const Record& object, Expr owner) {
  Expr any;
  for (const Slot slot : object.slots(Part::Owner)) any = any || (equal(owner, slot.key) && nonZero(object[slot]));
  return any;
}

Expr refersTo(const Record& object, Name owner, Expr uid) {
  Expr any;
  for (const Slot slot : object.slots(Part::Owner)) {
    if (slot.key == owner) any = any || equal(object[slot], uid);
  }
  return any && nonZero(uid);
}

Expr blocks(const Record& object, Name owner, Expr uid) {
  Expr any;
  for (const Slot slot : object.slots(Part::Owner)) {
    if (slot.key == owner) any = any || (referenceIn(object, slot).blocks && equal(object[slot], uid));
  }
  return any;
}

Expr controllerOf(const Record& object) {
  const std::vector<Slot> flags = object.slots(Part::OwnerIsController);
  Expr name;
  for (auto flag = flags.rbegin(); flag != flags.rend(); ++flag) name = choose(object[*flag], flag->key, name);
  return name;
}

void upsertOwner(Record& object, const OwnerReference& reference) {
  const Record before = object;
  Expr placed;
  for (const Slot slot : before.slots(Part::Owner)) {
    if (slot.repeat == 0) placed = 0;
    const Expr occupied = nonZero(before[slot]);
    const Expr here = slot.repeat == 0 ? occupied || !refersToName(before, slot.key) : occupied && !placed;
    setReference(object, slot, equal(reference.name, slot.key) && here, reference);
    placed = placed || here;
  }
}

Expr appendOwner(Record& object, const OwnerReference& reference) {
  Expr placed;
  for (const Slot slot : object.slots(Part::Owner)) {
    const OwnerReference there = referenceIn(object, slot);
    placed = placed || (equal(there.uid, reference.uid) && equal(there.controller, reference.controller) &&
                        equal(there.blocks, reference.blocks));
  }
  for (const Slot slot : object.slots(Part::Owner)) {
    const Expr here = !placed && equal(reference.name, slot.key) && !nonZero(object[slot]);
    setReference(object, slot, here, reference);
    placed = placed || here;
  }
  return !placed;
}

void removeOwner(Record& object, Expr owner) {
  for (const Slot slot : object.slots(Part::Owner)) setReference(object, slot, equal(owner, slot.key), {});
}

Expr refusesController(const Catalog& catalog, const Record& object, Expr owner) {
  Expr refused;
  for (const Slot flag : object.slots(Part::OwnerIsController))
    refused = refused || (object[flag] && differ(owner, flag.key));
  for (const Name dependent : catalog.namesAmong(object.name().values())) {
    for (const Name candidate : catalog.namesAmong(owner.values())) {
      if (!catalog.mayOwn(candidate, dependent))
        refused = refused || (equal(object.name(), dependent) && equal(owner, candidate));
    }
  }
  return refused;
}

}  // namespace probate
