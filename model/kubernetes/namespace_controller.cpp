#include "model/kubernetes/namespace_controller.h"

#include "model/language/syntax.h"

namespace probate {

NamespaceController::NamespaceController(Transitions& transitions, const Store& store, const ApiServer& server,
                                         const FaultsLeft& faults)
    : store_(store), server_(server) {
  for (const Name name : store.catalog().names()) {
    if (store.catalog().kindOf(name).name == "Namespace") planFor(transitions, faults, name);
  }
}

void NamespaceController::planFor(Transitions& transitions, const FaultsLeft& faults, Name space) {
  constexpr int firstReleaseWithPodsFirst = 33;
  const Catalog& catalog = store_.catalog();
  const auto goesFirst = [&](Name name) {
    return catalog.kindOf(name).name == "Pod" && catalog.release >= firstReleaseWithPodsFirst;
  };
  std::vector<Name> contents = catalog.names();
  std::erase_if(contents, [&](Name name) { return catalog.namespaceOf(name) != space; });

  Expr anyLeft;
  Expr podsLeft;
  for (const Name name : contents) {
    anyLeft = anyLeft || server_.get(name).object.exists();
    if (goesFirst(name)) podsLeft = podsLeft || store_.live(name).exists();
  }
  const Expr emptying = store_.live(space)[Part::Emptying];
  for (const Name name : contents) {
    const Record& object = store_.live(name);
    // Deleting again changes something only if it cancels Orphan or Foreground (A16).
    const Expr deleteMatters = (object.exists() && !object.terminating()) || object.finalizer(Strings::orphan) ||
                               object.finalizer(Strings::foregroundDeletion);
    const UnguardedDelete purge(transitions, server_, faults, "purge." + catalog.labelOf(name), name);
    const Expr isReachable = server_.isServed(catalog.object(name).kind);
    actions_.push_back({Verb::Purge, name,
                        emptying && isReachable && deleteMatters && !object.held() && (goesFirst(name) || !podsLeft),
                        purge});
    anyLeft = anyLeft || purge.isUnderWay();
  }
  actions_.push_back({Verb::FinishNamespace, space, emptying && !anyLeft});
}

void NamespaceController::addCommands(Transitions& transitions) const {
  for (const Action& action : actions_) {
    const ObjectInfo& target = store_.catalog().object(action.target);
    const Step step{.verb = action.verb, .agent = collectorAgent, .target = action.target, .line = target.line};
    const int task = transitions.system.addTask("namespace controller " + store_.catalog().labelOf(action.target));
    const Command command{.guard = action.due, .task = task};
    if (action.verb == Verb::Purge) {
      action.purge.addCommands(transitions, step, Verb::BeginPurge, command, codeOf(Policy::Background));
      continue;
    }
    Record emptied = store_.live(action.target);
    emptied.set(Part::Emptying, 0);
    PendingUpdate pending;
    server_.rewrite(pending, action.target, emptied);
    transitions.add(step, command, pending);
  }
}

Expr NamespaceController::idle() const {
  Expr idle = 1;
  for (const Action& action : actions_) idle = idle && !action.due && !action.purge.isUnderWay();
  return idle;
}

}  // namespace probate
