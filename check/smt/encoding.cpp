// A system as Z3 terms. Each expression has the narrowest sort that holds its ValueSet, so operands are converted
// wherever two sorts meet (`converted`, `resized`). Start at `SymbolicState::translate`. A step has a selector that
// names one command: it implies that command's guard, and picks each variable's next value (`SymbolicStep`).

#include "check/smt/encoding.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "base/diagnostic.h"

namespace probate {
namespace {

unsigned signedWidth(const ValueSet& values) {
  const auto magnitude = static_cast<unsigned>(std::max({values.max(), -(values.min() + 1), 0}));
  return 1 + std::bit_width(magnitude);
}

unsigned widthOf(const ValueSet& values) { return std::max(1U, signedWidth(values) - (values.min() < 0 ? 0 : 1)); }

z3::expr number(z3::context& context, int value, unsigned width) {
  return context.bv_val(static_cast<std::uint64_t>(value) & ((std::uint64_t{1} << width) - 1), width);
}

z3::expr constantOf(z3::context& context, int value, const ValueSet& sort) {
  return sort.isBoolean() ? context.bool_val(value != 0) : number(context, value, widthOf(sort));
}

/// A term of the sort of `values`, as a bit-vector. Cutting bits off is exact whenever the value fits.
z3::expr resized(const z3::expr& term, const ValueSet& values, unsigned width) {
  if (const auto only = values.single()) return number(term.ctx(), *only, width);
  if (term.is_bool()) return z3::ite(term, number(term.ctx(), 1, width), number(term.ctx(), 0, width));
  const unsigned own = term.get_sort().bv_size();
  if (own >= width) return own == width ? term : term.extract(width - 1, 0);
  return values.min() < 0 ? z3::sext(term, width - own) : z3::zext(term, width - own);
}

z3::expr converted(const z3::expr& term, const ValueSet& from, const ValueSet& to) {
  if (!to.isBoolean()) return resized(term, from, widthOf(to));
  if (const auto only = from.single()) return term.ctx().bool_val(*only != 0);
  return term.is_bool() ? term : !(term == number(term.ctx(), 0, widthOf(from)));
}

z3::expr remainderOf(const z3::expr& a, const z3::expr& b) {
  const z3::expr zero = number(a.ctx(), 0, a.get_sort().bv_size());
  return z3::ite(b == zero, zero, z3::srem(a, b));
}

/// A quoted symbol of SMT-LIB holds anything but these.
std::string symbolFor(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '|' || c == '\\' || c < ' ' || c > '~'; }, '_');
  std::erase(name, '"');
  return name;
}

/// A value, and the commands that give it.
struct Alternative {
  Expr value;
  z3::expr_vector takers;
};
using Alternatives = std::vector<Alternative>;

void addAlternative(Alternatives& known, Expr value, const z3::expr& taken) {
  auto same = std::ranges::find(known, value, &Alternative::value);
  if (same == known.end()) same = known.insert(same, {value, z3::expr_vector(taken.ctx())});
  same->takers.push_back(taken);
}

}  // namespace

z3::expr allOf(const z3::expr_vector& terms) {
  if (terms.size() > 1) return z3::mk_and(terms);
  return terms.empty() ? terms.ctx().bool_val(true) : terms[0];
}

z3::expr anyOf(const z3::expr_vector& terms) {
  if (terms.size() > 1) return z3::mk_or(terms);
  return terms.empty() ? terms.ctx().bool_val(false) : terms[0];
}

std::vector<int> allCommands(const System& system) {
  std::vector<int> commands(system.commands.size());
  std::iota(commands.begin(), commands.end(), 0);
  return commands;
}

SymbolicState::SymbolicState(z3::context& context, const System& system, const std::string& suffix)
    : context_(context), system_(system) {
  // Two variables must never share a constant, and a dot keeps a model's names apart from SMT-LIB's own.
  std::set<std::string> taken;
  for (const Variable& variable : system.variables) {
    std::string name = symbolFor(variable.name.find('.') == std::string::npos ? "var." + variable.name : variable.name);
    while (!taken.insert(name).second) name += '~';
    const z3::sort sort = variable.domain.isBoolean() ? context.bool_sort() : context.bv_sort(widthOf(variable.domain));
    variables_.push_back(context.constant((name + suffix).c_str(), sort));
  }
}

