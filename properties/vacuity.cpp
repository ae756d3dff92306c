#include "properties/vacuity.h"

#include <algorithm>

#include "model/system/interpreter.h"
#include "properties/blind_spots.h"
#include "properties/premise.h"

namespace probate {
namespace {

int asProbe(Problem& problem, int goal) {
  problem.goals[goal].isProbe = true;
  return goal;
}

void addLineProbes(Problem& problem) {
  System& system = problem.system();
  for (const SourceLine line : problem.lowered->codeLines) {
    problem.lineProbes[line] =
        asProbe(problem, problem.addGoal(Goal::Kind::Transition, std::nullopt, system.signalCount++));
  }
  for (Command& command : system.commands) {
    std::map<SourceLine, Expr> reached;
    for (const Fact& fact : problem.lowered->transitions.steps[command.origin].facts) {
      if (fact.kind == Fact::Kind::Reached) reached[fact.line] = reached[fact.line] || fact.when;
    }
    for (const auto& [line, when] : reached)
      command.signals.push_back({problem.goals[problem.lineProbes.at(line)].signal, when});
  }
}

/// Each possible owner of these objects, and when it has one of them.
std::map<Name, Expr> ownersOf(const LoweredModel& lowered, const std::vector<Name>& dependents) {
  std::map<Name, Expr> owns;
  for (const Name name : dependents) {
    const Record& object = lowered.live(name);
    if (lowered.intendedOwners.contains(name)) {
      for (const Name owner : lowered.intendedOwners.at(name)) owns[owner] = owns[owner] || object.exists();
    } else {
      for (const Slot slot : object.slots(Part::Owner)) owns[slot.key] = owns[slot.key] || nonZero(object[slot]);
    }
  }
  return owns;
}

int addGoingSignal(const Problem& problem, Name owner) {
  const Expr exists = problem.lowered->live(owner).exists();
  return problem.addSignal([&](const Command& command, const Step&) {
    const Assignment* assigned = command.assignmentTo(exists.variable());
    return assigned == nullptr ? Expr() : exists && !assigned->value;
  });
}

/// The goal is no probe, so that every engine that can prove decides it.
void addPremise(Problem& problem, Property& property) {
  property.isSwitchedOff = isSwitchedOff(*problem.lowered, *property.declaration);
  if (property.isSwitchedOff) return;
  const std::optional<Expr> premise = premiseOf(*problem.lowered, *property.declaration);
  if (!premise || Interpreter(problem.system()).holds(*premise)) return;
  property.premise = problem.addGoal(Goal::Kind::Reach, premise);
  problem.goals.back().isWitness = true;
}

}  // namespace

void addVacuityProbes(Problem& problem) {
  addLineProbes(problem);
  if (std::none_of(problem.properties.begin(), problem.properties.end(),
                   [](const Property& each) { return each.builtIn == BuiltInProperty::Assertions; }))
    problem.mistakeProbe = asProbe(problem, addCutShortGoal(problem));
  for (Property& property : problem.properties) {
    if (property.declaration != nullptr) addPremise(problem, property);
    if (!property.builtIn || !infoOf(*property.builtIn).isAboutLeaks) continue;
    std::vector<OwnershipProbe>& probes = problem.ownershipProbes[property.name];
    for (const auto& [owner, owns] :
         ownersOf(*problem.lowered, leakCandidates(problem.lowered->catalog(), property.builtIn))) {
      probes.push_back(
          {owner, asProbe(problem, problem.addGoal(Goal::Kind::Reach, owns)),
           asProbe(problem, problem.addGoal(Goal::Kind::Transition, std::nullopt, addGoingSignal(problem, owner)))});
    }
  }
}

}  // namespace probate
