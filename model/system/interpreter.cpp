#include "model/system/interpreter.h"

#include <utility>

#include "base/diagnostic.h"

namespace probate {

Interpreter::Interpreter(const System& system) : system_(system) {
  for (const Variable& variable : system.variables) state_.push_back(variable.initial);
}

void Interpreter::moveTo(Valuation state) {
  state_ = std::move(state);
  values_.forget();
}

int Interpreter::value(Expr expr) { return evaluate(expr, state_, values_); }

std::vector<int> Interpreter::enabledCommands() {
  std::vector<int> enabled;
  for (int command = 0; command < std::ssize(system_.commands); ++command) {
    if (isEnabled(command)) enabled.push_back(command);
  }
  return enabled;
}

bool Interpreter::raises(int command, int signal) {
  const std::vector<Signal>& signals = system_.commands[command].signals;
  return std::any_of(signals.begin(), signals.end(), [&](const Signal& s) { return s.id == signal && holds(s.when); });
}

Valuation Interpreter::successor(int command) {
  if (const int reason = value(system_.commands[command].overflow); reason != 0) throw Overflow(reason);
  Valuation next = state_;
  for (const Assignment& assignment : system_.commands[command].assignments) {
    const Variable& variable = system_.variables[assignment.variable];
    next[assignment.variable] = value(assignment.value);
    if (!variable.domain.contains(next[assignment.variable])) throw InternalError(variable.name + " left its domain");
  }
  return next;
}

}  // namespace probate
