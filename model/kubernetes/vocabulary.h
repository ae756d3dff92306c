#pragma once

#include <map>
#include <set>
#include <utility>

#include "base/diagnostic.h"
#include "base/input_limits.h"
#include "model/kubernetes/record.h"

namespace probate {

/// How much room the encoding has for what Kubernetes leaves unbounded. A run that needs more throws Overflow, and
/// the check starts again with `widened`, so nothing ever wraps.
struct Capacity {
  enum class Shortage { None, Uids, References, Items };

  /// The UIDs of one name that can be held at once.
  int uids = 3;
  /// The references of one object to one name.
  int references = 1;
  /// The room that each list has beyond the least.
  int items = 0;

  /// A list that grows for ever must not widen for ever. After the last widening, it runs out.
  [[nodiscard]] bool canWidenLists() const { return items < limits::extraListItems; }

  [[nodiscard]] Capacity widened(int shortage) const {
    switch (static_cast<Shortage>(shortage)) {
      case Shortage::Uids: return {uids * 2 + 1, references, items};
      case Shortage::References: return {uids, references + 1, items};
      case Shortage::Items: return {uids, references, items * 2 + 2};
      case Shortage::None: break;
    }
    throw InternalError("a step overflows, and nothing is short");
  }
};

/// What a model's code can put into the cluster. Only that gets a place in the state.
class Vocabulary {
 public:
  /// A finalizer, label, annotation or owner that an object may get.
  void allow(Name name, Part part, int key) { keys_[name].emplace(part, key); }
  void allowDelete(const Catalog& catalog, Name name, const ValueSet& policies);
  void allowApply(Name name, int manager) { managers_[name].insert(manager); }
  void allowCache(int process, int kind) { caches_.emplace(process, kind); }
  void allowTimers(int agent) { timers_.insert(agent); }
  /// Adds the finalizers that the control plane adds. Call it once everything else is allowed.
  void complete(const Catalog& catalog);

  /// The slots of a copy of the object.
  [[nodiscard]] std::set<Slot> slots(const Catalog& catalog, const Capacity& capacity, Name name) const;
  [[nodiscard]] std::set<int> managers(Name name) const;
  /// Pairs of a process and a kind.
  [[nodiscard]] const std::set<std::pair<int, int>>& caches() const { return caches_; }
  [[nodiscard]] bool hasTimers(int agent) const { return timers_.contains(agent); }

  bool operator==(const Vocabulary&) const = default;

 private:
  std::map<Name, std::set<std::pair<Part, int>>> keys_;
  std::map<Name, std::set<int>> managers_;
  std::set<std::pair<int, int>> caches_;
  std::set<int> timers_;
};

/// What a delete with no policy does to an object that has neither of the collector's finalizers (A17).
Policy defaultPolicy(const KindInfo& kind);

}  // namespace probate
