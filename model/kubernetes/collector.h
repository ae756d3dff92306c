#pragma once

#include <map>
#include <vector>

#include "model/kubernetes/owner_graph.h"
#include "model/kubernetes/unguarded_delete.h"

namespace probate {

/// The garbage collector, G1 to G21 of docs/kubernetes.md.
class Collector {
 public:
  Collector(Transitions& transitions, Store& store, const ApiServer& server, const FaultsLeft& faults);

  /// Queues what an event queues (G1 to G5). Anything else queues nothing (G7).
  void observe(PendingUpdate& pending, const Change& change) const;
  void addCommands();
  [[nodiscard]] Expr idle() const;

 private:
  struct GraphNode {
    Expr queued;
    /// It has been seen waiting for its dependents.
    Expr marked;
    /// The Policy of a delete that is decided and not yet sent. From release 1.34 on, only a `races` fault shows that
    /// gap. The owners that it decided on are then kept, and whether it has given up its version precondition (R2).
    Expr decided;
    Record decidedOn;
    Expr isUnguarded;
    UnguardedDelete deletion;
    /// The UID that is queued for orphaning, and the one whose pass is under way. Both outlive the object.
    Expr orphanQueued;
    Expr orphanPass;
    /// Each possible dependent, and whether the pass has yet to strip it.
    std::map<Name, Expr> dependents;
  };

  /// How an object's owners look to the collector (G10).
  struct Owners {
    Expr unresolvable;
    Expr anySolid;
    Expr anyWaiting;
    Record onlySolid;
  };

  [[nodiscard]] bool guardsDeletes() const;
  void queueFor(PendingUpdate& pending, const Change& change) const;
  static void forgetDecision(PendingUpdate& pending, const GraphNode& node, Expr when);
  void observeReferences(PendingUpdate& pending, const Change& change) const;
  [[nodiscard]] Owners classifyOwners(Name name) const;
  void addWorkerCommands(Name name);
  void addDeleteCommands(Name name, int task, Expr guard, Expr anyWaiting);
  void addRetriedDelete(Name name, int task, Expr guard, Expr policy);
  void addOrphanCommands(Name name);
  void addLagCommands(int kind);
  void catchUpOn(PendingUpdate& pending, Name name) const;
  [[nodiscard]] Step stepOf(Verb verb, Name target, Name owner = 0) const;
  [[nodiscard]] PendingUpdate dequeued(Name name) const;
  [[nodiscard]] Record without(Name name, int finalizer) const;
  void add(Verb verb, Name target, int task, Expr guard, const PendingUpdate& pending, Name owner = 0);

  Transitions& transitions_;
  const Store& store_;
  const ApiServer& server_;
  const Catalog& catalog_;
  const FaultsLeft& faults_;
  OwnerGraph graph_;
  /// Objects outside Kubernetes have no node.
  std::map<Name, GraphNode> nodes_;
};

}  // namespace probate
