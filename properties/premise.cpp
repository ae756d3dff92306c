#include "properties/premise.h"

#include <algorithm>
#include <set>

#include "model/lowering/translator.h"
#include "model/system/expr_walk.h"

namespace probate {
namespace {

/// Whether it could have another value in another state, or for another item of a quantifier.
bool canVary(const Model& model, const Expression& expression, bool isInFunction = false) {
  if (expression.form == Referent::FunctionCall) {
    const FunctionDeclaration& function = model.functions[expression.number];
    if (!function.isOneReturn() || canVary(model, function.body[0].values[0], true)) return true;
  }
  return expression.form == NameRead::LiveState || expression.form == Referent::Variable ||
         expression.form == Referent::Memory || expression.form == BuiltIn::Running ||
         expression.form == Referent::Idle || (expression.form == Referent::Local && !isInFunction) ||
         std::holds_alternative<StepPredicate>(expression.form) ||
         std::any_of(expression.operands.begin(), expression.operands.end(),
                     [&](const Expression& operand) { return canVary(model, operand, isInFunction); });
}

/// The value that options and constants give a condition by themselves, if they do.
std::optional<bool> fixedValueOf(LoweredModel& lowered, const Expression& condition) {
  const auto operand = [&](std::size_t index) { return fixedValueOf(lowered, condition.operands[index]); };
  if (!canVary(lowered.design.model, condition)) {
    const Expr value = Translator(lowered).scalar(condition);
    return value.isConstant() ? std::optional(value.isTrue()) : std::nullopt;
  }
  if (condition.form == Operator::Not) {
    const std::optional<bool> inner = operand(0);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  if (condition.form == Quantifier::All || condition.form == Quantifier::Any) {
    const bool ofNone = condition.form == Quantifier::All;
    return operand(1) == ofNone ? std::optional(ofNone) : std::nullopt;
  }
  if (!std::holds_alternative<Connective>(condition.form)) return std::nullopt;
  std::optional<bool> first = operand(0);
  if (condition.form == Connective::Conditional) return first ? operand(*first ? 1 : 2) : std::nullopt;
  if (first && condition.form == Connective::Implies) first = !*first;
  const bool decisive = condition.form != Connective::And;
  if (first == decisive) return decisive;
  const std::optional<bool> second = operand(1);
  return first || second == decisive ? second : std::nullopt;
}

Expression withForm(Expression like, AnyForm form, std::vector<Expression> operands) {
  like.form = form;
  like.operands = std::move(operands);
  return like;
}

/// The body of a function that has no parameters and is one `return`, or else the expression itself.
const Expression& lookedInto(const Model& model, Expression&& temporary) = delete;
const Expression& lookedInto(const Model& model, const Expression& expression) {
  if (expression.form != Referent::FunctionCall) return expression;
  const FunctionDeclaration& function = model.functions[expression.number];
  return function.parameters.empty() && function.isOneReturn() ? lookedInto(model, function.body[0].values[0])
                                                               : expression;
}

/// What a part of a `never` looks at.
struct Mentions {
  bool stateBefore = false;
  bool stateAfter = false;
  /// Who takes the step, or what it does to an object.
  bool actor = false;
  bool event = false;
  /// Objects and quantifiers' variables. A kind, or a function that takes arguments, may stand for any object.
  std::set<std::pair<Referent, int>> objects;
  bool anyObject = false;

  [[nodiscard]] bool isOfStep() const { return stateBefore || actor || event; }
};

void noteMentions(const Model& model, const Expression& part, bool isOld, Mentions& mentions) {
  const Expression& expression = lookedInto(model, part);
  const AnyForm& form = expression.form;
  if (form == Referent::FunctionCall) {
    const FunctionDeclaration& function = model.functions[expression.number];
    if (function.isOneReturn()) noteMentions(model, function.body[0].values[0], isOld, mentions);
    mentions.actor = mentions.actor || !function.isOneReturn();
  }
  if (form == NameRead::LiveState || form == Referent::Variable || form == Referent::Idle)
    (isOld ? mentions.stateBefore : mentions.stateAfter) = true;
  if (form == StepPredicate::By) mentions.actor = true;
  if (form == StepPredicate::Created || form == StepPredicate::Deleted || form == StepPredicate::Gone)
    mentions.event = true;
  if (form == Referent::Object || form == Referent::Local)
    mentions.objects.emplace(std::get<Referent>(form), expression.number);
  if (form == Referent::KindNames || form == Referent::FunctionCall) mentions.anyObject = true;
  for (const Expression& operand : expression.operands)
    noteMentions(model, operand, isOld || form == StepPredicate::Old, mentions);
}

Mentions mentionsOf(const Model& model, const Expression& part) {
  Mentions mentions;
  noteMentions(model, part, false, mentions);
  return mentions;
}

/// Leaves out those that are true by themselves.
void addConjuncts(LoweredModel& lowered, const Expression& condition, std::vector<Expression>& conjuncts) {
  const Expression& whole = lookedInto(lowered.design.model, condition);
  if (whole.form == Connective::And) {
    for (const Expression& operand : whole.operands) addConjuncts(lowered, operand, conjuncts);
  } else if (fixedValueOf(lowered, whole) != true) {
    conjuncts.push_back(whole);
  }
}

/// Of the conjuncts of something forbidden, those that say when it is forbidden rather than what is. They all look at
/// one state.
std::vector<Expression> circumstancesAmong(const Model& model, const std::vector<Expression>& conjuncts) {
  Mentions whole;
  Mentions events;
  std::vector<Expression> before;
  for (const Expression& each : conjuncts) {
    const Mentions own = mentionsOf(model, each);
    noteMentions(model, each, false, whole);
    if (own.event) noteMentions(model, each, false, events);
    if (own.stateBefore && !own.stateAfter && !own.actor && !own.event) before.push_back(each);
  }
  if (!before.empty()) return before.size() < conjuncts.size() ? before : std::vector<Expression>();
  std::vector<Expression> after;
  for (const Expression& each : conjuncts) {
    const Mentions own = mentionsOf(model, each);
    // What a step leaves of its own object is a part of what it does.
    const bool isOfOthers = !own.anyObject && !events.anyObject &&
                            std::none_of(own.objects.begin(), own.objects.end(),
                                         [&](const auto& object) { return events.objects.contains(object); });
    if (whole.isOfStep() ? whole.event && !own.isOfStep() && isOfOthers : each.form != Operator::Not)
      after.push_back(each);
  }
  return after.size() < conjuncts.size() ? after : std::vector<Expression>();
}

std::optional<Expression> premiseIn(LoweredModel& lowered, const Expression& claim);

/// As premiseIn, for a condition that must stay false.
std::optional<Expression> premiseOfForbidden(LoweredModel& lowered, const Expression& forbidden) {
  const Model& model = lowered.design.model;
  std::vector<Expression> conjuncts;
  addConjuncts(lowered, forbidden, conjuncts);
  if (conjuncts.size() != 1) {
    std::optional<Expression> premise;
    for (const Expression& each : circumstancesAmong(model, conjuncts))
      premise = premise ? withForm(each, Connective::And, {*premise, each}) : each;
    return premise;
  }
  const Expression& condition = conjuncts[0];
  const std::vector<Expression>& operands = condition.operands;
  if (condition.form == Operator::Not && !mentionsOf(model, condition).isOfStep())
    return premiseIn(lowered, operands[0]);
  if (condition.form == Quantifier::Any && !canVary(model, operands[0])) {
    const std::optional<Expression> inner = premiseOfForbidden(lowered, operands[1]);
    return inner ? std::optional(withForm(condition, Quantifier::Any, {operands[0], *inner})) : std::nullopt;
  }
  if (condition.form != Connective::Or) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    if (fixedValueOf(lowered, operands[side]) == false) return premiseOfForbidden(lowered, operands[1 - side]);
  }
  const std::optional<Expression> first = premiseOfForbidden(lowered, operands[0]);
  const std::optional<Expression> second = first ? premiseOfForbidden(lowered, operands[1]) : std::nullopt;
  return second ? std::optional(withForm(condition, Connective::Or, {*first, *second})) : std::nullopt;
}

/// Nothing if the condition applies in every state.
std::optional<Expression> premiseIn(LoweredModel& lowered, const Expression& claim) {
  const Expression& condition = lookedInto(lowered.design.model, claim);
  const std::vector<Expression>& operands = condition.operands;
  if (condition.form == Operator::Not) return premiseOfForbidden(lowered, operands[0]);
  const bool isImplication = condition.form == Connective::Implies;
  if (isImplication || (condition.form == Connective::Or && operands[0].form == Operator::Not)) {
    const Expression& premise = isImplication ? operands[0] : operands[0].operands[0];
    // What follows `implies` is the claim, even if it is written with `||`.
    const bool goesOn = operands[1].form != Connective::Or || !canVary(lowered.design.model, premise);
    const std::optional<Expression> inner = goesOn ? premiseIn(lowered, operands[1]) : std::nullopt;
    return inner ? withForm(condition, Connective::And, {premise, *inner}) : premise;
  }
  if (condition.form == Quantifier::All || condition.form == Quantifier::Any) {
    const std::optional<Expression> inner = premiseIn(lowered, operands[1]);
    return inner ? std::optional(withForm(condition, Quantifier::Any, {operands[0], *inner})) : std::nullopt;
  }
  if (condition.form != Connective::And && condition.form != Connective::Or) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    if (fixedValueOf(lowered, operands[side]) == (condition.form == Connective::And))
      return premiseIn(lowered, operands[1 - side]);
  }
  std::optional<Expression> first = premiseIn(lowered, operands[0]);
  // `!a || b || c` is parsed as `(!a || b) || c`.
  if (condition.form == Connective::Or || !first) return first;
  const std::optional<Expression> second = premiseIn(lowered, operands[1]);
  return second ? std::optional(withForm(condition, Connective::Or, {*first, *second})) : std::nullopt;
}

}  // namespace

bool isSwitchedOff(LoweredModel& lowered, const PropertyDeclaration& property) {
  return fixedValueOf(lowered, property.condition) == (property.form != PropertyForm::Never);
}

std::optional<Expr> premiseOf(LoweredModel& lowered, const PropertyDeclaration& property) {
  if (property.form == PropertyForm::Possible) return std::nullopt;
  const std::optional<Expression> premise = property.form == PropertyForm::Never
                                                ? premiseOfForbidden(lowered, property.condition)
                                                : premiseIn(lowered, property.condition);
  if (!premise) return std::nullopt;
  // The state before a step is one that a run reaches.
  return Rewriter().rewrite(Translator(lowered).scalar(*premise), [](const Node& node) {
    return node.op == Op::Old ? std::optional(node.operands[0]) : std::nullopt;
  });
}

}  // namespace probate
