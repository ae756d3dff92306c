#pragma once

#include "model/kubernetes/api_server.h"
#include "model/kubernetes/faults_left.h"

namespace probate {

/// A delete of one name by a controller of the control plane. It has no version precondition, so with `races` it can be
/// two steps, and overtake a new finalizer (R1).
class UnguardedDelete {
 public:
  UnguardedDelete() = default;
  UnguardedDelete(Transitions& transitions, const ApiServer& server, const FaultsLeft& faults,
                  const QualifiedName& label, Name name);

  /// `step` is the delete, and `begin` the verb of its first half. It is due when the `command`'s guard is true, and
  /// also does what `pending` holds.
  void addCommands(Transitions& transitions, const Step& step, Verb begin, Command command, Expr policy,
                   PendingUpdate pending = {}) const;
  [[nodiscard]] Expr isUnderWay() const { return isUnderWay_; }

 private:
  const ApiServer* server_ = nullptr;
  const FaultsLeft* faults_ = nullptr;
  Expr isUnderWay_;
};

}  // namespace probate
