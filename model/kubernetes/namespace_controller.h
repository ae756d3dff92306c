#pragma once

#include <vector>

#include "model/kubernetes/api_server.h"

namespace probate {

/// Empties Terminating namespaces and then lets them go: N3 to N5 of docs/kubernetes.md.
class NamespaceController {
 public:
  NamespaceController(const Store& store, const ApiServer& server);

  void addCommands(Transitions& transitions) const;
  [[nodiscard]] Expr idle() const;

 private:
  struct Action {
    Verb verb;
    Name target;
    Expr due;
  };

  void planFor(Name space);

  const Store& store_;
  const ApiServer& server_;
  std::vector<Action> actions_;
};

}  // namespace probate
