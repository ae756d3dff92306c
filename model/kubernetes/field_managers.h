#pragma once

// Who holds which value, for server-side apply (S1, S2, S5). A value that no applier holds belongs to the updaters, so
// objects that nobody applies need no bookkeeping at all.

#include "model/kubernetes/record.h"

namespace probate {

/// `object` as stored by a write that is not an apply: the values that it changes pass to the updaters.
Record afterUpdate(const Record& stored, Record object);

/// `object` with the finalizers that it has gained over `before` as the server's own, which have no manager.
Record afterServerAdds(const Record& stored, const Record& before, Record object);

inline Slot unmanagedList() { return Slot(Part::Finalizer).heldBy(Slot::nobody); }

struct Applied {
  Record object;
  /// Whether it needs more references to one name than there are slots.
  Expr outOfSlots;
};

/// Applies, with force, what is not zero in `intent`, which has every slot that an apply can set.
Applied afterApply(const Record& stored, const Record& intent, int manager);

}  // namespace probate
