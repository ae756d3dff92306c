#pragma once

#include <map>

#include "model/kubernetes/unguarded_delete.h"

namespace probate {

/// Deletes the objects of a Terminating CustomResourceDefinition, and then lets it go: R6 of docs/kubernetes.md.
class DefinitionController {
 public:
  DefinitionController(Transitions& transitions, const Store& store, const ApiServer& server, const FaultsLeft& faults);

  void addCommands(Transitions& transitions) const;
  [[nodiscard]] Expr idle() const;

 private:
  [[nodiscard]] Name definitionOf(Name name) const { return catalog_.definitionOf(catalog_.object(name).kind); }
  [[nodiscard]] Expr isToBeDeleted(Name name) const;
  [[nodiscard]] Expr isToBeReleased(Name definition) const;

  const Store& store_;
  const ApiServer& server_;
  const Catalog& catalog_;
  /// Of each object that has a definition.
  std::map<Name, UnguardedDelete> deletes_;
};

}  // namespace probate
