#pragma once

#include <map>
#include <vector>

#include "model/kubernetes/caches.h"

namespace probate {

/// A controller's queue of names: C1 to C3 of docs/kubernetes.md. Each name has a thread of its own, which is at
/// position 0 unless a reconcile is running. So workers have no identity, and `req` is a constant.
class WorkQueue {
 public:
  WorkQueue(Transitions& transitions, const Catalog& catalog, const std::string& controller, int kind, int workers);

  /// A controller for anyKind has one entry, for nil, which is queued whenever its process starts.
  [[nodiscard]] std::vector<Name> names() const;
  [[nodiscard]] Expr queued(Name name) const { return entries_.at(name).queued; }
  [[nodiscard]] int thread(Name name) const { return entries_.at(name).thread; }
  [[nodiscard]] Expr canTake(Name name) const;
  /// Whether a queued name can lose its worker to another, and so needs strong fairness.
  [[nodiscard]] bool isContended() const { return std::cmp_less(workers_, entries_.size()); }
  [[nodiscard]] int workers() const { return workers_; }
  [[nodiscard]] Expr idle() const;

  /// Queues the name that `name` gives, if it is of the controller's kind.
  void enqueue(std::vector<Wake>& wakes, Expr name, Expr when) const;
  /// Queues an object's controller owner, or every owner, matched by kind and name in the object's own namespace.
  void enqueueOwner(std::vector<Wake>& wakes, Name name, const Record& object, bool everyOwner, Expr when) const;

 private:
  struct QueueItem {
    Expr queued;
    int thread = noThread;
    Expr running;
  };

  const Catalog& catalog_;
  int kind_;
  int workers_;
  std::map<Name, QueueItem> entries_;
};

/// Adds a thread, with a position that starts at 0.
int addThread(System& system, const QualifiedName& name);

}  // namespace probate
