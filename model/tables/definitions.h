#pragma once

// What the built-in properties mean for one object. A model, a test of a binary and an audit all judge by these.

#include <string_view>

#include "model/tables/properties.h"

namespace probate {

/// An owner is cluster-scoped, which gives it an empty namespace, or in its dependent's namespace.
constexpr bool mayOwn(std::string_view ownersSpace, std::string_view dependentsSpace) {
  return ownersSpace.empty() || ownersSpace == dependentsSpace;
}

constexpr BuiltInProperty leakPropertyOf(bool isSecret) {
  return isSecret ? BuiltInProperty::NoOwnedSecretSurvives : BuiltInProperty::NoOwnedObjectSurvives;
}

/// What is known of a finalizer on a real object, and of someone outside Kubernetes who removes it.
struct FinalizerRemoval {
  /// Whether the user has said whose it is, and whether that is the remover.
  bool isDeclared = false;
  bool isDeclaredForRemover = false;
  /// The API server has put it there by itself, whoever made the request.
  bool isServers = false;
  bool wasAddedByRemover = false;
};

constexpr bool isForeign(const FinalizerRemoval& removal) {
  return !removal.isDeclaredForRemover && (removal.isDeclared || removal.isServers || !removal.wasAddedByRemover);
}

/// What the server stores for a Secret that is given no type.
inline constexpr const char* defaultSecretType = "Opaque";

}  // namespace probate
