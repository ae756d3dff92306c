#pragma once

// Says why a real run is no run of the model.

#include "cluster/harness/model/content.h"
#include "cluster/harness/model/state_set.h"
#include "cluster/harness/run/follower.h"

namespace probate::harness {

/// What keeps one of the model's writes from being a real write to the same object.
struct Misfit {
  std::vector<std::string> differences;
  /// The model's write has this precondition, and the real one has not.
  Precondition lacking = Precondition::None;
  /// The model makes it with a cache behind that was up to date in the real run.
  bool needsStaleCache = false;

  [[nodiscard]] bool fits() const { return differences.empty() && lacking == Precondition::None && !needsStaleCache; }
};

/// `writers` are the commands of whoever may have made the history's step.
Mismatch impossibleWrite(const Binding& binding, StateSet& states, const History& history, std::size_t step,
                         const StateSet::Commands& writers,
                         const std::function<Misfit(const StateSet::Move&)>& misfitOf);
/// The states cannot come to rest.
Mismatch missingWrite(const Binding& binding, StateSet& states, const History& history);

/// A sentence on the objects of this one's kind that the run has and the model does not, or "".
std::string undeclaredText(const Binding& binding, Name name, const History& history);

}  // namespace probate::harness
