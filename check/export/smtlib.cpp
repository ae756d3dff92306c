#include "check/export/smtlib.h"

#include <fmt/core.h>

#include "base/text.h"
#include "check/smt/certificate.h"
#include "check/smt/questions.h"
#include "model/system/reduce.h"
#include "properties/problem.h"

namespace probate {
namespace {

Definition definitionOf(const System& system, const Property& property, const Goal& goal, std::size_t number) {
  std::string meaning = "is violated if a reachable state makes this true";
  if (property.isPossible) meaning = "needs a reachable state that makes this true";
  if (goal.kind == Goal::Kind::Transition) meaning = "is violated by a step that is possible where this is true";
  if (goal.kind == Goal::Kind::FairCycle && goal.condition == Goal::none)
    meaning = "is violated by a fair cycle with a step that is possible where this is true";
  if (goal.kind == Goal::Kind::FairCycle && goal.condition != Goal::none)
    meaning = "is violated if this is true at rest, or anywhere on a fair cycle";
  const Expr condition =
      goal.condition == Goal::none ? canRaise(system, goal.signal) : system.conditions[goal.condition];
  return {fmt::format("goal-{}", number), fmt::format("{} {}.", quote(property.name), meaning), condition};
}

}  // namespace

std::string exportSmtLib(const Model& model, const Variant& variant, const std::vector<std::string>& properties) {
  std::string text;
  withEnoughRoom(model, [&](Capacity capacity) {
    const Problem problem = buildProblem(model, variant, properties, capacity);
    const System system = reduced(problem.system());
    std::vector<Definition> definitions;
    for (const Property& property : problem.properties) {
      for (const int goal : property.goals)
        definitions.push_back(definitionOf(system, property, problem.goals[goal], definitions.size() + 1));
    }
    definitions.push_back({"at-rest", "Only faults are possible.", isAtRest(system)});
    definitions.push_back(
        {"overflow", "A step is possible whose result does not fit the state's bits. A proof must exclude this too.",
         canOverflow(system)});
    for (int task = 0; task < std::ssize(system.tasks); ++task) {
      std::vector<std::string> commands;
      for (int command = 0; command < std::ssize(system.commands); ++command) {
        if (system.commands[command].task == task) commands.push_back(std::to_string(command));
      }
      if (commands.empty()) continue;
      definitions.push_back(
          {fmt::format("enabled-{}", task),
           fmt::format("The {} fair task {}, of commands {}.", system.tasks[task].strong ? "strongly" : "weakly",
                       quote(system.tasks[task].name), join(commands, " ")),
           isEnabled(system, task)});
    }
    text = systemText(system, definitions);
  });
  return text +
         "\n; Ask your own question here. As it stands, the script asks for a first step.\n(assert (and initial "
         "transition))\n(check-sat)\n";
}

}  // namespace probate
