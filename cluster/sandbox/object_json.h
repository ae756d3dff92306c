#pragma once

// An object as a server has it. Fields go by their paths in a model, and only those that are not zero are given.

#include "base/json_access.h"
#include "counterexamples/story/object.h"

namespace probate {

/// Marks a sandbox's namespaces and definitions. Its value is the sandbox's id. `conform --clean` finds what
/// any release has left by it, so it must not change.
inline constexpr const char* sandboxLabel = "probate.test/scene";

/// Every map is there even if it is empty, so that a patch names the keys that it removes.
Json encode(const ObjectKey& key, const Object& object);
/// A field that is no boolean, integer or string becomes a SymbolicValue whose text is its JSON.
Object decode(const ObjectKey& key, const Json& json);
/// As they are written, so with no namespace.
std::vector<Owner> ownerReferencesIn(const Json& json);
Json fieldJson(const FieldValue& value);

/// The JSON merge patch (RFC 7386) that turns one value into the other.
Json mergePatch(const Json& from, const Json& to);

/// As client-go works it out, for objects whose only lists that differ are those of their metadata.
Json strategicMergePatch(const Json& from, const Json& to);

/// The path of the field that is a real Secret's type, if that is not the default.
inline constexpr const char* secretTypePath = "Secret.type";

}  // namespace probate
