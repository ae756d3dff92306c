#include "model/kubernetes/claim_protection.h"

#include "model/kubernetes/metadata.h"
#include "model/kubernetes/mutation_point.h"
#include "model/language/syntax.h"

namespace probate {

Expr ClaimProtection::isDue(Name claim, bool gains) const {
  const Catalog& catalog = store_.catalog();
  if (!catalog.kindOf(claim).isClaim()) return 0;
  const Record& object = store_.live(claim);
  const Expr isProtected = object.finalizer(catalog.strings.numberOf(claimFinalizer));
  if (gains) return object.exists() && !object.terminating() && !isProtected;
  Expr isMounted;
  for (const Name pod : catalog.names()) {
    if (!catalog.kindOf(pod).isPod() || catalog.object(pod).space != catalog.object(claim).space) continue;
    isMounted = isMounted || (store_.field(pod, "spec.scheduled") && equal(store_.field(pod, "spec.claim"), claim));
  }
  return object.terminating() && (isBroken("N6") ? isProtected : isProtected && !isMounted);
}

void ClaimProtection::addCommands(Transitions& transitions) const {
  const Catalog& catalog = store_.catalog();
  for (const Name claim : catalog.names()) {
    if (!catalog.kindOf(claim).isClaim()) continue;
    const int task = transitions.system.addTask("claim protection " + catalog.labelOf(claim));
    for (const bool gains : {true, false}) {
      Record object = store_.live(claim);
      setKeyed(object, Part::Finalizer, catalog.strings.numberOf(claimFinalizer), gains);
      PendingUpdate pending;
      server_.rewrite(pending, claim, object);
      transitions.add({.verb = gains ? Verb::ProtectClaim : Verb::ReleaseClaim,
                       .agent = collectorAgent,
                       .target = claim,
                       .line = catalog.object(claim).line},
                      {.guard = isDue(claim, gains) && !pending.denied, .task = task}, pending);
    }
  }
}

Expr ClaimProtection::idle() const {
  Expr idle = 1;
  for (const Name name : store_.catalog().names()) idle = idle && !isDue(name, true) && !isDue(name, false);
  return idle;
}

}  // namespace probate
