#include "model/system/expr.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/diagnostic.h"
#include "base/input_limits.h"

namespace probate {
namespace {

ValueSet remainders(const ValueSet& a, const ValueSet& b) {
  if (a.single() && b.single()) return ValueSet::of(compute(Op::Remainder, a.min(), b.min(), 0));
  const std::int64_t largest = std::max<std::int64_t>({b.max(), -std::int64_t{b.min()}, 1}) - 1;
  return ValueSet::between(static_cast<int>(std::clamp<std::int64_t>(a.min(), -largest, 0)),
                           static_cast<int>(std::clamp<std::int64_t>(a.max(), 0, largest)));
}

/// For an operator on 64 bits that has its extremes where its operands have theirs.
template <typename Exact>
ValueSet arithmetic(Exact exact, const ValueSet& a, const ValueSet& b) {
  using IntLimits = std::numeric_limits<int>;
  if (a.single() && b.single()) return ValueSet::of(static_cast<int>(exact(a.min(), b.min())));
  const auto [low, high] =
      std::minmax({exact(a.min(), b.min()), exact(a.min(), b.max()), exact(a.max(), b.min()), exact(a.max(), b.max())});
  if (low < IntLimits::min() || high > IntLimits::max()) return ValueSet::between(IntLimits::min(), IntLimits::max());
  return ValueSet::between(static_cast<int>(low), static_cast<int>(high));
}

// Out of line, since `compute` is in the stepper's inner loop.
[[noreturn, gnu::noinline]] void refuseLeaf() { throw InternalError("a leaf of an expression is used as an operator"); }

/// The node, unless its operands' values leave it only one.
Expr build(Op op, Expr a, Expr b = {}, Expr c = {}) {
  ValueSet values = compute(op, a.values(), b.values(), c.values());
  // `x < y ? y - x : 0` is how a queue moves up, and knowing that it is never negative spares the solver a proof.
  if (op == Op::Choose && a.is(Op::Less) && b.is(Op::Subtract) && a.operand(0) == b.operand(1) &&
      a.operand(1) == b.operand(0)) {
    values = (b.values() & ValueSet::between(1, b.values().max())) | c.values();
  }
  if (const auto only = values.single()) return *only;
  const Expr& someNode = a.isConstant() ? b : a;
  return someNode.node()->pool->intern(op, {a, b, c}, values);
}

/// Puts the operands of a commutative operator in one order, with a constant last.
void order(Expr& a, Expr& b) {
  if (a.isConstant() || (!b.isConstant() && b.node()->id < a.node()->id)) std::swap(a, b);
}

bool opposite(Expr a, Expr b) { return (a.is(Op::Not) && a.operand(0) == b) || (b.is(Op::Not) && b.operand(0) == a); }

/// And, or its dual Or.
Expr connect(Op op, Expr a, Expr b) {
  const Op dual = op == Op::And ? Op::Or : Op::And;
  const Expr decisive = op == Op::And ? 0 : 1;
  order(a, b);
  if (b.isConstant()) return b == decisive ? b : a;
  if (a == b) return a;
  if (opposite(a, b)) return decisive;
  for (std::size_t i = 0; i < 2; ++i) {
    if ((b.is(op) || b.is(dual)) && b.operand(i) == a) return b.is(op) ? b : a;
    if (b.is(op) && opposite(b.operand(i), a)) return decisive;
    if (b.is(dual) && opposite(b.operand(i), a)) return connect(op, a, b.operand(1 - i));
    // The two arms of a branch meet again as (p && c) || (p && !c).
    for (std::size_t j = 0; j < 2 && a.is(dual) && b.is(dual); ++j) {
      if (a.operand(i) == b.operand(j) && opposite(a.operand(1 - i), b.operand(1 - j))) return a.operand(i);
    }
  }
  return build(op, a, b);
}

Expr equalToConstant(Expr a, int constant, int depthLeft) {
  if (a.isConstant() || !a.values().contains(constant)) return a == Expr(constant);
  if (a.values().isBoolean()) return constant == 0 ? !a : a;
  const auto decided = [&](Expr arm) { return arm.isConstant() || !arm.values().contains(constant); };
  if (depthLeft > 0 && a.is(Op::Choose) && (decided(a.operand(1)) || decided(a.operand(2)))) {
    const Expr then = equalToConstant(a.operand(1), constant, depthLeft - 1);
    return choose(a.operand(0), then, equalToConstant(a.operand(2), constant, depthLeft - 1));
  }
  return build(Op::Equal, a, constant);
}

std::uint32_t hashOfNode(Op op, const Operands& operands) {
  auto hash = static_cast<std::uint64_t>(op);
  for (const Expr& operand : operands) {
    const std::int64_t key = operand.isConstant() ? std::int64_t{operand.constant()} * 2 : operand.node()->id * 2 + 1;
    hash = (hash + static_cast<std::uint64_t>(key)) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32U;
  }
  return static_cast<std::uint32_t>(hash);
}

}  // namespace

ExprPool::Bucket& ExprPool::bucketOf(std::uint32_t hash, Op op, const Operands& operands) {
  for (std::uint32_t place = hash;; ++place) {
    Bucket& bucket = buckets_[place & (buckets_.size() - 1)];
    if (bucket.id < 0 || (bucket.hash == hash && nodes_[bucket.id].op == op && nodes_[bucket.id].operands == operands))
      return bucket;
  }
}

void ExprPool::growBuckets() {
  for (const Bucket& bucket : std::exchange(buckets_, std::vector<Bucket>(buckets_.size() * 4))) {
    if (bucket.id < 0) continue;
    std::uint32_t place = bucket.hash;
    while (buckets_[place & (buckets_.size() - 1)].id >= 0) ++place;
    buckets_[place & (buckets_.size() - 1)] = bucket;
  }
}

void ExprPool::account(std::size_t bytes) {
  constexpr std::size_t workBetweenReports = 256;
  unreportedBytes_ += bytes;
  if (++work_ % workBetweenReports == 0 && meter) meter(std::exchange(unreportedBytes_, 0));
}

Expr ExprPool::intern(Op op, const Operands& operands, const ValueSet& values) {
  const std::uint32_t hash = hashOfNode(op, operands);
  Bucket& bucket = bucketOf(hash, op, operands);
  if (bucket.id >= 0) return Expr(nodes_[bucket.id]);
  if (nodes_.size() >= limits::systemParts) throw SystemTooLarge();
  // Its buckets and the walks over it take about as much again.
  account(2 * sizeof(Node));
  nodes_.push_back({op, static_cast<int>(nodes_.size()), operands, values, this});
  bucket = {hash, nodes_.back().id};
  if (nodes_.size() * 2 > buckets_.size()) growBuckets();
  return Expr(nodes_.back());
}

int compute(Op op, int a, int b, int c) {
  switch (op) {
    case Op::Not: return a == 0;
    case Op::And: return a != 0 && b != 0;
    case Op::Or: return a != 0 || b != 0;
    case Op::Equal: return a == b;
    case Op::Less: return a < b;
    case Op::Choose: return a != 0 ? b : c;
    case Op::WhileLive:
    case Op::Old: return a;
    case Op::Add: return static_cast<int>(std::int64_t{a} + b);
    case Op::Subtract: return static_cast<int>(std::int64_t{a} - b);
    case Op::Multiply: return static_cast<int>(std::int64_t{a} * b);
    case Op::Remainder: return b == 0 ? 0 : static_cast<int>(std::int64_t{a} % b);
    case Op::Variable:
    case Op::TakenBy: break;
  }
  refuseLeaf();
}

ValueSet compute(Op op, const ValueSet& a, const ValueSet& b, const ValueSet& c) {
  switch (op) {
    case Op::Not: return ValueSet::ofTruth(a.hasNonZero(), a.contains(0));
    case Op::And: return ValueSet::ofTruth(a.contains(0) || b.contains(0), a.hasNonZero() && b.hasNonZero());
    case Op::Or: return ValueSet::ofTruth(a.contains(0) && b.contains(0), a.hasNonZero() || b.hasNonZero());
    case Op::Equal: return ValueSet::ofTruth(!a.single() || a != b, !(a & b).empty());
    case Op::Less: return ValueSet::ofTruth(a.max() >= b.min(), a.min() < b.max());
    case Op::Choose: return (a.hasNonZero() ? b : ValueSet()) | (a.contains(0) ? c : ValueSet());
    case Op::WhileLive: return a.single() ? a : a | ValueSet::of(0);
    case Op::Old: return a;
    case Op::Add: return arithmetic(std::plus<std::int64_t>(), a, b);
    case Op::Subtract: return arithmetic(std::minus<std::int64_t>(), a, b);
    case Op::Multiply: return arithmetic(std::multiplies<std::int64_t>(), a, b);
    case Op::Remainder: return remainders(a, b);
    case Op::Variable:
    case Op::TakenBy: break;
  }
  refuseLeaf();
}

Expr make(Op op, Expr a, Expr b, Expr c) {
  switch (op) {
    case Op::Not: return !a;
    case Op::And:
    case Op::Or: return connect(op, a, b);
    case Op::Equal: return equal(a, b);
    case Op::Less: return less(a, b);
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Choose: return choose(a, b, c);
    case Op::Multiply:
    case Op::Remainder:
    case Op::WhileLive:
    case Op::Old: return build(op, a, b, c);
    case Op::Variable:
    case Op::TakenBy: break;
  }
  refuseLeaf();
}

Expr operator!(Expr a) { return a.is(Op::Not) ? a.operand(0) : build(Op::Not, a); }
Expr operator&&(Expr a, Expr b) { return connect(Op::And, a, b); }
Expr operator||(Expr a, Expr b) { return connect(Op::Or, a, b); }

Expr operator+(Expr a, Expr b) {
  order(a, b);
  return b.isFalse() ? a : build(Op::Add, a, b);
}

Expr operator-(Expr a, Expr b) {
  if (a == b) return 0;
  return b.isFalse() ? a : build(Op::Subtract, a, b);
}

Expr equal(Expr a, Expr b) {
  constexpr int longestChain = 16;
  if (a == b) return 1;
  order(a, b);
  if (b.isConstant()) return equalToConstant(a, b.constant(), longestChain);
  // "Did this write change anything?" compares a value with one that may have been chosen from it.
  if (b.is(Op::Choose) && b.operand(2) == a) return !b.operand(0) || equal(a, b.operand(1));
  return build(Op::Equal, a, b);
}

Expr less(Expr a, Expr b) { return a == b ? 0 : build(Op::Less, a, b); }

Expr choose(Expr condition, Expr then, Expr otherwise) {
  if (condition.isConstant()) return condition.isTrue() ? then : otherwise;
  if (condition.is(Op::Not)) return choose(condition.operand(0), otherwise, then);
  if (then.is(Op::Choose) && then.operand(0) == condition) then = then.operand(1);
  if (otherwise.is(Op::Choose) && otherwise.operand(0) == condition) otherwise = otherwise.operand(2);
  if (then == otherwise) return then;
  if (then.values().isBoolean() && otherwise.values().isBoolean()) {
    if (then.isTrue() || then == condition) return condition || otherwise;
    if (otherwise.isFalse() || otherwise == condition) return condition && then;
    if (then.isFalse()) return !condition && otherwise;
    if (otherwise.isTrue()) return !condition || then;
  }
  return build(Op::Choose, condition, then, otherwise);
}

std::vector<Expr> conjunctsOf(Expr condition) {
  std::vector<Expr> conjuncts;
  std::vector<Expr> seen;
  for (std::vector<Expr> open = {condition}; !open.empty();) {
    const Expr next = open.back();
    open.pop_back();
    if (next.isTrue() || std::find(seen.begin(), seen.end(), next) != seen.end()) continue;
    seen.push_back(next);
    if (next.is(Op::And)) {
      open.insert(open.end(), {next.operand(1), next.operand(0)});
    } else if (next.is(Op::Not) && next.operand(0).is(Op::Or)) {
      open.insert(open.end(), {!next.operand(0).operand(1), !next.operand(0).operand(0)});
    } else {
      conjuncts.push_back(next);
    }
  }
  return conjuncts;
}

}  // namespace probate
