#include <fmt/core.h>

#include <algorithm>

#include "base/input_limits.h"
#include "model/lowering/lowered_model.h"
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
  const Form form = expression.form;
  if (form >= Form::LiveState && form <= Form::OfKind) return readName(expression);
  if (form >= Form::Exists && form <= Form::DeepCopy) {
    return form == Form::Index || form == Form::Namespace || form == Form::NameText ? readName(expression)
                                                                                    : readCopy(expression);
  }
  if (form >= Form::AddFinalizer && form <= Form::SetController) return changeCopy(expression);
  if (form >= Form::Old && form <= Form::Gone) return stepPredicate(expression);
  if (form >= Form::RetryOnConflict && form <= Form::CopyTo) return helper(expression);
  if (form == Form::ApiCall) return callApi(expression);
  switch (form) {
    case Form::Literal: return {expression.number};
    case Form::String: return {catalog_.strings.numberOf(expression.text)};
    case Form::List:
    case Form::Map: return {.items = operands(expression.operands)};
    case Form::Idle: return {lowered_->idle};
    case Form::Local: return bindings_.at(expression.number).value;
    case Form::Option: return {design_.valueOf(design_.variant.options[expression.number].value)};
    case Form::Constant: return constant(expression.number);
    case Form::Variable: return lowered_->variables[expression.number];
    case Form::Budget: return {design_.budgets[static_cast<Fault>(expression.number)]};
    case Form::Object:
    case Form::KindNames: return objectNames(expression);
    case Form::Maybe:
    case Form::OneOf: return choice(expression);
    case Form::Try: return passError(expression);
    case Form::FunctionCall: return callFunction(expression);
    case Form::New: return readName(expression);
    case Form::Conditional:
    case Form::Implies:
    case Form::Or:
    case Form::And: return logic(expression);
    case Form::All:
    case Form::Any:
    case Form::Count: return quantifier(expression);
    default: return operation(expression);
  }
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
  const bool wholeKind = expression.form == Form::KindNames;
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

Value Translator::logic(const Expression& expression) {
  const Expr condition = scalar(expression.operands[0]);
  const auto second = [&] { return value(expression.operands[1]); };
  if (expression.form == Form::Conditional) {
    return branch(condition, expression.type, second, [&] { return value(expression.operands[2]); });
  }
  const Expr decided = expression.form != Form::And;
  return branch(expression.form == Form::Or ? !condition : condition, expression.type, second,
                [&] { return Value{decided}; });
}

Value Translator::operation(const Expression& expression) {
  const std::vector<Value> values = operands(expression.operands);
  const Expr left = values.front().scalar;
  const Expr right = values.back().scalar;
  Expr total;
  switch (expression.form) {
    case Form::Not: return {!left};
    case Form::Equal: return {equal(left, right)};
    case Form::NotEqual: return {differ(left, right)};
    case Form::Less: return {less(left, right)};
    case Form::LessOrEqual: return {!less(right, left)};
    case Form::Greater: return {less(right, left)};
    case Form::GreaterOrEqual: return {!less(left, right)};
    case Form::IgnoreNotFound: return {choose(equal(left, codeOf(ErrorCode::NotFound)), 0, left)};
    case Form::Range: return range(expression, left, right);
    case Form::Element: return element(expression, values[0], right);
    case Form::In:
      for (const Value& item : values[1].items) {
        total = total || (item.present && equal(left, item.scalar));
      }
      return {total};
    case Form::Len:
      for (const Value& item : values[0].items) total = total + item.present;
      return {total};
    default: return {arithmetic(expression, left, right)};
  }
}

Expr Translator::arithmetic(const Expression& expression, Expr left, Expr right) {
  Op op = Op::Subtract;
  if (expression.form == Form::Negate) left = 0;
  if (expression.form == Form::Add) op = Op::Add;
  if (expression.form == Form::Multiply) op = Op::Multiply;
  if (expression.form == Form::Remainder) {
    op = Op::Remainder;
    failIf(equal(right, 0), expression.where, "a remainder by zero");
  }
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

Value Translator::quantifier(const Expression& expression) {
  const Expression& condition = expression.operands[1];
  const bool saves = builder_ != nullptr && condition.acts;
  Value list = value(expression.operands[0]);
  if (saves) list = builder_->save(list, expression.operands[0].type);
  const Type boolean{TypeTag::Bool};
  Expr result = expression.form == Form::All;
  for (const Value& item : list.items) {
    bind(expression.number, item);
    const auto test = [&] { return value(condition); };
    if (expression.form == Form::Count) {
      result = result + branch(item.present, boolean, test, [] { return Value{}; }).scalar;
      if (saves) result = builder_->save(result);
    } else {
      const Expr undecided = expression.form == Form::All ? result : !result;
      result = branch(undecided && item.present, boolean, test, [&] { return Value{result}; }).scalar;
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
  for (std::size_t i = 0; i < value.items.size(); ++i)
    checkRange(value.items[i], type.elements[type.is(TypeTag::List) ? 0 : i], where, what);
}

}  // namespace probate
