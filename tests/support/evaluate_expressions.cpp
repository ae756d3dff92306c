#include <algorithm>

#include "base/overloaded.h"
#include "tests/support/evaluator.h"

namespace probate::test {

int Evaluator::number(const Expression& expression) { return evaluate(expression).number; }

bool Evaluator::holds(const Expression& expression) { return number(expression) != 0; }

std::vector<Datum> Evaluator::evaluate(const std::vector<Expression>& expressions) {
  std::vector<Datum> values;
  values.reserve(expressions.size());
  for (const Expression& expression : expressions) values.push_back(evaluate(expression));
  return values;
}

Datum Evaluator::evaluate(const Expression& expression) {
  return std::visit(Overloaded{[&](ListOperation) -> Datum { unsupported(expression); },
                               [&](auto form) { return evaluate(expression, form); }},
                    expression.form);
}

Datum Evaluator::evaluate(const Expression& expression, Form form) {
  if (form == Form::Omitted) return {};
  if (form == Form::Constant) return numberDatum(expression.number);
  if (form == Form::String) return {{0, expression.text}};
  if (form == Form::Maybe) return numberDatum(choices_.next(2));
  if (form == Form::List || form == Form::Map) return listDatum(evaluate(expression.operands));
  if (form != Form::Try) unsupported(expression);
  const Datum given = evaluate(expression.operands[0]);
  std::vector<Datum> results = expression.operands[0].type.is(TypeTag::Tuple) ? given.items : std::vector{given};
  const Datum error = results.back();
  results.pop_back();
  if (error.number == 0) return packed(results);
  const std::vector<Type> types = resultsOf(result_);
  std::vector<Datum> returned(types.size());
  if (!types.empty() && types.back().is(TypeTag::Error)) returned.back() = error;
  throw Returned(packed(returned));
}

Datum Evaluator::evaluate(const Expression& expression, Connective connective) {
  const bool first = holds(expression.operands[0]);
  switch (connective) {
    case Connective::Conditional: return evaluate(expression.operands[first ? 1 : 2]);
    case Connective::Implies: return numberDatum(!first || holds(expression.operands[1]));
    case Connective::Or: return numberDatum(first || holds(expression.operands[1]));
    case Connective::And: break;
  }
  return numberDatum(first && holds(expression.operands[1]));
}

Datum Evaluator::evaluate(const Expression& expression, Operator op) {
  const std::vector<Datum> values = evaluate(expression.operands);
  const PlainScalar& first = values.front();
  const PlainScalar& second = values.back();
  const int a = first.number;
  const int b = second.number;
  Datum range;
  switch (op) {
    case Operator::Not: return numberDatum(a == 0);
    case Operator::Negate: return numberDatum(-a);
    case Operator::Equal: return numberDatum(first == second);
    case Operator::NotEqual: return numberDatum(first != second);
    case Operator::Less: return numberDatum(a < b);
    case Operator::LessOrEqual: return numberDatum(a <= b);
    case Operator::Greater: return numberDatum(a > b);
    case Operator::GreaterOrEqual: return numberDatum(a >= b);
    case Operator::Add: return numberDatum(a + b);
    case Operator::Subtract: return numberDatum(a - b);
    case Operator::Multiply: return numberDatum(a * b);
    case Operator::Remainder: return numberDatum(fails(b == 0, expression.where) ? 0 : a % b);
    case Operator::In:
      return numberDatum(std::any_of(values[1].items.begin(), values[1].items.end(),
                                     [&](const PlainScalar& item) { return item == first; }));
    case Operator::Element:
      return fails(b < 0 || b >= std::ssize(values[0].items), expression.where) ? Datum{} : values[0].items[b];
    case Operator::Range: break;
  }
  for (int i = a; i < b; ++i) range.items.push_back(numberDatum(i));
  return range;
}

Datum Evaluator::namesWith(int DeclaredName::*member, int value) const {
  Datum list;
  for (int name = 1; name < std::ssize(names_); ++name) {
    if (names_[name].*member == value) list.items.push_back(numberDatum(name));
  }
  return list;
}

Datum Evaluator::evaluate(const Expression& expression, Referent referent) {
  switch (referent) {
    case Referent::Local: return locals_[expression.number];
    case Referent::Constant: return evaluate(model_.constants[expression.number].value);
    case Referent::Variable: return now_.variables[expression.number];
    case Referent::KindNames: return namesWith(&DeclaredName::kind, expression.number);
    case Referent::Object: {
      const Datum names = namesWith(&DeclaredName::declaration, expression.number);
      return expression.type.is(TypeTag::List) ? names : names.items[0];
    }
    case Referent::Option:
    case Referent::Budget:
    case Referent::Memory:
    case Referent::Idle: unsupported(expression);
    case Referent::FunctionCall: break;
  }
  const FunctionDeclaration& function = model_.functions[expression.number];
  const std::vector<Datum> arguments = evaluate(expression.operands);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    setLocal(function.parameters[i].local, arguments[i], expression.operands[i].where);
  return call(function.body, expression.type, function.namedResults);
}

Datum Evaluator::evaluate(const Expression& expression, BuiltIn function) {
  if (function == BuiltIn::New) return copyDatum({nameOf(expression.operands[0])});
  if (function == BuiltIn::DeepEqual) return numberDatum(areDeeplyEqual(expression));
  const std::vector<Datum> values = evaluate(expression.operands);
  if (function == BuiltIn::Append) {
    Datum list = values[0];
    const std::vector<Datum> added =
        expression.operands[1].isSpread() ? values[1].items : std::vector(values.begin() + 1, values.end());
    list.items.insert(list.items.end(), added.begin(), added.end());
    return list;
  }
  if (function == BuiltIn::OneOf) return values[choices_.next(static_cast<int>(values.size()))];
  if (function == BuiltIn::Len) return numberDatum(static_cast<int>(values[0].items.size()));
  if (function != BuiltIn::IgnoreNotFound) unsupported(expression);
  return values[0].number == codeOf(ErrorCode::NotFound) ? Datum{} : values[0];
}

Datum Evaluator::evaluate(const Expression& expression, Quantifier quantifier) {
  int count = 0;
  for (const Datum& item : evaluate(expression.operands[0]).items) {
    locals_[expression.number] = item;
    const bool meets = holds(expression.operands[1]);
    if (quantifier == (meets ? Quantifier::Any : Quantifier::All)) return numberDatum(meets);
    count += meets ? 1 : 0;
  }
  return numberDatum(quantifier == Quantifier::Count ? count : quantifier == Quantifier::All);
}

Datum Evaluator::evaluate(const Expression& expression, StepPredicate predicate) {
  if (predicate == StepPredicate::By) return numberDatum(expression.number != collectorAgent);
  if (predicate == StepPredicate::Old) {
    std::swap(now_, before_);
    Datum old = evaluate(expression.operands[0]);
    std::swap(now_, before_);
    return old;
  }
  const int name = number(expression.operands[0]);
  const PlainObject was = before_.cluster.get(name);
  const PlainObject is = now_.cluster.get(name);
  if (predicate == StepPredicate::Created) return numberDatum(was.uid == 0 && is.uid != 0);
  if (predicate == StepPredicate::Gone) return numberDatum(was.uid != 0 && is.uid == 0);
  return numberDatum(was.uid != 0 && !was.terminating && (is.uid == 0 || is.terminating));
}

}  // namespace probate::test
