#pragma once

#include <map>

#include "model/kubernetes/pending_update.h"

namespace probate {

/// A variable for what is left of each budget that steps spend.
class FaultsLeft {
 public:
  /// No fault is allowed.
  FaultsLeft() = default;
  FaultsLeft(System& system, const Budgets& budgets);

  /// A reduced system has other variables, and keeps their names.
  static std::string variableNameOf(Fault fault);

  /// The constant 0 if the budget is.
  [[nodiscard]] Expr operator[](Fault fault) const { return left_.contains(fault) ? left_.at(fault) : Expr(); }
  [[nodiscard]] bool allows(Fault fault) const { return left_.contains(fault); }

  /// Adds a step that is a fault: it needs one of its budget, spends it, and belongs to no task.
  void addFault(Transitions& transitions, Step step, Command command, PendingUpdate pending) const;

 private:
  std::map<Fault, Expr> left_;
};

}  // namespace probate
