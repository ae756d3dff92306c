// CloudWatch Logs, and Azure's storage accounts, event hubs and AzureDiagnostics table, keep the event whole, as a
// string. Azure's AKSAudit tables have a column for each of its members. Google's Cloud Logging turns it into an
// AuditLog of its own design, from which googleEvent() makes an event again.

#include "cluster/audit/input/envelope.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "cluster/audit/data/well_known.h"

namespace probate::audit {
namespace {

/// A query's result has JSON either as it is or in a string.
std::string embedded(const JsonValue& value) {
  return value.isMapping() || value.isSequence() ? value.json() : std::string(value.view());
}

std::string azureEvent(const JsonValue& record) {
  if (const JsonValue log = record["log_s"]) return embedded(log);
  if (!record["AuditId"]) return embedded(record["properties"].find("log"));
  using Names = std::pair<std::string_view, std::string_view>;
  constexpr auto texts = std::to_array<Names>({{"AuditId", "auditID"},
                                               {"Level", "level"},
                                               {"Stage", "stage"},
                                               {"Verb", "verb"},
                                               {"RequestUri", "requestURI"},
                                               {"RequestReceivedTime", "requestReceivedTimestamp"},
                                               {"StageReceivedTime", "stageTimestamp"}});
  constexpr auto values = std::to_array<Names>({{"User", "user"},
                                                {"ObjectRef", "objectRef"},
                                                {"ResponseStatus", "responseStatus"},
                                                {"RequestObject", "requestObject"},
                                                {"ResponseObject", "responseObject"}});
  std::string event = R"({"kind":"Event","apiVersion":"audit.k8s.io/v1")";
  for (const auto& [column, member] : texts) event += fmt::format(R"(,"{}":{})", member, record[column].json());
  for (const auto& [column, member] : values) {
    // In place of a value there may be "None", or "skipped-too-big-size-object".
    const std::string value = embedded(record[column]);
    if (value.starts_with('{') || value.starts_with('[')) event += fmt::format(R"(,"{}":{})", member, value);
  }
  return event + "}";
}

/// From a name such as "apps/v1/namespaces/shop/deployments/web/status".
std::string googleObjectRef(std::string_view name) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < name.size();) {
    parts.push_back(name.substr(start, name.find('/', start) - start));
    start += parts.back().size() + 1;
  }
  const auto part = [&](std::size_t at) { return at < parts.size() ? parts[at] : ""; };
  const bool isInNamespace =
      part(2) == "namespaces" && !part(4).empty() && part(4) != "status" && part(4) != "finalize";
  const std::size_t resource = isInNamespace ? 4 : 2;
  return fmt::format(R"({{"apiGroup":{},"namespace":{},"resource":{},"name":{},"subresource":{}}})",
                     quote(part(0) == "core" ? "" : part(0)), quote(isInNamespace ? part(3) : ""),
                     quote(part(resource)), quote(part(resource + 1)), quote(part(resource + 2)));
}

/// The entry has a google.rpc.Code in place of the HTTP status.
int googleStatus(std::uint64_t code, std::string_view verb) {
  constexpr std::uint64_t notFound = 5;
  constexpr std::uint64_t alreadyExists = 6;
  constexpr std::uint64_t aborted = 10;
  if (code == 0) return verb == "create" ? 201 : 200;
  if (code == notFound) return 404;
  return code == alreadyExists || code == aborted ? 409 : 500;
}

/// Older entries have only the code's name, such as "ABORTED", where newer ones repeat the server's message.
std::string googleMessage(const JsonValue& log) {
  const JsonValue message = log["status"].find("message");
  return message.view().find(' ') == std::string_view::npos ? "null" : message.json();
}

std::string googleEvent(const JsonValue& entry) {
  const JsonValue log = entry["protoPayload"];
  if (log.find("serviceName").view() != "k8s.io") return "";
  const std::string_view method = log["methodName"].view();
  const std::string_view verb = method.substr(method.rfind('.') + 1);
  const bool hasOnlyBegun = entry["operation"].find("first").isTrue() && !entry["operation"].find("last").isTrue();
  std::string event = fmt::format(
      R"({{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":{},"stage":"{}","verb":{},"stageTimestamp":{},)"
      R"("user":{{"username":{}}},"objectRef":{},"responseStatus":{{"code":{},"message":{}}})",
      entry["insertId"].json(), hasOnlyBegun ? "ResponseStarted" : "ResponseComplete", quote(verb),
      entry["timestamp"].json(), log["authenticationInfo"].find("principalEmail").json(),
      googleObjectRef(googleResourceName(entry)), googleStatus(log["status"].find("code").number(), verb),
      googleMessage(log));
  for (const char* body : {"request", "response"}) {
    // Of what is no mapping, such as a JSON patch, at most the "@type" is left.
    bool hasContent = false;
    log[body].forEachMember([&](std::string_view key, const JsonValue&) { hasContent = hasContent || key != "@type"; });
    if (hasContent) event += fmt::format(R"(,"{}Object":{})", body, log[body].json());
  }
  return event + "}";
}

}  // namespace

std::optional<Envelope> envelopeOf(const JsonValue& record) {
  if (!record.isMapping() || record["kind"] || record["metadata"].find("name")) return std::nullopt;
  if (record["protoPayload"] || (record["insertId"] && record["logName"])) return Envelope::CloudLogging;
  if (record["AuditId"] || record["log_s"] || record["properties"].find("log")) return Envelope::AzureMonitor;
  if (record["@message"] || (record["message"] && record["timestamp"])) return Envelope::CloudWatch;
  return std::nullopt;
}

std::string_view descriptionOf(Envelope envelope) {
  switch (envelope) {
    case Envelope::CloudWatch: return "a record of CloudWatch Logs";
    case Envelope::AzureMonitor: return "a record of Azure Monitor";
    case Envelope::CloudLogging: break;
  }
  return "an entry of Google's Cloud Logging";
}

std::optional<JsonValue> batchIn(const JsonValue& document) {
  for (const std::string_view key : {"events", "logEvents", "records", "entries"}) {
    if (document.find(key).isSequence()) return document[key];
  }
  return std::nullopt;
}

std::string_view googleResourceName(const JsonValue& entry) {
  const JsonValue log = entry["protoPayload"];
  std::string_view name = log.find("resourceName").view();
  log.find("authorizationInfo").forEachElement([&](const JsonValue& check) {
    if (name.empty() && check.find("permission").view() == log["methodName"].view())
      name = check.find("resource").view();
  });
  return name;
}

bool isControlMessage(const JsonValue& record, Envelope envelope) {
  return envelope == Envelope::CloudWatch && record["message"].view().starts_with("CWL CONTROL MESSAGE");
}

std::string eventIn(const JsonValue& record, Envelope envelope) {
  switch (envelope) {
    case Envelope::CloudWatch: return embedded(record[record["@message"] ? "@message" : "message"]);
    case Envelope::AzureMonitor: return azureEvent(record);
    case Envelope::CloudLogging: break;
  }
  return googleEvent(record);
}

std::string clusterOf(const JsonValue& record, Envelope envelope) {
  switch (envelope) {
    case Envelope::CloudWatch: return std::string(record["@log"].view());
    case Envelope::AzureMonitor: return lowerCase(record[record["_ResourceId"] ? "_ResourceId" : "resourceId"].view());
    case Envelope::CloudLogging: break;
  }
  const JsonValue labels = record["resource"].find("labels");
  return fmt::format("{}{}{}", labels.find("project_id").view(), labels.find("location").view(),
                     labels.find("cluster_name").view());
}

}  // namespace probate::audit
