#pragma once

// Operations that were run on a real control plane, with its replies. docs/kubernetes.md gives the format.

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "language/source.h"
#include "language/types.h"

namespace probate {

struct RecordedOwner {
  std::string id;
  bool controller = false;
  bool blocks = false;

  auto operator<=>(const RecordedOwner&) const = default;
};

struct RecordedObject {
  bool terminating = false;
  std::set<std::string> finalizers;
  std::multiset<RecordedOwner> owners;
  std::string data;
  bool immutable = false;

  bool operator==(const RecordedObject&) const = default;
};

/// The objects that exist, by id.
using RecordedState = std::map<std::string, RecordedObject>;

/// What a write changes in its saved copy.
struct Edit {
  std::optional<std::string> addFinalizer;
  std::optional<std::string> removeFinalizer;
  std::optional<RecordedOwner> addOwner;
  std::optional<std::string> removeOwner;
  std::optional<std::string> data;
  std::optional<bool> immutable;
};

struct Operation {
  enum class Kind { Create, Get, Update, MergePatch, Delete, Settle };

  Kind kind = Kind::Settle;
  std::string id;
  /// The copy that a get saves, that a write starts from, or whose UID a delete requires.
  std::string copy;
  RecordedObject created;
  Edit edit;
  bool lock = false;
  Policy policy = Policy::Default;
  /// "Ok", or the reason of the API's Status.
  std::string result;
  RecordedState settled;
};

std::string_view nameOf(Operation::Kind kind);

struct RecordedName {
  std::string kind;
  std::string space;

  bool operator==(const RecordedName&) const = default;
};

struct Recording {
  std::string name;
  int line = 0;
  std::map<std::string, RecordedName> objects;
  std::vector<Operation> steps;
  /// The rule outside the core that it needs, if any.
  std::string beyondCore;
};

/// One case a line. Throws InputError.
std::vector<Recording> parseRecordings(const Source& source);

}  // namespace probate
