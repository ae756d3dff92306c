#include "cluster/sandbox/sandbox.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <random>

#include "base/text.h"
#include "cluster/sandbox/object_json.h"

namespace probate {
namespace {

/// A DNS label, and another one for each text.
std::string acceptable(const std::string& text, bool isKind) {
  constexpr std::size_t longest = 36;
  std::string name;
  for (const char each : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(each);
    if (std::isalnum(byte) != 0) name += isKind ? each : static_cast<char>(std::tolower(byte));
    if (each == '-' && !name.empty()) name += each;
  }
  if (name == text && !name.empty() && !name.ends_with('-')) return name;
  return fmt::format("{}{}{:08x}", name, isKind ? "X" : "x",
                     static_cast<std::uint32_t>(std::hash<std::string>()(text)));
}

/// An apply of an empty map would make its manager the owner of that map.
void dropEmptyMaps(Json& json) {
  for (auto member = json.begin(); member != json.end();) {
    if (member->is_object()) dropEmptyMaps(*member);
    member = member->is_object() && member->empty() ? json.erase(member) : std::next(member);
  }
}

std::string sectionPath(const ObjectKey& key, Section section) {
  return objectPath(key) + (section == Section::Status ? "/status" : "");
}

std::string textOf(const Json& body) { return body.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string Sandbox::freshId() {
  std::random_device random;
  return fmt::format("p{:05x}{:04x}", random() & 0xFFFFFU, random() & 0xFFFFU);
}

bool Sandbox::isId(const std::string& text) {
  return text.size() == freshId().size() && text[0] == 'p' &&
         text.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

int Sandbox::release() {
  const std::string minor = textAt(client_.require({"GET", "/version"}), {"minor"});
  int release = 0;
  std::from_chars(minor.data(), minor.data() + minor.size(), release);
  if (release == 0) throw InputError(client_.server() + " is no Kubernetes API server: it gives no version");
  return release;
}

ObjectKey Sandbox::keyFor(const std::string& kind, const std::string& space, const std::string& name,
                          bool isOptedInto) const {
  const auto namespaceName = [this](const std::string& text) {
    return fmt::format("probate-{}-{}", id_, acceptable(text, false));
  };
  if (kind == "Namespace") return {"", namespaceName(name), {kind}};
  const bool isCore = kind == "Secret" || kind == "ConfigMap" || isOptedInto;
  return {space.empty() ? "" : namespaceName(space),
          acceptable(name, false),
          {acceptable(kind, true), isCore ? "" : group()}};
}

void Sandbox::defineKind(const ObjectKey& example) {
  if (example.kind.group.empty()) return;
  const Json anything = {{"type", "object"}, {"x-kubernetes-preserve-unknown-fields", true}};
  Json version = {{"name", "v1"}, {"served", true}, {"storage", true}};
  version["subresources"]["status"] = Json::object();
  version["schema"]["openAPIV3Schema"] = {{"type", "object"},
                                          {"properties", {{"spec", anything}, {"status", anything}}}};
  // An empty section and a missing one are different objects to the server, and one to a model.
  version["schema"]["openAPIV3Schema"]["properties"]["spec"]["default"] = Json::object();
  Json definition = {{"apiVersion", "apiextensions.k8s.io/v1"}, {"kind", "CustomResourceDefinition"}};
  definition["metadata"] = {{"name", pluralOf(example.kind) + "." + group()}, {"labels", {{sandboxLabel, id_}}}};
  // The list's kind is one that no model's kind can be.
  definition["spec"] = {
      {"group", group()},
      {"scope", example.space.empty() ? "Cluster" : "Namespaced"},
      {"names",
       {{"kind", example.kind.name}, {"listKind", example.kind.name + "-List"}, {"plural", pluralOf(example.kind)}}},
      {"versions", Json::array({version})}};
  client_.require({"POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", textOf(definition)});
}

Json Sandbox::bodyOf(const ObjectKey& key, Object object) const {
  if (isNamespace(key)) object.labels[sandboxLabel] = id_;
  return encode(key, object);
}

SandboxReply Sandbox::exchange(const ObjectKey& key, HttpRequest request) {
  const std::string& space = isNamespace(key) ? key.name : key.space;
  if (space.empty() ? key.kind.group != group() : !space.starts_with(fmt::format("probate-{}-", id_)))
    throw InternalError(objectPath(key) + " is outside the sandbox");
  const Answer answer = client_.send(request);
  SandboxReply reply{answer.reason};
  if (answer.ok() && textAt(answer.body, {"metadata", "name"}) == key.name) reply.object = decode(key, answer.body);
  if (!answer.ok()) reply.message = textAt(answer.body, {"message"});
  reply.request = std::move(request);
  return reply;
}

Object Sandbox::establish(const ObjectKey& key, const Object& object) {
  const SandboxReply reply = create(key, object);
  if (!reply.object)
    throw InputError(fmt::format("{} refuses to create {}: {}", client_.server(), objectPath(key), reply.message));
  return *reply.object;
}

SandboxReply Sandbox::send(Verb verb, const ObjectKey& key, const SandboxArguments& arguments) {
  const CallInfo& call = rowOf(callTable, verb);
  switch (call.method) {
    case ApiMethod::List: return list(key, arguments);
    case ApiMethod::Create: return create(key, arguments.object);
    case ApiMethod::Update: return update(key, arguments.object, call.section);
    case ApiMethod::MergePatch: return patch(key, arguments, call.section);
    case ApiMethod::Apply: return apply(key, arguments);
    case ApiMethod::JsonPatch: return jsonPatch(key, arguments);
    case ApiMethod::Delete: return remove(key, arguments);
    case ApiMethod::Get: break;
  }
  return exchange(key, {"GET", objectPath(key)});
}

SandboxReply Sandbox::list(const ObjectKey& key, const SandboxArguments& arguments) {
  std::vector<std::string> selector;
  selector.reserve(arguments.labels.size() + 1);
  for (const auto& [label, value] : arguments.labels)
    selector.push_back(value.empty() ? "!" + label : fmt::format("{}={}", label, value));
  if (isNamespace(key)) selector.push_back(fmt::format("{}={}", sandboxLabel, id_));
  SandboxReply reply{"Ok"};
  for (const Json& item : client_.list(collectionPath(key), join(selector, ",")))
    reply.items[textAt(item, {"metadata", "name"})] = decode(key, item);
  return reply;
}

SandboxReply Sandbox::create(const ObjectKey& key, const Object& object) {
  Json body = bodyOf(key, object);
  dropEmptyMaps(body);
  return exchange(key, {"POST", collectionPath(key), textOf(body)});
}

SandboxReply Sandbox::update(const ObjectKey& key, const Object& object, Section section) {
  Json body = bodyOf(key, object);
  dropEmptyMaps(body);
  // A status cannot have a default as the spec does, so an empty one is sent in the form that the server has.
  if (section == Section::Status && !body.contains("status") && client_.get(objectPath(key)).body.contains("status"))
    body["status"] = Json::object();
  return exchange(key, {"PUT", sectionPath(key, section), textOf(body)});
}

SandboxReply Sandbox::patch(const ObjectKey& key, SandboxArguments arguments, Section section) {
  Object& object = arguments.object;
  Object& from = arguments.from;
  object.version = arguments.lock ? from.version : "";
  from.version.clear();
  if (object.uid.empty()) from.uid.clear();
  const Json body = (arguments.isStrategic ? strategicMergePatch : mergePatch)(bodyOf(key, from), bodyOf(key, object));
  return exchange(key,
                  {"PATCH", sectionPath(key, section), textOf(body),
                   arguments.isStrategic ? "application/strategic-merge-patch+json" : "application/merge-patch+json"});
}

SandboxReply Sandbox::apply(const ObjectKey& key, SandboxArguments arguments) {
  arguments.object.uid = arguments.uid.value_or("");
  Json body = bodyOf(key, arguments.object);
  body["metadata"].erase("resourceVersion");
  body.erase("status");
  dropEmptyMaps(body);
  return exchange(key,
                  {"PATCH", objectPath(key) + "?force=true&fieldManager=" + urlEscaped("probate-" + arguments.manager),
                   textOf(body), "application/apply-patch+yaml"});
}

SandboxReply Sandbox::jsonPatch(const ObjectKey& key, const SandboxArguments& arguments) {
  const Object& copy = arguments.object;
  const std::string finalizers = "/metadata/finalizers";
  Json body = Json::array();
  const auto add = [&body](const char* op, const std::string& path, const Json& value) {
    body.push_back({{"op", op}, {"path", path}, {"value", value}});
  };
  if (const std::string uid = arguments.uid.value_or(""); !uid.empty()) add("test", "/metadata/uid", uid);
  bool sawList = !copy.finalizers.empty();
  for (const FinalizerEdit& edit : arguments.edits) {
    const std::string item = fmt::format("{}/{}", finalizers, edit.index);
    switch (edit.kind) {
      case ListOperation::Test: add("test", item, edit.finalizer); break;
      case ListOperation::TestAll:
        add("test", finalizers, copy.finalizers.empty() ? Json() : Json(copy.finalizers));
        break;
      case ListOperation::Remove: body.push_back({{"op", "remove"}, {"path", item}}); break;
      case ListOperation::Add:
        add("add", sawList ? finalizers + "/-" : finalizers,
            sawList ? Json(edit.finalizer) : Json::array({edit.finalizer}));
        sawList = true;
    }
  }
  return exchange(key, {"PATCH", objectPath(key), textOf(body), "application/json-patch+json"});
}

SandboxReply Sandbox::remove(const ObjectKey& key, const SandboxArguments& arguments) {
  Json body = Json::object();
  if (arguments.policy != Policy::Default) body["propagationPolicy"] = nameOf(arguments.policy);
  if (arguments.force) body["gracePeriodSeconds"] = 0;
  if (arguments.uid) body["preconditions"]["uid"] = *arguments.uid;
  if (arguments.lock) body["preconditions"]["resourceVersion"] = arguments.object.version;
  return exchange(key, {"DELETE", objectPath(key), body.empty() ? "" : textOf(body)});
}

}  // namespace probate
