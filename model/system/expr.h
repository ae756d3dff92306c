#pragma once

// Hash-consed expressions over the variables of a transition system. Every value is a 32-bit integer, and a condition
// is 0 or 1. The builders fold what they can, so code that combines expressions need not look for special cases.

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <stdexcept>
#include <vector>

#include "base/table.h"
#include "model/system/value_set.h"

namespace probate {

enum class Op : std::uint8_t {
  Variable,
  Not,
  And,
  Or,
  Equal,
  Less,
  Add,
  Subtract,
  Multiply,
  Remainder,
  Choose,
  /// Its operand, read only to pick a value that differs from it. It may read zero once nothing else needs the operand.
  WhileLive,
  /// In a step property or the value of a `fresh()` only: the operand before the step.
  Old,
  /// In a step property only: whether the agent that the operand gives takes the step.
  TakenBy,
};

struct Node;
class ExprPool;

/// A constant, or a node of a pool. `==` asks whether two are the same expression; `equal` builds a comparison.
class Expr {
 public:
  Expr() = default;
  Expr(int constant) : constant_(constant) {}
  explicit Expr(const Node& node) : node_(&node) {}

  [[nodiscard]] const Node* node() const { return node_; }
  [[nodiscard]] bool isConstant() const { return node_ == nullptr; }
  [[nodiscard]] int constant() const { return constant_; }
  [[nodiscard]] bool isFalse() const { return isConstant() && constant_ == 0; }
  [[nodiscard]] bool isTrue() const { return isConstant() && constant_ != 0; }
  [[nodiscard]] bool is(Op op) const;
  [[nodiscard]] Expr operand(std::size_t index) const;
  /// The index of a Variable.
  [[nodiscard]] int variable() const { return operand(0).constant(); }
  [[nodiscard]] ValueSet values() const;

  bool operator==(const Expr& other) const = default;

 private:
  const Node* node_ = nullptr;
  int constant_ = 0;
};

using Operands = std::array<Expr, 3>;

struct Node {
  Op op;
  /// Higher than those of its operands.
  int id;
  Operands operands;
  ValueSet values;
  ExprPool* pool;
};

inline bool Expr::is(Op op) const { return node_ != nullptr && node_->op == op; }
inline Expr Expr::operand(std::size_t index) const { return node_->operands[index]; }
inline ValueSet Expr::values() const { return isConstant() ? ValueSet::of(constant_) : node_->values; }

/// A system has outgrown limits::systemParts.
struct SystemTooLarge : std::exception {};

/// Told now and then how many more bytes the making of a system has taken. It may throw to stop the work.
using Meter = std::function<void(std::size_t bytes)>;

class ExprPool {
 public:
  ExprPool() = default;
  ExprPool(const ExprPool&) = delete;
  ExprPool& operator=(const ExprPool&) = delete;
  ~ExprPool() = default;

  /// The node as given, with no folding.
  Expr intern(Op op, const Operands& operands, const ValueSet& values);
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

  /// Counts a unit of work on this pool's system, and its memory.
  void account(std::size_t bytes = 0);
  Meter meter;

 private:
  /// With part of its node's hash, so that a search seldom has to fetch a node in vain.
  struct Bucket {
    std::uint32_t hash = 0;
    int id = -1;
  };

  Bucket& bucketOf(std::uint32_t hash, Op op, const Operands& operands);
  void growBuckets();

  std::size_t work_ = 0;
  std::size_t unreportedBytes_ = 0;
  std::deque<Node> nodes_;
  std::vector<Bucket> buckets_ = std::vector<Bucket>(256);
};

/// What an operator gives. Arithmetic wraps, and a remainder by zero is zero.
int compute(Op op, int a, int b, int c);
ValueSet compute(Op op, const ValueSet& a, const ValueSet& b, const ValueSet& c);

Expr make(Op op, Expr a, Expr b = {}, Expr c = {});

Expr operator!(Expr a);
Expr operator&&(Expr a, Expr b);
Expr operator||(Expr a, Expr b);
Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr equal(Expr a, Expr b);
Expr less(Expr a, Expr b);
Expr choose(Expr condition, Expr then, Expr otherwise);

inline Expr differ(Expr a, Expr b) { return !equal(a, b); }
inline Expr nonZero(Expr a) { return differ(a, 0); }

/// The operands of the `&&`s at the top of a condition.
std::vector<Expr> conjunctsOf(Expr condition);

}  // namespace probate
