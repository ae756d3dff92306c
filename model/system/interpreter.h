#pragma once

#include <vector>

#include "model/system/expr_walk.h"
#include "model/system/system.h"

namespace probate {

/// One value for each variable.
using Valuation = std::vector<int>;

/// Runs a system the plain way. Engines only propose; this has the last word on what a run does.
class Interpreter {
 public:
  explicit Interpreter(const System& system);

  [[nodiscard]] const Valuation& state() const { return state_; }
  void moveTo(Valuation state);

  int value(Expr expr);
  bool holds(Expr condition) { return value(condition) != 0; }
  bool isEnabled(int command) { return holds(system_.commands[command].guard); }
  std::vector<int> enabledCommands();
  bool raises(int command, int signal);

  /// The state after an enabled command. Throws Overflow.
  Valuation successor(int command);
  void take(int command) { moveTo(successor(command)); }

 private:
  const System& system_;
  Valuation state_;
  ExprWalk<int> values_;
};

}  // namespace probate
