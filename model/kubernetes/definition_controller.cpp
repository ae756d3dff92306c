#include "model/kubernetes/definition_controller.h"

#include "model/kubernetes/metadata.h"
#include "model/language/syntax.h"

namespace probate {

DefinitionController::DefinitionController(Transitions& transitions, const Store& store, const ApiServer& server,
                                           const FaultsLeft& faults)
    : store_(store), server_(server), catalog_(store.catalog()) {
  for (const Name name : catalog_.names()) {
    if (definitionOf(name) != 0)
      deletes_[name] = UnguardedDelete(transitions, server, faults, "cleanUp." + catalog_.labelOf(name), name);
  }
}

Expr DefinitionController::isToBeDeleted(Name name) const {
  const Record& object = store_.live(name);
  return server_.isBeingCleanedUp(definitionOf(name)) && object.exists() && !object.terminating();
}

Expr DefinitionController::isToBeReleased(Name definition) const {
  if (!catalog_.kindOf(definition).isDefinition()) return 0;
  Expr anyLeft;
  for (const auto& [name, deletion] : deletes_) {
    if (definitionOf(name) == definition) anyLeft = anyLeft || store_.live(name).exists() || deletion.isUnderWay();
  }
  return server_.isBeingCleanedUp(definition) && !anyLeft;
}

void DefinitionController::addCommands(Transitions& transitions) const {
  const auto stepOf = [&](Verb verb, Name name) {
    return Step{.verb = verb, .agent = collectorAgent, .target = name, .line = catalog_.object(name).line};
  };
  const auto taskOf = [&](Name name) {
    return transitions.system.addTask("definition controller " + catalog_.labelOf(name));
  };
  for (const auto& [name, deletion] : deletes_) {
    deletion.addCommands(transitions, stepOf(Verb::CleanUp, name), Verb::BeginCleanUp,
                         {.guard = isToBeDeleted(name), .task = taskOf(name)}, codeOf(Policy::Default));
  }
  for (const Name name : catalog_.names()) {
    if (!catalog_.kindOf(name).isDefinition()) continue;
    Record released = store_.live(name);
    setKeyed(released, Part::Finalizer, catalog_.strings.numberOf(definitionFinalizer), 0);
    PendingUpdate pending;
    server_.rewrite(pending, name, released);
    transitions.add(stepOf(Verb::FinishDefinition, name),
                    {.guard = isToBeReleased(name) && !pending.denied, .task = taskOf(name)}, pending);
  }
}

Expr DefinitionController::idle() const {
  Expr idle = 1;
  for (const auto& [name, deletion] : deletes_) idle = idle && !isToBeDeleted(name) && !deletion.isUnderWay();
  for (const Name name : catalog_.names()) idle = idle && !isToBeReleased(name);
  return idle;
}

}  // namespace probate
