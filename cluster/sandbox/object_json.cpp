#include "cluster/sandbox/object_json.h"

#include <algorithm>

#include "base/base64.h"
#include "base/overloaded.h"
#include "cluster/sandbox/api_paths.h"

namespace probate {
namespace {

/// The fields that a model adds to a predeclared kind are kept in annotations.
constexpr std::string_view fieldAnnotation = "probate.test/";

bool holdsData(const ObjectKey& key) { return key.kind.isCore("Secret") || key.kind.isCore("ConfigMap"); }

FieldValue fieldOf(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (value.is_string()) return value.get<std::string>();
  return SymbolicValue{value.dump(), 1};
}

void encodeField(const ObjectKey& key, const std::string& path, const Json& value, Json& json) {
  if (!key.kind.group.empty()) {
    const std::string section = path.starts_with("status.") ? "status" : "spec";
    json[section][path.starts_with(section + ".") ? path.substr(section.size() + 1) : "." + path] = value;
  } else if (path == "immutable" && holdsData(key)) {
    json["immutable"] = value;
  } else if (path == secretTypePath) {
    // The server requires certain keys in a Secret of a type that it knows.
    json["type"] = std::string(fieldAnnotation) + value.get<std::string>();
  } else if (path == "data" && holdsData(key)) {
    json["data"]["value"] = key.kind.isCore("Secret") ? Json(toBase64(value)) : value;
  } else {
    json["metadata"]["annotations"][std::string(fieldAnnotation) + path] = value.dump();
  }
}

/// Neither can ever take up anything: no node, scheduler or storage class has these names.
Json workloadSpec(const ObjectKey& key, const Json& fields) {
  if (!isPod(key))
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

void decodeFields(const ObjectKey& key, const Json& json, Object& object) {
  if (key.kind.group.empty()) {
    if (flagAt(json, {"immutable"})) object.fields["immutable"] = true;
    if (const std::string type = textAt(json, {"type"}); type.starts_with(fieldAnnotation))
      object.fields[secretTypePath] = type.substr(fieldAnnotation.size());
    if (const std::string data = textAt(json, {"data", "value"}); !data.empty())
      object.fields["data"] = key.kind.isCore("Secret") ? fromBase64(data).value_or(data) : data;
    return;
  }
  for (const std::string section : {"spec", "status"}) {
    for (const auto& each : memberAt(json, {section}).items())
      object.fields[each.key().starts_with('.') ? each.key().substr(1) : section + "." + each.key()] =
          fieldOf(each.value());
  }
}

}  // namespace

Json fieldJson(const FieldValue& value) {
  return std::visit(Overloaded{[](const SymbolicValue& other) { return Json::parse(other.text, nullptr, false); },
                               [](const auto& literal) { return Json(literal); }},
                    value);
}

Json encode(const ObjectKey& key, const Object& object) {
  Json metadata = {{"name", key.name}, {"labels", object.labels}, {"annotations", object.annotations}};
  if (!key.space.empty()) metadata["namespace"] = key.space;
  if (!object.uid.empty()) metadata["uid"] = object.uid;
  if (!object.version.empty()) metadata["resourceVersion"] = object.version;
  if (!object.finalizers.empty()) metadata["finalizers"] = object.finalizers;
  for (const Owner& each : object.owners) {
    Json reference = {{"apiVersion", apiVersionOf(each.key.kind)},
                      {"kind", each.key.kind.name},
                      {"name", each.key.name},
                      {"uid", each.uid}};
    if (each.isController) reference["controller"] = true;
    if (each.blocks) reference["blockOwnerDeletion"] = true;
    metadata["ownerReferences"].push_back(reference);
  }
  Json json = {{"apiVersion", apiVersionOf(key.kind)}, {"kind", key.kind.name}, {"metadata", metadata}};
  if (!key.kind.group.empty()) json["spec"] = json["status"] = Json::object();
  if (holdsData(key)) json["data"] = Json::object();
  Json fields = Json::object();
  for (const auto& [path, value] : object.fields) fields[path] = fieldJson(value);
  if (key.kind.group.empty() && !holdsData(key) && !isNamespace(key)) json["spec"] = workloadSpec(key, fields);
  for (const auto& field : fields.items()) encodeField(key, field.key(), field.value(), json);
  return json;
}

std::vector<Owner> ownerReferencesIn(const Json& json) {
  std::vector<Owner> owners;
  for (const Json& each : memberAt(json, {"metadata", "ownerReferences"})) {
    const std::string apiVersion = textAt(each, {"apiVersion"});
    const std::size_t slash = apiVersion.find('/');
    const GroupKind kind{textAt(each, {"kind"}), slash == std::string::npos ? "" : apiVersion.substr(0, slash)};
    owners.push_back({{"", textAt(each, {"name"}), kind},
                      textAt(each, {"uid"}),
                      flagAt(each, {"controller"}),
                      flagAt(each, {"blockOwnerDeletion"})});
  }
  return owners;
}

Object decode(const ObjectKey& key, const Json& json) {
  const Json& metadata = memberAt(json, {"metadata"});
  Object object{textAt(metadata, {"uid"}), textAt(metadata, {"resourceVersion"}),
                !textAt(metadata, {"deletionTimestamp"}).empty()};
  for (const Json& finalizer : memberAt(metadata, {"finalizers"})) object.finalizers.push_back(textAt(finalizer, {}));
  object.owners = ownerReferencesIn(json);
  for (const auto& each : memberAt(metadata, {"labels"}).items()) {
    if (each.key() != sandboxLabel && each.key() != "kubernetes.io/metadata.name")
      object.labels[each.key()] = textAt(each.value(), {});
  }
  for (const auto& each : memberAt(metadata, {"annotations"}).items()) {
    if (each.key().starts_with(fieldAnnotation)) {
      object.fields[each.key().substr(fieldAnnotation.size())] =
          fieldOf(Json::parse(textAt(each.value(), {}), nullptr, false));
    } else {
      object.annotations[each.key()] = textAt(each.value(), {});
    }
  }
  decodeFields(key, json, object);
  if (memberAt(metadata, {"generation"}).is_number_integer()) object.generation = metadata["generation"];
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

Json strategicMergePatch(const Json& from, const Json& to) {
  Json patch = mergePatch(from, to);
  for (const std::string list : {"finalizers", "ownerReferences"}) {
    const Json& before = memberAt(from, {"metadata", list});
    const Json& after = memberAt(to, {"metadata", list});
    if (before.is_null() || after.is_null() || before == after) continue;
    const auto keyOf = [](const Json& item) { return item.is_object() ? Json{{"uid", item["uid"]}} : item; };
    const auto findIn = [&](const Json& items, const Json& item) {
      return std::find_if(items.begin(), items.end(), [&](const Json& each) { return keyOf(each) == keyOf(item); });
    };
    Json& metadata = patch["metadata"];
    metadata.erase(list);
    for (const Json& item : after) {
      metadata["$setElementOrder/" + list].push_back(keyOf(item));
      const auto old = findIn(before, item);
      if (old == before.end()) {
        metadata[list].push_back(item);
      } else if (*old != item) {
        metadata[list].push_back(mergePatch(*old, item));
        metadata[list].back()["uid"] = item["uid"];
      }
    }
    for (const Json& item : before) {
      if (findIn(after, item) != after.end()) continue;
      if (item.is_object()) {
        metadata[list].push_back({{"$patch", "delete"}, {"uid", item["uid"]}});
      } else {
        metadata["$deleteFromPrimitiveList/" + list].push_back(item);
      }
    }
  }
  return patch;
}

}  // namespace probate
