#include "check/smt/questions.h"

#include <algorithm>
#include <utility>

#include "model/system/expr_walk.h"

namespace probate {
Expr isAmong(Expr value, const ValueSet& values) {
  constexpr int mostListed = 65;
  if (values.size() > mostListed) {
    const ValueSet positive = values & ValueSet::between(1, values.max());
    const ValueSet negative = values & ValueSet::between(values.min(), -1);
    const auto within = [&](const ValueSet& band) {
      return !band.empty() && !less(value, band.min()) && !less(band.max(), value);
    };
    return within(negative) || within(positive) || (values.contains(0) && equal(value, 0));
  }
  Expr any;
  for (const int each : values.values()) any = any || equal(value, each);
  return any;
}

Expr canRaise(const System& system, int signal) {
  Expr any;
  for (const Command& command : system.commands) any = any || (command.guard && command.raises(signal));
  return any;
}

Expr isEnabled(const System& system, int task) {
  Expr any;
  for (const Command& command : system.commands) {
    if (command.task == task) any = any || command.guard;
  }
  return any;
}

Expr isAtRest(const System& system) {
  Expr rests = 1;
  for (int task = 0; task < std::ssize(system.tasks); ++task) rests = rests && !isEnabled(system, task);
  return rests;
}

Expr canOverflow(const System& system) {
  Expr any;
  for (const Command& command : system.commands) {
    Expr overflows = nonZero(command.overflow);
    for (const auto& [variable, value] : command.assignments) {
      const ValueSet& domain = system.variables[variable].domain;
      if ((value.values() & domain) != value.values()) overflows = overflows || !isAmong(value, domain);
    }
    any = any || (command.guard && overflows);
  }
  return any;
}

std::vector<int> coneOf(const System& system, Expr condition) {
  std::vector<int> cone;
  std::vector<bool> isRead(system.variables.size());
  ExprWalk<bool> seen;
  bool grew = false;
  const auto read = [&](Expr expr) {
    forEachVariable(expr, seen, [&](int variable) { grew = isRead[variable] = true; });
  };
  for (read(condition); std::exchange(grew, false);) {
    cone.clear();
    for (int index = 0; index < std::ssize(system.commands); ++index) {
      for (const Assignment& assignment : system.commands[index].assignments) {
        if (!isRead[assignment.variable]) continue;
        read(assignment.value);
        read(system.commands[index].guard);
        if (cone.empty() || cone.back() != index) cone.push_back(index);
      }
    }
  }
  return cone;
}

}  // namespace probate
