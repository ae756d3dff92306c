#pragma once

// Operations that were run on a real control plane, with its replies. docs/cluster.md gives the format.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/source.h"
#include "counterexamples/story/object.h"
#include "model/tables/api_values.h"

namespace probate {

/// The one label and the fields that a recorded object can have.
inline constexpr const char* recordedLabel = "tier";
inline constexpr const char* dataField = "data";
inline constexpr const char* immutableField = "immutable";
inline constexpr const char* statusField = "status.value";
/// In the create of a Pod: "graceful", "unscheduled", or nothing for one that is scheduled and has no grace period.
inline constexpr const char* podField = "pod";

/// A recording knows no UIDs, versions or order, and an owner's key there is only a name, its id. So that equal objects
/// compare equal, each is kept in this form: finalizers and owners sorted, no finalizer twice, and no zero values.
Object inRecordedForm(Object object);
void dropZeroValues(Object& object);

/// These give "" for what is not set.
std::string textIn(const Object& object, const std::string& field);
std::string labelIn(const Object& object);

/// The objects that exist, by id.
using RecordedState = std::map<std::string, Object>;

/// What a write changes in its saved copy.
struct Edit {
  std::optional<std::string> addFinalizer;
  std::optional<std::string> removeFinalizer;
  std::optional<Owner> addOwner;
  std::optional<std::string> removeOwner;
  std::optional<std::string> data;
  std::optional<bool> immutable;
  /// For a list, the label that it selects.
  std::optional<std::string> label;
  std::optional<std::string> status;
};

/// The edit that gives a copy this object's label and fields.
Edit valuesIn(const Object& object);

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
  Object content;
  Edit edit;
  std::vector<FinalizerEdit> listEdits;
  bool lock = false;
  bool force = false;
  Policy policy = Policy::Default;
  std::string manager;
  /// The kind and namespace of a list.
  ObjectKey listed;
  /// "Ok", or the reason of the API's Status.
  std::string result;
  std::optional<Object> returned;
  /// What a settle or a list finds.
  RecordedState state;

  [[nodiscard]] bool editsCopy() const { return !from.empty(); }
  [[nodiscard]] bool declares() const { return (kind == Kind::Create && !editsCopy()) || kind == Kind::Apply; }
  [[nodiscard]] bool sendsContent() const { return declares() || (kind == Kind::Update && !editsCopy()); }
  [[nodiscard]] bool lists(const ObjectKey& key) const { return key.kind == listed.kind && key.space == listed.space; }
  [[nodiscard]] bool isPatch() const { return kind == Kind::MergePatch || kind == Kind::PatchStatus; }
  [[nodiscard]] bool isForStatus() const { return kind == Kind::UpdateStatus || kind == Kind::PatchStatus; }
};

/// In a recording, Pods and claims are always the real kinds.
inline bool isOptedInto(const GroupKind& kind) { return kind.isCore("Pod") || kind.isCore("PersistentVolumeClaim"); }

std::string_view nameOf(Operation::Kind kind);

struct Recording {
  std::string name;
  int line = 0;
  std::string about;
  /// The 34 of Kubernetes 1.34.
  int release = 34;
  /// By id, which is also the name in each key.
  std::map<std::string, ObjectKey> objects;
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
