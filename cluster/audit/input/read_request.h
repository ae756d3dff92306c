#pragma once

#include <deque>

#include "cluster/audit/data/request.h"
#include "cluster/audit/input/json_value.h"

namespace probate::audit {

bool isAuditEvent(const JsonValue& json);

/// Appends what the event says of stored objects: for most events nothing, and for a deletecollection a request for
/// each object. Returns whether it is of the stage that has a request's result.
bool readRequests(const JsonValue& event, std::deque<Request>& requests);

}  // namespace probate::audit
