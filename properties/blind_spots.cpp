#include "properties/blind_spots.h"

#include <algorithm>

#include "model/kubernetes/metadata.h"

namespace probate {
namespace {

Record after(const Command& command, const Record& variables) {
  return variables.mapped([&](Expr variable) {
    const Assignment* assigned = variable.isConstant() ? nullptr : command.assignmentTo(variable.variable());
    return assigned == nullptr ? variable : assigned->value;
  });
}

/// Adds a flag for each owner, which is up while the object has had no reference since a client took that one off.
Expr outlivesItsFormerOwners(const Problem& problem, Name name) {
  const LoweredModel& lowered = *problem.lowered;
  const Record& object = lowered.live(name);
  Expr anyLost;
  Expr allGone = 1;
  for (const Slot owner : object.slots(Part::Owner)) {
    if (owner.repeat > 0) continue;
    const Expr lost = problem.system().addVariable(variableNamed(
        lowered.catalog().labelOf(name) + ".lost." + lowered.catalog().labelOf(owner.key), ValueSet::boolean()));
    for (Command& command : problem.system().commands) {
      const Step& step = lowered.transitions.steps[command.origin];
      if (step.target != name) continue;
      const Record next = after(command, object);
      if (next == object) continue;
      // The collector takes the last reference off only for an Orphan delete, which means to keep the object.
      const Expr loses = step.agent >= 0 ? refersToName(object, owner.key) : 0;
      command.assignments.push_back({lost.variable(), next.exists() && !hasAny(next, Part::Owner) && (lost || loses)});
    }
    anyLost = anyLost || lost;
    allGone = allGone && !(lost && lowered.live(owner.key).exists());
  }
  return anyLost && allGone;
}

Expr isRefused(const Step& step) {
  Expr any;
  for (const auto& error : errorTable) {
    if (isRefusal(step.verb, error.key)) any = any || equal(step.reply, codeOf(error.key));
  }
  return any;
}

Expr cancelsOrphan(const LoweredModel& lowered, const Command& command, const Step& step) {
  if (step.agent < 0 || !infoOf(step.verb).deletes) return 0;
  const Record& object = lowered.live(step.target);
  Expr hasDependents;
  for (const Name name : lowered.catalog().names())
    hasDependents = hasDependents || refersTo(lowered.live(name), step.target, object.uid());
  return object.terminating() && object.finalizer(Strings::orphan) && hasDependents &&
         !after(command, object).finalizer(Strings::orphan);
}

/// Whether a `maybe` or `oneOf` lies on a loop of the thread, so that it may go round for as long as it likes.
bool loopsByChoice(const Problem& problem, int thread) {
  std::multimap<int, int> next;
  std::set<std::pair<int, int>> choices;
  for (const Command& command : problem.system().commands) {
    if (command.thread != thread || command.isFault()) continue;
    next.emplace(command.from, command.to);
    const std::vector<Fact>& facts = problem.lowered->transitions.steps[command.origin].facts;
    if (std::any_of(facts.begin(), facts.end(), [](const Fact& fact) { return fact.kind == Fact::Kind::Chose; }))
      choices.emplace(command.from, command.to);
  }
  return std::any_of(choices.begin(), choices.end(), [&](const std::pair<int, int>& choice) {
    std::set<int> reached = {choice.second};
    for (std::vector<int> open = {choice.second}; !open.empty();) {
      auto [edge, end] = next.equal_range(open.back());
      for (open.pop_back(); edge != end; ++edge) {
        if (reached.insert(edge->second).second) open.push_back(edge->second);
      }
    }
    return reached.contains(choice.first);
  });
}

Expr hangs(const Problem& problem, int thread) {
  Expr isStuck = differ(problem.system().threads[thread], finishedPosition);
  if (!loopsByChoice(problem, thread)) return isStuck;
  // Going round for ever is no hang then. Only a wait that nothing can end is.
  for (const Command& command : problem.system().commands) {
    if (!command.isFault()) isStuck = isStuck && !command.guard;
  }
  return isStuck;
}

}  // namespace

int addCutShortGoal(Problem& problem) {
  return problem.addGoal(Goal::Kind::Transition, std::nullopt,
                         problem.addFactSignal([](const Step&, const Fact& fact) { return fact.endsThread; }));
}

void addBlindSpot(Problem& problem, BlindSpot spot, const std::vector<Name>& dependents) {
  const LoweredModel& lowered = *problem.lowered;
  Property property{.name = std::string(infoOf(spot).name), .blindSpot = spot};
  switch (spot) {
    case BlindSpot::LostOwner: {
      Expr any;
      for (const Name name : dependents) {
        if (!lowered.intendedOwners.contains(name))
          any = any || property.culprits.emplace_back(Culprit{name, outlivesItsFormerOwners(problem, name)}).when;
      }
      if (any.isFalse()) return;
      property.goals = {problem.addGoal(Goal::Kind::FairCycle, any)};
      break;
    }
    case BlindSpot::RefusedForEver:
      property.goals = {
          problem.addGoal(Goal::Kind::FairCycle, std::nullopt,
                          problem.addSignal([](const Command&, const Step& step) { return isRefused(step); }))};
      break;
    case BlindSpot::CancelledOrphan:
      property.goals = {problem.addGoal(Goal::Kind::Transition, std::nullopt,
                                        problem.addSignal([&](const Command& command, const Step& step) {
                                          return cancelsOrphan(lowered, command, step);
                                        }))};
      break;
    case BlindSpot::CutShort: property.goals = {addCutShortGoal(problem)}; break;
    case BlindSpot::ActorHangs:
      for (property.actor = 0; property.actor < std::ssize(lowered.agents); ++property.actor) {
        const Agent& agent = lowered.agents[property.actor];
        if (agent.queue) continue;
        problem.properties.push_back(property);
        problem.properties.back().name += " " + agent.declaration.name.text;
        problem.properties.back().goals = {problem.addGoal(Goal::Kind::FairCycle, hangs(problem, agent.thread))};
      }
      return;
  }
  problem.properties.push_back(std::move(property));
}

}  // namespace probate
