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

/// Adds a flag for each owner, which is up while the name has had no reference since it lost that one. It can lose it
/// to a write, or by being deleted and made again.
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
      // An Orphan delete means to keep the object, and what an actor makes is its own.
      const Record& former = lowered.live(owner.key);
      const Expr isOrphaned = step.verb == Verb::Orphan ? 1 : former.terminating() && former.finalizer(Strings::orphan);
      const Expr loses = refersToName(object, owner.key) && !(isOrphaned && next.exists());
      const Expr isActors =
          step.agent >= 0 && !lowered.agents[step.agent].queue ? !object.exists() && next.exists() : 0;
      command.assignments.push_back({lost.variable(), !hasAny(next, Part::Owner) && !isActors && (lost || loses)});
    }
    anyLost = anyLost || lost;
    allGone = allGone && !(lost && lowered.live(owner.key).exists());
  }
  return object.exists() && anyLost && allGone;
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
  return object.finalizer(Strings::orphan) && hasDependents && !after(command, object).finalizer(Strings::orphan);
}

std::set<int> reachableFrom(int position, const std::multimap<int, int>& edges) {
  std::set<int> reached = {position};
  for (std::vector<int> open = {position}; !open.empty();) {
    auto [edge, end] = edges.equal_range(open.back());
    for (open.pop_back(); edge != end; ++edge) {
      if (reached.insert(edge->second).second) open.push_back(edge->second);
    }
  }
  return reached;
}

/// Whether the thread is in a loop with a `maybe` or `oneOf`, which it may go round for as long as it likes.
Expr loopsByChoice(const Problem& problem, int thread) {
  std::multimap<int, int> next;
  std::multimap<int, int> previous;
  std::set<std::pair<int, int>> choices;
  for (const Command& command : problem.system().commands) {
    if (command.thread != thread || command.isFault()) continue;
    next.emplace(command.from, command.to);
    previous.emplace(command.to, command.from);
    const std::vector<Fact>& facts = problem.lowered->transitions.steps[command.origin].facts;
    if (std::any_of(facts.begin(), facts.end(), [](const Fact& fact) { return fact.kind == Fact::Kind::Chose; }))
      choices.emplace(command.from, command.to);
  }
  Expr isInLoop;
  for (const auto& [from, to] : choices) {
    const std::set<int> before = reachableFrom(from, previous);
    for (const int position : reachableFrom(to, next)) {
      if (before.contains(position)) isInLoop = isInLoop || equal(problem.system().threads[thread], position);
    }
  }
  return isInLoop;
}

Expr hangs(const Problem& problem, int thread) {
  // Going round such a loop for ever is no hang. There only a wait that nothing can end is.
  Expr mayGoOn;
  for (const Command& command : problem.system().commands) {
    if (!command.isFault()) mayGoOn = mayGoOn || command.guard;
  }
  return differ(problem.system().threads[thread], finishedPosition) && !(loopsByChoice(problem, thread) && mayGoOn);
}

}  // namespace

bool mayCancelOrphan(const Problem& problem) {
  const std::vector<Step>& steps = problem.lowered->transitions.steps;
  return std::any_of(steps.begin(), steps.end(), [&](const Step& step) {
    return step.agent >= 0 && infoOf(step.verb).deletes &&
           !problem.lowered->live(step.target).finalizer(Strings::orphan).isFalse();
  });
}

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
