#include "counterexamples/replay/trace.h"

#include <fmt/core.h>

namespace probate {

Deed deedOf(const World& world, const Step& step) {
  const Catalog& catalog = world.catalog();
  Deed deed{.by = "gc", .verb = step.verb, .loss = step.loss};
  if (step.agent >= 0) deed.by = world.agents[step.agent].declaration.name.text;
  if (step.agent == noAgent) deed.by = world.processes[step.process].name;
  if (step.request != 0) deed.request = catalog.object(step.request).label;
  if (step.target != 0) deed.target = catalog.object(step.target).label;
  if (isList(step.verb)) deed.target = catalog.kinds[step.kind].name;
  return deed;
}

std::vector<int> choicesOf(const Step& step, Interpreter& interpreter) {
  std::vector<int> choices;
  for (const Fact& fact : step.facts) {
    if (fact.kind == Fact::Kind::Chose && interpreter.holds(fact.when))
      choices.push_back(interpreter.value(fact.value));
  }
  return choices;
}

std::optional<int> commandFor(const World& world, const Deed& deed, Interpreter& interpreter, bool anyChoices) {
  for (int command = 0; command < std::ssize(world.transitions.steps); ++command) {
    const Step& step = world.transitions.steps[command];
    if (step.verb != deed.verb || !interpreter.isEnabled(command)) continue;
    Deed candidate = deedOf(world, step);
    candidate.choices = anyChoices ? deed.choices : choicesOf(step, interpreter);
    if (candidate == deed) return command;
  }
  return std::nullopt;
}

std::string actionOf(const Deed& deed) {
  switch (deed.verb) {
    case Verb::Reconcile: return deed.request.empty() ? "reconcile" : "reconcile " + deed.request;
    case Verb::Deliver: return "cache sees " + deed.target;
    case Verb::Decide: return "examine " + deed.target;
    case Verb::Collect:
    case Verb::Purge: return "delete " + deed.target;
    case Verb::StripOwners:
    case Verb::Unblock:
    case Verb::Orphan:
    case Verb::FinishForeground:
    case Verb::ProtectClaim:
    case Verb::ReleaseClaim:
    case Verb::FinishOrphan: return "patch " + deed.target;
    case Verb::FinishNamespace: return "finalize " + deed.target;
    default: return fmt::format("{}{}{}", nameOf(deed.verb), deed.target.empty() ? "" : " ", deed.target);
  }
}

std::vector<Deed> deedsOf(const Problem& problem, const System& searched, const Run& run) {
  Interpreter interpreter(problem.system());
  std::vector<Deed> deeds;
  for (const int command : run.commands) {
    const int origin = searched.commands[command].origin;
    const Step& step = problem.world->transitions.steps[origin];
    if (!interpreter.isEnabled(origin))
      throw InternalError(fmt::format("step {} of an engine's run is not possible", deeds.size() + 1));
    deeds.push_back(deedOf(*problem.world, step));
    deeds.back().choices = choicesOf(step, interpreter);
    interpreter.take(origin);
  }
  return deeds;
}

}  // namespace probate
