#pragma once

#include "model/kubernetes/claim_protection.h"
#include "model/kubernetes/collector.h"
#include "model/kubernetes/namespace_controller.h"

namespace probate {

/// The server and its controllers, wired together. Models and recordings both run on this.
struct ControlPlane {
  ControlPlane(Transitions& transitions, const Catalog& catalog, const Vocabulary& vocabulary, Capacity capacity)
      : store(transitions, catalog, vocabulary, capacity),
        server(store),
        collector(transitions, store, server),
        namespaces(store, server),
        claims(store, server) {
    store.addWatcher([this](PendingUpdate& pending, const Change& change) { collector.observe(pending, change); });
  }
  ControlPlane(const ControlPlane&) = delete;
  ControlPlane& operator=(const ControlPlane&) = delete;
  ~ControlPlane() = default;

  void addCommands(Transitions& transitions) {
    collector.addCommands();
    namespaces.addCommands(transitions);
    claims.addCommands(transitions);
  }

  [[nodiscard]] Expr idle() const { return collector.idle() && namespaces.idle() && claims.idle(); }

  Store store;
  ApiServer server;
  Collector collector;
  NamespaceController namespaces;
  ClaimProtection claims;
};

}  // namespace probate
