#include "model/kubernetes/namespace_controller.h"

#include "model/language/syntax.h"

namespace probate {

NamespaceController::NamespaceController(const Store& store, const ApiServer& server) : store_(store), server_(server) {
  for (const Name name : store.catalog().names()) {
    if (store.catalog().kindOf(name).name == "Namespace") planFor(name);
  }
}

void NamespaceController::planFor(Name space) {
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
    anyLeft = anyLeft || store_.live(name).exists();
    if (goesFirst(name)) podsLeft = podsLeft || store_.live(name).exists();
  }
  const Expr emptying = store_.live(space)[Part::Emptying];
  for (const Name name : contents) {
    const Record& object = store_.live(name);
    // Deleting again changes something only if it cancels Orphan or Foreground (A16).
    const Expr deleteMatters = (object.exists() && !object.terminating()) || object.finalizer(Strings::orphan) ||
                               object.finalizer(Strings::foregroundDeletion);
    actions_.push_back(
        {Verb::Purge, name, emptying && deleteMatters && !object.held() && (goesFirst(name) || !podsLeft)});
  }
  actions_.push_back({Verb::FinishNamespace, space, emptying && !anyLeft});
}

void NamespaceController::addCommands(Transitions& transitions) const {
  for (const Action& action : actions_) {
    PendingUpdate pending;
    if (action.verb == Verb::Purge) {
      server_.remove(pending, action.target, {.policy = codeOf(Policy::Background)});
    } else {
      Record emptied = store_.live(action.target);
      emptied.set(Part::Emptying, 0);
      server_.rewrite(pending, action.target, emptied);
    }
    const ObjectInfo& target = store_.catalog().object(action.target);
    const int task = transitions.system.addTask("namespace controller " + store_.catalog().labelOf(action.target));
    transitions.add({.verb = action.verb, .agent = collectorAgent, .target = action.target, .line = target.line},
                    {.guard = action.due && (action.verb == Verb::Purge ? !pending.denied : 1), .task = task}, pending);
  }
}

Expr NamespaceController::idle() const {
  Expr idle = 1;
  for (const Action& action : actions_) idle = idle && !action.due;
  return idle;
}

}  // namespace probate
