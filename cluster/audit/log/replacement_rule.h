#pragma once

#include <list>

#include "cluster/audit/log/loop_rule.h"

namespace probate::audit {

/// converges, for objects that get a new name each round from one generateName and have one owner.
class Replacements {
 public:
  /// Each first reports the loops that ended before it.
  void created(const SharedLife& life, const Request& request, std::vector<Finding>& findings);
  void finish(Time logEnd, std::vector<Finding>& findings);

 private:
  /// With a name such as "key-*", and the first owner's UID.
  using FamilyName = std::pair<ObjectKey, std::string>;

  struct Family {
    FamilyName name;
    /// The latest two, since a replacement may be created before the delete or after it. That older ones go, as when
    /// a node is drained, is no loop.
    std::vector<SharedLife> newest;
    Loops loops{Loops::Naming::Generated};
  };

  void closeOldest(Time now, std::vector<Finding>& findings);

  /// In the order of their latest create.
  std::list<Family> families_;
  std::map<FamilyName, std::list<Family>::iterator> byName_;
};

}  // namespace probate::audit
