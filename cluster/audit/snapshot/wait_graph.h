#pragma once

#include <unordered_map>

#include "cluster/audit/snapshot/survey.h"

namespace probate::audit {

/// Who waits for whom to go, from each Terminating object down, once the collector has done what it can.
class WaitGraph {
 public:
  /// An object that is held by something other than the objects that it waits for, and the way there.
  struct Root {
    Index object = 0;
    Index next = 0;
    std::size_t distance = 0;
  };

  struct Waiter {
    std::vector<Index> waitsFor;
    /// What else holds it, as the rest of a sentence that it is the subject of.
    std::string hold;
    /// The hold is one that ends by itself, such as a grace period.
    bool isPassing = false;
    std::string command;
    /// A few of the nearest. There are none if every way leads round in a circle.
    std::vector<Root> roots;
  };

  explicit WaitGraph(const Survey& survey);

  /// Null for an object that will be gone, or that nobody waits for.
  [[nodiscard]] const Waiter* find(Index object) const;
  [[nodiscard]] const Waiter& at(Index object) const { return nodes_.at(object); }
  /// The next object on the way from one to its root.
  [[nodiscard]] Index nextTowards(Index from, Index root) const;

 private:
  [[nodiscard]] Waiter examine(Index index) const;
  [[nodiscard]] bool outlastsDelete(Index index) const;
  void addContents(const Metadata& space, Waiter& node) const;
  void describeHold(Index index, bool waitsForUsers, Waiter& node) const;
  void spreadRoots(const std::vector<Index>& order, bool passing);

  const Survey& survey_;
  std::unordered_map<Index, Waiter> nodes_;
  /// The Pods that mount each claim, and the objects of each custom kind.
  std::map<ObjectKey, std::vector<Index>> mounts_;
  std::map<GroupKind, std::vector<Index>> instances_;
};

}  // namespace probate::audit
