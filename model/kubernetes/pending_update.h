#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "model/kubernetes/record.h"
#include "model/kubernetes/step.h"
#include "model/system/system.h"

namespace probate {

/// A step in the making: the variables' values so far, as expressions over the state before it.
class PendingUpdate {
 public:
  [[nodiscard]] Expr read(Expr variable) const;
  /// The values so far of a record of variables.
  [[nodiscard]] Record read(const Record& variables) const;

  /// A constant in place of a variable is one that can have no other value, and is left alone.
  void set(Expr variable, Expr value);
  void set(const Record& variables, const Record& values);
  void setIf(Expr condition, Expr variable, Expr value) { set(variable, choose(condition, value, read(variable))); }

  void note(Fact fact);
  void raise(int signal, Expr when);
  void overflowIf(Expr condition, int shortage) { overflow_ = choose(condition, shortage, overflow_); }

  /// When an admission rule refuses its write. A controller of the control plane then tries again until it does not.
  Expr denied;
  /// As in its call's Arguments.
  Expr sharesSecond;

  [[nodiscard]] const std::vector<Fact>& facts() const { return facts_; }
  [[nodiscard]] Expr wrote() const;
  [[nodiscard]] Expr overflow() const { return overflow_; }
  [[nodiscard]] std::vector<Assignment> assignments() const;

 private:
  friend class Transitions;

  std::map<int, Expr> values_;
  std::vector<Fact> facts_;
  std::vector<Signal> signals_;
  Expr overflow_;
};

/// A system under construction, with the meaning of each command.
class Transitions {
 public:
  System system;
  std::vector<Step> steps;

  Expr addFlag(QualifiedName name) { return system.addVariable(variableNamed(std::move(name), ValueSet::boolean())); }

  /// Whether any step is a fault of this kind.
  [[nodiscard]] bool has(Fault fault) const;

  /// `command` brings the guard, task and thread, and `pending` the effects. `choices` tells apart actions that are
  /// otherwise the same.
  void add(Step step, Command command, const PendingUpdate& pending, const std::vector<int>& choices = {});

 private:
  std::map<std::vector<int>, int> actions_;
  std::size_t parts_ = 0;
};

}  // namespace probate
