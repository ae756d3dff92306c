#pragma once

#include <map>

#include "model/kubernetes/faults_left.h"
#include "model/kubernetes/store.h"

namespace probate {

/// What the garbage collector knows of who owns what. It learns that from one watch for each kind. A watch is current,
/// unless a `collectorLag` fault has stopped it, and it has not yet caught up (G21).
class OwnerGraph {
 public:
  OwnerGraph(Transitions& transitions, Store& store, const FaultsLeft& faults);

  /// Whether it exists and is Terminating, its UID and its owner references, after what is `pending`.
  [[nodiscard]] Record node(Name name, const PendingUpdate& pending = {}) const;
  [[nodiscard]] Expr isBehind(int kind) const { return isBehind_.contains(kind) ? isBehind_.at(kind) : Expr(); }
  /// Those whose watches can fall behind.
  [[nodiscard]] std::vector<int> laggingKinds() const;

  [[nodiscard]] PendingUpdate fallenBehind(int kind) const;
  [[nodiscard]] PendingUpdate caughtUp(int kind) const;

 private:
  const Store& store_;
  std::map<int, Expr> isBehind_;
  std::map<Name, Record> lastSeen_;
};

/// Variables for the owner references that `object` has room for.
Record addOwnerVariables(Transitions& transitions, Store& store, const QualifiedName& label, const Record& object);

}  // namespace probate
