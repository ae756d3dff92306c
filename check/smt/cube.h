#pragma once

#include <vector>

#include "model/system/interpreter.h"

namespace probate {

/// A variable has one of these values.
struct Membership {
  int variable = 0;
  ValueSet values;

  bool operator==(const Membership&) const = default;
};

/// The states in which all of these are true, with each variable at most once and in ascending order. A lemma is a
/// cube that no reachable state is in.
using Cube = std::vector<Membership>;

/// Widens one state to a cube in all of whose states some expressions keep their values.
class Lifter {
 public:
  Lifter(const System& system, const Valuation& state);

  /// Keeps the expression within `values`, as it is in the state.
  void keepWithin(Expr expr, const ValueSet& values);
  /// Keeps the command enabled, and its result in the cube.
  void keepStep(int command, const Cube& into);
  [[nodiscard]] Cube cube() const;

 private:
  void justify(Expr expr, const ValueSet& values);
  void justifyComparison(Expr comparison, bool truth);
  void keepValue(Expr expr) { open_.emplace_back(expr, ValueSet::of(interpreter_.value(expr))); }

  const System& system_;
  Interpreter interpreter_;
  std::vector<ValueSet> allowed_;
  std::vector<std::pair<Expr, ValueSet>> open_;
  /// What each node is already known to stay within.
  ExprWalk<ValueSet> kept_;
};

/// As much of `domain` without `value` as a ValueSet can hold, and in any case the side that has `near`.
ValueSet without(const ValueSet& domain, int value, int near);

}  // namespace probate
