#pragma once

#include <map>
#include <vector>

#include "base/source.h"
#include "model/kubernetes/pending_update.h"
#include "model/lowering/program.h"
#include "model/system/expr_walk.h"

namespace probate {

/// In a loop over a long list, each round can go on to any later one. A command for each pair of rounds would be too
/// many, so such calls share one position, and the program's `nextCall` says which of them the thread is at.
struct SharedCalls {
  /// The `stop` of an exit to any of them.
  static constexpr int stop = -1;

  /// Their indexes in the code, and for each its number, which counts from 1 in that order.
  std::vector<int> calls;
  std::map<int, int> numbers;
};

/// One way in which a step can end.
struct Exit {
  Expr when;
  /// The Call or Repeat at which it stops, or the size of the code at the end.
  int stop = 0;
  PendingUpdate pending;
  /// The alternative taken at each Choice that the step could meet.
  std::vector<int> choices;
};

/// Runs code on expressions in place of values, from `start` up to the next calls. The exits for one list of choices
/// exclude each other. If shared calls are given, it may add to them.
std::vector<Exit> execute(const Program& program, int start, const PendingUpdate& before, const Sources& source,
                          Rewriter& rewriter, SharedCalls* shared = nullptr);

}  // namespace probate
