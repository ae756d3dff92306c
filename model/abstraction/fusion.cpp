#include "model/abstraction/fusion.h"

#include <algorithm>

namespace probate {

bool Fusion::isInvisible(const Command& command) const {
  return command.overflow.isFalse() && std::none_of(command.signals.begin(), command.signals.end(),
                                                    [&](const Signal& signal) { return decisive.contains(signal.id); });
}

bool Fusion::isPrivate(const Command& command, Expr alsoSets) const {
  const System& system = abstraction.system;
  const auto isOwnConstant = [&](const Assignment& each) {
    const Expr variable = system.variable(each.variable);
    return each.value.isConstant() && (system.variables[each.variable].thread == command.thread ||
                                       variable == system.threads[command.thread] || variable == alsoSets);
  };
  return isInvisible(command) && std::all_of(command.assignments.begin(), command.assignments.end(), isOwnConstant) &&
         std::all_of(command.signals.begin(), command.signals.end(),
                     [](const Signal& signal) { return signal.when.isConstant(); });
}

const Command* Fusion::soleStartOf(int thread) const {
  const Command* start = nullptr;
  for (const Command& command : lowered.transitions.system.commands) {
    if (command.thread != thread || command.from != 0) continue;
    if (start != nullptr) return nullptr;
    start = &command;
  }
  return start;
}

Command Fusion::joined(const Command& first, Command second) {
  rewriter.forget();
  for (const auto& [variable, value] : first.assignments) rewriter.assume(abstraction.system.variable(variable), value);
  const auto afterFirst = [&](Expr& expr) { expr = rewriter.substitute(expr, [](Expr same) { return same; }); };
  afterFirst(second.guard);
  second.guard = first.guard && second.guard;
  forEachEffect(second, afterFirst);
  for (const Assignment& earlier : first.assignments) {
    if (second.assignmentTo(earlier.variable) == nullptr) second.assignments.push_back(earlier);
  }
  second.signals.insert(second.signals.end(), first.signals.begin(), first.signals.end());
  constexpr std::size_t bytesOfAPart = 32;
  abstraction.system.pool->account((second.assignments.size() + second.signals.size()) * bytesOfAPart);
  return second;
}

void Fusion::handOver(Command& command, int task) const {
  command.signals.push_back({abstraction.system.tasks[command.task].signal, 1});
  command.task = task;
}

}  // namespace probate
