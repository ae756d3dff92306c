#pragma once

#include <map>
#include <vector>

#include "model/kubernetes/caches.h"

namespace probate {

/// A controller's queue of names: C1 to C3 and C12 of docs/kubernetes.md. Each name has a thread of its own, which is
/// at position 0 unless a reconcile is running. So workers have no identity, and `req` is a constant.
class WorkQueue {
 public:
  /// `isListening` is the flag that says whether the controller runs. `timers` is how many sorts of them it can set.
  WorkQueue(Transitions& transitions, const Catalog& catalog, const std::string& controller, int kind, int workers,
            Expr isListening, int timers);

  /// A controller for anyKind has one entry, for nil, which is queued whenever its process starts.
  [[nodiscard]] std::vector<Name> names() const;
  [[nodiscard]] Expr queued(Name name) const { return entries_.at(name).queued; }
  [[nodiscard]] int thread(Name name) const { return entries_.at(name).thread; }
  [[nodiscard]] Expr canTake(Name name) const;
  /// Whether a queued name can lose its worker to another, and so needs strong fairness.
  [[nodiscard]] bool isContended() const { return std::cmp_less(workers_, entries_.size()); }
  [[nodiscard]] int workers() const { return workers_; }
  [[nodiscard]] Expr isListening() const { return isListening_; }
  /// Zero, or how far the result that set it is from RequeueAfter, plus one.
  [[nodiscard]] Expr timer(Name name) const { return entries_.at(name).timer; }
  /// A reconcile that only a timer has started is no work, until it writes (C12).
  [[nodiscard]] Expr idle() const;

  /// What a reconcile does to the queue as it starts, as it makes a call, and as it ends with an error code.
  void take(PendingUpdate& pending, Name name) const;
  void noteCall(PendingUpdate& pending, Name name) const;
  void finish(PendingUpdate& pending, Name name, Expr result) const;
  /// As when its controller has just started, if `pending` has it listening.
  void reset(PendingUpdate& pending, Name name) const;
  /// Queues the names that wait for this deadline.
  void expire(PendingUpdate& pending, int deadline) const;

  /// Queues the name that `name` gives, if it is of the controller's kind.
  void enqueue(std::vector<Wake>& wakes, Expr name, Expr when) const;
  /// Queues an object's controller owner, or every owner, matched by kind and name in the object's own namespace.
  void enqueueOwner(std::vector<Wake>& wakes, Name name, const Record& object, bool everyOwner, Expr when) const;

 private:
  struct QueueItem {
    Expr queued;
    int thread = noThread;
    Expr running;
    Expr timer;
    Expr isPolling;
  };

  const Catalog& catalog_;
  int kind_;
  int workers_;
  Expr isListening_;
  std::map<Name, QueueItem> entries_;
};

/// Adds a thread, with a position that starts at 0.
int addThread(System& system, const QualifiedName& name);

}  // namespace probate
