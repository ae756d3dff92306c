#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/kubernetes/api_server.h"
#include "model/kubernetes/faults_left.h"
#include "model/kubernetes/process.h"

namespace probate {

/// A flag of a work queue, and whether an event sets it.
struct Wake {
  Expr queued;
  Expr when;
  /// The flag that says whether its controller takes events at all.
  Expr isListening = 1;
};

/// What the model's code makes of its caches.
struct CacheClients {
  /// `caches` has the values that a mapping function reads, where they are not those before the step.
  std::function<std::vector<Wake>(int process, const Event&, const PendingUpdate& caches)> wakesOf;
  /// Whether a process's selector lets the object into its cache (C13).
  std::function<Expr(int process, Name, const Record&)> selects;
};

/// The events that one cache may have yet to take.
struct Backlog {
  struct Item {
    Name name = 0;
    /// In the queue, counting from 1, or 0 if it has been taken.
    Expr place;
    /// This and the next two are given only for a plain backlog.
    Expr wakes;
    /// The cache takes everything up to this event and wakes nobody; or then wakes those that this event does.
    PendingUpdate passed;
    PendingUpdate delivered;
  };

  int process = 0;
  int kind = 0;
  int task = noTask;
  std::vector<Item> events;
  /// Whether its process is plain, and it takes every event whole.
  bool isPlain = true;
  /// While this is true it takes no event.
  Expr isExpired;
};

/// The informer caches of all processes: C4, C5, C7, R4 and R7 of docs/kubernetes.md.
///
/// The last `lag` versions of each object are kept once, for all caches. A cache records only which of the events
/// that made them it has yet to take, and in what order. A version that no cache needs is cleared.
class Caches {
 public:
  /// While a rewind is left, the versions that a rewind could go back to are kept as well.
  Caches(Transitions& transitions, Store& store, const Vocabulary& vocabulary, std::vector<Process> processes,
         const FaultsLeft& faults, CacheClients clients);

  [[nodiscard]] Reply get(int process, Name name) const;
  /// Whether the version that the cache has come to exists, and its selector keeps it out.
  [[nodiscard]] Expr leavesOut(int process, Name name) const;
  /// Whether a read of this name has to wait for a write of the process's own (C15).
  [[nodiscard]] Expr awaitsOwnWrite(int process, Name name) const;
  void noteOwnWrite(PendingUpdate& pending, int process, Name name, Expr when) const;
  /// How many events of this name the process has yet to see.
  [[nodiscard]] Expr eventsBehind(int process, Name name) const;
  /// Whether its watch of the kind has expired, and it has not yet listed again.
  [[nodiscard]] Expr isExpired(int process, int kind) const { return caches_.at({process, kind}).isExpired; }
  [[nodiscard]] Expr idle() const;

  void observe(PendingUpdate& pending, const Change& change);
  void addCommands();
  /// Of the caches that can lag.
  std::vector<Backlog> backlogs();
  /// The cache is up to date, and nobody has been woken.
  void empty(PendingUpdate& pending, int process, int kind) const;

  /// The process starts again, and everything that it lists arrives as a create event.
  void restart(PendingUpdate& pending, int process) const;
  /// The same, from as far back as `lag` allows.
  void rewind(PendingUpdate& pending, int process) const;
  void resync(PendingUpdate& pending, int process) const;
  /// The controllers that listen by this flag start, and get a create event for all that is cached.
  void startControllers(PendingUpdate& pending, int process, Expr isListening) const;

 private:
  /// The event that made the version of `name` that is `age` changes old.
  using PastVersion = std::pair<Name, int>;

  struct Cache {
    /// Each event's place in the queue, counting from 1, or 0 if it has been taken.
    std::map<PastVersion, Expr> places;
    /// It takes no more events, and will list again.
    Expr isExpired;
    /// For each event of a Pod: it is the next and removes the Pod, and the update that comes first has been taken.
    std::map<PastVersion, Expr> halfway;
    int lag = 0;
    int task = noTask;
    /// By name, one more than the age of the process's last write, until the cache has taken that.
    std::map<Name, Expr> ownWrites;

    [[nodiscard]] Expr isHalfway(PastVersion event) const { return halfway.empty() ? 0 : halfway.at(event); }
  };

  /// Stands for a cache that takes an event only when it must. A rewind copies it.
  static constexpr int rewindSource = -1;

  void addCache(int process, int kind);
  [[nodiscard]] const Record& version(Name name, int age) const;
  [[nodiscard]] Record seen(const PendingUpdate& pending, const Cache& cache, Name name) const;

  [[nodiscard]] PendingUpdate advanced(const Cache& cache, int kind, Expr places) const;
  [[nodiscard]] std::vector<Wake> wakesOf(int process, Name name, const Record& before, const Record& after,
                                          Expr isHalfway, const PendingUpdate& caches) const;
  /// The object, or none if the process's selector keeps it out.
  [[nodiscard]] Record selected(int process, Name name, const Record& object) const;
  [[nodiscard]] std::vector<Wake> wakesOfChange(int process, Name name, const Record& before, const Record& after,
                                                const PendingUpdate& caches) const;
  [[nodiscard]] bool isOf(int cachesProcess, int process) const;
  void deliver(PendingUpdate& pending, int process, PastVersion event, Expr when);
  void enqueue(PendingUpdate& pending, int process, const Cache& cache, Name name, Expr when);
  void addHalfwayCommand(int process, const Cache& cache, PastVersion event);
  void addRelistCommands(int process, int kind);
  void relist(PendingUpdate& pending, int process, int kind, Expr when, Name written = 0) const;
  void announceContents(PendingUpdate& pending, int process, EventType type, std::optional<Expr> onlyTo = {}) const;
  void forgetUnneeded(PendingUpdate& pending, int kind) const;

  Transitions& transitions_;
  Store& store_;
  const Catalog& catalog_;
  std::vector<Process> processes_;
  const FaultsLeft& faults_;
  CacheClients clients_;
  /// By process and kind.
  std::map<std::pair<int, int>, Cache> caches_;
  std::map<PastVersion, Record> history_;
  std::map<std::pair<int, PastVersion>, std::vector<Wake>> wakes_;
};

}  // namespace probate
