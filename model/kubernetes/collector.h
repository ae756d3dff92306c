#pragma once

#include <map>
#include <vector>

#include "model/kubernetes/api_server.h"

namespace probate {

/// The garbage collector, G1 to G16 of docs/kubernetes.md. Its graph is current; its queues are not.
class Collector {
 public:
  Collector(Transitions& transitions, Store& store, const ApiServer& server);

  /// Queues what an event queues (G1 to G5). Anything else queues nothing (G7).
  void observe(PendingUpdate& pending, const Change& change) const;
  void addCommands();
  [[nodiscard]] Expr idle() const;

 private:
  struct GraphNode {
    Expr queued;
    /// It has been seen waiting for its dependents.
    Expr marked;
    /// Before release 1.34: the Policy of a delete that is decided and not yet sent.
    Expr decided;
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

  void observeReferences(PendingUpdate& pending, const Change& change) const;
  [[nodiscard]] Owners classifyOwners(Name name) const;
  void addWorkerCommands(Name name);
  void addDeleteCommands(Name name, int task, Expr guard, Expr anyWaiting);
  void addOrphanCommands(Name name);
  [[nodiscard]] PendingUpdate dequeued(Name name) const;
  [[nodiscard]] Record without(Name name, int finalizer) const;
  void add(Verb verb, Name target, int task, Expr guard, const PendingUpdate& pending, Name owner = 0);

  Transitions& transitions_;
  const Store& store_;
  const ApiServer& server_;
  const Catalog& catalog_;
  /// Objects outside Kubernetes have no node.
  std::map<Name, GraphNode> nodes_;
};

}  // namespace probate
