#include <algorithm>
#include <utility>

#include "model/system/expr_walk.h"
#include "model/system/reduce.h"

namespace probate {
namespace {

/// Simplifies a command's effects with what its guard says.
void assumeGuard(Command& command, Rewriter& rewriter) {
  rewriter.forget();
  for (const Expr conjunct : conjunctsOf(command.guard)) {
    if (conjunct.isConstant()) continue;
    const bool negated = conjunct.is(Op::Not);
    rewriter.assume(negated ? conjunct.operand(0) : conjunct, negated ? 0 : 1);
    if (conjunct.is(Op::Equal) && conjunct.operand(1).isConstant())
      rewriter.assume(conjunct.operand(0), conjunct.operand(1));
  }
  forEachEffect(command, [&](Expr& effect) { effect = rewriter.substitute(effect, [](Expr same) { return same; }); });
}

/// Starts from the initial values, and adds what commands can assign until nothing is new.
class DomainSearch {
 public:
  DomainSearch(const System& system, const std::vector<Command>& commands)
      : system_(system), growths_(system.variables.size()) {
    for (const Variable& variable : system.variables) domains_.push_back(ValueSet::of(variable.initial));
    for (bool grew = true; grew;) {
      grew = false;
      for (const Command& command : commands) grew = takeIn(command) || grew;
    }
  }

  const ValueSet& operator[](std::size_t variable) const { return domains_[variable]; }

 private:
  bool takeIn(const Command& command) {
    system_.pool->account();
    if (!valuesOf(command.guard).hasNonZero()) return false;
    bool grew = false;
    for (const auto& [variable, value] : command.assignments) {
      const ValueSet& declared = system_.variables[variable].domain;
      const ValueSet wider = domains_[variable] | (valuesOf(value) & declared);
      if (wider == domains_[variable]) continue;
      // A counter would otherwise take a round for each of its values.
      constexpr int patience = 16;
      domains_[variable] = !value.isConstant() && ++growths_[variable] > patience ? wider | declared : wider;
      grew = true;
    }
    if (grew) values_.forget();
    return grew;
  }

  ValueSet valuesOf(Expr expr) { return evaluate(expr, domains_, values_); }

  const System& system_;
  std::vector<ValueSet> domains_;
  std::vector<int> growths_;
  ExprWalk<ValueSet> values_;
};

}  // namespace

System narrowed(const System& system) {
  std::vector<Command> commands = system.commands;
  Rewriter rewriter;
  for (Command& command : commands) assumeGuard(command, rewriter);
  const DomainSearch domains(system, commands);

  System result{.tasks = system.tasks, .signalCount = system.signalCount, .mostFaults = system.mostFaults};
  result.pool->meter = system.pool->meter;
  std::vector<Expr> renamed;
  for (std::size_t i = 0; i < system.variables.size(); ++i) {
    Variable variable = system.variables[i];
    variable.domain = domains[i];
    renamed.push_back(variable.domain.single() ? Expr(variable.initial) : result.addVariable(std::move(variable)));
  }
  rewriter.forget();
  const auto carryOver = [&](Expr& expr) {
    expr = rewriter.substitute(expr, [&](Expr variable) { return renamed[variable.variable()]; });
  };
  for (Command& command : commands) {
    carryOver(command.guard);
    if (command.guard.isFalse()) continue;
    forEachEffect(command, carryOver);
    std::erase_if(command.signals, [](const Signal& signal) { return signal.when.isFalse(); });
    std::erase_if(command.assignments, [&](const Assignment& assignment) {
      return renamed[assignment.variable].isConstant() || renamed[assignment.variable] == assignment.value;
    });
    for (Assignment& assignment : command.assignments) assignment.variable = renamed[assignment.variable].variable();
    result.commands.push_back(std::move(command));
  }
  result.threads = system.threads;
  result.conditions = system.conditions;
  std::for_each(result.threads.begin(), result.threads.end(), carryOver);
  std::for_each(result.conditions.begin(), result.conditions.end(), carryOver);
  return result;
}

}  // namespace probate
