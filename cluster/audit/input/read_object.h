#pragma once

#include "cluster/audit/data/metadata.h"
#include "cluster/audit/input/json_value.h"

namespace probate::audit {

/// From `kind` and `apiVersion`.
GroupKind readKind(const JsonValue& json);

/// The items of a list that came straight from the server have no kind, so the caller must see to that.
Metadata readObject(const JsonValue& json);

}  // namespace probate::audit
