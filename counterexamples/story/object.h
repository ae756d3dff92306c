#pragma once

// A Kubernetes object with concrete values, whether a model's run, a real server or a recording has it.

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace probate {

struct GroupKind {
  std::string name;
  std::string group;

  [[nodiscard]] bool isCore(std::string_view core) const { return name == core && group.empty(); }
  auto operator<=>(const GroupKind&) const = default;
};

/// In this order, a namespace's objects stand together, and so do those of one name.
struct ObjectKey {
  /// Empty if it is cluster-scoped.
  std::string space;
  std::string name;
  GroupKind kind;

  /// "Secret shop/password".
  [[nodiscard]] std::string text() const { return kind.name + " " + (space.empty() ? "" : space + "/") + name; }
  auto operator<=>(const ObjectKey&) const = default;
};

/// An owner reference.
struct Owner {
  ObjectKey key;
  std::string uid;
  bool isController = false;
  bool blocks = false;

  auto operator<=>(const Owner&) const = default;
};

/// A value that has no literal, in words: an error's name, an object's, or "a UID of db".
struct SymbolicValue {
  std::string text;
  /// Zero for a zero value. Two values can have the same words.
  int identity = 0;

  bool operator==(const SymbolicValue&) const = default;
};

using FieldValue = std::variant<bool, std::int64_t, std::string, SymbolicValue>;

/// As a model writes it.
std::string fieldText(const FieldValue& value);
bool isZero(const FieldValue& value);

struct Object {
  std::string uid;
  /// The resourceVersion.
  std::string version;
  bool terminating = false;
  std::vector<std::string> finalizers;
  std::vector<Owner> owners;
  /// An empty value is left out of these two.
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> annotations;
  /// By path, such as "spec.paused".
  std::map<std::string, FieldValue> fields;
  /// Zero if it is not known.
  int generation = 0;
  /// What holds a Terminating Namespace or Pod besides finalizers: its contents, or its grace period.
  bool isEmptying = false;
  bool isInGrace = false;

  bool operator==(const Object&) const = default;
};

}  // namespace probate
