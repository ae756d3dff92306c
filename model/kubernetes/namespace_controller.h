#pragma once

#include <vector>

#include "model/kubernetes/unguarded_delete.h"

namespace probate {

/// Empties Terminating namespaces and then lets them go: N3 to N5 of docs/kubernetes.md.
class NamespaceController {
 public:
  NamespaceController(Transitions& transitions, const Store& store, const ApiServer& server, const FaultsLeft& faults);

  void addCommands(Transitions& transitions) const;
  [[nodiscard]] Expr idle() const;

 private:
  struct Action {
    Verb verb;
    Name target;
    Expr due;
    UnguardedDelete purge;
  };

  void planFor(Transitions& transitions, const FaultsLeft& faults, Name space);

  const Store& store_;
  const ApiServer& server_;
  std::vector<Action> actions_;
};

}  // namespace probate
