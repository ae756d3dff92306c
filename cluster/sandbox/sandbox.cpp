#include "cluster/sandbox/sandbox.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <random>

#include "base/text.h"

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

Address Sandbox::address(const std::string& kind, const std::string& space, const std::string& name,
                         bool isOptedInto) const {
  const auto namespaceName = [this](const std::string& text) {
    return fmt::format("probate-{}-{}", id_, acceptable(text, false));
  };
  if (kind == "Namespace") return {"", kind, "", namespaceName(name)};
  return {kind == "Secret" || kind == "ConfigMap" || isOptedInto ? "" : group(), acceptable(kind, true),
          space.empty() ? "" : namespaceName(space), acceptable(name, false)};
}

void Sandbox::defineKind(const Address& example) {
  if (example.group.empty()) return;
  const Json anything = {{"type", "object"}, {"x-kubernetes-preserve-unknown-fields", true}};
  Json version = {{"name", "v1"}, {"served", true}, {"storage", true}};
  version["subresources"]["status"] = Json::object();
  version["schema"]["openAPIV3Schema"] = {{"type", "object"},
                                          {"properties", {{"spec", anything}, {"status", anything}}}};
  // An empty section and a missing one are different objects to the server, and one to a model.
  version["schema"]["openAPIV3Schema"]["properties"]["spec"]["default"] = Json::object();
  Json definition = {{"apiVersion", "apiextensions.k8s.io/v1"}, {"kind", "CustomResourceDefinition"}};
  definition["metadata"] = {{"name", example.plural() + "." + group()}, {"labels", {{sandboxLabel, id_}}}};
  // The list's kind is one that no model's kind can be.
  definition["spec"] = {
      {"group", group()},
      {"scope", example.space.empty() ? "Cluster" : "Namespaced"},
      {"names", {{"kind", example.kind}, {"listKind", example.kind + "-List"}, {"plural", example.plural()}}},
      {"versions", Json::array({version})}};
  client_.require({"POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", textOf(definition)});
}

Json Sandbox::bodyOf(const Address& address, SandboxObject object) const {
  if (address.isNamespace()) object.labels[sandboxLabel] = id_;
  return encode(address, object);
}

SandboxReply Sandbox::exchange(const Address& address, HttpRequest request) {
  const std::string& space = address.isNamespace() ? address.name : address.space;
  if (space.empty() ? address.group != group() : !space.starts_with(fmt::format("probate-{}-", id_)))
    throw InternalError(address.path() + " is outside the sandbox");
  const Answer answer = client_.send(request);
  SandboxReply reply{answer.reason};
  if (answer.ok() && textAt(answer.body, {"metadata", "name"}) == address.name)
    reply.object = decode(address, answer.body);
  if (!answer.ok()) reply.message = textAt(answer.body, {"message"});
  reply.request = std::move(request);
  return reply;
}

SandboxObject Sandbox::establish(const Address& address, const SandboxObject& object) {
  const SandboxReply reply = create(address, object);
  if (!reply.object)
    throw InputError(fmt::format("{} refuses to create {}: {}", client_.server(), address.path(), reply.message));
  return *reply.object;
}

SandboxReply Sandbox::get(const Address& address) { return exchange(address, {"GET", address.path()}); }

std::map<std::string, SandboxObject> Sandbox::list(const Address& where,
                                                   const std::map<std::string, std::string>& labels) {
  std::vector<std::string> selector;
  selector.reserve(labels.size() + 1);
  // In a model, "" is an unset label.
  for (const auto& [key, value] : labels)
    selector.push_back(value.empty() ? "!" + key : fmt::format("{}={}", key, value));
  if (where.isNamespace()) selector.push_back(fmt::format("{}={}", sandboxLabel, id_));
  std::map<std::string, SandboxObject> objects;
  for (const Json& item : client_.list(where.collection(), join(selector, ",")))
    objects[textAt(item, {"metadata", "name"})] = decode(where, item);
  return objects;
}

SandboxReply Sandbox::create(const Address& address, const SandboxObject& object) {
  Json body = bodyOf(address, object);
  dropEmptyMaps(body);
  return exchange(address, {"POST", address.collection(), textOf(body)});
}

SandboxReply Sandbox::update(const Address& address, const SandboxObject& object, bool status) {
  Json body = bodyOf(address, object);
  dropEmptyMaps(body);
  // A status cannot have a default as the spec does, so an empty one is sent in the form that the server has.
  if (status && !body.contains("status") && client_.get(address.path()).body.contains("status"))
    body["status"] = Json::object();
  return exchange(address, {"PUT", address.path() + (status ? "/status" : ""), textOf(body)});
}

SandboxReply Sandbox::patch(const Address& address, SandboxObject object, SandboxObject from, bool lock, bool status) {
  object.version = lock ? from.version : "";
  from.version.clear();
  if (object.uid.empty()) from.uid.clear();
  return exchange(address,
                  {"PATCH", address.path() + (status ? "/status" : ""),
                   textOf(mergePatch(bodyOf(address, from), bodyOf(address, object))), "application/merge-patch+json"});
}

SandboxReply Sandbox::apply(const Address& address, const SandboxObject& object, const std::string& manager) {
  Json body = bodyOf(address, object);
  body["metadata"].erase("resourceVersion");
  body.erase("status");
  dropEmptyMaps(body);
  return exchange(address, {"PATCH", address.path() + "?force=true&fieldManager=" + urlEscaped("probate-" + manager),
                            textOf(body), "application/apply-patch+yaml"});
}

SandboxReply Sandbox::jsonPatch(const Address& address, const SandboxObject& copy,
                                const std::vector<FinalizerEdit>& edits, const std::string& uid) {
  const std::string list = "/metadata/finalizers";
  Json body = Json::array();
  const auto add = [&body](const char* op, const std::string& path, const Json& value) {
    body.push_back({{"op", op}, {"path", path}, {"value", value}});
  };
  if (!uid.empty()) add("test", "/metadata/uid", uid);
  bool sawList = !copy.finalizers.empty();
  for (const FinalizerEdit& edit : edits) {
    const std::string item = fmt::format("{}/{}", list, edit.index);
    switch (edit.kind) {
      case ListOperation::Test: add("test", item, edit.finalizer); break;
      case ListOperation::TestAll: add("test", list, copy.finalizers.empty() ? Json() : Json(copy.finalizers)); break;
      case ListOperation::Remove: body.push_back({{"op", "remove"}, {"path", item}}); break;
      case ListOperation::Add:
        add("add", sawList ? list + "/-" : list, sawList ? Json(edit.finalizer) : Json::array({edit.finalizer}));
        sawList = true;
    }
  }
  return exchange(address, {"PATCH", address.path(), textOf(body), "application/json-patch+json"});
}

SandboxReply Sandbox::remove(const Address& address, const DeleteRequest& options) {
  Json body = Json::object();
  if (options.policy != Policy::Default) body["propagationPolicy"] = nameOf(options.policy);
  if (options.force) body["gracePeriodSeconds"] = 0;
  if (options.uid) body["preconditions"]["uid"] = *options.uid;
  if (options.version) body["preconditions"]["resourceVersion"] = *options.version;
  return exchange(address, {"DELETE", address.path(), body.empty() ? "" : textOf(body)});
}

}  // namespace probate
