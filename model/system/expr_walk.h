#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "model/system/expr.h"

namespace probate {

/// Gives each node of an expression a result, operands first, and remembers the results until `forget`. It keeps its
/// own stack, since an unrolled loop can nest deeper than the machine's allows.
template <typename Result>
class ExprWalk {
 public:
  /// `leaf(node)` returns a result for nodes whose operands are not to be visited, and nothing for the others, which
  /// get theirs from `combine(node)`.
  template <typename Leaf, typename Combine>
  void visit(Expr root, Leaf&& leaf, Combine&& combine) {
    if (root.isConstant() || knows(*root.node())) return;
    open_.assign(1, {root.node(), false});
    while (!open_.empty()) {
      const Node& node = *open_.back().node;
      if (open_.back().expanded) {
        open_.pop_back();
        set(node, combine(node));
      } else if (knows(node)) {
        open_.pop_back();
      } else if (const std::optional<Result> result = leaf(node)) {
        open_.pop_back();
        set(node, *result);
      } else {
        open_.back().expanded = true;
        for (const Expr& operand : node.operands) {
          if (!operand.isConstant() && !knows(*operand.node())) open_.push_back({operand.node(), false});
        }
      }
    }
  }

  [[nodiscard]] bool knows(const Node& node) const {
    return static_cast<std::size_t>(node.id) < entries_.size() && entries_[node.id].round == round_;
  }

  void set(const Node& node, const Result& result) {
    if (static_cast<std::size_t>(node.id) >= entries_.size()) entries_.resize(node.pool->size() * 5 / 4 + 1);
    entries_[node.id] = {round_, result};
  }

  const Result& operator[](const Node& node) const { return entries_[node.id].result; }

  void forget() { ++round_; }

 private:
  struct Memo {
    std::uint64_t round = 0;
    Result result{};
  };
  struct Pending {
    const Node* node;
    bool expanded;
  };

  std::vector<Memo> entries_;
  std::vector<Pending> open_;
  std::uint64_t round_ = 1;
};

/// An expression's value, or its set of values, from those of the variables. `walk` keeps the results for the next
/// call.
template <typename Result>
Result evaluate(Expr expr, const std::vector<Result>& variables, ExprWalk<Result>& walk) {
  const auto known = [&](Expr part) -> Result {
    if (!part.isConstant()) return walk[*part.node()];
    if constexpr (std::is_same_v<Result, ValueSet>) {
      return part.values();
    } else {
      return part.constant();
    }
  };
  walk.visit(
      expr,
      [&](const Node& node) {
        return node.op == Op::Variable ? std::optional(variables[Expr(node).variable()]) : std::nullopt;
      },
      [&](const Node& node) {
        return compute(node.op, known(node.operands[0]), known(node.operands[1]), known(node.operands[2]));
      });
  return known(expr);
}

/// Calls `visit` with the index of each variable in the expression that `seen` has not met yet.
template <typename Visit>
void forEachVariable(Expr expr, ExprWalk<bool>& seen, Visit&& visit) {
  const auto leaf = [&](const Node& node) -> std::optional<bool> {
    if (node.op != Op::Variable) return std::nullopt;
    visit(Expr(node).variable());
    return true;
  };
  seen.visit(expr, leaf, [](const Node&) { return true; });
}

/// Builds an expression again with some nodes replaced, and folds the result.
class Rewriter {
 public:
  /// `replace(node)` returns the replacement, or nothing to keep the node's operator.
  template <typename Replace>
  Expr rewrite(Expr expr, Replace&& replace) {
    walk_.visit(expr, replace, [this](const Node& node) {
      const Operands operands = {resultOf(node.operands[0]), resultOf(node.operands[1]), resultOf(node.operands[2])};
      return operands == node.operands ? Expr(node) : make(node.op, operands[0], operands[1], operands[2]);
    });
    return resultOf(expr);
  }

  /// Replaces variables by `valueOf(variable)`.
  template <typename ValueOf>
  Expr substitute(Expr expr, ValueOf&& valueOf) {
    return rewrite(expr, [&](const Node& node) {
      return node.op == Op::Variable ? std::optional<Expr>(valueOf(Expr(node))) : std::nullopt;
    });
  }

  /// Until `forget`, replaces `expr` wherever it occurs.
  void assume(Expr expr, Expr value) { walk_.set(*expr.node(), value); }
  void forget() { walk_.forget(); }

 private:
  [[nodiscard]] Expr resultOf(Expr expr) const { return expr.isConstant() ? expr : walk_[*expr.node()]; }

  ExprWalk<Expr> walk_;
};

}  // namespace probate
