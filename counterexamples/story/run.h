#pragma once

// What happened on a cluster, step by step, as plain data. A model's counterexample, its replay on a real server and
// some lines of an audit log are all runs. `tell`, in story.h, puts one into words.

#include <optional>
#include <set>

#include "base/place.h"
#include "base/time.h"
#include "counterexamples/story/object.h"
#include "model/tables/api_values.h"
#include "model/tables/blind_spots.h"
#include "model/tables/properties.h"
#include "model/tables/verbs.h"

namespace probate {

struct Participant {
  std::string name;
  Role role = Role::Actor;
  /// Of a controller, or of a process itself.
  std::string process;
  /// Whom a real server took it for.
  std::string user;
  /// A part of Kubernetes that runs as a controller, such as the kubelet.
  bool isBuiltIn = false;
};

/// An `if`, and which way it went.
struct Branch {
  Place place;
  std::string condition;
  bool isTrue = false;

  /// Such as `err != nil`, which says little by itself.
  [[nodiscard]] bool isOnError() const { return condition.starts_with("err "); }
};

/// Something that the code did between two calls.
struct CodeEvent {
  Place place;
  /// For a choice "maybe" or "oneOf", and for a mistake what it is, such as "the assert fails".
  std::string text;
  /// The alternative that a choice takes, from 0.
  int alternative = 0;
  /// Whether a mistake ends the reconcile or the actor.
  bool isFatal = false;
};

/// A variable of a model, with its value in words.
struct VariableValue {
  /// The controller whose memory it is, if any.
  std::string holder;
  std::string name;
  std::string text;
};

/// A source fills in what it knows. Other steps are named by their index.
struct RunStep {
  Participant by;
  Verb verb = Verb::Start;
  Place place;
  std::optional<Time> time;
  /// The object that is being reconciled, or the owner that the collector orphans.
  std::optional<ObjectKey> request;
  /// That of a list or a watch has only a kind.
  std::optional<ObjectKey> target;

  Loss loss = Loss::None;
  /// A write that takes effect after its caller has given it up.
  bool isLate = false;
  ErrorCode reply = ErrorCode::None;
  /// The target on the server, where it exists. Every write that takes effect gives it another version.
  std::optional<Object> before;
  std::optional<Object> after;

  /// Whether a cache answers the read, and what a get or a list returns.
  bool isCached = false;
  std::optional<Object> seen;
  std::vector<ObjectKey> listed;
  /// The writes that a read misses, that a restart loses, that a cache now takes, or that a watch which expires or
  /// falls behind does not deliver in time.
  std::vector<std::size_t> unseen;
  /// For the start of a reconcile, the step that queued it.
  std::optional<std::size_t> wokenBy;

  /// What the code does from here to its next call: the variables that change, by their index in the run.
  std::map<std::size_t, std::string> assignments;
  std::vector<CodeEvent> choices;
  std::vector<CodeEvent> mistakes;
  std::optional<ErrorCode> returned;

  /// What was sent to a real server.
  std::string httpRequest;
  /// What came of it, from a source that knows more than the members above can say. A story quotes it.
  std::optional<std::string> remark;

  /// From a real server: the other members that a write has changed, without their values; the words of a refusal;
  /// and the first write that came between the making of the request and its turn.
  std::vector<std::string> otherChanges;
  std::string refusal;
  std::optional<std::size_t> decidedBefore;

  /// The `return` that its result comes from, unless that is the call itself, and the `if` that the `return` is in.
  std::optional<Place> returnedAt;
  std::optional<Branch> returnedIf;
  /// For a write that is Forbidden, the `deny` rules that refuse it.
  std::vector<Place> rules;
  /// For a write, the lines that have changed the owners of the copy that it sends.
  std::vector<Place> ownerEdits;

  /// A reconcile that only its timer starts.
  bool isTimed = false;
  /// What it creates has the same creationTimestamp as an earlier object.
  bool sharesSecond = false;
  /// For a cached read, what is on the server and not in that cache, and the clause that configures the cache so.
  std::vector<ObjectKey> unselected;
  Place selector;
  /// For a write, the clauses that keep its event from a process's caches, and from a controller's watches.
  std::map<std::string, Place> ignoredByCachesOf;
  std::map<std::string, Place> filteredBy;
};

/// A name that an object of the run can have.
struct RunObject {
  ObjectKey key;
  /// What steps call it, such as `certs[1]`.
  std::string label;
  bool isClusterScoped = false;
  /// It is outside Kubernetes, so no garbage collector looks after it.
  bool isExternal = false;
  /// The objects that it must not outlive, whatever its owner references say.
  std::vector<ObjectKey> belongsTo;
  std::optional<Object> atStart;
  /// The paths of its fields, in the order in which a story gives them.
  std::vector<std::string> fieldOrder;
  /// The CustomResourceDefinition of its kind, if the run has that too.
  std::optional<ObjectKey> definition;
  /// Where it is declared.
  Place place;
};

struct Run {
  /// The file that "line 3" is of.
  std::string path;
  /// A story gives them in this order. One that is not here goes by its kind and name.
  std::vector<RunObject> objects;
  /// The same for finalizers and the keys of labels and annotations. Those that are not here come last.
  std::map<std::string, int> keyOrder;
  std::vector<VariableValue> variablesAtStart;
  std::vector<RunStep> steps;
  /// If it ends in a cycle, the index of the cycle's first step.
  std::optional<std::size_t> loopStart;
  /// What the `deny` rules that give a reason say, by the text of their places.
  std::map<std::string, std::string> ruleReasons;
};

/// The parts of one object that a declared property's condition reads.
struct ObjectReading {
  std::set<std::string> finalizers;
  std::set<ObjectKey> owners;
  std::set<std::string> labels;
  std::set<std::string> annotations;
  std::set<std::string> fields;
  bool generation = false;
};

/// Why a change does not queue a reconcile.
struct MissedChange {
  enum class Reason { NotWatched, Filtered, NotMapped, LostInRestart, LostInRelist, NoEvent, Unselected, BeforeStart };

