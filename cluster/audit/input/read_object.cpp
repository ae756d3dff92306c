#include "cluster/audit/input/read_object.h"

#include <array>

#include "base/text.h"

namespace probate::audit {
namespace {

Reference readReference(const JsonValue& json) {
  Reference reference{readKind(json), json["name"].text(), json["uid"].text(), json["controller"].isTrue(),
                      json["blockOwnerDeletion"].isTrue()};
  if (json["apiVersion"].view().empty()) reference.lacks = "apiVersion";
  if (reference.uid.empty()) reference.lacks = "uid";
  if (reference.name.empty()) reference.lacks = "name";
  if (reference.kind.name.empty()) reference.lacks = "kind";
  return reference;
}

void addOnce(std::vector<std::string>& names, const std::string& name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

void readManager(const JsonValue& entry, Metadata& object) {
  object.latest = std::max(object.latest, entry["time"].time().value_or(Time()));
  const std::string manager = entry["manager"].text();
  if (manager.empty()) return;
  addOnce(object.managers, manager);
  if (object.finalizers.empty()) return;
  const JsonValue held = entry["fieldsV1"].find("f:metadata").find("f:finalizers");
  for (Finalizer& finalizer : object.finalizers) {
    if (held.find("v:" + quote(finalizer.name))) addOnce(finalizer.managers, manager);
  }
}

/// Only two conditions' messages are kept: the others may quote a webhook, which may quote anything.
void readComplaint(const JsonValue& condition, Metadata& object) {
  const std::string type = condition.find("type").text();
  if (!condition.find("status").isTrue() || !type.starts_with("Namespace")) return;
  const bool listsNames = type == "NamespaceContentRemaining" || type == "NamespaceFinalizersRemaining";
  constexpr std::size_t longestMessage = 300;
  object.complaints.push_back(listsNames ? shortened(condition["message"].text(), longestMessage) : type);
}

/// With no kind to go by, each of these is read wherever it is found.
void readBody(const JsonValue& json, Metadata& object) {
  const GroupKind& kind = object.key.kind;
  const auto mayBe = [&](std::string_view core) { return kind.name.empty() || kind.isCore(core); };
  const JsonValue spec = json["spec"];
  const GroupKind claimKind{"PersistentVolumeClaim"};
  if (mayBe("Secret")) {
    constexpr auto types = std::to_array<std::string_view>(
        {"helm.sh/release.v1", "kubernetes.io/service-account-token", "bootstrap.kubernetes.io/token"});
    object.isBookkeeping = std::find(types.begin(), types.end(), json["type"].view()) != types.end();
    json["metadata"]["labels"].forEachMember([&](std::string_view, const JsonValue& value) {
      object.labelHashes.push_back(std::hash<std::string_view>()(value.view()));
    });
  }
  if (mayBe("Pod") && spec.find("volumes").isSequence()) {
    spec["volumes"].forEachElement([&](const JsonValue& volume) {
      if (const JsonValue claim = volume.find("persistentVolumeClaim").find("claimName"))
        object.claims.push_back({object.key.space, claim.text(), claimKind});
    });
  }
  if (const JsonValue claim = spec.find("claimRef"); mayBe("PersistentVolume") && claim.isMapping())
    object.claims.push_back({claim["namespace"].text(), claim["name"].text(), claimKind});
  if (mayBe("Pod")) object.isScheduled = !spec.find("nodeName").view().empty();
  if (mayBe("Namespace") && spec.find("finalizers").isSequence()) {
    spec["finalizers"].forEachElement([&](const JsonValue&) { object.awaitsEmptying = true; });
    json["status"].find("conditions").forEachElement([&](const JsonValue& each) { readComplaint(each, object); });
  }
  if ((kind.name.empty() || kind.name == "CustomResourceDefinition") && spec.find("names").find("kind"))
    object.defines = {spec["names"]["kind"].text(), spec["group"].text()};
}

}  // namespace

GroupKind readKind(const JsonValue& json) {
  const std::string_view version = json["apiVersion"].view();
  const std::size_t slash = version.find('/');
  return {json["kind"].text(), std::string(version.substr(0, slash == std::string_view::npos ? 0 : slash))};
}

Metadata readObject(const JsonValue& json) {
  const JsonValue metadata = json["metadata"];
  Metadata object{.key = {metadata["namespace"].text(), metadata["name"].text(), readKind(json)},
                  .place = json.place(),
                  .uid = metadata["uid"].text(),
                  .version = metadata["resourceVersion"].number(),
                  .created = metadata["creationTimestamp"].time().value_or(Time()),
                  .deletion = metadata["deletionTimestamp"].time()};
  object.latest = object.created;
  if (object.deletion) {
    object.grace =
        std::chrono::seconds(std::min<std::uint64_t>(metadata["deletionGracePeriodSeconds"].number(), INT32_MAX));
    object.latest = std::max(object.latest, *object.deletion - object.grace);
  }
  metadata["finalizers"].forEachElement([&](const JsonValue& each) { object.finalizers.push_back({each.text()}); });
  metadata["ownerReferences"].forEachElement(
      [&](const JsonValue& each) { object.owners.push_back(readReference(each)); });
  metadata["managedFields"].forEachElement([&](const JsonValue& each) { readManager(each, object); });
  const JsonValue labels = metadata["labels"];
  object.managedBy = labels["app.kubernetes.io/managed-by"].text();
  if (object.managedBy.empty()) object.managedBy = labels["managed-by"].text();
  object.instance = labels["app.kubernetes.io/instance"].text();
  readBody(json, object);
  return object;
}

}  // namespace probate::audit
