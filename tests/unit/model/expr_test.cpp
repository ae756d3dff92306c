#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "model/system/interpreter.h"
#include "model/system/stepper.h"
#include "tests/support/generated_models.h"

namespace probate::test {
namespace {

TEST(ValueSet, KeepsZeroApartFromAFarBand) {
  const ValueSet set = ValueSet::of(0) | ValueSet::between(700, 702);
  EXPECT_EQ(set.values(), (std::vector{0, 700, 701, 702}));
  EXPECT_EQ((set & ValueSet::between(-5, 700)).values(), (std::vector{0, 700}));
  EXPECT_FALSE(set.contains(1));
}

TEST(ValueSetProperty, UnionsAndIntersectionsLoseNoValue) {
  forAllCases(500, [](const Pick& pick) {
    const int spread = pick(2) == 0 ? 40 : 300;
    ValueSet set;
    std::set<int> exact;
    for (int edits = 1 + pick(5); edits > 0; --edits) {
      const int low = pick(spread) - spread / 2;
      const int high = low + pick(spread / 2);
      if (pick(3) == 0) {
        set = set & ValueSet::between(low, high);
        std::erase_if(exact, [&](int value) { return value < low || value > high; });
      } else {
        set = set | ValueSet::between(low, high);
        for (int value = low; value <= high; ++value) exact.insert(value);
      }
    }
    const std::vector<int> values = set.values();
    require(std::includes(values.begin(), values.end(), exact.begin(), exact.end()), "a value was lost");
    require(set.size() == std::ssize(values), "the size is wrong");
    require(spread > 40 || values.size() == exact.size(), "a narrow set is not exact");
  });
}

/// An expression, and its value by plain arithmetic with no folding.
struct Sample {
  Expr expr;
  int value;
};

Sample sample(const Pick& pick, const System& system, bool boolean, int depth) {
  if (depth == 0 || pick(6) == 0) {
    const int variable = boolean ? pick(2) : pick(4);
    const int constant = boolean ? pick(2) : pick(7) - 2;
    return pick(4) == 0 ? Sample{constant, constant}
                        : Sample{system.variable(variable), system.variables[variable].initial};
  }
  const auto operand = [&](bool isBoolean) { return sample(pick, system, isBoolean, depth - 1); };
  const std::vector<Op> ops =
      boolean ? std::vector{Op::Choose, Op::And, Op::Or, Op::Not, Op::Equal, Op::Less}
              : std::vector{Op::Choose, Op::Choose, Op::Add, Op::Subtract, Op::Multiply, Op::Remainder};
  const Op op = ops[pick(6)];
  const bool logical = op == Op::And || op == Op::Or || op == Op::Not;
  const Sample a = operand(logical || op == Op::Choose);
  const Sample b = op == Op::Not ? Sample{} : operand(logical || (op == Op::Choose && boolean));
  const Sample c = op == Op::Choose ? operand(boolean) : Sample{};
  return {make(op, a.expr, b.expr, c.expr), compute(op, a.value, b.value, c.value)};
}

TEST(ExprProperty, FoldingAndCompilingKeepTheValue) {
  forAllCases(1500, [](const Pick& pick) {
    System system;
    system.addVariable({"p", ValueSet::boolean(), pick(2)});
    system.addVariable({"q", ValueSet::boolean(), pick(2)});
    system.addVariable({"x", ValueSet::between(-2, 3), pick(6) - 2});
    system.addVariable({"y", ValueSet::of(0) | ValueSet::of(4), pick(2) * 4});
    const Sample built = sample(pick, system, pick(2) == 0, 4);
    require(Interpreter(system).value(built.expr) == built.value, "folding changed the value");
    require(built.expr.values().contains(built.value), "the value is outside the expression's set");
    system.conditions = {equal(built.expr, built.value)};
    require(Stepper(system).holds(0), "the compiled code gives another value");
  });
}

}  // namespace
}  // namespace probate::test