z3::expr SymbolicState::known(Expr expr) const {
  return expr.isConstant() ? constantOf(context_, expr.constant(), expr.values()) : terms_.at(expr.node()->id);
}

z3::expr SymbolicState::termOf(Expr expr) {
  translated_.visit(
      expr, [](const Node&) { return std::optional<bool>(); },
      [this](const Node& node) {
        terms_.emplace(node.id, translate(node));
        return true;
      });
  return known(expr);
}

z3::expr SymbolicState::translate(const Node& node) const {
  const auto [a, b, c] = node.operands;
  const auto as = [this](Expr operand, const ValueSet& sort) {
    return converted(known(operand), operand.values(), sort);
  };
  const ValueSet boolean = ValueSet::boolean();
  const ValueSet both = a.values() | b.values();
  // Signed, and wide enough for the operands and the result.
  const unsigned width = signedWidth(both | node.values);
  const auto onNumbers = [&](auto operation) {
    const z3::expr left = resized(known(node.operands[0]), node.operands[0].values(), width);
    const z3::expr right = resized(known(node.operands[1]), node.operands[1].values(), width);
    return operation(left, right);
  };
  const auto arithmetic = [&](auto operation) {
    return onNumbers([&](const z3::expr& left, const z3::expr& right) {
      const z3::expr result = operation(left, right);
      return node.values.isBoolean() ? result == number(context_, 1, width)
                                     : resized(result, node.values, widthOf(node.values));
    });
  };
  switch (node.op) {
    case Op::Variable:
      return a.constant() < std::ssize(variables_) ? variables_[a.constant()]
                                                   : inputs_.at(a.constant() - variables_.size());
    case Op::WhileLive: return as(a, node.values);
    case Op::Not: return !as(a, boolean);
    case Op::And: return as(a, boolean) && as(b, boolean);
    case Op::Or: return as(a, boolean) || as(b, boolean);
    case Op::Choose: return z3::ite(as(a, boolean), as(b, node.values), as(c, node.values));
    case Op::Equal: return as(a, both) == as(b, both);
    case Op::Less: return onNumbers(std::less<>());
    case Op::Add: return arithmetic(std::plus<>());
    case Op::Subtract: return arithmetic(std::minus<>());
    case Op::Multiply: return arithmetic(std::multiplies<>());
    case Op::Remainder: return arithmetic(remainderOf);
    case Op::Old:
    case Op::TakenBy: break;
  }
  throw InternalError("a step property was not turned into signals");
}

z3::expr SymbolicState::isTrue(Expr condition) {
  return converted(termOf(condition), condition.values(), ValueSet::boolean());
}

z3::expr SymbolicState::asValueOf(int variable, Expr value) {
  return converted(termOf(value), value.values(), system_.variables[variable].domain);
}

z3::expr SymbolicState::has(const Membership& membership) const {
  const z3::expr& variable = variables_[membership.variable];
  const ValueSet& domain = system_.variables[membership.variable].domain;
  const ValueSet& values = membership.values;
  if (variable.is_bool()) {
    if (!values.single()) return context_.bool_val(!values.empty());
    return values.contains(1) ? variable : !variable;
  }
  const auto constant = [&](int value) { return constantOf(context_, value, domain); };
  z3::expr_vector cases(context_);
  constexpr int mostListed = 65;
  if (values.size() <= mostListed) {
    for (const int value : values.values()) cases.push_back(variable == constant(value));
    return anyOf(cases);
  }
  if (values.contains(0)) cases.push_back(variable == constant(0));
  for (const ValueSet& band :
       {values & ValueSet::between(values.min(), -1), values & ValueSet::between(1, values.max())}) {
    if (band.empty()) continue;
    cases.push_back(domain.min() < 0
                        ? constant(band.min()) <= variable && variable <= constant(band.max())
                        : z3::ule(constant(band.min()), variable) && z3::ule(variable, constant(band.max())));
  }
  return anyOf(cases);
}

