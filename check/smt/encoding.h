#pragma once

#include <z3++.h>

#include <string>
#include <unordered_map>
#include <vector>

#include "check/smt/cube.h"
#include "check/smt/shared_update.h"

namespace probate {

/// One copy of a system's variables as Z3 constants, and its expressions over them. A value that is only ever 0 or 1 is
/// a Bool. Any other is a bit-vector just wide enough, and signed only if it can be negative.
class SymbolicState {
 public:
  /// The constants are named after the variables, with `suffix` added.
  SymbolicState(z3::context& context, const System& system, const std::string& suffix);

  [[nodiscard]] const std::vector<z3::expr>& variables() const { return variables_; }

  /// What stands for the next input of a SharedUpdate.
  void addInput(const z3::expr& term) { inputs_.push_back(term); }

  z3::expr isTrue(Expr condition);
  /// The expression, in the sort of a variable.
  z3::expr asValueOf(int variable, Expr value);
  [[nodiscard]] z3::expr has(const Membership& membership) const;
  [[nodiscard]] z3::expr isIn(const Cube& cube) const;
  [[nodiscard]] z3::expr is(const Valuation& state) const;
  /// Rules out the bit patterns that stand for no value of a variable.
  [[nodiscard]] z3::expr isWellFormed() const;

  [[nodiscard]] Valuation valuesIn(const z3::model& model) const;

 private:
  z3::expr termOf(Expr expr);
  [[nodiscard]] z3::expr known(Expr expr) const;
  [[nodiscard]] z3::expr translate(const Node& node) const;

  z3::context& context_;
  const System& system_;
  std::vector<z3::expr> variables_;
  std::vector<z3::expr> inputs_;
  ExprWalk<bool> translated_;
  std::unordered_map<int, z3::expr> terms_;
};

/// One step between two states, by one of some commands.
class SymbolicStep {
 public:
  SymbolicStep(const System& system, const std::vector<int>& commands, SymbolicState& from, const SymbolicState& to,
               const std::string& name, z3::context& context, const SharedUpdate& shared = {});

  /// Numbers that are no command's leave the state as it is, so every state has a step.
  [[nodiscard]] const z3::expr& selector() const { return selector_; }
  [[nodiscard]] const z3::expr& relation() const { return relation_; }
  [[nodiscard]] z3::expr takes(int command) const;
  /// The command that a model takes, if any.
  [[nodiscard]] std::optional<int> commandIn(const z3::model& model) const;

 private:
  std::vector<int> commands_;
  z3::expr selector_;
  z3::expr relation_;
};

std::vector<int> allCommands(const System& system);

/// Use this in place of `target = value`. The move assignment of Z3 4.8.12 leaks the old term, and freeing a context
/// then takes a pass over all its terms for each level of leaked ones.
inline void assignTerm(z3::expr& target, const z3::expr& value) { target = value; }

/// These two are well-formed SMT-LIB for any number of terms.
z3::expr allOf(const z3::expr_vector& terms);
z3::expr anyOf(const z3::expr_vector& terms);

}  // namespace probate
