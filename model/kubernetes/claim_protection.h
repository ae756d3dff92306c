#pragma once

#include "model/kubernetes/api_server.h"

namespace probate {

/// Keeps a finalizer on each claim, until it is Terminating and no scheduled Pod mounts it: N6 of docs/kubernetes.md.
class ClaimProtection {
 public:
  ClaimProtection(const Store& store, const ApiServer& server) : store_(store), server_(server) {}

  void addCommands(Transitions& transitions) const;
  [[nodiscard]] Expr idle() const;

 private:
  /// Whether the claim is to gain the finalizer, or else to lose it.
  [[nodiscard]] Expr isDue(Name claim, bool gains) const;

  const Store& store_;
  const ApiServer& server_;
};

}  // namespace probate
