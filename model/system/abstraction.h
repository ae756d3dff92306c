#pragma once

#include <set>
#include <vector>

#include "model/system/system.h"

namespace probate {

/// A guess at a symmetry: what each variable and task becomes if two objects trade places. It is checked before use.
struct Exchange {
  std::vector<int> variables;
  std::vector<int> movedTasks;
};

/// An over-approximation of a system, with fewer states. It meets every goal that the system meets, so it can prove
/// that one is out of reach; a run that it finds may be spurious. docs/search.md has the argument.
struct Abstraction {
  System system;
  /// The `origin` of each command that its runs take without saying so.
  std::set<int> implied;
  /// The signals of the steps that come before its first state.
  std::set<int> raisedAtStart;
  std::vector<Exchange> exchanges;
};

}  // namespace probate
