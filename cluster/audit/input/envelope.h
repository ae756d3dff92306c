#pragma once

// The records in which the logging services of EKS, AKS and GKE hand out audit events.

#include "cluster/audit/input/json_value.h"

namespace probate::audit {

enum class Envelope { CloudWatch, AzureMonitor, CloudLogging };

/// Nothing if the value is no such record.
std::optional<Envelope> envelopeOf(const JsonValue& record);
/// "a record of CloudWatch Logs".
std::string_view descriptionOf(Envelope envelope);
/// The records of a document that has no kind, if it holds a batch of them.
std::optional<JsonValue> batchIn(const JsonValue& document);

/// Which object an entry of Cloud Logging is about, or "" if it does not say.
std::string_view googleResourceName(const JsonValue& entry);
/// A subscription to CloudWatch Logs opens with a record that only tries out its destination.
bool isControlMessage(const JsonValue& record, Envelope envelope);

/// The JSON text of the audit event that the record has or stands for. Some other log's line may come out instead.
std::string eventIn(const JsonValue& record, Envelope envelope);
/// Something by which one cluster's records differ from another's, or "".
std::string clusterOf(const JsonValue& record, Envelope envelope);

}  // namespace probate::audit
