#pragma once

#include <map>
#include <optional>
#include <vector>

#include "check/smt/encoding.h"
#include "check/smt/session.h"

namespace probate {

/// Answers questions about one step, under lemmas that can be switched on and off. Its answers are cubes.
class StepSolver {
 public:
  using Switch = z3::expr;
  using Switches = std::vector<Switch>;

  /// All states of `cube` lead into the target by `command`.
  struct Predecessor {
    Cube cube;
    int command = 0;
  };

  StepSolver(Session& session, const System& system, const std::vector<int>& commands, const SharedUpdate& shared);

  Switch newSwitch();
  /// While the switch is on, no state before the step is in the cube.
  void exclude(const Cube& cube, const Switch& when);
  void retire(const Switch& unused) { solver_.add(!unused); }

  /// Some states in which the condition is true.
  std::optional<Cube> findState(Expr condition, const Switches& on);
  /// Some states that lead into the target, which the switches must exclude.
  std::optional<Predecessor> findPredecessor(const Cube& target, const Switches& on);

  /// After an answer of no: which of the switches it rests on.
  std::vector<std::size_t> neededOf(const Switches& on);

 private:
  /// A Boolean constant that equals the term, as only those can be assumed.
  z3::expr proxyFor(const z3::expr& term);

  Session& session_;
  const System& system_;
  z3::solver solver_;
  SymbolicState before_;
  SymbolicState after_;
  SymbolicStep step_;
  /// By the term's id. The term is kept so that its id stays its own.
  std::map<unsigned, std::pair<z3::expr, z3::expr>> proxies_;
  int constants_ = 0;
};

}  // namespace probate
