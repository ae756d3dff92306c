#include "cluster/harness/plane/api.h"

#include <fmt/core.h>

#include "base/diagnostic.h"
#include "base/json_access.h"
#include "cluster/harness/http/http_server.h"

namespace probate::harness {

void Api::discover() {
  const std::string aggregated = "application/json;g=apidiscovery.k8s.io;as=APIGroupDiscoveryList;v=";
  for (const char* root : {"/api", "/apis"}) {
    const HttpReply reply = client_.call({"GET", root, "", {{"accept", fmt::format("{0}v2,{0}v2beta1", aggregated)}}});
    const Json groups = Json::parse(reply.body, nullptr, false);
    if (!reply.isSuccess() || !groups.contains("items"))
      throw InputError("the API server does not list its kinds", "Probate needs Kubernetes 1.27 or later");
    for (const Json& group : groups["items"]) {
      const std::string name = textAt(group, {"metadata", "name"});
      for (const Json& version : memberAt(group, {"versions"})) {
        for (const Json& each : memberAt(version, {"resources"})) {
          const GroupKind kind{textAt(each, {"responseKind", "kind"}), name};
          resources_.try_emplace(kind, Resource{kind, (name.empty() ? "" : name + "/") + textAt(version, {"version"}),
                                                textAt(each, {"resource"}), textAt(each, {"scope"}) == "Namespaced"});
        }
      }
    }
  }
}

const Resource* Api::find(const GroupKind& kind) const {
  const auto found = resources_.find(kind);
  return found == resources_.end() ? nullptr : &found->second;
}

const Resource* Api::find(const std::string& group, const std::string& plural) const {
  for (const auto& [kind, resource] : resources_) {
    if (resource.plural == plural && kind.group == group) return &resource;
  }
  return nullptr;
}

std::vector<Resource> Api::named(const std::string& kind) const {
  std::vector<Resource> found;
  for (auto each = resources_.lower_bound({kind}); each != resources_.end() && each->first.name == kind; ++each)
    found.push_back(each->second);
  return found;
}

std::string Resource::pathOf(const ObjectKey& key, const std::string& version) const {
  return fmt::format("/{}/{}{}/{}{}", kind.group.empty() ? "api" : "apis", version.empty() ? apiVersion : version,
                     isNamespaced ? "/namespaces/" + percentEncoded(key.space) : "", plural,
                     key.name.empty() ? "" : "/" + percentEncoded(key.name));
}

std::string Api::pathOf(const ObjectKey& key, const std::string& apiVersion) const {
  return resources_.at(key.kind).pathOf(key, apiVersion);
}

HttpRequest Api::creation(const Json& object) const {
  const ObjectKey key = keyOf(object);
  return jsonRequest("POST", pathOf({key.space, "", key.kind}, textAt(object, {"apiVersion"})), object);
}

HttpRequest Api::deletion(const ObjectKey& key, const Json& options) const {
  return jsonRequest("DELETE", pathOf(key), options);
}

HttpRequest jsonRequest(const std::string& method, const std::string& target, const Json& body) {
  return {method,
          target,
          body.dump(-1, ' ', false, Json::error_handler_t::replace),
          {{"content-type", method == "PATCH" ? "application/merge-patch+json" : "application/json"},
           {"user-agent", "probate"}}};
}

HttpRequest strictly(HttpRequest request) {
  request.target += "?fieldValidation=Strict";
  return request;
}

HttpReply statusReply(int code, const std::string& reason, const std::string& message) {
  const Json status = {{"kind", "Status"},    {"apiVersion", "v1"}, {"metadata", Json::object()},
                       {"status", "Failure"}, {"message", message}, {"reason", reason},
                       {"code", code}};
  return {code, status.dump(), {{"content-type", "application/json"}}};
}

std::string refusalIn(const HttpReply& reply) {
  std::string message = textAt(Json::parse(reply.body, nullptr, false), {"message"});
  if (!message.empty()) return message;
  return reply.status == 0 ? "there is no answer" : fmt::format("HTTP status {}", reply.status);
}

}  // namespace probate::harness
