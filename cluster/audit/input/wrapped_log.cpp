#include "cluster/audit/input/wrapped_log.h"

#include <fmt/core.h>

#include "cluster/audit/input/read_request.h"

namespace probate::audit {

std::optional<JsonValue> WrappedLog::unwrap(const JsonValue& record, Envelope envelope) {
  if (isControlMessage(record, envelope)) return std::nullopt;
  std::optional<JsonValue> event = parse(eventIn(record, envelope), record.place());
  if (!event) return std::nullopt;
  if (envelope == Envelope::CloudLogging && googleResourceName(record).empty()) nameless_.add(record.place());
  const std::string cluster = clusterOf(record, envelope);
  if (cluster_.empty()) cluster_ = cluster;
  if (!cluster.empty() && cluster != cluster_)
    throw errorAt(record.place(), "this event is of another cluster than the first", "narrow the query to one cluster");
  return event;
}

std::optional<JsonValue> WrappedLog::parse(std::string_view text, const InputLine& place) {
  const std::optional<JsonValue> json = JsonValue::parse(parser_, text, place);
  if (json && isAuditEvent(*json)) return json;
  (!json && text.find("audit.k8s.io/") != std::string_view::npos ? truncated_ : others_).add(place);
  return std::nullopt;
}

void WrappedLog::warn(std::vector<Warning>& warnings) const {
  const auto add = [&](const Tally& tally, std::string_view what) {
    if (tally.count == 0) return;
    const std::string more = tally.count == 1 ? "" : fmt::format(", like {} more", tally.count - 1);
    warnings.push_back({tally.first, fmt::format("{}, so it is left out{}", what, more)});
  };
  add(truncated_, "this audit event is cut off, perhaps by the logging service's limit on size");
  add(nameless_, "this entry has no protoPayload.resourceName to say which object it is about");
  add(others_, "this record of the log holds no Kubernetes audit event");
}

}  // namespace probate::audit
