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

/// What an informer makes of two versions that may be many changes apart, and even of different objects (R4).
/// `wasRaised` is whether any of those changes raised the generation.
Event eventOfRelist(const Catalog& catalog, Name name, const Record& cached, const Record& listed, Expr wasRaised);

/// A delete that removes a Pod at once first stores it `asTerminating`, which is an event of its own (R7).
Expr isRemovedInTwoEvents(const Catalog& catalog, Name name, const Record& before, const Record& after);
Record asTerminating(const Catalog& catalog, Name name, Record object);

/// For an object that is there before and after (A19).
Expr raisesGeneration(const Catalog& catalog, Name name, const Record& before, const Record& after);

}  // namespace probate
