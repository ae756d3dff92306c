#include "model/kubernetes/metadata.h"
#include "model/tables/definitions.h"
#include "properties/problem.h"

namespace probate {
namespace {

/// Its owners are those of `belongsTo`, by name, or else its references, by UID. A Terminating owner is not gone.
Expr outlivesItsOwners(const LoweredModel& lowered, Name name) {
  const Record& object = lowered.live(name);
  if (const auto intended = lowered.intendedOwners.find(name); intended != lowered.intendedOwners.end()) {
    Expr leaked = object.exists();
    for (const Name owner : intended->second) leaked = leaked && !lowered.live(owner).exists();
    return leaked;
  }
  Expr leaked = hasAny(object, Part::Owner);
  for (const Slot slot : object.slots(Part::Owner))
    leaked = leaked && !refersTo(object, slot.key, lowered.live(slot.key).uid());
  return leaked;
}

Expr namesInvalidOwner(const LoweredModel& lowered, Name name) {
  Expr invalid;
  for (const Slot slot : lowered.live(name).slots(Part::Owner)) {
    if (!lowered.catalog().mayOwn(slot.key, name)) invalid = invalid || nonZero(lowered.live(name)[slot]);
  }
  return invalid;
}

Expr preventsConvergence(const Step& /*step*/, const Fact& fact) {
  if (fact.kind != Fact::Kind::Returned) return fact.kind == Fact::Kind::Wrote;
  return nonZero(fact.value) && differ(fact.value, codeOf(ErrorCode::Requeue)) &&
         less(fact.value, codeOf(ErrorCode::RequeueAfter));
}

}  // namespace

std::vector<Name> leakCandidates(const Catalog& catalog, std::optional<BuiltInProperty> which) {
  if (!which || !infoOf(*which).isAboutLeaks) return {};
  std::vector<Name> names = catalog.names();
  std::erase_if(names, [&](Name name) { return leakPropertyOf(catalog.kindOf(name).name == "Secret") != which; });
  return names;
}

Property addBuiltIn(Problem& problem, BuiltInProperty which) {
  const LoweredModel& lowered = *problem.lowered;
  Property property{std::string(infoOf(which).name), which};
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
      forbid(Goal::Kind::FairCycle, leakCandidates(lowered.catalog(), which),
             [&](Name name) { return outlivesItsOwners(lowered, name); });
      break;
    case BuiltInProperty::DeletionCompletes:
      forbid(Goal::Kind::FairCycle, lowered.catalog().names(),
             [&](Name name) { return lowered.live(name).terminating(); });
      break;
    case BuiltInProperty::ValidOwnerReferences:
      forbid(Goal::Kind::Reach, lowered.catalog().names(), [&](Name name) { return namesInvalidOwner(lowered, name); });
      break;
    case BuiltInProperty::NoForeignFinalizerRemoved:
      forbidSteps(Goal::Kind::Transition, [&](const Step& step, const Fact& fact) {
        return fact.kind == Fact::Kind::DroppedFinalizer &&
               !lowered.agents[step.agent].finalizers.contains(fact.value.constant());
      });
      break;
    case BuiltInProperty::Converges: forbidSteps(Goal::Kind::FairCycle, preventsConvergence); break;
    case BuiltInProperty::Assertions:
      forbidSteps(Goal::Kind::Transition,
                  [](const Step&, const Fact& fact) { return fact.kind == Fact::Kind::Mistake; });
      break;
    case BuiltInProperty::ActorsFinish:
      property.isPossible = true;
      for (const Agent& agent : lowered.agents) {
        if (agent.queue) continue;
        property.goals.push_back(
            problem.addGoal(Goal::Kind::Reach, equal(problem.system().threads[agent.thread], finishedPosition)));
      }
      break;
  }
  return property;
}

}  // namespace probate
