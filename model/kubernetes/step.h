#pragma once

// What a command of the transition system means in Kubernetes' terms. Properties and stories read this; engines do not.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/kubernetes/record.h"

namespace probate {

// clang-format off
enum class Verb {
  // Controllers and actors.
  Start, Reconcile, Get, GetLive, List, ListLive, Create, Update, UpdateStatus, Patch, PatchStatus, Apply, JsonPatch,
  Delete, Await, Loop,
  // Caches.
  Deliver,
  // The garbage collector, the namespace controller and claim protection.
  Examine, StripOwners, Unblock, Decide, Collect, FinishForeground, Orphan, FinishOrphan, Purge, FinishNamespace,
  ProtectClaim, ReleaseClaim,
  // Faults of a process.
  Restart, Rewind, Resync,
};

/// Saved traces hold these, so they must not change.
inline constexpr auto verbNames = std::to_array<std::string_view>({
  "start", "reconcile", "get", "getLive", "list", "listLive", "create", "update", "updateStatus", "patch",
  "patchStatus", "apply", "jsonPatch", "delete", "await", "loop",
  "deliver",
  "examine", "stripOwners", "unblock", "decide", "collect", "finishForeground", "orphan", "finishOrphan", "purge",
  "finishNamespace", "protectClaim", "releaseClaim",
  "restart", "rewind", "resync",
});
// clang-format on

inline std::string_view nameOf(Verb verb) { return verbNames.at(static_cast<std::size_t>(verb)); }
inline bool isRead(Verb verb) { return verb >= Verb::Get && verb <= Verb::ListLive; }
inline bool isList(Verb verb) { return verb == Verb::List || verb == Verb::ListLive; }
inline bool isControlPlanes(Verb verb) { return verb >= Verb::Examine && verb < Verb::Restart; }
inline bool isWrite(Verb verb) { return verb >= Verb::Create && verb <= Verb::Delete; }

/// An `errors` fault: the request is lost, or it takes effect and its reply is lost.
enum class Loss { None, Request, Reply };

/// Something that happens in a step if `when` was true before it.
struct Fact {
  enum class Kind {
    /// `subject` changes on the server.
    Wrote,
    /// A client's write takes the finalizer `value` off `subject`.
    DroppedFinalizer,
    /// `subject` is among the results of a list.
    Listed,
    Reached,
    /// A `maybe` or `oneOf`, named by `text`, takes its alternative `value`.
    Chose,
    /// What `assertions` forbids, worded in `text`.
    Mistake,
    /// A setController is refused.
    RefusedController,
    /// `fresh()` has no value left.
    OutOfValues,
    /// A reconcile ends with the error `value`, or an actor ends.
    Returned,
  };

  Kind kind;
  Expr when;
  int subject = 0;
  Expr value;
  int line = 0;
  std::string text;
};

inline constexpr int noAgent = -2;

/// One operation of a JSON Patch, on the list of finalizers.
struct ListEdit {
  enum class Kind { Test, TestAll, Remove, Add };

  Kind kind = Kind::Test;
  Expr index;
  Expr finalizer;
};

/// The arguments of a call.
struct Arguments {
  /// What is written, and what a patch starts from.
  Record object;
  Record from;
  Expr lock;
  std::optional<Expr> uid;
  Expr policy;
  /// A delete with no grace period.
  Expr force;
  std::vector<ListEdit> edits;
  /// A list's namespace and labels.
  Expr space;
  std::vector<std::pair<Expr, Expr>> labels;
};

struct Step {
  Verb verb = Verb::Start;
  /// A controller, an actor, collectorAgent or noAgent.
  int agent = noAgent;
  int process = -1;
  /// The name being reconciled, or the owner that the collector orphans.
  Name request = 0;
  Name target = 0;
  /// The kind of a list.
  int kind = anyKind;
  Loss loss = Loss::None;
  int line = 0;
  /// The ErrorCode that a call returns.
  Expr reply;
  std::shared_ptr<const Arguments> arguments;
  std::vector<Fact> facts;
};

}  // namespace probate
