#pragma once

#include "model/kubernetes/claim_protection.h"
#include "model/kubernetes/collector.h"
#include "model/kubernetes/creation_order.h"
#include "model/kubernetes/definition_controller.h"
#include "model/kubernetes/namespace_controller.h"

namespace probate {

/// The server and its controllers, wired together. Models and recordings both run on this.
struct ControlPlane {
  ControlPlane(Transitions& transitions, const Catalog& catalog, const Vocabulary& vocabulary, Capacity capacity,
               FaultsLeft allowed = {})
      : faults(std::move(allowed)),
        store(transitions, catalog, vocabulary, capacity),
        server(store),
        collector(transitions, store, server, faults),
        namespaces(transitions, store, server, faults),
        definitions(transitions, store, server, faults),
        claims(store, server),
        ages(transitions, store) {
    store.addWatcher([this](PendingUpdate& pending, const Change& change) { ages.observe(pending, change); });
    store.addWatcher([this](PendingUpdate& pending, const Change& change) { collector.observe(pending, change); });
  }
  ControlPlane(const ControlPlane&) = delete;
  ControlPlane& operator=(const ControlPlane&) = delete;
  ~ControlPlane() = default;

  void addCommands(Transitions& transitions) {
    collector.addCommands();
    namespaces.addCommands(transitions);
    definitions.addCommands(transitions);
    claims.addCommands(transitions);
  }

  [[nodiscard]] Expr idle() const {
    return collector.idle() && namespaces.idle() && definitions.idle() && claims.idle();
  }

  FaultsLeft faults;
  Store store;
  ApiServer server;
  Collector collector;
  NamespaceController namespaces;
  DefinitionController definitions;
  ClaimProtection claims;
  CreationOrder ages;
};

}  // namespace probate
