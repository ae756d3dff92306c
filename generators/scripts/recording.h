#pragma once

// Operations that were run on a real control plane, with its replies. docs/cluster.md gives the format.

#include <algorithm>
#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/source.h"
#include "model/tables/api_values.h"

namespace probate {

/// The key of the one label that recorded objects can have.
inline constexpr const char* recordedLabel = "tier";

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
  /// Its one label, and its one status field.
  std::string label;
  std::string status;
  /// In the create of a Pod: "graceful", "unscheduled", or "" for one that is scheduled and has no grace period.
  std::string pod;
  /// Zero if it is not recorded.
  int generation = 0;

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
  /// For a list, the label that it selects.
  std::optional<std::string> label;
  std::optional<std::string> status;
};

struct RecordedName {
  std::string kind;
  std::string space;

  [[nodiscard]] bool isOptedInto() const { return kind == "Pod" || kind == "PersistentVolumeClaim"; }
  bool operator==(const RecordedName&) const = default;
};

struct Operation {
  enum class Kind {
    Create,
    Get,
    Update,
    MergePatch,
    Delete,
    Settle,
    UpdateStatus,
    PatchStatus,
    Apply,
    List,
    JsonPatch
  };

  Kind kind = Kind::Settle;
  std::string id;
  /// Saved copies: the one that is edited and sent, the one that a patch is worked out from if that is another, those
  /// whose UID and version are preconditions, and the name under which the reply is saved.
  std::string from;
  std::string base;
  std::string uidOf;
  std::string versionOf;
  std::string saveAs;
  RecordedObject content;
  Edit edit;
  std::vector<FinalizerEdit> listEdits;
  bool lock = false;
  bool force = false;
  Policy policy = Policy::Default;
  std::string manager;
  RecordedName listed;
  /// "Ok", or the reason of the API's Status.
  std::string result;
  std::optional<RecordedObject> returned;
  /// What a settle or a list finds.
  RecordedState state;

  [[nodiscard]] bool editsCopy() const { return !from.empty(); }
  [[nodiscard]] bool declares() const { return (kind == Kind::Create && !editsCopy()) || kind == Kind::Apply; }
  [[nodiscard]] bool sendsContent() const { return declares() || (kind == Kind::Update && !editsCopy()); }
  [[nodiscard]] bool isPatch() const { return kind == Kind::MergePatch || kind == Kind::PatchStatus; }
  [[nodiscard]] bool isForStatus() const { return kind == Kind::UpdateStatus || kind == Kind::PatchStatus; }
};

std::string_view nameOf(Operation::Kind kind);

struct Recording {
  std::string name;
  int line = 0;
  std::string about;
  /// The 34 of Kubernetes 1.34.
  int release = 34;
  std::map<std::string, RecordedName> objects;
  std::vector<Operation> steps;
  bool hasGenerations = false;
  /// What it needs that the model leaves out, if anything.
  std::string beyondCore;

  [[nodiscard]] bool uses(Operation::Kind kind) const {
    return std::any_of(steps.begin(), steps.end(), [kind](const Operation& step) { return step.kind == kind; });
  }
};

/// One case a line. Throws InputError.
std::vector<Recording> parseRecordings(const Source& source);
/// One line.
std::string recordingText(const Recording& recording);

}  // namespace probate
