#include "model/kubernetes/metadata.h"
#include "properties/problem.h"

namespace probate {
namespace {

/// Its owners are those of `belongsTo`, by name, or else its references, by UID. A Terminating owner is not gone.
Expr outlivesItsOwners(const World& world, Name name) {
  const Record& object = world.live(name);
  if (const auto intended = world.intendedOwners.find(name); intended != world.intendedOwners.end()) {
    Expr leaked = object.exists();
    for (const Name owner : intended->second) leaked = leaked && !world.live(owner).exists();
    return leaked;
  }
  Expr leaked = hasAny(object, Part::Owner);
  for (const Slot slot : object.slots(Part::Owner))
    leaked = leaked && !refersTo(object, slot.key, world.live(slot.key).uid());
  return leaked;
}

Expr namesInvalidOwner(const World& world, Name name) {
  Expr invalid;
  for (const Slot slot : world.live(name).slots(Part::Owner)) {
    if (!world.catalog().mayOwn(slot.key, name)) invalid = invalid || nonZero(world.live(name)[slot]);
  }
  return invalid;
}

Expr isUnrest(const Step& /*step*/, const Fact& fact) {
  if (fact.kind != Fact::Kind::Returned) return fact.kind == Fact::Kind::Wrote;
  return nonZero(fact.value) && differ(fact.value, codeOf(ErrorCode::Requeue));
}

}  // namespace

std::vector<Name> leakCandidates(const Catalog& catalog, std::optional<BuiltInProperty> which) {
  if (which != BuiltInProperty::NoOwnedSecretSurvives && which != BuiltInProperty::NoOwnedObjectSurvives) return {};
  std::vector<Name> names = catalog.names();
  std::erase_if(names, [&](Name name) {
    return (catalog.kindOf(name).name == "Secret") != (which == BuiltInProperty::NoOwnedSecretSurvives);
  });
  return names;
}

Property addBuiltIn(Problem& problem, BuiltInProperty which) {
  const World& world = *problem.world;
  Property property{std::string(builtInPropertyNames.at(codeOf(which))), which};
  const auto forbid = [&](Goal::Kind kind, const std::vector<Name>& names, const std::function<Expr(Name)>& atFault) {
    Expr any;
    for (const Name name : names) any = any || property.culprits.emplace_back(Culprit{name, atFault(name)}).when;
    property.goals = {problem.addGoal(kind, any)};
  };
  const auto forbidSteps = [&](Goal::Kind kind, const std::function<Expr(const Step&, const Fact&)>& atFault) {
    property.goals = {problem.addGoal(kind, std::nullopt, problem.addFactSignal(atFault))};
  };
  switch (which) {
    case BuiltInProperty::NoOwnedSecretSurvives:
    case BuiltInProperty::NoOwnedObjectSurvives:
      forbid(Goal::Kind::Linger, leakCandidates(world.catalog(), which),
             [&](Name name) { return outlivesItsOwners(world, name); });
      break;
    case BuiltInProperty::DeletionCompletes:
      forbid(Goal::Kind::Linger, world.catalog().names(), [&](Name name) { return world.live(name).terminating(); });
      break;
    case BuiltInProperty::ValidOwnerReferences:
      forbid(Goal::Kind::Reach, world.catalog().names(), [&](Name name) { return namesInvalidOwner(world, name); });
      break;
    case BuiltInProperty::NoForeignFinalizerRemoved:
      forbidSteps(Goal::Kind::Take, [&](const Step& step, const Fact& fact) {
        return fact.kind == Fact::Kind::DroppedFinalizer &&
               !world.agents[step.agent].finalizers.contains(fact.value.constant());
      });
      break;
    case BuiltInProperty::Converges: forbidSteps(Goal::Kind::Linger, isUnrest); break;
    case BuiltInProperty::Assertions:
      forbidSteps(Goal::Kind::Take, [](const Step&, const Fact& fact) { return fact.kind == Fact::Kind::Mistake; });
      break;
    case BuiltInProperty::ActorsFinish:
      property.isPossible = true;
      for (const Agent& agent : world.agents) {
        if (agent.queue) continue;
        property.goals.push_back(
            problem.addGoal(Goal::Kind::Reach, equal(problem.system().threads[agent.thread], finishedPosition)));
      }
      break;
  }
  return property;
}

}  // namespace probate
