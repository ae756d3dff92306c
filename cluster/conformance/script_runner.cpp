#include "cluster/conformance/script_runner.h"

#include <algorithm>

namespace probate {
namespace {

class ScriptRunner {
 public:
  ScriptRunner(Sandbox& sandbox, QuiescenceDetector& quiescence, const Recording& script, const std::string& tag)
      : sandbox_(sandbox),
        quiescence_(quiescence),
        script_(script),
        recording_{.name = script.name, .release = script.release, .hasGenerations = true} {
    for (const auto& entry : script.objects) addresses_[entry.first] = addressIn(sandbox, script, entry.first, tag);
  }

  Recording run() {
    for (Operation step : script_.steps) {
      if (!canRun(step)) continue;
      if (step.declares()) recording_.objects[step.id] = script_.objects.at(step.id);
      if (step.kind == Operation::Kind::Settle) {
        if (!std::exchange(isUnsettled_, false)) continue;
        step.state = stateOf(quiescence_.settle(declared()));
      } else if (step.kind == Operation::Kind::List) {
        list(step);
      } else {
        call(step);
      }
      recording_.steps.push_back(std::move(step));
    }
    return std::move(recording_);
  }

 private:
  [[nodiscard]] bool canRun(const Operation& step) const {
    for (const std::string& copy : {step.from, step.base, step.uidOf, step.versionOf}) {
      if (!copy.empty() && !copies_.contains(copy)) return false;
    }
    // The model cannot hold a finalizer twice.
    for (const FinalizerEdit& edit : step.listEdits) {
      const std::vector<std::string>& seen = copies_.at(step.from).finalizers;
      if (edit.kind == ListOperation::Add && std::count(seen.begin(), seen.end(), edit.finalizer) > 0) return false;
    }
    const auto hasUid = [this](const RecordedOwner& owner) { return latestUids_.contains(owner.id); };
    const auto isDeclared = [this](const std::string& id) { return id.empty() || recording_.objects.contains(id); };
    return std::all_of(step.content.owners.begin(), step.content.owners.end(), hasUid) &&
           (!step.edit.addOwner || hasUid(*step.edit.addOwner)) && isDeclared(step.edit.removeOwner.value_or("")) &&
           (step.declares() || isDeclared(step.id)) && hasItsNamespace(step);
  }

  /// To the model, a namespace that no step creates is always there.
  [[nodiscard]] bool hasItsNamespace(const Operation& step) const {
    const std::string space = step.declares() ? script_.objects.at(step.id).space : "";
    return !script_.objects.contains(space) || script_.objects.at(space).kind != "Namespace" ||
           recording_.objects.contains(space);
  }

  [[nodiscard]] std::set<Address> declared() const {
    std::set<Address> addresses;
    for (const auto& entry : recording_.objects) addresses.insert(addresses_.at(entry.first));
    return addresses;
  }

  [[nodiscard]] std::string fieldPath(const std::string& id, const std::string& field) const {
    return addresses_.at(id).group.empty() ? field : "spec." + field;
  }

  [[nodiscard]] Address ownerAddress(const std::string& id) const {
    Address address = addresses_.at(id);
    address.space.clear();
    return address;
  }

  [[nodiscard]] RecordedObject recorded(const std::string& id, const SandboxObject& object) const {
    const Json fields(object.fields);
    RecordedObject result{object.terminating,
                          {object.finalizers.begin(), object.finalizers.end()},
                          {},
                          textAt(fields, {fieldPath(id, "data")}),
                          flagAt(fields, {fieldPath(id, "immutable")}),
                          textAt(object.labels, {recordedLabel}),
                          textAt(fields, {"status.value"}),
                          "",
                          object.generation};
    for (const SandboxOwner& each : object.owners) {
      for (const auto& entry : addresses_) {
        if (ownerAddress(entry.first) == each.owner) result.owners.insert({entry.first, each.controller, each.blocks});
      }
    }
    return result;
  }

  [[nodiscard]] RecordedState stateOf(const Observation& observation) const {
    RecordedState state;
    for (const auto& [id, address] : addresses_) {
      if (observation.contains(address)) state[id] = recorded(id, observation.at(address));
    }
    return state;
  }

  [[nodiscard]] SandboxObject edited(const std::string& id, SandboxObject object, const Edit& edit) const {
    if (edit.addFinalizer && std::count(object.finalizers.begin(), object.finalizers.end(), *edit.addFinalizer) == 0)
      object.finalizers.push_back(*edit.addFinalizer);
    if (edit.removeFinalizer) std::erase(object.finalizers, *edit.removeFinalizer);
    if (const auto& added = edit.addOwner) {
      const SandboxOwner owner{ownerAddress(added->id), latestUids_.at(added->id), added->controller, added->blocks};
      if (std::count(object.owners.begin(), object.owners.end(), owner) == 0) object.owners.push_back(owner);
    }
    if (edit.removeOwner)
      std::erase_if(object.owners,
                    [&](const SandboxOwner& each) { return each.owner == ownerAddress(*edit.removeOwner); });
    if (edit.data) object.fields[fieldPath(id, "data")] = *edit.data;
    if (edit.immutable) object.fields[fieldPath(id, "immutable")] = *edit.immutable;
    if (edit.status) object.fields["status.value"] = *edit.status;
    if (edit.label) object.labels[recordedLabel] = *edit.label;
    std::erase_if(object.fields,
                  [](const auto& field) { return field.second == Json("") || field.second == Json(false); });
    std::erase_if(object.labels, [](const auto& label) { return label.second.empty(); });
    return object;
  }

