#include "model/lowering/translator.h"
#include "model/system/expr_walk.h"
#include "properties/problem.h"

namespace probate {
namespace {

/// A condition on a step, as a condition on the state before one command.
Expr forCommand(Expr condition, const Command& command, int agent, Rewriter& rewriter) {
  rewriter.forget();
  return rewriter.rewrite(condition, [&](const Node& node) -> std::optional<Expr> {
    if (node.op == Op::Old) return node.operands[0];
    if (node.op == Op::TakenBy) return Expr(node.operands[0].constant() == agent);
    if (node.op != Op::Variable) return std::nullopt;
    const Assignment* assigned = command.assignmentTo(Expr(node).variable());
    return assigned == nullptr ? Expr(node) : assigned->value;
  });
}

}  // namespace

Property addDeclared(Problem& problem, const PropertyDeclaration& declaration) {
  const Expr condition = Translator(*problem.lowered).scalar(declaration.condition);
  int goal = 0;
  Rewriter rewriter;
  switch (declaration.form) {
    case PropertyForm::Always: goal = problem.addGoal(Goal::Kind::Reach, !condition); break;
    case PropertyForm::Possible: goal = problem.addGoal(Goal::Kind::Reach, condition); break;
    case PropertyForm::Eventually: goal = problem.addGoal(Goal::Kind::FairCycle, !condition); break;
    case PropertyForm::Never:
      goal = problem.addGoal(
          Goal::Kind::Transition, std::nullopt, problem.addSignal([&](const Command& command, const Step& step) {
            const int agent = step.agent < 0 ? step.agent : problem.lowered->agents[step.agent].number;
            return forCommand(condition, command, agent, rewriter);
          }));
      break;
  }
  return {.name = declaration.name.text,
          .declaration = &declaration,
          .isPossible = declaration.form == PropertyForm::Possible,
          .goals = {goal},
          .condition = condition};
}

}  // namespace probate
