#pragma once

#include "model/kubernetes/record.h"

namespace probate {

struct MergedLists {
  Record object;
  /// It changes a reference that the object no longer has, which leaves one with only a UID.
  Expr isInvalid;
  Expr outOfSlots;
};

/// `object` with the finalizers and owners that a strategic merge patch from `from` to `to` leaves on `stored` (A25).
MergedLists mergeLists(const Record& stored, const Record& from, const Record& to, Record object);

}  // namespace probate
