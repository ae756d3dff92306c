#include "cluster/conformance/script_runner.h"

#include <algorithm>
#include <span>

#include "base/parallel.h"

namespace probate {
namespace {

class ScriptRunner {
 public:
  ScriptRunner(Sandbox& sandbox, QuiescenceDetector& quiescence, DelayingWebhook* webhook, const Recording& script,
               const std::string& tag)
      : sandbox_(sandbox),
        quiescence_(quiescence),
        webhook_(webhook),
        script_(script),
        recording_{.name = script.name, .release = script.release, .hasGenerations = true} {
    for (const auto& entry : script.objects) keys_[entry.first] = keyIn(sandbox, script, entry.first, tag);
  }

  Recording run() {
    for (std::size_t first = 0; first < script_.steps.size(); first = script_.endOfRound(first)) {
      const Operation& step = script_.steps[first];
      if (step.isInRound()) {
        runRound({&step, script_.endOfRound(first) - first});
      } else if (!step.isSettle()) {
        take(step);
      } else if (std::exchange(isUnsettled_, false)) {
        recording_.steps.push_back({.state = stateOf(quiescence_.settle(declared()))});
      }
    }
    return std::move(recording_);
  }

 private:
  using Hold = DelayingWebhook::Hold;

  void runRound(std::span<const Operation> round) {
    const auto before = std::ssize(recording_.steps);
    std::map<int, std::vector<Operation>> clients;
    std::map<std::string, Hold> collectorsDeletes;
    for (const Operation& step : round) {
      clients[step.overlap.client].push_back(step);
      if (webhook_ != nullptr && step.overlap.delay == Delay::Collector)
        collectorsDeletes.try_emplace(step.id, *webhook_, keys_.at(step.id), Hold::Of::ControlPlanesDeletes);
    }
    std::list<DelayedWrite> delayed;
    std::vector<std::vector<Operation>> others;
    for (const auto& entry : clients) {
      const Operation& first = entry.second[0];
      if (webhook_ != nullptr && entry.second.size() == 1 && first.overlap.delay == Delay::Call) {
        delayed.emplace_back(*webhook_, sandbox_.client(), keys_.at(first.id), [this, first] { take(first); });
      } else {
        others.push_back(entry.second);
      }
    }
    parallelFor(others.size(), others.size(), [&](std::size_t client) {
      for (const Operation& step : others[client]) {
        const auto hold = collectorsDeletes.find(step.overlap.delay == Delay::Collector ? step.id : "");
        hold == collectorsDeletes.end() ? take(step) : takeDuring(hold->second, step);
      }
    });
    collectorsDeletes.clear();
    for (DelayedWrite& write : delayed) write.finish();
    std::sort(recording_.steps.begin() + before, recording_.steps.end(),
              [](const Operation& a, const Operation& b) { return a.overlap.sent < b.overlap.sent; });
    // The settle that follows keeps this round apart from the next.
    isUnsettled_ = true;
  }

  /// The collector may have no reason to delete the object, so the wait is short.
  void takeDuring(Hold& collectorsDelete, const Operation& step) {
    sandbox_.client().waitUntil([&] { return collectorsDelete.request().has_value(); }, std::chrono::seconds(2));
    take(step);
    collectorsDelete.release();
  }

  void take(Operation step) {
    std::unique_lock lock(mutex_);
    if (!canRun(step)) return;
    if (step.declares()) recording_.objects[step.id] = script_.objects.at(step.id);
    const std::optional<ObjectKey> key = keyOf(step);
    const SandboxArguments arguments = argumentsOf(step);
    if (step.isInRound()) step.overlap.sent = ++clock_;
    lock.unlock();
    const SandboxReply reply = key ? sandbox_.send(step.call().key, *key, arguments) : SandboxReply{"Ok"};
    lock.lock();
    if (step.isInRound()) step.overlap.replied = ++clock_;
    step.result = reply.reason;
    step.verb == Verb::List ? noteItems(step, reply) : noteReply(step, reply);
    recording_.steps.push_back(std::move(step));
  }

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

  [[nodiscard]] Object contentOf(const Operation& step) const {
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

  /// A list is sent with the key of any object that it could find, and not at all if there is none.
  [[nodiscard]] std::optional<ObjectKey> keyOf(const Operation& step) const {
    for (const auto& [id, key] : recording_.objects) {
      if (step.verb == Verb::List ? step.lists(key) : id == step.id) return keys_.at(id);
    }
    return std::nullopt;
  }

  [[nodiscard]] SandboxArguments argumentsOf(const Operation& step) const {
    SandboxArguments arguments{.lock = step.isLocked(),
                               .policy = step.policy,
                               .force = step.force,
                               .edits = step.listEdits,
                               .manager = step.manager};
    if (step.editsCopy()) {
      arguments.object = edited(step.id, copies_.at(step.from), step.edit);
      arguments.from = copies_.at(step.patchBase());
    } else if (step.sendsContent()) {
      arguments.object = contentOf(step);
    } else if (!step.versionOf.empty()) {
      arguments.object = copies_.at(step.versionOf);
    }
    if (!step.uidOf.empty()) arguments.uid = copies_.at(step.uidOf).uid;
    if (step.verb == Verb::List && step.edit.label) arguments.labels[recordedLabel] = *step.edit.label;
    return arguments;
  }

  void noteReply(Operation& step, const SandboxReply& reply) {
    step.returned.reset();
    isUnsettled_ = isUnsettled_ || (step.verb != Verb::Get && reply.reason == "Ok");
    if (!reply.object || step.verb == Verb::Delete) return;
    step.returned = recorded(step.id, *reply.object);
    if (step.declares()) latestUids_[step.id] = reply.object->uid;
    if (!step.saveAs.empty()) copies_[step.saveAs] = *reply.object;
  }

  void noteItems(Operation& step, const SandboxReply& reply) const {
    step.state.clear();
    for (const auto& [id, key] : recording_.objects) {
      const auto item = reply.items.find(keys_.at(id).name);
      if (step.lists(key) && item != reply.items.end()) step.state[id] = recorded(id, item->second);
    }
  }

  Sandbox& sandbox_;
  QuiescenceDetector& quiescence_;
  DelayingWebhook* webhook_;
  const Recording& script_;
  std::map<std::string, ObjectKey> keys_;
  /// During a round, this guards all that follows.
  std::mutex mutex_;
  Recording recording_;
  int clock_ = 0;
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

Recording runScript(Sandbox& sandbox, QuiescenceDetector& quiescence, DelayingWebhook* webhook, const Recording& script,
                    const std::string& tag) {
  return ScriptRunner(sandbox, quiescence, webhook, script, tag).run();
}

}  // namespace probate
