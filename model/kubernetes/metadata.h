#pragma once

// Questions about an object's metadata, and the edits that a client makes to its own copy (rules C8, C9 and C11).

#include "model/kubernetes/record.h"

namespace probate {

/// The finalizer, label or annotation whose key is the string `key`.
Expr keyed(const Record& object, Part part, Expr key);
void setKeyed(Record& object, Part part, Expr key, Expr value);

Expr finalizerCount(const Record& object);
/// Where finalizers have an order, the one at this index, or "".
Expr finalizerAt(const Record& object, Expr index);

/// Whether any slot of this part is set.
Expr hasAny(const Record& object, Part part);
void clear(Record& object, Part part);

struct OwnerReference {
  Expr name;
  Expr uid;
  Expr controller;
  Expr blocks;
};

OwnerReference referenceIn(const Record& object, Slot owner);
void setReference(Record& object, Slot owner, Expr when, const OwnerReference& reference);

Expr refersToName(const Record& object, Expr owner);
Expr refersTo(const Record& object, Name owner, Expr uid);
Expr blocks(const Record& object, Name owner, Expr uid);
/// The name of the owner that is the controller, or nil.
Expr controllerOf(const Record& object);

/// Replaces the first reference to the same name, whatever its UID, or else adds one.
void upsertOwner(Record& object, const OwnerReference& reference);
/// Adds a reference beside any others to the same name, unless an identical one is there (A4). Returns whether there
/// was no slot left for it.
Expr appendOwner(Record& object, const OwnerReference& reference);
void removeOwner(Record& object, Expr owner);

/// controller-runtime refuses another controller, and an owner in another namespace.
Expr refusesController(const Catalog& catalog, const Record& object, Expr owner);

}  // namespace probate