z3::expr SymbolicState::isIn(const Cube& cube) const {
  z3::expr_vector memberships(context_);
  for (const Membership& membership : cube) memberships.push_back(has(membership));
  return allOf(memberships);
}

z3::expr SymbolicState::is(const Valuation& state) const {
  Cube exactly;
  for (int variable = 0; variable < std::ssize(state); ++variable)
    exactly.push_back({variable, ValueSet::of(state[variable])});
  return isIn(exactly);
}

z3::expr SymbolicState::isWellFormed() const {
  Cube domains;
  for (int variable = 0; variable < std::ssize(variables_); ++variable) {
    const ValueSet& domain = system_.variables[variable].domain;
    if (domain.size() < (std::int64_t{1} << widthOf(domain))) domains.push_back({variable, domain});
  }
  return isIn(domains);
}

Valuation SymbolicState::valuesIn(const z3::model& model) const {
  Valuation state;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const ValueSet& domain = system_.variables[i].domain;
    Z3_ast value = Z3_model_get_const_interp(context_, model, variables_[i].decl());
    if (value == nullptr) {
      state.push_back(domain.contains(0) ? 0 : domain.min());
    } else if (domain.isBoolean()) {
      state.push_back(Z3_get_bool_value(context_, value) == Z3_L_TRUE ? 1 : 0);
    } else {
      const auto bits = static_cast<std::int64_t>(z3::expr(context_, value).get_numeral_uint64());
      const std::int64_t range = std::int64_t{1} << widthOf(domain);
      state.push_back(static_cast<int>(domain.min() < 0 && bits >= range / 2 ? bits - range : bits));
    }
  }
  return state;
}

SymbolicStep::SymbolicStep(const System& system, const std::vector<int>& commands, SymbolicState& from,
                           const SymbolicState& to, const std::string& name, z3::context& context,
                           const SharedUpdate& shared)
    : commands_(commands),
      selector_(
          context.bv_const(name.c_str(), std::max(1U, static_cast<unsigned>(std::bit_width(system.commands.size()))))),
      relation_(context) {
  std::vector<Alternatives> values(system.variables.size());
  std::vector<Alternatives> inputs(shared.inputs.empty() ? 0 : shared.inputs[0].size());
  z3::expr_vector parts(context);
  for (const int command : commands) {
    const z3::expr taken = takes(command);
    parts.push_back(z3::implies(taken, from.isTrue(system.commands[command].guard)));
    const bool shares = command < std::ssize(shared.inputs);
    for (const auto& [variable, value] : system.commands[command].assignments) {
      const auto common = std::ranges::find(shared.assignments, variable, &Assignment::variable);
      addAlternative(values[variable], shares && common != shared.assignments.end() ? common->value : value, taken);
    }
    for (std::size_t input = 0; shares && input < inputs.size(); ++input) {
      if (const Expr value = shared.inputs[command][input]; !value.isFalse())
        addAlternative(inputs[input], value, taken);
    }
  }
  for (const Alternatives& input : inputs) {
    z3::expr_vector cases(context);
    for (const Alternative& each : input) cases.push_back(anyOf(each.takers) && from.isTrue(each.value));
    from.addInput(anyOf(cases));
  }
  for (int variable = 0; variable < std::ssize(system.variables); ++variable) {
    z3::expr next = from.variables()[variable];
    for (const Alternative& each : values[variable])
      assignTerm(next, z3::ite(anyOf(each.takers), from.asValueOf(variable, each.value), next));
    parts.push_back(to.variables()[variable] == next);
  }
  assignTerm(relation_, allOf(parts));
}

z3::expr SymbolicStep::takes(int command) const {
  return selector_ == number(selector_.ctx(), command, selector_.get_sort().bv_size());
}

std::optional<int> SymbolicStep::commandIn(const z3::model& model) const {
  const int command = model.eval(selector_, true).get_numeral_int();
  return std::binary_search(commands_.begin(), commands_.end(), command) ? std::optional(command) : std::nullopt;
}

}  // namespace probate
