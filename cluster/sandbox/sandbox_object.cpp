#include "cluster/sandbox/sandbox_object.h"

#include <algorithm>
#include <cctype>

#include "base/base64.h"

namespace probate {
namespace {

/// The fields that a model adds to a predeclared kind are kept in annotations.
constexpr std::string_view fieldAnnotation = "probate.test/";

void encodeField(const Address& address, const std::string& path, const Json& value, Json& json) {
  if (!address.group.empty()) {
    const std::string section = path.starts_with("status.") ? "status" : "spec";
    json[section][path.starts_with(section + ".") ? path.substr(section.size() + 1) : "." + path] = value;
  } else if (path == "immutable" && address.holdsData()) {
    json["immutable"] = value;
  } else if (path == "data" && address.holdsData()) {
    json["data"]["value"] = address.kind == "Secret" ? Json(toBase64(value)) : value;
  } else {
    json["metadata"]["annotations"][std::string(fieldAnnotation) + path] = value.dump();
  }
}

/// Neither can ever take up anything: no node, scheduler or storage class has these names.
Json workloadSpec(const Address& address, const Json& fields) {
  if (!address.isPod())
    return Json::parse(
        R"({"accessModes": ["ReadWriteOnce"], "storageClassName": "probate-none", "resources": {"requests": {"storage": "1Ki"}}})");
  Json spec = Json::parse(
      R"({"schedulerName": "probate-none", "automountServiceAccountToken": false, "containers": [{"name": "none", "image": "none.invalid/none"}]})");
  spec["terminationGracePeriodSeconds"] = flagAt(fields, {"spec.noGracePeriod"}) ? 0 : 3600;
  if (flagAt(fields, {"spec.scheduled"})) spec["nodeName"] = "probate-none";
  if (const std::string claim = textAt(fields, {"spec.claim"}); !claim.empty())
    spec["volumes"].push_back({{"name", "claim"}, {"persistentVolumeClaim", {{"claimName", claim}}}});
  return spec;
}

void decodeFields(const Address& address, const Json& json, SandboxObject& object) {
  if (address.group.empty()) {
    if (flagAt(json, {"immutable"})) object.fields["immutable"] = true;
    if (const std::string data = textAt(json, {"data", "value"}); !data.empty())
      object.fields["data"] = address.kind == "Secret" ? fromBase64(data).value_or(data) : data;
    return;
  }
  for (const std::string section : {"spec", "status"}) {
    for (const auto& each : memberAt(json, {section}).items())
      object.fields[each.key().starts_with('.') ? each.key().substr(1) : section + "." + each.key()] = each.value();
  }
}

}  // namespace

std::string Address::plural() const {
  std::string lower = kind;
  std::transform(lower.begin(), lower.end(), lower.begin(), [](unsigned char each) { return std::tolower(each); });
  return lower + "s";
}

std::string Address::collection() const {
  return (group.empty() ? "/api/" : "/apis/") + apiVersion() + (space.empty() ? "" : "/namespaces/" + space) + "/" +
         plural();
}

Json encode(const Address& address, const SandboxObject& object) {
  Json metadata = {{"name", address.name}, {"labels", object.labels}, {"annotations", object.annotations}};
  if (!address.space.empty()) metadata["namespace"] = address.space;
  if (!object.uid.empty()) metadata["uid"] = object.uid;
  if (!object.version.empty()) metadata["resourceVersion"] = object.version;
  if (!object.finalizers.empty()) metadata["finalizers"] = object.finalizers;
  for (const SandboxOwner& each : object.owners) {
    Json reference = {{"apiVersion", each.owner.apiVersion()},
                      {"kind", each.owner.kind},
                      {"name", each.owner.name},
                      {"uid", each.uid}};
    if (each.controller) reference["controller"] = true;
    if (each.blocks) reference["blockOwnerDeletion"] = true;
    metadata["ownerReferences"].push_back(reference);
  }
  Json json = {{"apiVersion", address.apiVersion()}, {"kind", address.kind}, {"metadata", metadata}};
  if (!address.group.empty()) json["spec"] = json["status"] = Json::object();
  if (address.holdsData()) json["data"] = Json::object();
  if (address.group.empty() && !address.holdsData() && !address.isNamespace())
    json["spec"] = workloadSpec(address, object.fields);
  for (const auto& [path, value] : object.fields) encodeField(address, path, value, json);
  return json;
}

SandboxObject decode(const Address& address, const Json& json) {
  const Json& metadata = memberAt(json, {"metadata"});
  SandboxObject object{textAt(metadata, {"uid"}), textAt(metadata, {"resourceVersion"}),
                       !textAt(metadata, {"deletionTimestamp"}).empty()};
  for (const Json& finalizer : memberAt(metadata, {"finalizers"})) object.finalizers.push_back(textAt(finalizer, {}));
  for (const Json& each : memberAt(metadata, {"ownerReferences"})) {
    const std::string apiVersion = textAt(each, {"apiVersion"});
    const std::string group = apiVersion == "v1" ? "" : apiVersion.substr(0, apiVersion.find('/'));
    object.owners.push_back({{group, textAt(each, {"kind"}), "", textAt(each, {"name"})},
                             textAt(each, {"uid"}),
                             flagAt(each, {"controller"}),
                             flagAt(each, {"blockOwnerDeletion"})});
  }
  for (const auto& each : memberAt(metadata, {"labels"}).items()) {
    if (each.key() != sandboxLabel && each.key() != "kubernetes.io/metadata.name")
      object.labels[each.key()] = textAt(each.value(), {});
  }
  for (const auto& each : memberAt(metadata, {"annotations"}).items()) {
    if (each.key().starts_with(fieldAnnotation)) {
      object.fields[each.key().substr(fieldAnnotation.size())] = Json::parse(textAt(each.value(), {}), nullptr, false);
    } else {
      object.annotations[each.key()] = textAt(each.value(), {});
    }
  }
  decodeFields(address, json, object);
  if (!address.group.empty() && memberAt(metadata, {"generation"}).is_number_integer())
    object.generation = metadata["generation"];
  return object;
}

Json mergePatch(const Json& from, const Json& to) {
  if (!from.is_object() || !to.is_object()) return to;
  Json patch = Json::object();
  for (const auto& each : from.items()) {
    if (!to.contains(each.key())) patch[each.key()] = nullptr;
  }
  for (const auto& each : to.items()) {
    const Json& before = memberAt(from, {each.key()});
    if (before != each.value()) patch[each.key()] = mergePatch(before, each.value());
  }
  return patch;
}

}  // namespace probate
