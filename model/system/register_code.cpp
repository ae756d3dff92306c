#include "model/system/register_code.h"

#include "base/diagnostic.h"

namespace probate {

void RegisterCode::beginBlock() {
  walk_.forget();
  begin_ = instructions_.size();
}

Register RegisterCode::compile(Expr expr) {
  walk_.visit(
      expr,
      [](const Node& node) -> std::optional<Lazy> {
        if (node.op != Op::Variable) return std::nullopt;
        return Lazy{{.op = Op::Variable, .result = static_cast<Register>(Expr(node).variable())}, true};
      },
      [this](const Node& node) { return translate(node); });
  return materialize(expr);
}

RegisterCode::Lazy RegisterCode::translate(const Node& node) {
  const auto [a, b, c] = node.operands;
  switch (node.op) {
    case Op::Not: return select(a, constant(0), constant(1));
    case Op::And: return select(a, materialize(b), constant(0));
    case Op::Or: return select(a, constant(1), materialize(b));
    case Op::Choose: return select(a, materialize(b), materialize(c));
    case Op::Equal: return {{Op::Choose, 0, materialize(a), materialize(b), constant(1), constant(0)}};
    case Op::WhileLive: return {{.op = Op::Variable, .result = materialize(a)}, true};
    case Op::Less:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Remainder: return {{node.op, 0, materialize(a), materialize(b)}};
    case Op::Variable:
    case Op::Old:
    case Op::TakenBy: break;
  }
  throw InternalError("only an operator on one state has an instruction");
}

RegisterCode::Lazy RegisterCode::select(Expr condition, Register then, Register otherwise) {
  const RegisterOp test = walk_[*condition.node()].instruction;
  if (test.op == Op::Choose && test.ifSame == constant(1) && test.ifNot == constant(0)) {
    return {{Op::Choose, 0, test.left, test.right, then, otherwise}};
  }
  if (test.op == Op::Choose && test.ifSame == constant(0) && test.ifNot == constant(1)) {
    return {{Op::Choose, 0, test.left, test.right, otherwise, then}};
  }
  return {{Op::Choose, 0, materialize(condition), constant(0), otherwise, then}};
}

Register RegisterCode::materialize(Expr expr) {
  if (expr.isConstant()) return constant(expr.constant());
  Lazy lazy = walk_[*expr.node()];
  if (lazy.emitted) return lazy.instruction.result;
  const auto [entry, added] = registerOfNode_.try_emplace(expr.node()->id, registers_.size());
  if (added) registers_.push_back(0);
  lazy.instruction.result = entry->second;
  lazy.emitted = true;
  instructions_.push_back(lazy.instruction);
  walk_.set(*expr.node(), lazy);
  return entry->second;
}

Register RegisterCode::constant(int value) {
  const auto [entry, added] = constants_.try_emplace(value, registers_.size());
  if (added) registers_.push_back(value);
  return entry->second;
}

}  // namespace probate