  std::size_t step = 0;
  Reason reason = Reason::NotWatched;
  /// Of the filter, the watch or the selector.
  Place place;
  /// For NoEvent, the index of the variable that changes.
  std::size_t variable = 0;
};

/// Something that would end a leak or a hang, and why it never happens.
struct Omission {
  enum class Act { RemoveFinalizer, Delete, Create, Change, Assign, Adopt };
  enum class Reason {
    /// Nobody has code for it.
    NoCode,
    /// The code is there, but no reconcile runs to its end.
    NeverRuns,
    /// A reconcile that never ends, of which `step` is a part, keeps the worker.
    Busy,
    /// A restart ends the reconcile on its way there, after `step`.
    CutShort,
    /// `step` is the last from which the code could have got there.
    TurnsAway,
    /// The code is for an object that is Terminating, and `step` removes that before the controller has seen it so.
    GoneUnseen,
    /// It gets there, and `step` is refused or changes nothing.
    NoEffect,
    /// It changes its copy in `step`, and writes nothing back.
    NotSaved,
    /// The control plane tries, and `rules` refuse.
    Denied,
    /// Its process does not run, since `step` if that stopped it.
    Stopped,
  };
  /// What follows the reconcile. That is beside the point for the one that wrote the object, if it is not the last.
  enum class Sequel { Nothing, Repeats, RequestIsGone, Crash, BesideThePoint, Sleeps };

  Act act = Act::Change;
  ObjectKey object;
  /// The finalizer or the variable.
  std::string name;
  Reason reason = Reason::NoCode;
  Participant by;
  /// The lines that would do it.
  std::vector<Place> code;
  std::optional<std::size_t> step;
  /// The read that came last before the turn.
  std::optional<std::size_t> read;
  /// Where it turns away, with a condition if that is at an `if`.
  Branch turn;
  /// A `return` of some function that comes between the call of `step` and the turn.
  std::optional<Place> innerReturn;
  std::vector<Place> rules;
  std::optional<ObjectKey> request;
  Sequel sequel = Sequel::Nothing;
  /// How that reconcile ends, and the later changes to what it read.
  ErrorCode result = ErrorCode::None;
  std::vector<MissedChange> missed;
  /// The `return` that gives nil although the call of `step` has failed.
  std::optional<Place> swallowedAt;
  /// For GoneUnseen: the controller's finalizer and the step that took it off, or no name and a write that is too late.
  std::string finalizer;
  std::optional<std::size_t> finalizerStep;

  /// Whether it turns away because of that failure, and so `turn` is that `return`.
  [[nodiscard]] bool givesUp() const { return reason == Reason::TurnsAway && swallowedAt; }
};

/// An actor that stays at an `await`.
struct Wait {
  std::string actor;
  Place place;
  std::string condition;
  /// Whether the condition names `idle`, and that stays false.
  bool needsIdle = false;
};

/// How a run violates a property.
struct Violation {
  enum class Witness { State, LastStep, RestOrCycle };

  Witness witness = Witness::State;
  /// Nothing for a declared property, which has a form and a condition instead.
  std::optional<BuiltInProperty> builtIn;
  PropertyForm form = PropertyForm::Always;
  std::string condition;
  /// The state that shows it best is the one after this many steps.
  std::size_t stepsBefore = 0;
  /// Whether the property is true in some states of the loop.
  bool comesAndGoes = false;
  /// For a built-in property: the objects at fault, and the finalizers that the last step's writer may remove.
  std::vector<ObjectKey> culprits;
  std::set<std::string> ownFinalizers;
  /// For a declared one: what its condition reads of the state.
  std::map<ObjectKey, ObjectReading> objectsRead;
  std::set<std::size_t> variablesRead;
  /// In place of a property. For an actor that hangs, its name and where it is.
  std::optional<BlindSpot> blindSpot;
  std::string actor;
  Place actorPlace;

  // The rest comes from a source that can look into the code, and run it again.

  /// The steps whose timing the run needs: stale and outdated reads, and restarts that have to interrupt a reconcile.
  /// Nothing if that was not tested; then no timing is called a cause.
  std::optional<std::set<std::size_t>> neededTiming;
  std::vector<Omission> omissions;
  std::vector<Wait> waits;
  /// Where the property, or else the first object at fault, is declared.
  Place place;
  /// For a declared property: the objects that make its condition false, and the step that last made it so.
  std::set<ObjectKey> blamed;
  std::optional<std::size_t> falseSince;
  /// If the last step is a controller's write: the branches since its last read that could have kept it from that.
  std::vector<Branch> guards;
};

}  // namespace probate
