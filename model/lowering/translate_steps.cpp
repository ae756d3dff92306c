// What a `never` property can say about a step. `old` reads the variables in its operand before the step, but an item
// of a list variable must stay the item that its quantifier took. So `conditionOn` puts placeholders in for it.

#include <map>
#include <optional>

#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"
#include "model/system/expr_walk.h"

namespace probate {
namespace {

/// A placeholder is a variable that the system does not have.
bool isPlaceholder(Expr variable) { return variable.variable() < 0; }

}  // namespace

Value Translator::conditionOn(const Expression& call, const Value& item) {
  const bool keepsItem = builder_ == nullptr && !inPredicate_ && !item.present.isConstant();
  std::map<int, Expr> standsFor;
  const auto placeholderFor = [&](Expr part) {
    if (part.isConstant()) return part;
    ExprPool& pool = *part.node()->pool;
    const int index = -static_cast<int>(pool.size());
    standsFor.emplace(index, part);
    return pool.intern(Op::Variable, {index}, part.values());
  };
  bindItem(call.number, keepsItem ? mapped(item, placeholderFor) : item, call.where);
  const Expr condition = scalar(call.operands[1]);
  if (standsFor.empty()) return {condition};
  return {Rewriter().substitute(condition, [&](Expr variable) {
    return standsFor.contains(variable.variable()) ? standsFor.at(variable.variable()) : variable;
  })};
}

Value Translator::stepPredicate(const Expression& expression, StepPredicate predicate) {
  const auto old = [](Expr now) { return make(Op::Old, now); };
  const auto happens = [&](const std::function<Expr(const Record&)>& to) {
    const Expr named = scalar(expression.operands[0]);
    Expr result;
    for (const Name name : catalog_.namesAmong(named.values())) {
      const Expr happened = to(lowered_->live(name));
      result = result || (equal(named, name) && happened);
    }
    return Value{result};
  };
  switch (predicate) {
    case StepPredicate::By:
      return {lowered_->transitions.system.pool->intern(Op::TakenBy, {expression.number}, ValueSet::boolean())};
    case StepPredicate::Old: {
      Rewriter rewriter;
      const auto before = [&](const Node& node) -> std::optional<Expr> {
        // The checker refuses this too, but cannot see what a parameter or a quantifier's variable stands for.
        if (node.op == Op::Old || node.op == Op::TakenBy) {
          model_.sources.fail(expression.where, "old(...) looks at a state, and is given a value that describes a step",
                              "pass no old, by, created, deleted or gone to a name that is used in old(...)");
        }
        if (node.op != Op::Variable) return std::nullopt;
        return isPlaceholder(Expr(node)) ? Expr(node) : old(Expr(node));
      };
      return mapped(value(expression.operands[0]), [&](Expr now) { return rewriter.rewrite(now, before); });
    }
    case StepPredicate::Created:
      return happens([&](const Record& object) { return !old(object.exists()) && object.exists(); });
    case StepPredicate::Gone:
      return happens([&](const Record& object) { return old(object.exists()) && !object.exists(); });
    case StepPredicate::Deleted:
      return happens([&](const Record& object) {
        const Expr alive = object.exists() && !object.terminating();
        return old(alive) && !alive;
      });
  }
  throw InternalError("no rule translates " + expression.text);
}

}  // namespace probate
