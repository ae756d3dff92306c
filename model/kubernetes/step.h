#pragma once

// What a command of the transition system means in Kubernetes' terms. Properties and stories read this; engines do not.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/place.h"
#include "model/kubernetes/record.h"
#include "model/tables/calls.h"

namespace probate {

/// Something that happens in a step if `when` was true before it.
struct Fact {
  enum class Kind {
    /// `subject` changes on the server.
    Wrote,
    /// A client's write takes the finalizer `value` off `subject`.
    DroppedFinalizer,
    /// `subject` is among the results of a list.
    Listed,
    /// A statement starts, in the column `subject`. `value` is 1 for a `return`.
    Reached,
    /// The `if` in the column `subject` finds its condition to be `value`.
    Branched,
    /// Code takes the finalizer `value`, or with 0 all of them, off a copy of the kind `subject`.
    Released,
    /// Code changes the owners of a copy of the name `value`. `subject` is 1 if it adds one.
    EditedOwners,
    /// A `maybe` or `oneOf`, named by `text`, takes its alternative `value`.
    Chose,
    /// What `assertions` forbids, worded in `text`.
    Mistake,
    /// A setController is refused.
    RefusedController,
    /// The state has no room for a value. `subject` is the Capacity::Shortage.
    OutOfValues,
    /// A reconcile ends with the error `value`, or an actor ends.
    Returned,
  };

  Kind kind;
  Expr when;
  int subject = 0;
  Expr value;
  SourceLine line;
  std::string text;
  /// Of a mistake: the reconcile or the actor goes no further.
  bool endsThread = false;
  /// Of a fact of a thread's code: its index in the Program.
  int instruction = -1;
};

inline constexpr int noAgent = -2;
inline constexpr int clockAgent = -3;

/// One operation of a JSON Patch, on the list of finalizers.
struct ListEdit {
  ListOperation kind = ListOperation::Test;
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
  /// A delete that has already found no finalizer (R1).
  Expr isUnderWay;
  std::vector<ListEdit> edits;
  /// A list's namespace and labels.
  Expr space;
  std::vector<std::pair<Expr, Expr>> labels;
  Expr isStrategic;
  /// What it creates gets the same creationTimestamp as the object before (A27).
  Expr sharesSecond;
  /// Who applies, counting from 1.
  int manager = 0;
};

struct Step {
  Verb verb = Verb::Start;
  /// A controller, an actor, collectorAgent, clockAgent or noAgent.
  int agent = noAgent;
  int process = -1;
  /// The name being reconciled, or the owner that the collector orphans.
  Name request = 0;
  Name target = 0;
  /// The kind of a list, or of a watch that falls behind.
  int kind = anyKind;
  Loss loss = Loss::None;
  /// A write that takes effect after its caller has given it up (R3).
  bool isLate = false;
  SourceLine line;
  /// The ErrorCode that a call returns.
  Expr reply;
  std::shared_ptr<const Arguments> arguments;
  std::vector<Fact> facts;
  /// Of a call or an await: its index in the thread's Program.
  int instruction = -1;
  /// The variable of a deadline that passes.
  int deadline = -1;
};

}  // namespace probate
