#include "cluster/audit/input/read_object.h"

#include <array>

#include "base/add_once.h"
#include "base/text.h"
#include "cluster/audit/input/read_particulars.h"

namespace probate::audit {
namespace {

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

/// A Secret's metadata alone does not have its type, but each of these types has a mark there.
bool isBookkeeping(const JsonValue& secret, const std::string& name) {
  constexpr auto types = std::to_array<std::string_view>(
      {"helm.sh/release.v1", "kubernetes.io/service-account-token", "bootstrap.kubernetes.io/token"});
  if (const JsonValue type = secret["type"]) return std::find(types.begin(), types.end(), type.view()) != types.end();
  return name.starts_with("sh.helm.release.v1.") || name.starts_with("bootstrap-token-") ||
         secret["metadata"]["annotations"].find("kubernetes.io/service-account.name");
}

/// With no kind to go by, each of these is read wherever it is found.
void readBody(const JsonValue& json, Metadata& object) {
  const GroupKind& kind = object.key.kind;
  const auto mayBe = [&](std::string_view core) { return kind.name.empty() || kind.isCore(core); };
  const JsonValue spec = json["spec"];
  const GroupKind claimKind{"PersistentVolumeClaim"};
  if (mayBe("Secret")) {
    object.isBookkeeping = isBookkeeping(json, object.key.name);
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
  if (mayBe("PersistentVolume") && spec.find("claimRef").isMapping()) {
    // One that is Released still names its claim, and a new claim may have taken that name.
    const std::string_view phase = json["status"].find("phase").view();
    if (phase.empty() || phase == "Bound")
      object.claims.push_back({spec["claimRef"]["namespace"].text(), spec["claimRef"]["name"].text(), claimKind});
  }
  if (mayBe("Pod")) object.node = spec.find("nodeName").view();
  if (mayBe("Namespace") && spec.find("finalizers").isSequence())
    spec["finalizers"].forEachElement([&](const JsonValue&) { object.awaitsEmptying = true; });
  object.rare = readParticulars(json, object);
}

}  // namespace

GroupKind readKind(const JsonValue& json) {
  const std::string_view version = json["apiVersion"].view();
  const std::size_t slash = version.find('/');
  return {json["kind"].text(), std::string(version.substr(0, slash == std::string_view::npos ? 0 : slash))};
}

std::string readVersion(const JsonValue& json) {
  const std::string_view version = json["apiVersion"].view();
  return std::string(version.substr(version.find('/') + 1));
}

Reference readReference(const JsonValue& json) {
  Reference reference{readKind(json), json["name"].text(), json["uid"].text(), json["controller"].isTrue(),
                      json["blockOwnerDeletion"].isTrue()};
  reference.version = readVersion(json);
  if (reference.version.empty()) reference.lacks = "apiVersion";
  if (reference.uid.empty()) reference.lacks = "uid";
  if (reference.name.empty()) reference.lacks = "name";
  if (reference.kind.name.empty()) reference.lacks = "kind";
  return reference;
}

Metadata readObject(const JsonValue& json) {
  Metadata object = readObject(json, readKind(json));
  object.kindVersion = readVersion(json);
  return object;
}

Metadata readObject(const JsonValue& json, GroupKind kind) {
  const JsonValue metadata = json["metadata"];
  Metadata object{.key = {metadata["namespace"].text(), metadata["name"].text(), std::move(kind)},
                  .place = json.place(),
                  .uid = metadata["uid"].text(),
                  .version = metadata["resourceVersion"].number(),
                  .created = metadata["creationTimestamp"].time().value_or(Time()),
                  .deletion = metadata["deletionTimestamp"].time()};
  // A manifest may leave its name to the server.
  if (object.key.name.empty() && !metadata["generateName"].view().empty())
    object.key.name = metadata["generateName"].text() + "*";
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
