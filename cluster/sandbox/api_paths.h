#pragma once

// Where an object of a sandbox is on the server. Its kind is a core one, or one that the sandbox has defined, so the
// version is always v1 and the plural is regular.

#include "counterexamples/story/object.h"

namespace probate {

std::string apiVersionOf(const GroupKind& kind);
std::string pluralOf(const GroupKind& kind);
/// Of the key's kind in its namespace.
std::string collectionPath(const ObjectKey& key);
std::string objectPath(const ObjectKey& key);

inline bool isNamespace(const ObjectKey& key) { return key.kind.isCore("Namespace"); }
inline bool isPod(const ObjectKey& key) { return key.kind.isCore("Pod"); }

/// A real owner reference has no namespace.
inline ObjectKey asOwner(const ObjectKey& key) { return {"", key.name, key.kind}; }

}  // namespace probate
