#include "cluster/harness/gate/api_request.h"

#include <protozero/pbf_reader.hpp>

#include "base/base64.h"
#include "base/json_access.h"
#include "base/text.h"
#include "cluster/harness/http/http_server.h"

namespace probate::harness {
namespace {

constexpr std::string_view protobufMagic("k8s\0", 4);

std::vector<std::string> fieldsOf(const std::string& message, protozero::pbf_tag_type tag) {
  std::vector<std::string> values;
  for (protozero::pbf_reader reader(message); reader.next(tag, protozero::pbf_wire_type::length_delimited);)
    values.push_back(reader.get_string());
  return values;
}

std::string fieldOf(const std::string& message, protozero::pbf_tag_type tag) {
  const std::vector<std::string> values = fieldsOf(message, tag);
  return values.empty() ? "" : values.back();
}

/// The numbers are those of runtime.Unknown, ObjectMeta and Secret in Kubernetes' generated.proto files.
Json outlineOfProtobuf(const std::string& envelope, bool isSecret) {
  const std::string object = fieldOf(envelope, 2);
  const std::string metadata = fieldOf(object, 1);
  Json outline = {{"metadata", {{"name", fieldOf(metadata, 1)}, {"generateName", fieldOf(metadata, 2)}}}};
  if (!isSecret) return outline;
  for (const std::string& entry : fieldsOf(object, 2)) outline["data"][fieldOf(entry, 1)] = toBase64(fieldOf(entry, 2));
  for (const std::string& entry : fieldsOf(object, 4)) outline["stringData"][fieldOf(entry, 1)] = fieldOf(entry, 2);
  return outline;
}

Verb verbOf(const HttpRequest& request, const ApiRequest& api) {
  const bool isStatus = api.subresource == "status";
  const std::string type = headerOf(request.headers, "content-type");
  if (request.method == "GET") return api.name.empty() ? Verb::ListLive : Verb::GetLive;
  if (request.method == "POST") return Verb::Create;
  if (request.method == "PUT") return isStatus ? Verb::UpdateStatus : Verb::Update;
  if (request.method == "DELETE") return api.name.empty() ? Verb::DeleteCollection : Verb::Delete;
  if (isStatus) return Verb::PatchStatus;
  if (type.starts_with("application/apply-patch")) return Verb::Apply;
  return type.starts_with("application/json-patch") ? Verb::JsonPatch : Verb::Patch;
}

Precondition preconditionOf(bool namesUid, bool namesVersion) {
  if (namesVersion) return Precondition::Version;
  return namesUid ? Precondition::Uid : Precondition::None;
}

/// A body that cannot be read is taken to have the strictest, so that no operator is wrongly said to lack one.
Precondition preconditionIn(const std::string& body, bool deletes) try {
  if (body.empty()) return Precondition::None;
  if (body.starts_with(protobufMagic)) {
    // The numbers are those of DeleteOptions and its Preconditions, or of ObjectMeta.
    const std::string holder = fieldOf(fieldOf(body.substr(protobufMagic.size()), 2), deletes ? 2 : 1);
    return preconditionOf(!fieldOf(holder, deletes ? 1 : 5).empty(), !fieldOf(holder, deletes ? 2 : 6).empty());
  }
  const Json json = Json::parse(body, nullptr, false);
  if (json.is_discarded()) return Precondition::Version;
  const auto names = [&](const std::string& member) {
    if (!json.is_array()) return !textAt(json, {deletes ? "preconditions" : "metadata", member}).empty();
    return std::any_of(json.begin(), json.end(),
                       [&](const Json& each) { return textAt(each, {"path"}) == "/metadata/" + member; });
  };
  return preconditionOf(names("uid"), names("resourceVersion"));
} catch (const protozero::exception&) {
  return Precondition::Version;
}

/// Commas inside parentheses do not part a selector's requirements.
std::vector<std::string> requirementsOf(const std::string& selector) {
  std::vector<std::string> requirements;
  for (const std::string& part : split(selector, ',')) {
    const bool isOpen = !requirements.empty() && requirements.back().find('(') != std::string::npos &&
                        requirements.back().find(')') == std::string::npos;
    if (isOpen) {
      requirements.back() += "," + part;
    } else if (!part.empty()) {
      requirements.push_back(part);
    }
  }
  return requirements;
}

/// `valueOf` gives nothing for a key that the object lacks.
bool meets(const std::string& requirement,
           const std::function<std::optional<std::string>(const std::string&)>& valueOf) {
  const std::size_t start = requirement.find_first_not_of(" !");
  if (start == std::string::npos) return true;
  const std::size_t end = std::min(requirement.find_first_of(" !=<>", start), requirement.size());
  const std::optional<std::string> value = valueOf(requirement.substr(start, end - start));
  const std::string rest = replaceAll(requirement.substr(end), " ", "");
  if (rest.empty()) return value.has_value() != (requirement.find('!') < start);
  if (rest[0] == '<' || rest[0] == '>') {
    const long long difference =
        std::strtoll(value.value_or("").c_str(), nullptr, 10) - std::strtoll(&rest[1], nullptr, 10);
    return value && (rest[0] == '<' ? difference < 0 : difference > 0);
  }
  const std::size_t open = rest.find('(');
  const std::vector<std::string> wanted =
      open == std::string::npos ? std::vector{rest.substr(std::min(rest.find_first_not_of("!="), rest.size()))}
                                : split(rest.substr(open + 1, rest.find(')') - open - 1), ',');
  const bool isAmong = value && std::count(wanted.begin(), wanted.end(), *value) > 0;
  return isAmong != (rest.starts_with("!=") || rest.starts_with("notin"));
}

}  // namespace

bool ApiRequest::isInformersList() const {
  return verb == Verb::ListLive &&
         (parameters.contains("resourceVersion") || parameters.contains("continue") || parameter("limit") == "500");
}

bool ApiRequest::isHousekeeping() const {
  return resource.empty() || (resource == "events" && (group.empty() || group == "events.k8s.io")) ||
         group == "coordination.k8s.io" || group == "authentication.k8s.io" || group == "authorization.k8s.io" ||
         subresource == "token";
}

bool ApiRequest::needsKubelet() const {
  return group.empty() && (subresource == "exec" || subresource == "attach" || subresource == "portforward" ||
                           subresource == "proxy" || subresource == "log");
}

ApiRequest parseRequest(const HttpRequest& request) {
  const std::size_t mark = std::min(request.target.find('?'), request.target.size());
  ApiRequest api{.parameters = parametersOf(request.target.substr(std::min(mark + 1, request.target.size())))};
  std::vector<std::string> parts = split(request.target.substr(0, mark), '/');
  std::erase(parts, "");
  std::size_t next = !parts.empty() && parts[0] == "api" ? 2 : 3;
  if (parts.size() <= next || (parts[0] != "api" && parts[0] != "apis")) return api;
  if (parts[0] == "apis") api.group = parts[1];
  const auto take = [&] { return next < parts.size() ? percentDecoded(parts[next++]) : ""; };
  api.isWatch = api.parameter("watch") == "true" || api.parameter("watch") == "True" || api.parameter("watch") == "1";
  const bool isInNamespace = parts[next] == "namespaces" && parts.size() > next + 2 &&
                             (!api.group.empty() || (parts[next + 2] != "status" && parts[next + 2] != "finalize"));
  if (isInNamespace) {
    take();
    api.space = take();
  }
  api.resource = take();
  api.name = take();
  api.subresource = take();
  api.verb = verbOf(request, api);
  if (!isRead(api.verb) && api.verb != Verb::Create)
    api.precondition = preconditionIn(request.body, infoOf(api.verb).deletes);
  if (api.verb == Verb::Create && api.name.empty()) {
    const Json outline = outlineOfBody(request.body, false);
    api.name = textAt(outline, {"metadata", "name"});
    if (api.name.empty()) api.name = textAt(outline, {"metadata", "generateName"}) + "*";
  }
  return api;
}

Json outlineOfBody(const std::string& body, bool isSecret) {
  if (!body.starts_with(protobufMagic)) return Json::parse(body, nullptr, false);
  try {
    return outlineOfProtobuf(body.substr(protobufMagic.size()), isSecret);
  } catch (const protozero::exception&) {
    // The server will refuse it, and say why.
    return {};
  }
}

HttpRequest forwardedForm(HttpRequest request) {
  std::string accepted = headerOf(request.headers, "accept");
  for (const char* name : {"accept", "accept-encoding", "authorization", "upgrade"}) request.headers.erase(name);
  for (const char* binary : {"application/vnd.kubernetes.protobuf", "application/cbor"})
    accepted = replaceAll(accepted, binary, "application/json");
  if (!accepted.empty()) request.headers.emplace("accept", accepted);
  return request;
}

bool selects(const ApiRequest& watch, const Json& object) {
  if (!watch.space.empty() && watch.space != textAt(object, {"metadata", "namespace"})) return false;
  const auto label = [&](const std::string& key) {
    const Json& value = memberAt(object, {"metadata", "labels", key});
    return value.is_null() ? std::nullopt : std::optional(textAt(value, {}));
  };
  const auto field = [&](const std::string& path) {
    const Json* value = &object;
    for (const std::string& key : split(path, '.')) value = &memberAt(*value, {key});
    return std::optional(value->is_boolean() ? value->dump() : textAt(*value, {}));
  };
  const auto meetsAll = [&](const std::string& parameter, const auto& valueOf) {
    const std::vector<std::string> all = requirementsOf(watch.parameter(parameter));
    return std::all_of(all.begin(), all.end(), [&](const std::string& each) { return meets(each, valueOf); });
  };
  return meetsAll("labelSelector", label) && meetsAll("fieldSelector", field);
}

}  // namespace probate::harness
