#include "cluster/harness/run/stand_ins.h"

#include "base/json_access.h"

namespace probate::harness {
namespace {

/// Any fixed time will do. One long ago also lets `minReadySeconds` pass at once.
constexpr const char* startTime = "2020-01-01T00:00:00Z";

/// The Pod has no address, so that an operator which would connect to it reaches nothing.
Json startedStatus(const Json& pod) {
  const bool completes = textAt(pod, {"spec", "restartPolicy"}) != "Always";
  const Json running = {{"running", {{"startedAt", startTime}}}};
  const Json completed = {
      {"terminated", {{"exitCode", 0}, {"reason", "Completed"}, {"startedAt", startTime}, {"finishedAt", startTime}}}};
  Json status = {{"phase", completes ? "Succeeded" : "Running"}, {"startTime", startTime}};
  for (const std::string type : {"PodScheduled", "Initialized", "ContainersReady", "Ready"}) {
    status["conditions"].push_back({{"type", type},
                                    {"status", completes && type.ends_with("Ready") ? "False" : "True"},
                                    {"lastTransitionTime", startTime}});
  }
  for (const bool isInit : {true, false}) {
    for (const Json& container : memberAt(pod, {"spec", isInit ? "initContainers" : "containers"})) {
      const bool runs = !completes && (!isInit || textAt(container, {"restartPolicy"}) == "Always");
      status[isInit ? "initContainerStatuses" : "containerStatuses"].push_back({{"name", textAt(container, {"name"})},
                                                                                {"image", textAt(container, {"image"})},
                                                                                {"imageID", ""},
                                                                                {"restartCount", 0},
                                                                                {"ready", !completes},
                                                                                {"started", runs},
                                                                                {"state", runs ? running : completed}});
    }
  }
  return status;
}

std::optional<Write> kubeletWrite(const Api& api, const ObjectKey& key, const Stored& pod, bool getsNode) {
  const auto step = [&](Verb verb, std::optional<std::string> remark) {
    return Step{.by = {"kubelet", Role::Controller}, .verb = verb, .target = key, .remark = std::move(remark)};
  };
  if (isBeingDeleted(pod)) {
    if (textAt(*pod, {"metadata", "deletionGracePeriodSeconds"}) == "0") return std::nullopt;
    return Write{step(Verb::Delete, {}), api.deletion(key, {{"gracePeriodSeconds", 0}})};
  }
  if (getsNode && textAt(*pod, {"spec", "nodeName"}).empty()) {
    if (!memberAt(*pod, {"spec", "schedulingGates"}).empty()) return std::nullopt;
    const Json binding = {{"apiVersion", "v1"},
                          {"kind", "Binding"},
                          {"metadata", {{"name", key.name}}},
                          {"target", {{"kind", "Node"}, {"name", "probate"}}}};
    return Write{step(Verb::Patch, "it is scheduled"), jsonRequest("POST", api.pathOf(key) + "/binding", binding)};
  }
  if (textAt(*pod, {"status", "phase"}) != "Pending") return std::nullopt;
  const Json status = startedStatus(*pod);
  return Write{step(Verb::PatchStatus, status["phase"] == "Running" ? "it is ready" : "it has succeeded"),
               jsonRequest("PATCH", api.pathOf(key) + "/status", {{"status", status}})};
}

Write claimBinding(const Api& api, const ObjectKey& key, const Json& claim) {
  const Json status = {{"phase", "Bound"},
                       {"accessModes", memberAt(claim, {"spec", "accessModes"})},
                       {"capacity", memberAt(claim, {"spec", "resources", "requests"})}};
  return {
      {.by = {"volume-binder", Role::Controller}, .verb = Verb::PatchStatus, .target = key, .remark = "it is bound"},
      jsonRequest("PATCH", api.pathOf(key) + "/status", {{"status", status}})};
}

/// As from Kubernetes 1.33 on, the Pods go before anything else.
void addNamespaceWrites(const Api& api, const Store& store, const ObjectKey& space, std::vector<Write>& writes) {
  const Participant by{"namespace-controller", Role::NamespaceController};
  std::vector<ObjectKey> contents;
  for (const auto& entry : store.objects()) {
    if (entry.first.space == space.name && api.find(entry.first.kind) != nullptr) contents.push_back(entry.first);
  }
  const auto isPodKey = [](const ObjectKey& key) { return key.kind.isCore("Pod"); };
  const bool hasPods = std::any_of(contents.begin(), contents.end(), isPodKey);
  for (const ObjectKey& key : contents) {
    if (isPodKey(key) == hasPods && !isBeingDeleted(store.find(key)))
      writes.push_back({{by, Verb::Purge, key}, api.deletion(key, {{"propagationPolicy", "Background"}})});
  }
  Json finalized = *store.find(space);
  if (!contents.empty() || memberAt(finalized, {"spec", "finalizers"}).empty()) return;
  finalized["spec"]["finalizers"] = Json::array();
  writes.push_back(
      {{by, Verb::FinishNamespace, space}, jsonRequest("PUT", api.pathOf(space) + "/finalize", finalized)});
}

}  // namespace

std::vector<Write> standInWrites(const Api& api, const Store& store,
                                 const std::function<bool(const ObjectKey&)>& getsNode) {
  std::vector<Write> writes;
  for (const auto& [key, object] : store.objects()) {
    if (key.kind.isCore("Namespace") && isBeingDeleted(object)) addNamespaceWrites(api, store, key, writes);
    if (key.kind.isCore("PersistentVolumeClaim") && textAt(*object, {"status", "phase"}) == "Pending" &&
        !isBeingDeleted(object))
      writes.push_back(claimBinding(api, key, *object));
    if (std::optional<Write> write =
            key.kind.isCore("Pod") ? kubeletWrite(api, key, object, getsNode(key)) : std::nullopt)
      writes.push_back(std::move(*write));
  }
  return writes;
}

}  // namespace probate::harness
