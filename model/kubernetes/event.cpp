#include "model/kubernetes/event.h"

#include "base/input_limits.h"
#include "model/kubernetes/mutation_point.h"
#include "model/kubernetes/store.h"

namespace probate {

Expr raisesGeneration(const Catalog& catalog, Name name, const Record& before, const Record& after) {
  const KindInfo& kind = catalog.kindOf(name);
  if (!kind.hasGeneration(catalog.release)) return 0;
  return differIn(before, after, [&](Slot slot) {
    if (slot.part == Part::Terminating) return !kind.isDefinition() && !(isBroken("R7") && kind.isPod());
    if (!slot.isContent() || slot.part != Part::Field) return false;
    // A Pod gets its node through a subresource.
    return !catalog.fields[slot.key].isStatus() && !(kind.isPod() && catalog.fields[slot.key].path == "spec.scheduled");
  });
}

Event eventBetween(const Catalog& catalog, Name name, const Record& before, const Record& after) {
  const Expr created = !before.exists();
  const Expr deleted = !after.exists();
  const Record older = copyFrom(before, name, 0);
  const Record newer = copyFrom(after, name, 0);
  return {name,
          choose(created, codeOf(EventType::Created),
                 choose(deleted, codeOf(EventType::Deleted), codeOf(EventType::Updated))),
          choose(deleted, older, newer), choose(created, newer, older),
          created || deleted || raisesGeneration(catalog, name, before, after)};
}

Event eventOfRelist(const Catalog& catalog, Name name, const Record& cached, const Record& listed, Expr wasRaised) {
  Event event = eventBetween(catalog, name, cached, listed);
  // The numbers stop at their limit, which an object that has only just been replaced is far below.
  event.generationChanged =
      differ(cached.exists(), listed.exists()) ||
      choose(equal(cached.uid(), listed.uid()), wasRaised, differ(cached[Part::Generation], listed[Part::Generation]));
  return event;
}

Expr isRemovedInTwoEvents(const Catalog& catalog, Name name, const Record& before, const Record& after) {
  return catalog.kindOf(name).isPod() ? before.exists() && !before.terminating() && !after.exists() : 0;
}

Record asTerminating(const Catalog& catalog, Name name, Record object) {
  object.set(Part::Terminating, 1);
  const Expr generation = object[Part::Generation];
  if (catalog.kindOf(name).countsGenerations)
    object.set(Part::Generation, choose(less(limits::generation, generation), generation, generation + 1));
  return object;
}

}  // namespace probate