  [[nodiscard]] SandboxObject bodyOf(const Operation& step) const {
    if (step.editsCopy()) return edited(step.id, copies_.at(step.from), step.edit);
    const RecordedObject& wanted = step.content;
    SandboxObject object =
        edited(step.id, {.finalizers = {wanted.finalizers.begin(), wanted.finalizers.end()}},
               {.data = wanted.data, .immutable = wanted.immutable, .label = wanted.label, .status = wanted.status});
    for (const RecordedOwner& owner : wanted.owners) object = edited(step.id, object, {.addOwner = owner});
    if (addresses_.at(step.id).isPod()) {
      object.fields["spec.scheduled"] = wanted.pod != "unscheduled";
      object.fields["spec.noGracePeriod"] = wanted.pod.empty();
      if (addresses_.contains(wanted.data)) object.fields["spec.claim"] = addresses_.at(wanted.data).name;
    }
    if (!step.uidOf.empty()) object.uid = copies_.at(step.uidOf).uid;
    return object;
  }

  SandboxReply send(const Operation& step) {
    using Kind = Operation::Kind;
    const Address& address = addresses_.at(step.id);
    if (step.kind == Kind::Get) return sandbox_.get(address);
    if (step.kind == Kind::Create) return sandbox_.create(address, bodyOf(step));
    if (step.kind == Kind::Apply) return sandbox_.apply(address, bodyOf(step), step.manager);
    if (step.kind == Kind::JsonPatch)
      return sandbox_.jsonPatch(address, bodyOf(step), step.listEdits,
                                step.uidOf.empty() ? "" : copies_.at(step.uidOf).uid);
    if (step.isPatch())
      return sandbox_.patch(address, bodyOf(step), copies_.at(step.base.empty() ? step.from : step.base), step.lock,
                            step.isForStatus());
    if (step.kind != Kind::Delete) return sandbox_.update(address, bodyOf(step), step.isForStatus());
    DeleteRequest request{.policy = step.policy, .force = step.force};
    if (!step.uidOf.empty()) request.uid = copies_.at(step.uidOf).uid;
    if (!step.versionOf.empty()) request.version = copies_.at(step.versionOf).version;
    return sandbox_.remove(address, request);
  }

  void call(Operation& step) {
    const SandboxReply reply = send(step);
    step.result = reply.reason;
    step.returned.reset();
    isUnsettled_ = isUnsettled_ || (step.kind != Operation::Kind::Get && reply.reason == "Ok");
    if (!reply.object || step.kind == Operation::Kind::Delete) return;
    step.returned = recorded(step.id, *reply.object);
    if (step.declares()) latestUids_[step.id] = reply.object->uid;
    if (!step.saveAs.empty()) copies_[step.saveAs] = *reply.object;
  }

  void list(Operation& step) {
    step.result = "Ok";
    step.state.clear();
    std::optional<std::map<std::string, SandboxObject>> items;
    for (const auto& [id, name] : recording_.objects) {
      if (name != step.listed) continue;
      const Address& address = addresses_.at(id);
      if (!items) {
        using Selector = std::map<std::string, std::string>;
        items = sandbox_.list(address, step.edit.label ? Selector{{recordedLabel, *step.edit.label}} : Selector());
      }
      if (items->contains(address.name)) step.state[id] = recorded(id, items->at(address.name));
    }
  }

  Sandbox& sandbox_;
  QuiescenceDetector& quiescence_;
  const Recording& script_;
  Recording recording_;
  std::map<std::string, Address> addresses_;
  std::map<std::string, std::string> latestUids_;
  std::map<std::string, SandboxObject> copies_;
  /// Whether a write has succeeded since the last settle.
  bool isUnsettled_ = false;
};

}  // namespace

Address addressIn(const Sandbox& sandbox, const Recording& script, const std::string& id, const std::string& tag) {
  const auto& [kind, space] = script.objects.at(id);
  const bool hasOwnNamespace = script.objects.contains(space) && script.objects.at(space).kind == "Namespace";
  return sandbox.address(kind, hasOwnNamespace ? space + "-" + tag : space, id + "-" + tag,
                         script.objects.at(id).isOptedInto());
}

Recording runScript(Sandbox& sandbox, QuiescenceDetector& quiescence, const Recording& script, const std::string& tag) {
  return ScriptRunner(sandbox, quiescence, script, tag).run();
}

}  // namespace probate
