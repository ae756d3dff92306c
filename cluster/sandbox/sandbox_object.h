#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_access.h"

namespace probate {

/// Marks a sandbox's namespaces and definitions. Its value is the sandbox's id. `conform --clean` finds what
/// any release has left by it, so it must not change.
inline constexpr const char* sandboxLabel = "probate.test/scene";

/// Where an object is on the server.
struct Address {
  /// Empty for the predeclared kinds.
  std::string group;
  std::string kind;
  /// Empty if it is cluster-scoped.
  std::string space;
  std::string name;

  [[nodiscard]] std::string apiVersion() const { return group.empty() ? "v1" : group + "/v1"; }
  [[nodiscard]] std::string plural() const;
  [[nodiscard]] std::string collection() const;
  [[nodiscard]] std::string path() const { return collection() + "/" + name; }
  [[nodiscard]] bool holdsData() const { return group.empty() && (kind == "Secret" || kind == "ConfigMap"); }
  [[nodiscard]] bool isPod() const { return group.empty() && kind == "Pod"; }
  [[nodiscard]] bool isNamespace() const { return group.empty() && kind == "Namespace"; }

  auto operator<=>(const Address&) const = default;
};

struct SandboxOwner {
  /// A reference has no namespace, so this one's is empty.
  Address owner;
  std::string uid;
  bool controller = false;
  bool blocks = false;

  auto operator<=>(const SandboxOwner&) const = default;
};

/// What Probate reads and writes of a real object. Zero values are left out of the maps.
struct SandboxObject {
  std::string uid;
  std::string version;
  bool terminating = false;
  std::vector<std::string> finalizers;
  std::vector<SandboxOwner> owners;
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> annotations;
  /// By their paths in a model.
  std::map<std::string, Json> fields;
  /// It is only read.
  int generation = 0;

  bool operator==(const SandboxObject&) const = default;
};

/// Every map is there even if it is empty, so that a patch names the keys that it removes.
Json encode(const Address& address, const SandboxObject& object);
SandboxObject decode(const Address& address, const Json& json);

/// The JSON merge patch (RFC 7386) that turns one value into the other.
Json mergePatch(const Json& from, const Json& to);

}  // namespace probate
