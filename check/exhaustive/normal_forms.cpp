#include "check/exhaustive/normal_forms.h"

#include <algorithm>

namespace probate {
namespace {

/// Of nested choices among UIDs. A deeper one has a form like no other, so it is never taken for symmetric.
constexpr int deepestChoice = 8;
constexpr int largestRankedDomain = 64;

}  // namespace

NormalForms::FormId NormalForms::intern(int tag, std::vector<int> parts) {
  system_.pool->account();
  parts.insert(parts.begin(), tag);
  const auto [entry, added] = forms_.try_emplace(std::move(parts), static_cast<FormId>(keys_.size()));
  if (added) keys_.push_back(&entry->first);
  return entry->second;
}

NormalForms::FormId NormalForms::ofSet(std::vector<FormId> members) {
  std::sort(members.begin(), members.end());
  return ofList(members);
}

NormalForms::FormId NormalForms::connected(Op op, const std::vector<FormId>& operands) {
  const FormId neutral = constant(op == Op::And ? 1 : 0);
  std::vector<FormId> flat;
  for (const FormId operand : operands) {
    const std::vector<int>& key = *keys_[operand];
    if (op != Op::Add && operand == constant(op == Op::And ? 0 : 1)) return operand;
    if (key[0] == codeOf(op)) {
      flat.insert(flat.end(), key.begin() + 1, key.end());
    } else if (operand != neutral) {
      flat.push_back(operand);
    }
  }
  std::sort(flat.begin(), flat.end());
  if (op != Op::Add) flat.erase(std::unique(flat.begin(), flat.end()), flat.end());
  if (flat.empty()) return neutral;
  return flat.size() == 1 ? flat[0] : intern(codeOf(op), flat);
}

bool NormalForms::goesByRank(int variable) const {
  return system_.variables[variable].domain != system_.variables[partners_[variable]].domain;
}

bool NormalForms::goesByRank(Expr expr, int depthLeft) const {
  if (expr.is(Op::Variable)) return goesByRank(expr.variable());
  if (expr.is(Op::WhileLive)) return goesByRank(expr.operand(0), depthLeft);
  return expr.is(Op::Choose) && depthLeft > 0 &&
         (goesByRank(expr.operand(1), depthLeft - 1) || goesByRank(expr.operand(2), depthLeft - 1));
}

NormalForms::FormId NormalForms::equalTo(Expr expr, int value, bool exchanged, int depthLeft) {
  if (expr.isConstant() || !expr.values().contains(value)) return constant(expr == Expr(value) ? 1 : 0);
  if (expr.is(Op::WhileLive)) return equalTo(expr.operand(0), value, exchanged, depthLeft);
  if (expr.is(Op::Variable) && expr.values().size() <= largestRankedDomain) {
    const std::vector<int> values = expr.values().values();
    const auto rank = static_cast<int>(std::find(values.begin(), values.end(), value) - values.begin());
    return intern(rankTag, {exchanged ? partners_[expr.variable()] : expr.variable(), rank});
  }
  if (!expr.is(Op::Choose) || depthLeft == 0) return unique();
  const FormId condition = known(expr.operand(0), exchanged);
  const FormId then = equalTo(expr.operand(1), value, exchanged, depthLeft - 1);
  const FormId otherwise = equalTo(expr.operand(2), value, exchanged, depthLeft - 1);
  return then == otherwise ? then : intern(codeOf(Op::Choose), {condition, then, otherwise});
}

NormalForms::FormId NormalForms::combine(const Node& node, bool exchanged) {
  const auto& [a, b, c] = node.operands;
  if (node.op == Op::Variable) {
    const int variable = a.constant();
    return goesByRank(variable) ? unique() : intern(codeOf(node.op), {exchanged ? partners_[variable] : variable});
  }
  if (node.op == Op::Equal && (goesByRank(a, deepestChoice) || goesByRank(b, deepestChoice))) {
    const ValueSet shared = a.values() & b.values();
    if (shared.size() > largestRankedDomain) return unique();
    std::vector<FormId> ways;
    for (const int value : shared.values()) {
      ways.push_back(connected(
          Op::And, {equalTo(a, value, exchanged, deepestChoice), equalTo(b, value, exchanged, deepestChoice)}));
    }
    return connected(Op::Or, ways);
  }
  std::vector<FormId> operands = {known(a, exchanged), known(b, exchanged)};
  if (node.op == Op::And || node.op == Op::Or || node.op == Op::Add) return connected(node.op, operands);
  if (node.op == Op::Equal || node.op == Op::Multiply) std::sort(operands.begin(), operands.end());
  operands.push_back(known(c, exchanged));
  return intern(codeOf(node.op), operands);
}

NormalForms::FormId NormalForms::of(Expr expr, bool exchanged) {
  (exchanged ? exchanged_ : plain_)
      .visit(
          expr, [](const Node&) { return std::optional<FormId>(); },
          [&](const Node& node) { return combine(node, exchanged); });
  return known(expr, exchanged);
}

NormalForms::FormId NormalForms::of(const Assignment& assignment, bool exchanged) {
  std::vector<int> parts = {exchanged ? partners_[assignment.variable] : assignment.variable,
                            of(assignment.value, exchanged)};
  if (!goesByRank(assignment.variable)) return ofList(parts);
  const ValueSet& domain = system_.variables[assignment.variable].domain;
  if (domain.size() > largestRankedDomain) return unique();
  parts.pop_back();
  for (const int value : domain.values()) parts.push_back(equalTo(assignment.value, value, exchanged, deepestChoice));
  return ofList(parts);
}

}  // namespace probate
