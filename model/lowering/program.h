#pragma once

// The code of one thread, with functions inlined and loops over lists unrolled. Every jump but a Repeat goes forward.

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/diagnostic.h"
#include "model/kubernetes/step.h"
#include "model/lowering/value.h"

namespace probate {

using CodeLabel = int;

/// Pairs of a variable and its new value, assigned all at once.
using AssignAll = std::vector<std::pair<Expr, Expr>>;

struct Jump {
  Expr when;
  CodeLabel target = 0;
};

/// Goes back to the head of a loop. A step that spins here without making a call ends.
struct Repeat {
  CodeLabel target = 0;
  SourceLine line;
};

/// Sets a variable to any of `0..count`.
struct Choice {
  Expr variable;
  int count = 0;
  Span where;
};

/// Gives a variable a value that nothing holds. `lower` fills in the rest, once it knows all that can hold one.
struct AssignFresh {
  Expr variable;
  Expr value;
  Expr isShort;
  /// If it is a generated name and not a UID, which of the catalog's pools. The value is nil if none is free.
  std::optional<int> pool;
};

/// The step is possible only if this is true.
struct Require {
  Expr condition;
};

/// Where a step ends and the next one begins: an API call or an await.
struct Call {
  Verb verb = Verb::Await;
  SourceLine line;
  Expr name;
  /// The kind of the name, or of a list.
  int kind = anyKind;
  /// What is written, or what receives the result of a read.
  Value object;
  Arguments arguments;
  /// For a list that can be shuffled, a variable for each name: its place, from 1, if a fault has moved it to the
  /// front.
  std::vector<Expr> places;
  /// The variable that receives the error.
  Expr error;
};

using Instruction = std::variant<AssignAll, AssignFresh, Jump, Repeat, Choice, Require, Fact, Call>;

/// If one step can come to more calls than this, they share a position.
inline constexpr int mostCallsApart = 24;

struct Program {
  std::vector<Instruction> code;
  /// Where each label is in `code`.
  std::vector<int> labels;
  /// At the end, the error that it returns.
  Expr result;
  std::vector<Expr> locals;
  /// The local that says at which call the thread is, where several share a position. Only long programs have one.
  Expr nextCall;
};

}  // namespace probate
