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
    for (const auto& entry : script.objects) keys_[entry.first] = keyIn(sandbox, script, entry.first, tag);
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
    const auto hasUid = [this](const Owner& owner) { return latestUids_.contains(owner.key.name); };
    const auto isDeclared = [this](const std::string& id) { return id.empty() || recording_.objects.contains(id); };
    return std::all_of(step.content.owners.begin(), step.content.owners.end(), hasUid) &&
           (!step.edit.addOwner || hasUid(*step.edit.addOwner)) && isDeclared(step.edit.removeOwner.value_or("")) &&
           (step.declares() || isDeclared(step.id)) && hasItsNamespace(step);
  }

  /// To the model, a namespace that no step creates is always there.
  [[nodiscard]] bool hasItsNamespace(const Operation& step) const {
    const std::string space = step.declares() ? script_.objects.at(step.id).space : "";
    return !script_.objects.contains(space) || !isNamespace(script_.objects.at(space)) ||
           recording_.objects.contains(space);
  }

  [[nodiscard]] std::set<ObjectKey> declared() const {
    std::set<ObjectKey> keys;
    for (const auto& entry : recording_.objects) keys.insert(keys_.at(entry.first));
    return keys;
  }

  /// A custom resource has its data in its spec.
  [[nodiscard]] std::string fieldPath(const std::string& id, const std::string& field) const {
    return keys_.at(id).kind.group.empty() || field == statusField ? field : "spec." + field;
  }

  [[nodiscard]] ObjectKey ownerKey(const std::string& id) const { return asOwner(keys_.at(id)); }

  [[nodiscard]] Object recorded(const std::string& id, const Object& object) const {
    Object result{.terminating = object.terminating,
                  .finalizers = object.finalizers,
                  .labels = {{recordedLabel, labelIn(object)}},
                  .generation = object.generation};
    for (const char* field : {dataField, immutableField, statusField}) {
      const auto found = object.fields.find(fieldPath(id, field));
      if (found != object.fields.end()) result.fields[field] = found->second;
    }
    for (const Owner& each : object.owners) {
      for (const auto& entry : keys_) {
        if (ownerKey(entry.first) == each.key)
          result.owners.push_back({{.name = entry.first}, "", each.isController, each.blocks});
      }
    }
    return inRecordedForm(result);
  }

  [[nodiscard]] RecordedState stateOf(const Observation& observation) const {
    RecordedState state;
    for (const auto& [id, key] : keys_) {
      if (observation.contains(key)) state[id] = recorded(id, observation.at(key));
    }
    return state;
  }

  [[nodiscard]] Object edited(const std::string& id, Object object, const Edit& edit) const {
    if (edit.addFinalizer && std::count(object.finalizers.begin(), object.finalizers.end(), *edit.addFinalizer) == 0)
      object.finalizers.push_back(*edit.addFinalizer);
    if (edit.removeFinalizer) std::erase(object.finalizers, *edit.removeFinalizer);
    if (const auto& added = edit.addOwner) {
      const Owner owner{ownerKey(added->key.name), latestUids_.at(added->key.name), added->isController, added->blocks};
      if (std::count(object.owners.begin(), object.owners.end(), owner) == 0) object.owners.push_back(owner);
    }
    if (edit.removeOwner)
      std::erase_if(object.owners, [&](const Owner& each) { return each.key == ownerKey(*edit.removeOwner); });
    if (edit.data) object.fields[fieldPath(id, dataField)] = *edit.data;
    if (edit.immutable) object.fields[fieldPath(id, immutableField)] = *edit.immutable;
    if (edit.status) object.fields[statusField] = *edit.status;
    if (edit.label) object.labels[recordedLabel] = *edit.label;
    dropZeroValues(object);
    return object;
  }

  [[nodiscard]] Object bodyOf(const Operation& step) const {
    if (step.editsCopy()) return edited(step.id, copies_.at(step.from), step.edit);
    const Object& wanted = step.content;
    Object object = edited(step.id, {.finalizers = wanted.finalizers}, valuesIn(wanted));
    for (const Owner& owner : wanted.owners) object = edited(step.id, object, {.addOwner = owner});
    if (isPod(keys_.at(step.id))) {
      object.fields["spec.scheduled"] = textIn(wanted, podField) != "unscheduled";
      object.fields["spec.noGracePeriod"] = textIn(wanted, podField).empty();
      if (const std::string claim = textIn(wanted, dataField); keys_.contains(claim))
        object.fields["spec.claim"] = keys_.at(claim).name;
    }
    if (!step.uidOf.empty()) object.uid = copies_.at(step.uidOf).uid;
    return object;
  }

  SandboxReply send(const Operation& step) {
    using Kind = Operation::Kind;
    const ObjectKey& key = keys_.at(step.id);
    if (step.kind == Kind::Get) return sandbox_.get(key);
    if (step.kind == Kind::Create) return sandbox_.create(key, bodyOf(step));
    if (step.kind == Kind::Apply) return sandbox_.apply(key, bodyOf(step), step.manager);
    if (step.kind == Kind::JsonPatch)
      return sandbox_.jsonPatch(key, bodyOf(step), step.listEdits,
                                step.uidOf.empty() ? "" : copies_.at(step.uidOf).uid);
    if (step.isPatch())
      return sandbox_.patch(key, bodyOf(step), copies_.at(step.base.empty() ? step.from : step.base), step.lock,
                            step.isForStatus());
    if (step.kind != Kind::Delete) return sandbox_.update(key, bodyOf(step), step.isForStatus());
    DeleteRequest request{.policy = step.policy, .force = step.force};
    if (!step.uidOf.empty()) request.uid = copies_.at(step.uidOf).uid;
    if (!step.versionOf.empty()) request.version = copies_.at(step.versionOf).version;
    return sandbox_.remove(key, request);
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
    std::optional<std::map<std::string, Object>> items;
    for (const auto& [id, recordedKey] : recording_.objects) {
      if (!step.lists(recordedKey)) continue;
      const ObjectKey& key = keys_.at(id);
      if (!items) {
        using Selector = std::map<std::string, std::string>;
        items = sandbox_.list(key, step.edit.label ? Selector{{recordedLabel, *step.edit.label}} : Selector());
      }
      if (items->contains(key.name)) step.state[id] = recorded(id, items->at(key.name));
    }
  }

  Sandbox& sandbox_;
  QuiescenceDetector& quiescence_;
  const Recording& script_;
  Recording recording_;
  std::map<std::string, ObjectKey> keys_;
  std::map<std::string, std::string> latestUids_;
  std::map<std::string, Object> copies_;
  /// Whether a write has succeeded since the last settle.
  bool isUnsettled_ = false;
};

}  // namespace

ObjectKey keyIn(const Sandbox& sandbox, const Recording& script, const std::string& id, const std::string& tag) {
  const ObjectKey& key = script.objects.at(id);
  const bool hasOwnNamespace = script.objects.contains(key.space) && isNamespace(script.objects.at(key.space));
  return sandbox.keyFor(key.kind.name, hasOwnNamespace ? key.space + "-" + tag : key.space, id + "-" + tag,
                        isOptedInto(key.kind));
}

Recording runScript(Sandbox& sandbox, QuiescenceDetector& quiescence, const Recording& script, const std::string& tag) {
  return ScriptRunner(sandbox, quiescence, script, tag).run();
}

}  // namespace probate
