// Expressions as Values. Start at `translate`, which hands each group of forms to its function. A list is all the items
// that it can hold, each with a condition for being present, so quantifiers and indexing are unrolled. `branch` gives a
// plain choice between two values where it can, and jumps only if an arm emits code.

#include <fmt/core.h>

#include <algorithm>

#include "base/input_limits.h"
#include "base/overloaded.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/processes.h"
#include "model/lowering/translator.h"

namespace probate {

Translator::Translator(LoweredModel& lowered) : Translator(lowered.design) { lowered_ = &lowered; }

Translator::Translator(LoweredModel& lowered, CodeBuilder& builder, int agent) : Translator(lowered) {
  builder_ = &builder;
  agent_ = agent;
}

void Translator::bindEvent(const Event& event) {
  inPredicate_ = true;
  bind(SelfLocal, {.record = event.self});
  bind(OldSelfLocal, {.record = event.oldSelf});
  bind(EventLocal, {event.type});
  bind(GenerationChangedLocal, {event.generationChanged});
}

DepthGuard Translator::unfold(Span where) {
  if (lowered_ != nullptr) lowered_->transitions.system.pool->account();
  if (++design_.unfolded > limits::unfoldedSyntax) {
    model_.sources.fail(where,
                        fmt::format("the model unfolds beyond the limit of {} expressions", limits::unfoldedSyntax),
                        "functions are inlined and loops over lists are unrolled: shorten the loops, or nest fewer");
  }
  return {design_.depth, limits::nestingThroughCalls, model_.sources, where};
}

Value Translator::value(const Expression& expression) {
  if (!expression.given()) return {};
  const DepthGuard guard = unfold(expression.where);
  Value result = translate(expression);
  result.present = 1;
  return result;
}

std::vector<Value> Translator::oneOrMany(const Expression& expression) {
  const Value result = value(expression);
  return expression.type.is(TypeTag::List) ? result.items : std::vector{result};
}

Value Translator::translate(const Expression& expression) {
  return std::visit(
      Overloaded{[&](Form form) { return plainForm(expression, form); },
                 [&](Connective connective) { return logic(expression, connective); },
                 [&](Operator op) { return operation(expression, op); },
                 [&](Referent which) { return referent(expression, which); },
                 [&](NameRead which) { return readName(expression, which); },
                 [&](CopyRead which) { return readCopy(expression, which); },
                 [&](CopyChange change) { return changeCopy(expression, change); },
                 [&](BuiltIn function) { return builtIn(expression, function); },
                 [&](Quantifier which) { return quantifier(expression, which); },
                 [&](StepPredicate predicate) { return stepPredicate(expression, predicate); },
                 [&](Helper which) { return helper(expression, which); },
                 [&](Verb verb) { return callApi(expression, verb); },
                 [](ListOperation) -> Value { throw InternalError("an operation of a JSON Patch has no value"); }},
      expression.form);
}

Value Translator::plainForm(const Expression& expression, Form form) {
  switch (form) {
    case Form::Constant: return {expression.number};
    case Form::String: return {catalog_.strings.numberOf(expression.text)};
    case Form::List:
    case Form::Map: return {.items = operands(expression.operands)};
    case Form::Maybe: return choice(expression);
    case Form::Try: return passError(expression);
    case Form::Omitted:
    case Form::Identifier:
    case Form::Member:
    case Form::Call:
    case Form::MethodCall:
    case Form::FunctionLiteral: break;
  }
  throw InternalError(fmt::format("the checker has left '{}' without a value", expression.text));
}

Value Translator::referent(const Expression& expression, Referent which) {
  switch (which) {
    case Referent::Idle: return {lowered_->idle};
    case Referent::Local: return bindings_.at(expression.number).value();
    case Referent::Option: return {design_.valueOf(design_.variant.options[expression.number].value)};
    case Referent::Constant:
      // Where a constant's copy is one of several, it needs a home for the others to keep theirs.
      return builder_ != nullptr ? builder_->save(constant(expression.number), expression.type)
                                 : constant(expression.number);
    case Referent::Variable: return variable(expression.number);
    case Referent::Memory: return memory(expression.number);
    case Referent::Budget: return {design_.budgets[static_cast<Fault>(expression.number)]};
    case Referent::Object:
    case Referent::KindNames: return objectNames(expression);
    case Referent::FunctionCall: return callFunction(expression);
  }
  throw InternalError("no rule translates " + expression.text);
}

const Value& Translator::variable(int declared) const {
  return lowered_->variables[agent_ == noAgent ? declared : lowered_->agents[agent_].variableFor(declared)];
}

Value Translator::memory(int variable) {
  Value list;
  for (const Agent& agent : lowered_->agents) {
    if (!agent.variables.contains(variable)) continue;
    list.items.push_back({.scalar = lowered_->variables[agent.variableFor(variable)].scalar,
                          .present = lowered_->processes[agent.process].isRunning});
  }
  return list;
}

Value Translator::builtIn(const Expression& call, BuiltIn function) {
  switch (function) {
    case BuiltIn::New: return newCopy(call);
    case BuiltIn::NewGenerated: return newGenerated(call);
    case BuiltIn::Append: return append(call);
    case BuiltIn::DeepEqual: return deepEqual(call);
    case BuiltIn::Running: return {isRunning(*lowered_, call.number)};
    // As in Go, a time that is not in the future sets no timer.
    case BuiltIn::TimerFor: return {choose(scalar(call.operands[0]), 0, codeOfTimerFor(call.number))};
    case BuiltIn::UidText: {
      const Expr uid = scalar(call.operands[0]);
      return {choose(nonZero(uid), uid + catalog_.uidTextOffset, 0)};
    }
    case BuiltIn::OneOf: return choice(call);
    case BuiltIn::IgnoreNotFound: {
      const Expr error = scalar(call.operands[0]);
      return {choose(equal(error, codeOf(ErrorCode::NotFound)), 0, error)};
    }
    case BuiltIn::Len: {
      const Value list = value(call.operands[0]);
      Expr length;
      for (const Value& item : list.items) length = length + item.present;
      return {length};
    }
  }
  throw InternalError("no rule translates " + call.text);
}

std::vector<Value> Translator::operands(const std::vector<Expression>& expressions) {
  const auto lastToAct =
      std::find_if(expressions.rbegin(), expressions.rend(), [](const Expression& e) { return e.acts; }).base();
  std::vector<Value> values;
  for (auto operand = expressions.begin(); operand != expressions.end(); ++operand) {
    values.push_back(value(*operand));
    if (builder_ != nullptr && operand + 1 < lastToAct && operand->form != Form::Map)
      values.back() = builder_->save(values.back(), operand->type);
  }
  return values;
}

Value Translator::constant(int index) {
  if (!design_.constants[index]) {
    const std::vector<NamedValue>& overrides = design_.variant.constants;
    const auto set = std::find_if(overrides.begin(), overrides.end(), [&](const NamedValue& each) {
      return each.name == model_.constants[index].name.text;
    });
    design_.constants[index] = set != overrides.end() ? Value{design_.valueOf(set->value)}
                                                      : Translator(design_).value(model_.constants[index].value);
  }
  return *design_.constants[index];
}

Value Translator::objectNames(const Expression& expression) {
  layOutObjects(design_);
  const bool wholeKind = expression.form == Referent::KindNames;
  for (std::size_t i = design_.names.size(); i < model_.objects.size(); ++i) {
    if (wholeKind ? model_.objects[i].kind == expression.number : static_cast<int>(i) == expression.number) {
      model_.sources.fail(
          expression.where,
          fmt::format("the size of an array can depend only on objects declared before it, and '{}' is not",
                      model_.objects[i].name.text));
    }
  }
  if (wholeKind) return listOfNames(catalog_.names(expression.number));
  const std::vector<Name>& names = design_.names[expression.number];
  return expression.type.is(TypeTag::List) ? listOfNames(names) : Value{names[0]};
}

Value Translator::branch(Expr condition, const Type& type, const std::function<Value()>& then,
                         const std::function<Value()>& otherwise) {
  if (condition.isConstant()) return condition.isTrue() ? then() : otherwise();
  if (builder_ == nullptr || !builder_->reachable()) {
    const Value first = then();
    return choose(condition, first, otherwise());
  }
  // Most arms emit no code, and then the jump round them is taken back.
  const CodeLabel other = builder_->newLabel();
  const auto emitsCode = [&](Expr skipped, const std::function<Value()>& arm, Value& result) {
    builder_->jumpIf(skipped, other);
    const std::size_t size = builder_->size();
    result = arm();
    if (builder_->size() > size) return true;
    builder_->unjump();
    return false;
  };
  Value first;
  Value second;
  const bool firstEmits = emitsCode(!condition, then, first);
  if (!firstEmits && !emitsCode(condition, otherwise, second)) return choose(condition, first, second);
  Join join(*builder_, type);
  join.arrive(firstEmits ? first : second);
  builder_->place(other);
  join.arrive(firstEmits ? otherwise() : first);
  return join.finish();
}

Value Translator::logic(const Expression& expression, Connective connective) {
  const Expr first = scalar(expression.operands[0]);
  const auto second = [&] { return value(expression.operands[1]); };
  const auto fixed = [](int result) { return [result] { return Value{result}; }; };
  switch (connective) {
    case Connective::Conditional:
      return branch(first, expression.type, second, [&] { return value(expression.operands[2]); });
    case Connective::Implies: return branch(first, expression.type, second, fixed(1));
    case Connective::Or: return branch(!first, expression.type, second, fixed(1));
    case Connective::And: return branch(first, expression.type, second, fixed(0));
  }
  throw InternalError("no rule translates " + expression.text);
}

Value Translator::operation(const Expression& expression, Operator op) {
  const std::vector<Value> values = operands(expression.operands);
  const Expr left = values.front().scalar;
  const Expr right = values.back().scalar;
  Expr total;
  switch (op) {
    case Operator::Not: return {!left};
    case Operator::Equal: return {equal(left, right)};
    case Operator::NotEqual: return {differ(left, right)};
    case Operator::Less: return {less(left, right)};
    case Operator::LessOrEqual: return {!less(right, left)};
    case Operator::Greater: return {less(right, left)};
    case Operator::GreaterOrEqual: return {!less(left, right)};
    case Operator::Range: return range(expression, left, right);
    case Operator::Element: return element(expression, values[0], right);
    case Operator::In:
      for (const Value& item : values[1].items) {
        total = total || (item.present && equal(left, item.scalar));
      }
      return {total};
    case Operator::Negate: return {arithmetic(expression, Op::Subtract, 0, right)};
    case Operator::Add: return {arithmetic(expression, Op::Add, left, right)};
    case Operator::Subtract: return {arithmetic(expression, Op::Subtract, left, right)};
    case Operator::Multiply: return {arithmetic(expression, Op::Multiply, left, right)};
    case Operator::Remainder:
      failIf(equal(right, 0), expression.where, "a remainder by zero");
      return {arithmetic(expression, Op::Remainder, left, right)};
  }
  throw InternalError("no rule translates " + expression.text);
}

Expr Translator::arithmetic(const Expression& expression, Op op, Expr left, Expr right) {
  const Expr result = make(op, left, right);
  const auto magnitude = [](Expr e) {
    return std::max(-std::int64_t{e.values().min()}, std::int64_t{e.values().max()});
  };
  if (magnitude(result) > limits::largestInteger ||
      (op == Op::Multiply && magnitude(left) * magnitude(right) > limits::largestInteger)) {
    model_.sources.fail(expression.where,
                        fmt::format("this can give an integer beyond the limit of {}", limits::largestInteger));
  }
  return result;
}

Value Translator::range(const Expression& expression, Expr low, Expr end) {
  if (std::int64_t{end.values().max()} - low.values().min() > limits::listLength) {
    model_.sources.fail(expression.where,
                        fmt::format("this range can be longer than the limit of {}", limits::listLength));
  }
  Value list;
  for (int i = low.values().min(); i < end.values().max(); ++i)
    list.items.push_back({.scalar = i, .present = !less(i, low) && less(i, end)});
  design_.unfolded += static_cast<int>(list.items.size());
  return list;
}

Value Translator::element(const Expression& expression, const Value& list, Expr index) {
  std::optional<Value> result;
  Expr length;
  for (const Value& item : list.items) {
    const Expr chosen = item.present && equal(length, index);
    if (!chosen.isFalse()) result = result ? choose(chosen, item, *result) : item;
    length = length + item.present;
  }
  const Expr outside = less(index, 0) || !less(index, length);
  const std::string& name = expression.operands[0].text;
  const std::string which = index.isConstant() ? fmt::format("index {}", index.constant()) : "an index";
  failIf(outside, expression.where,
         fmt::format("{} is outside {}{}", which, name == "[" || name == ".." ? "the list" : "'" + name + "'",
                     length.isConstant() ? fmt::format(", whose length is {}", length.constant()) : ""));
  if (!result) return {};
  return builder_ != nullptr ? *result : choose(outside, Value{}, *result);
}

Value Translator::quantifier(const Expression& expression, Quantifier which) {
  const bool saves = builder_ != nullptr && expression.operands[1].acts;
  Value list = value(expression.operands[0]);
  if (saves) list = builder_->save(list, expression.operands[0].type);
  const Type boolean{TypeTag::Bool};
  Expr result = which == Quantifier::All;
  for (const Value& item : list.items) {
    const auto test = [&] { return conditionOn(expression, item); };
    const auto testIf = [&](Expr undecided) {
      return branch(undecided && item.present, boolean, test, [&] { return Value{result}; }).scalar;
    };
    switch (which) {
      case Quantifier::All: result = testIf(result); break;
      case Quantifier::Any: result = testIf(!result); break;
      case Quantifier::Count:
        result = result + branch(item.present, boolean, test, [] { return Value{}; }).scalar;
        if (saves) result = builder_->save(result);
        break;
    }
  }
  bindings_.erase(expression.number);
  return {result};
}

Value Translator::choice(const Expression& expression) {
  const bool isMaybe = expression.form == Form::Maybe;
  const std::vector<Value> alternatives = isMaybe ? std::vector<Value>{{0}, {1}} : operands(expression.operands);
  const int count = static_cast<int>(alternatives.size());
  const Expr picked = builder_->storage().scalar("choice", ValueSet::between(0, count - 1));
  builder_->emit(Choice{picked, count, expression.where});
  builder_->emit(Fact{
      .kind = Fact::Kind::Chose, .when = 1, .value = picked, .line = expression.where.line, .text = expression.text});
  Value result = alternatives[0];
  for (int i = 1; i < count; ++i) result = choose(equal(picked, i), alternatives[i], result);
  return result;
}

void Translator::failIf(Expr condition, Span where, const std::string& text) {
  if (builder_ != nullptr) return builder_->failIf(condition, where.line, text);
  // A property that is wrong whatever the state would otherwise pass on zero values. A mapping just queues nothing.
  if (condition.isTrue() && !inPredicate_) model_.sources.fail(where, text);
}

void Translator::checkRange(const Value& value, const Type& type, Span where, const std::string& what) {
  if (type.is(TypeTag::Int)) {
    const ValueSet range = rangeOf(design_, type);
    failIf(value.present && (less(value.scalar, range.min()) || less(range.max(), value.scalar)), where,
           fmt::format("{} leaves its range {}..{}", what, range.min(), range.max() + 1));
  }
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    Value item = value.items[i];
    item.present = value.present && item.present;
    checkRange(item, type.elements[type.is(TypeTag::List) ? 0 : i], where, what);
  }
}

}  // namespace probate
