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
    chores_.push_back(
        {Verb::Purge, name, emptying && deleteMatters && !object.held() && (goesFirst(name) || !podsLeft)});
  }
  chores_.push_back({Verb::FinishNamespace, space, emptying && !anyLeft});
}

void NamespaceController::addCommands(Transitions& transitions) const {
  for (const Chore& chore : chores_) {
    Draft draft;
    if (chore.verb == Verb::Purge) {
      server_.remove(draft, chore.target, {.policy = codeOf(Policy::Background)});
    } else {
      Record emptied = store_.live(chore.target);
      emptied.set(Part::Emptying, 0);
      server_.rewrite(draft, chore.target, emptied);
    }
    const ObjectInfo& target = store_.catalog().object(chore.target);
    const int task = transitions.system.addTask("namespace controller " + target.label);
    transitions.add({.verb = chore.verb, .agent = collectorAgent, .target = chore.target, .line = target.line},
                    {.guard = chore.due && (chore.verb == Verb::Purge ? !draft.denied : 1), .task = task}, draft);
  }
}

Expr NamespaceController::idle() const {
  Expr idle = 1;
  for (const Chore& chore : chores_) idle = idle && !chore.due;
  return idle;
}

}  // namespace probate
