#include "check/smt/cube.h"

#include <algorithm>

#include "base/diagnostic.h"

namespace probate {

ValueSet without(const ValueSet& domain, int value, int near) {
  const ValueSet below = domain & ValueSet::between(domain.min(), value - 1);
  const ValueSet above = domain & ValueSet::between(value + 1, domain.max());
  if (!(below | above).contains(value)) return below | above;
  return near < value ? below : above;
}

Lifter::Lifter(const System& system, const Valuation& state) : system_(system), interpreter_(system) {
  interpreter_.moveTo(state);
  for (const Variable& variable : system.variables) allowed_.push_back(variable.domain);
}

void Lifter::keepStep(int command, const Cube& into) {
  const std::vector<Assignment>& assignments = system_.commands[command].assignments;
  for (const Membership& wanted : into) {
    const auto assigned = std::find_if(assignments.begin(), assignments.end(),
                                       [&](const Assignment& each) { return each.variable == wanted.variable; });
    keepWithin(assigned == assignments.end() ? system_.variable(wanted.variable) : assigned->value, wanted.values);
  }
  keepWithin(system_.commands[command].guard, ValueSet::of(1));
}

void Lifter::keepWithin(Expr expr, const ValueSet& values) {
  for (open_.emplace_back(expr, values); !open_.empty();) {
    const auto [next, within] = open_.back();
    open_.pop_back();
    if (next.isConstant()) continue;
    const ValueSet known = kept_.knows(*next.node()) ? kept_[*next.node()] : next.values();
    if ((known & within) == known) continue;
    kept_.set(*next.node(), known & within);
    justify(next, known & within);
  }
}

void Lifter::justify(Expr expr, const ValueSet& values) {
  const int value = interpreter_.value(expr);
  const Expr a = expr.operand(0);
  const Expr b = expr.operand(1);
  switch (expr.node()->op) {
    case Op::Variable: allowed_[expr.variable()] = values; break;
    case Op::WhileLive: open_.emplace_back(a, values); break;
    case Op::Choose:
      keepValue(a);
      open_.emplace_back(expr.operand(interpreter_.holds(a) ? 1 : 2), values);
      break;
    case Op::And:
    case Op::Or:
      if ((value != 0) == expr.is(Op::And)) {
        keepValue(a);
        keepValue(b);
      } else {
        // One operand decides. One that is kept already costs nothing.
        const bool secondIsFree = interpreter_.value(b) == value && kept_.knows(*b.node());
        keepValue(interpreter_.value(a) == value && !secondIsFree ? a : b);
      }
      break;
    case Op::Equal:
    case Op::Less: justifyComparison(expr, value != 0); break;
    case Op::Not:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Remainder:
      keepValue(a);
      keepValue(b);
      break;
    case Op::Old:
    case Op::TakenBy: throw InternalError("a step property was not turned into signals");
  }
}

void Lifter::justifyComparison(Expr comparison, bool truth) {
  const Expr a = comparison.operand(0);
  const Expr b = comparison.operand(1);
  const bool leftMoves = !a.isConstant();
  const Expr moving = leftMoves ? a : b;
  const int fixed = interpreter_.value(leftMoves ? b : a);
  keepValue(leftMoves ? b : a);
  const ValueSet all = moving.values();
  if (comparison.is(Op::Equal)) {
    open_.emplace_back(moving, truth ? ValueSet::of(fixed) : without(all, fixed, interpreter_.value(moving)));
  } else if (leftMoves == truth) {
    open_.emplace_back(moving, ValueSet::between(all.min(), truth ? fixed - 1 : fixed));
  } else {
    open_.emplace_back(moving, ValueSet::between(truth ? fixed + 1 : fixed, all.max()));
  }
}

Cube Lifter::cube() const {
  Cube result;
  for (int variable = 0; variable < std::ssize(allowed_); ++variable) {
    if (allowed_[variable] != system_.variables[variable].domain) result.push_back({variable, allowed_[variable]});
  }
  return result;
}

}  // namespace probate
