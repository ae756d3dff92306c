#include "properties/problem.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/input_limits.h"
#include "base/text.h"
#include "model/abstraction/abstraction_of.h"
#include "model/abstraction/unordered_events.h"
#include "model/abstraction/variable_levels.h"
#include "model/lowering/lower.h"
#include "model/system/reduce.h"

namespace probate {

Abstraction Problem::abstraction() const {
  std::set<int> decisive;
  for (const Goal& goal : goals) {
    if (!goal.isProbe) decisive.insert(goal.signal);
  }
  return abstractionOf(*lowered, decisive);
}

std::optional<Abstraction> Problem::abstractionIfAny() const {
  try {
    return abstraction();
  } catch (const SystemTooLarge&) {
    return std::nullopt;
  }
}

LevelledSystem Problem::unorderedAbstraction() const {
  LevelledSystem result{reduced(withUnorderedEvents(*lowered))};
  result.levels = levelsOf(*lowered, result.system);
  return result;
}

int Problem::addGoal(Goal::Kind kind, std::optional<Expr> condition, int signal) {
  goals.push_back({kind, condition ? static_cast<int>(system().conditions.size()) : Goal::none, signal});
  if (condition) system().conditions.push_back(*condition && !nonZero(lowered->ranOut));
  return static_cast<int>(goals.size()) - 1;
}

int Problem::addSignal(const std::function<Expr(const Command&, const Step&)>& raises) const {
  const int signal = system().signalCount++;
  for (Command& command : system().commands) {
    Expr when = raises(command, lowered->transitions.steps[command.origin]);
    if (const Assignment* runsOut =
            lowered->ranOut.isConstant() ? nullptr : command.assignmentTo(lowered->ranOut.variable()))
      when = when && !nonZero(runsOut->value);
    if (!when.isFalse()) command.signals.push_back({signal, when});
  }
  return signal;
}

int Problem::addFactSignal(const std::function<Expr(const Step&, const Fact&)>& matches) const {
  return addSignal([&](const Command&, const Step& step) {
    Expr any;
    for (const Fact& fact : step.facts) any = any || (fact.when && matches(step, fact));
    return any;
  });
}

Problem buildProblem(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                     Capacity capacity, const Meter& meter) {
  Problem problem{lower(model, variant, capacity, meter)};
  for (const std::string& name : properties) addProperty(problem, name);
  for (int number = 1; number <= std::ssize(problem.lowered->scarcities) && !properties.empty(); ++number) {
    problem.scarcityGoals.push_back(problem.addGoal(Goal::Kind::Reach, 0));
    problem.goals.back().isWitness = true;
    problem.system().conditions.back() = equal(problem.lowered->ranOut, number);
  }
  return problem;
}

Property& addProperty(Problem& problem, const std::string& name) {
  const std::vector<PropertyDeclaration>& all = problem.lowered->design.model.properties;
  const auto declared =
      std::find_if(all.begin(), all.end(), [&](const PropertyDeclaration& each) { return each.name.text == name; });
  Property& property = problem.properties.emplace_back(
      declared != all.end() ? addDeclared(problem, *declared)
                            : addBuiltIn(problem, keyNamed(builtInPropertyTable, name).value()));
  for (const int goal : property.goals) problem.goals[goal].isWitness = property.isPossible;
  return property;
}

void withEnoughRoom(const Model& model, const std::function<void(Capacity)>& work) {
  for (Capacity capacity;;) {
    try {
      return work(capacity);
    } catch (const Overflow& overflow) {
      capacity = capacity.widened(overflow.reason);
    } catch (const SystemTooLarge&) {
      const auto array = std::find_if(model.objects.begin(), model.objects.end(),
                                      [](const ObjectDeclaration& each) { return each.count.given(); });
      model.sources.fail((array == model.objects.end() ? model.objects[0] : *array).name.where,
                         fmt::format("the model is too large: its transition system has more than the limit of {}",
                                     counted(limits::systemParts, "part")),
                         "use fewer objects, shorter loops or a lower lag");
    }
  }
}

}  // namespace probate
