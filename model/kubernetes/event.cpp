#include "model/kubernetes/event.h"

#include "model/kubernetes/store.h"

namespace probate {

Expr raisesGeneration(const Catalog& catalog, Name name, const Record& before, const Record& after) {
  if (catalog.kindOf(name).isCore()) return 0;
  return differIn(before, after, [&catalog](Slot slot) {
    return slot.part == Part::Terminating ||
           (slot.isContent() && slot.part == Part::Field && !catalog.fields[slot.key].isStatus());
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

}  // namespace probate
