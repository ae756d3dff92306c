#pragma once

#include <vector>

#include "base/source.h"
#include "model/kubernetes/pending_update.h"
#include "model/lowering/program.h"
#include "model/system/expr_walk.h"

namespace probate {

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
/// exclude each other.
std::vector<Exit> execute(const Program& program, int start, const PendingUpdate& before, const Sources& source,
                          Rewriter& rewriter);

}  // namespace probate
