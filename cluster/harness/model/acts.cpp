#include "cluster/harness/model/acts.h"

#include <fmt/core.h>

#include "base/json_access.h"
#include "cluster/sandbox/object_json.h"

namespace probate::harness {
namespace {

Policy policyBehind(const Record& deleted) {
  if (deleted.finalizer(Strings::foregroundDeletion).isTrue()) return Policy::Foreground;
  return deleted.finalizer(Strings::orphan).isTrue() ? Policy::Orphan : Policy::Background;
}

}  // namespace

std::string actName(const Binding& binding, const probate::Step& step, const Records& before, const Records& after) {
  const MatchSystem& model = binding.model();
  const std::string call = model.lowered().agents[step.agent].declaration.name.text + " " + model.callOf(step);
  if (infoOf(step.verb).deletes) {
    const Policy policy = policyBehind(after(step.target));
    return policy == Policy::Background ? call : fmt::format("{} with {}", call, nameOf(policy));
  }
  const std::string change =
      changeText({contentOf(binding, step.target, before), contentOf(binding, step.target, after)});
  return change.empty() ? call : fmt::format("{} ({})", call, change);
}

Write actWrite(const Binding& binding, const probate::Step& step, const Records& before, const Records& after,
               const RealObjects& real) {
  const MatchSystem& model = binding.model();
  const Binding::BoundObject& bound = binding[step.target];
  const ObjectKey& key = bound.key;
  const Step made{.by = {model.lowered().agents[step.agent].declaration.name.text, Role::Actor},
                  .verb = step.verb,
                  .target = key,
                  .isAct = true};
  const Record result = after(step.target);
  if (infoOf(step.verb).deletes) {
    Json options = {{"propagationPolicy", nameOf(policyBehind(result))}};
    if (key.kind.isCore("Pod") && result[Part::InGrace].isFalse()) options["gracePeriodSeconds"] = 0;
    return {made, jsonRequest("DELETE", bound.resource.pathOf(key), options)};
  }
  if (!real.contains(key)) {
    Json object = {
        {"apiVersion", bound.resource.apiVersion}, {"kind", key.kind.name}, {"metadata", {{"name", key.name}}}};
    object =
        withChanges(bound.manifest != nullptr ? *bound.manifest : object, binding, step.target, before, after, real);
    return {made,
            strictly(jsonRequest(
                "POST", bound.resource.pathOf({key.space, "", key.kind}, textAt(object, {"apiVersion"})), object))};
  }
  // Nobody else writes between the look at the object and the patch. Only taking its last finalizers makes it go.
  const Json& stored = *real.at(key);
  const Records emptied = [&](Name name) {
    Record record = before(name);
    for (const Slot slot : record.slots(Part::Finalizer)) record.set(slot, 0);
    return record;
  };
  const Json patch = mergePatch(
      stored, withChanges(stored, binding, step.target, before, result.exists().isTrue() ? after : emptied, real));
  const bool isStatus = rowOf(callTable, step.verb).section == Section::Status;
  return {made, strictly(jsonRequest(
                    "PATCH", bound.resource.pathOf(key, textAt(stored, {"apiVersion"})) + (isStatus ? "/status" : ""),
                    patch))};
}

}  // namespace probate::harness
