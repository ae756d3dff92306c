// Types of expressions. Start at `check`, which rewrites an expression in place: it gets its type, names get what they
// stand for, and `convert` wraps it where a name is used as a copy or a copy as a name. What it does besides computing
// a value is noted on the way, and refused where its place forbids that (check_effects.cpp).

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/depth_guard.h"
#include "base/input_limits.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/language/checker.h"
#include "model/language/go_habits.h"

namespace probate {
namespace {

struct PredeclaredValue {
  std::string name;
  TypeTag type;
  int code;
};

std::vector<PredeclaredValue> predeclaredValues() {
  std::vector<PredeclaredValue> values;
  const auto add = [&values](TypeTag type, const auto& table) {
    for (const auto& row : table) values.push_back({std::string(row.name), type, codeOf(row.key)});
  };
  add(TypeTag::Error, errorTable);
  add(TypeTag::Event, eventTable);
  add(TypeTag::Policy, policyTable);
  return values;
}

std::string spelling(const Expression& literal) {
  return literal.form == Form::String ? quote(literal.text) : literal.text;
}

/// Whether a uid or a list of them is wanted, and every string that the expression can give is the literal "".
bool spellsEmptyUid(const Expression& expression, const Type& wanted) {
  const auto operandsDo = [&](int first, const Type& type) {
    return std::all_of(expression.operands.begin() + first, expression.operands.end(),
                       [&](const Expression& operand) { return spellsEmptyUid(operand, type); });
  };
  if (expression.form == Connective::Conditional) return operandsDo(1, wanted);
  if (expression.form == BuiltIn::OneOf) return operandsDo(0, wanted);
  if (expression.form == Form::List)
    return wanted.is(TypeTag::List) && !expression.operands.empty() && operandsDo(0, wanted.elements[0]);
  return expression.form == Form::String && expression.text.empty() && wanted.is(TypeTag::Uid);
}

}  // namespace

const Type& Checker::check(Expression& expression) {
  const DepthGuard guard(depth_, limits::nestingThroughCalls, model_.sources, expression.where);
  const Effects effects = effectsOf([&] { expression.type = typeOf(expression); });
  expression.acts =
      effects.contains(Effect::Step) || effects.contains(Effect::Choice) || effects.contains(Effect::Statement);
  return expression.type;
}

const Type& Checker::checkValue(Expression& expression) {
  const Type& type = check(expression);
  if (type.is(TypeTag::Void)) fail(expression.where, fmt::format("'{}' gives no value", expression.text));
  if (type.is(TypeTag::Tuple)) {
    fail(expression.where,
         fmt::format("'{}' gives {} values where one is needed", expression.text, type.elements.size()),
         type.elements.back().is(TypeTag::Error) ? "put 'try' before it, or assign both: o, err := ..." : "");
  }
  return type;
}

void Checker::checkAs(Expression& expression, const Type& wanted) {
  checkValue(expression);
  convert(expression, wanted);
}

bool Checker::fits(const Type& actual, const Type& wanted) {
  const std::optional<Type> common = commonType(actual, wanted);
  if (!common || common->tag != wanted.tag) return false;
  if (!wanted.is(TypeTag::List)) return common->kind == wanted.kind;
  return actual.is(TypeTag::Nil) || actual.elements[0].is(TypeTag::Void) ||
         fits(actual.elements[0], wanted.elements[0]);
}

void Checker::wrap(Expression& expression, AnyForm form, const Type& type) {
  Expression wrapper{
      .form = form, .where = expression.where, .text = expression.text, .type = type, .acts = expression.acts};
  wrapper.operands.push_back(std::move(expression));
  expression = std::move(wrapper);
}

void Checker::convert(Expression& expression, const Type& wanted) {
  const Type actual = expression.type;
  if (actual.isObject() && wanted.isObject() && (actual.kind == wanted.kind || wanted.kind == anyKind)) {
    if (wanted.is(TypeTag::Copy)) return readObject(expression);
    if (actual.is(TypeTag::Copy)) wrap(expression, CopyRead::NameOf, refTo(actual.kind));
    return;
  }
  if (actual.is(TypeTag::Ref) && wanted.is(TypeTag::Ref) && actual.kind == anyKind) {
    return wrap(expression, NameRead::OfKind, wanted);
  }
  if (fits(actual, wanted) || spellsEmptyUid(expression, wanted)) return;
  std::string hint;
  if (wanted.is(TypeTag::Bool) && actual.is(TypeTag::Error)) hint = "compare it: err != nil";
  if (wanted.is(TypeTag::Bool) && actual.isObject()) hint = "did you mean its .exists?";
  if (wanted.is(TypeTag::Int) && actual.is(TypeTag::String)) hint = "strings cannot be joined or ordered";
  if (wanted.is(TypeTag::String) && actual.is(TypeTag::Uid)) hint = "convert it, as in string(o.uid)";
  if (wanted.isObject() && actual.is(TypeTag::String)) hint = "use the name that an 'object' declaration gives it";
  fail(expression.where, fmt::format("expected {}, found {}", describe(wanted), describe(actual)), hint);
}

Type Checker::typeOf(Expression& expression) {
  if (const auto* form = std::get_if<Form>(&expression.form)) return checkForm(expression, *form);
  if (const auto* connective = std::get_if<Connective>(&expression.form))
    return checkConnective(expression, *connective);
  if (const auto* op = std::get_if<Operator>(&expression.form)) return checkOperator(expression, *op);
  throw InternalError(fmt::format("'{}' is checked twice", expression.text));
}

Type Checker::checkForm(Expression& expression, Form form) {
  switch (form) {
    case Form::Constant: return expression.type;
    case Form::String: model_.strings.push_back(expression.text); return {TypeTag::String};
    case Form::Maybe: note(Effect::Choice, expression.where, "choose with 'maybe'"); return {TypeTag::Bool};
    case Form::FunctionLiteral:
      fail(expression.where, "only retryOnConflict, createOrUpdate, createOrPatch and defer take a function literal",
           "declare a function at the top level");
    case Form::Identifier: return checkName(expression);
    case Form::Member: return checkMember(expression);
    case Form::Call: return checkCall(expression);
    case Form::MethodCall: return checkMethod(expression);
    case Form::List: return listOf(checkAlternatives(expression, 0));
    case Form::Try: return checkTry(expression);
    case Form::Map:
      fail(expression.where,
           "'{...}' can only give the labels of a list call, or be assigned to labels or annotations");
    case Form::Omitted: break;
  }
  throw InternalError("an argument that was left out is checked");
}

Type Checker::checkOperands(Expression& expression, TypeTag wanted, const Type& result) {
  for (Expression& operand : expression.operands) checkAs(operand, wanted);
  return result;
}

Type Checker::checkConnective(Expression& expression, Connective connective) {
  switch (connective) {
    case Connective::Conditional: return checkConditional(expression);
    case Connective::Implies:
    case Connective::Or:
    case Connective::And: break;
  }
  return checkOperands(expression, TypeTag::Bool, {TypeTag::Bool});
}

Type Checker::checkOperator(Expression& expression, Operator op) {
  std::vector<Expression>& operands = expression.operands;
  switch (op) {
    case Operator::Element: return checkElement(expression);
    case Operator::Not: return checkOperands(expression, TypeTag::Bool, {TypeTag::Bool});
    case Operator::Less:
    case Operator::LessOrEqual:
    case Operator::Greater:
    case Operator::GreaterOrEqual: return checkOperands(expression, TypeTag::Int, {TypeTag::Bool});
    case Operator::Negate:
    case Operator::Add:
    case Operator::Subtract:
    case Operator::Multiply:
    case Operator::Remainder: return checkOperands(expression, TypeTag::Int, {TypeTag::Int});
    case Operator::Range: return checkOperands(expression, TypeTag::Int, listOf({TypeTag::Int}));
    case Operator::Equal:
    case Operator::NotEqual:
      if (checkMapComparison(expression)) return {TypeTag::Bool};
      checkValue(operands[0]);
      checkComparable(operands[0], operands[1], checkValue(operands[1]), expression.where);
      return {TypeTag::Bool};
    case Operator::In: {
      checkValue(operands[0]);
      const Type element = checkList(operands[1]);
      if (!element.is(TypeTag::Void)) checkComparable(operands[0], operands[1], element, expression.where);
      if (operands[1].form == Form::List) {
        for (const Expression& value : operands[1].operands) checkOptionValue(operands[0], value);
      }
      return {TypeTag::Bool};
    }
  }
  throw InternalError("no rule checks " + expression.text);
}

const Checker::Symbol* Checker::lookUp(const std::string& name) const {
  for (auto scope = context_.scopes.rbegin(); scope != context_.scopes.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  }
  const auto found = globals_.find(name);
  return found == globals_.end() ? nullptr : &found->second;
}

Type Checker::checkName(Expression& name) {
  const Symbol* symbol = lookUp(name.text);
  const bool settable = symbol != nullptr && (symbol->form == Referent::Option || symbol->form == Referent::Constant);
  if (const auto fault = keyNamed(faultTable, name.text); fault && context_.place == CodeContext::Verdict &&
                                                          !settable &&
                                                          (symbol == nullptr || infoOf(*fault).hidesObjects)) {
    name.form = Referent::Budget;
    name.number = codeOf(*fault);
    return {TypeTag::Int};
  }
  if (symbol != nullptr) return checkSymbol(name, *symbol);
  if (name.text == "idle") {
    name.form = Referent::Idle;
    note(Effect::Idle, name.where, "ask whether the cluster is idle");
    return {TypeTag::Bool};
  }
  for (const PredeclaredValue& value : predeclaredValues()) {
    if (value.name != name.text) continue;
    name.form = Form::Constant;
    name.number = value.code;
    model_.usesTimers = model_.usesTimers || value.name == nameOf(ErrorCode::RequeueAfter);
    return {value.type};
  }
  failUnknownName(name);
}

Type Checker::checkSymbol(Expression& name, const Symbol& symbol) {
  name.form = symbol.form;
  name.number = symbol.index;
  switch (std::get<Referent>(symbol.form)) {
    case Referent::Local: return model_.locals[symbol.index].type;
    case Referent::Option: return model_.options[symbol.index].values[0].type;
    case Referent::Constant: {
      if (std::cmp_greater_equal(symbol.index, constantsChecked_)) {
        fail(name.where, fmt::format("constant '{}' is used before it is declared", name.text),
             "a constant comes before the constants that use it");
      }
      const Type& type = model_.constants[symbol.index].value.type;
      if (type.is(TypeTag::Void) || type.is(TypeTag::Tuple)) throw AlreadyReported();
      return type;
    }
    case Referent::Variable:
      note(Effect::VariableRead, name.where, fmt::format("use the variable '{}'", name.text));
      return model_.variables[symbol.index].type;
    case Referent::Object: {
      const ObjectDeclaration& object = model_.objects[symbol.index];
      return object.count.given() ? listOf(refTo(object.kind)) : refTo(object.kind);
    }
    case Referent::KindNames: return listOf(refTo(symbol.index));
    case Referent::FunctionCall:
      fail(name.where, fmt::format("'{}' is a function", name.text), fmt::format("call it: {}(...)", name.text));
    case Referent::Memory:
    case Referent::Budget:
    case Referent::Idle: break;
  }
  throw InternalError(fmt::format("'{}' is in a scope, and nothing declares it", name.text));
}

void Checker::failUnknownName(const Expression& name, const std::string& lastHint) const {
  if (keyNamed(faultTable, name.text))
    fail(name.where, fmt::format("only 'expect' and 'skip' can read the budget '{}'", name.text));
  if (name.text == "_") fail(name.where, "'_' can only be assigned to");
  std::vector<std::string> known = {"idle", "maybe", "true", "false"};
  for (const Scope& scope : context_.scopes) {
    for (const auto& entry : scope) known.push_back(entry.first);
  }
  for (const auto& entry : globals_) known.push_back(entry.first);
  for (const PredeclaredValue& value : predeclaredValues()) known.push_back(value.name);
  std::string hint = goHabitHint(name.text);
  if (name.text == "self" || name.text == "oldSelf" || name.text == "event" || name.text == "generationChanged") {
    hint = "predicates see self, oldSelf, event and generationChanged; an object's block sees self";
  }
  if (name.text == "index") hint = "only the declaration of an object array sees index; elsewhere write o.index";
  if (hint.empty()) hint = didYouMean(name.text, known);
  if (hint.empty() && agents_.contains(name.text))
    hint = "a controller or actor can only be named in by(...), or before one of its variables";
  fail(name.where, fmt::format("unknown name '{}'", name.text), hint.empty() ? lastHint : hint);
}

Type Checker::checkTry(Expression& expression) {
  note(Effect::Statement, expression.where, "use 'try'");
  std::vector<Type> results = resultsOf(check(expression.operands[0]));
  if (results.empty() || !results.back().is(TypeTag::Error)) {
    fail(expression.operands[0].where,
         fmt::format("'try' needs something that gives an error, found {}", describe(expression.operands[0].type)));
  }
  results.pop_back();
  return resultType(results);
}

Type Checker::checkConditional(Expression& expression) {
  checkAs(expression.operands[0], TypeTag::Bool);
  Type type;
  refuse(effectsOf([&] { type = checkAlternatives(expression, 1); }), Effect::Step, "a branch of '?:'");
  return type;
}

Type Checker::checkAlternatives(Expression& expression, std::size_t first) {
  const std::span<Expression> alternatives = std::span(expression.operands).subspan(first);
  for (Expression& operand : alternatives) checkValue(operand);
  Type common;
  for (const Expression& operand : alternatives) {
    const auto uids = std::find_if(alternatives.begin(), alternatives.end(),
                                   [&](const Expression& other) { return spellsEmptyUid(operand, other.type); });
    const Type& type = uids == alternatives.end() ? operand.type : uids->type;
    const std::optional<Type> wider = &operand == alternatives.data() ? type : commonType(common, type);
    if (!wider)
      fail(operand.where, fmt::format("expected {} like the one before, found {}", describe(common), describe(type)));
    common = *wider;
  }
  return common;
}

Type Checker::checkList(Expression& list) {
  const Type& type = checkValue(list);
  if (!type.is(TypeTag::List)) {
    fail(list.where, "expected a list, found " + describe(type), type.is(TypeTag::Int) ? "to count, write 0..n" : "");
  }
  return type.elements[0];
}

void Checker::checkComparable(const Expression& left, const Expression& right, const Type& rightType, Span where) {
  const Type& leftType = left.type;
  const bool comparesUids = leftType.is(TypeTag::Uid) || rightType.is(TypeTag::Uid);
  if (comparesUids && (spellsEmptyUid(left, rightType) ||
                       spellsEmptyUid(right, rightType.tag == right.type.tag ? leftType : listOf(leftType))))
    return;
  const std::optional<Type> common = commonType(leftType, rightType);
  if (common && common->is(TypeTag::Copy) && (leftType.is(TypeTag::Nil) || rightType.is(TypeTag::Nil))) {
    fail(where, "cannot compare a copy with nil", "a failed read gives an empty copy: test the error, or its .exists");
  }
  const bool twoKinds = leftType.kind != anyKind && rightType.kind != anyKind && leftType.kind != rightType.kind;
  if (!common || twoKinds || common->is(TypeTag::List) || common->is(TypeTag::Copy)) {
    const bool copy = leftType.is(TypeTag::Copy) || rightType.is(TypeTag::Copy);
    std::string hint =
        copy ? "compare a copy's name (.ref), its .uid or one of its fields, or use deepEqual(a, b)" : "";
    if (common && common->is(TypeTag::List)) hint = "write deepEqual(a, b), or len(a) == 0";
    if (comparesUids && (leftType.is(TypeTag::String) || rightType.is(TypeTag::String)))
      hint = "convert the UID, as in string(o.uid)";
    fail(where, fmt::format("cannot compare {} with {}", describe(leftType), describe(rightType)), hint);
  }
  checkOptionValue(left, right);
  checkOptionValue(right, left);
}

void Checker::checkOptionValue(const Expression& option, const Expression& value) {
  if (option.form != Referent::Option) return;
  const Expression* literal = &value;
  // An integer constant is there to be changed by --set, so only a string constant stands for its value.
  while (literal->form == Referent::Constant && literal->type.is(TypeTag::String))
    literal = &model_.constants[literal->number].value;
  if (literal->form != Form::String && literal->form != Form::Constant) return;
  std::vector<std::string> values;
  for (const Expression& candidate : model_.options[option.number].values) {
    if (candidate.form == Form::String ? candidate.text == literal->text : candidate.number == literal->number) return;
    values.push_back(candidate.text);
  }
  fail(value.where, fmt::format("option '{}' cannot be {}", option.text, spelling(*literal)),
       suggest(literal->text, values, "its values are"));
}

std::string Checker::describe(const Type& type) const {
  const std::string kind = type.kind == anyKind ? "" : model_.kinds[type.kind].name.text;
  switch (type.tag) {
    case TypeTag::Void: return "nothing";
    case TypeTag::Nil: return "nil";
    case TypeTag::Bool: return "bool";
    case TypeTag::Int: return "int";
    case TypeTag::String: return "string";
    case TypeTag::Uid: return "uid";
    case TypeTag::Error: return "error";
    case TypeTag::Event: return "an event (Created, Updated or Deleted)";
    case TypeTag::Policy: return "a policy (Background, Foreground or Orphan)";
    case TypeTag::Ref: return kind.empty() ? "ref" : "ref " + kind;
    case TypeTag::Copy: return kind.empty() ? "a copy of an object" : kind;
    case TypeTag::List: return "[]" + describe(type.elements[0]);
    case TypeTag::Tuple: break;
  }
  std::vector<std::string> members;
  members.reserve(type.elements.size());
  for (const Type& member : type.elements) members.push_back(describe(member));
  return "(" + join(members, ", ") + ")";
}

}  // namespace probate
