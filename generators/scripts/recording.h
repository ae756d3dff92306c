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
#include "model/tables/calls.h"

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

/// The calls that a recording can have, by their `op`. A settle is no call: it waits for quiescence.
inline constexpr auto operationTable = std::to_array<Named<std::optional<Verb>>>({
    {Verb::Create, "create"},
    {Verb::Get, "get"},
    {Verb::Update, "update"},
    {Verb::Patch, "mergePatch"},
    {Verb::Delete, "delete"},
    {std::nullopt, "settle"},
    {Verb::UpdateStatus, "updateStatus"},
    {Verb::PatchStatus, "patchStatus"},
    {Verb::Apply, "apply"},
    {Verb::List, "list"},
    {Verb::JsonPatch, "jsonPatch"},
});

/// What a webhook holds back to make a call overlap with others.
enum class Delay {
  None,
  /// This call, until the other clients of its round have finished.
  Call,
  /// The collector's next delete of the call's object. The call waits for that, and is made meanwhile.
  Collector,
};

inline constexpr auto delayTable =
    std::to_array<Named<Delay>>({{Delay::None, "none"}, {Delay::Call, "call"}, {Delay::Collector, "collector"}});

/// Each takes a thread.
inline constexpr int mostClients = 8;

/// A *round* is a stretch of steps that have a client. Its clients run at once, each making its own calls in order.
struct Overlap {
  /// From 1. Zero is for a step that is taken alone.
  int client = 0;
  Delay delay = Delay::None;
  /// When it was sent and when its reply came, by a counter that a round's clients share.
  int sent = 0;
  int replied = 0;
};

struct Operation {
  /// Nothing for a settle.
  std::optional<Verb> verb;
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
  Overlap overlap;

  [[nodiscard]] std::string_view name() const { return rowOf(operationTable, verb).name; }
  [[nodiscard]] bool isSettle() const { return !verb; }
  [[nodiscard]] bool isInRound() const { return overlap.client > 0; }
  /// Of any but a settle.
  [[nodiscard]] const CallInfo& call() const { return rowOf(callTable, verb.value()); }
  [[nodiscard]] bool editsCopy() const { return !from.empty(); }
  [[nodiscard]] bool declares() const { return (verb == Verb::Create && !editsCopy()) || verb == Verb::Apply; }
  [[nodiscard]] bool sendsContent() const { return declares() || (verb == Verb::Update && !editsCopy()); }
  [[nodiscard]] bool lists(const ObjectKey& key) const { return key.kind == listed.kind && key.space == listed.space; }
  [[nodiscard]] bool isPatch() const { return verb && call().method == ApiMethod::MergePatch; }
  [[nodiscard]] bool isForStatus() const { return verb && call().section == Section::Status; }
  /// Whether it has a resourceVersion as a precondition.
  [[nodiscard]] bool isLocked() const { return verb == Verb::Delete ? !versionOf.empty() : lock; }
  /// The saved copy that a patch is worked out from.
  [[nodiscard]] const std::string& patchBase() const { return base.empty() ? from : base; }
};

/// In a recording, Pods and claims are always the real kinds.
inline bool isOptedInto(const GroupKind& kind) { return kind.isCore("Pod") || kind.isCore("PersistentVolumeClaim"); }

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

  [[nodiscard]] bool uses(Verb verb) const {
    return std::any_of(steps.begin(), steps.end(), [verb](const Operation& step) { return step.verb == verb; });
  }
  [[nodiscard]] bool isConcurrent() const {
    return std::any_of(steps.begin(), steps.end(), [](const Operation& step) { return step.isInRound(); });
  }
  [[nodiscard]] bool usesWebhook() const {
    return std::any_of(steps.begin(), steps.end(),
                       [](const Operation& step) { return step.overlap.delay != Delay::None; });
  }
  /// One past the last step of a step's round, or past the step itself if it is in none.
  [[nodiscard]] std::size_t endOfRound(std::size_t step) const {
    if (!steps[step].isInRound()) return step + 1;
    while (step < steps.size() && steps[step].isInRound()) ++step;
    return step;
  }
};

/// One case a line. Throws InputError.
std::vector<Recording> parseRecordings(const Source& source);
/// One line.
std::string recordingText(const Recording& recording);

}  // namespace probate
