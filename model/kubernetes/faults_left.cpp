#include "model/kubernetes/faults_left.h"

#include <fmt/core.h>

#include <utility>

namespace probate {

std::string FaultsLeft::variableNameOf(Fault fault) { return fmt::format("{}.left", nameOf(fault)); }

FaultsLeft::FaultsLeft(System& system, const Budgets& budgets) {
  system.mostFaults = 0;
  for (const Fault fault : faultsRarestFirst) {
    const int budget = budgets[fault];
    if (!isCounted(fault) || budget == 0) continue;
    left_[fault] = system.addVariable({.name = variableNameOf(fault),
                                       .domain = ValueSet::between(0, budget),
                                       .initial = budget,
                                       .isBudget = infoOf(fault).limiting == Limiting::Count});
    system.mostFaults = *system.mostFaults + budget;
  }
}

void FaultsLeft::addFault(Transitions& transitions, Step step, Command command, PendingUpdate pending) const {
  const Expr left = (*this)[infoOf(step.verb).fault.value()];
  pending.set(left, left - 1);
  command.guard = command.guard && nonZero(left);
  command.task = noTask;
  command.opensGap = !infoOf(step.verb).crashes && step.verb != Verb::Resync;
  transitions.add(std::move(step), std::move(command), pending);
}

}  // namespace probate
