#pragma once

#include "model/kubernetes/record.h"

namespace probate {

/// A change to an object, as a predicate or an admission rule sees it.
struct Event {
  Name name = 0;
  /// An EventType.
  Expr type;
  Record self;
  Record oldSelf;
  Expr generationChanged;
};

Event eventBetween(const Catalog& catalog, Name name, const Record& before, const Record& after);

/// For an object that is there before and after (A19).
Expr raisesGeneration(const Catalog& catalog, Name name, const Record& before, const Record& after);

}  // namespace probate
