// Statements and locals. Start at `checkStatement`. A copy behaves like a pointer in Go, so `aliasedVariables` finds
// the variables whose copy a value may be. Giving a copy a second name is refused, and so is passing on the copy in a
// `var` that others can assign to.

#include <fmt/core.h>

#include <utility>

#include "base/depth_guard.h"
#include "base/input_limits.h"
#include "base/text.h"
#include "model/language/checker.h"

namespace probate {
namespace {

bool isBlank(const Expression& target) { return target.form == Form::Identifier && target.text == "_"; }

/// A local does not take on the range of the value that it starts with.
Type inferred(Type type) {
  type.range = -1;
  for (Type& element : type.elements) element = inferred(element);
  return type;
}

}  // namespace

int Checker::defineLocal(const Word& name, const Type& type) {
  const std::size_t index = model_.locals.size();
  if (name.text != "_") declare(context_.scopes.back(), name, Referent::Local, index);
  model_.locals.push_back({.name = name.text, .type = type});
  return static_cast<int>(index);
}

void Checker::defineTarget(Expression& target, const Type& type) {
  target.number = defineLocal({target.text, target.where}, type);
  target.form = Referent::Local;
  target.type = type;
  target.acts = true;
}

void Checker::checkBlock(Block& block) {
  context_.scopes.emplace_back();
  checkStatements(block);
  context_.scopes.pop_back();
}

void Checker::checkStatements(Block& block) {
  for (Statement& statement : block) checkStatement(statement);
}

void Checker::checkStatement(Statement& statement) {
  const DepthGuard guard(depth_, limits::nestingThroughCalls, model_.sources, statement.where);
  switch (statement.form) {
    case StatementForm::Evaluate: {
      Expression& value = statement.values[0];
      const bool isCall = value.form == Form::Call || value.form == Form::MethodCall || value.form == Form::Try;
      check(value);
      if (!isCall)
        fail(value.where, "this value is not used", value.form == Operator::Equal ? "write = to assign" : "");
      break;
    }
    case StatementForm::Declare: {
      const Type type = resolve(*statement.declaredType);
      for (Expression& value : statement.values) {
        checkAs(value, type);
        refuseAlias(value, {});
      }
      defineTarget(statement.targets[0], type);
      break;
    }
    case StatementForm::Define:
    case StatementForm::Assign: checkAssignment(statement); break;
    case StatementForm::If:
      context_.scopes.emplace_back();
      checkStatements(statement.setup);
      checkAs(statement.values[0], TypeTag::Bool);
      checkBlock(statement.body);
      checkBlock(statement.otherwise);
      context_.scopes.pop_back();
      break;
    case StatementForm::ForEach: {
      const Type element = checkList(statement.values[0]);
      refuseSharedCopy(statement.values[0]);
      context_.scopes.emplace_back();
      defineTarget(statement.targets[0], inferred(element));
      ++context_.loops;
      checkBlock(statement.body);
      --context_.loops;
      context_.scopes.pop_back();
      break;
    }
    case StatementForm::While: checkWhile(statement); break;
    case StatementForm::Switch: checkSwitch(statement); break;
    case StatementForm::Case: throw InternalError("a case is outside its switch");
    case StatementForm::Defer: checkDefer(statement); break;
    case StatementForm::Break:
    case StatementForm::Continue:
      if (context_.loops == 0 && (context_.switches == 0 || statement.form == StatementForm::Continue))
        fail(statement.where, "this is not inside a loop");
      break;
    case StatementForm::Return: checkReturn(statement); break;
    case StatementForm::Await: {
      const Effects effects = effectsOf([&] { checkAs(statement.values[0], TypeTag::Bool); });
      for (const Effect effect : {Effect::Step, Effect::Choice, Effect::Assertion})
        refuse(effects, effect, "the condition of an await");
      note(Effect::Step, statement.where, "await");
      note(Effect::ServerStep, statement.where, "await");
      break;
    }
    case StatementForm::Assert:
      checkAs(statement.values[0], TypeTag::Bool);
      note(Effect::Assertion, statement.where, "assert");
      break;
  }
}

void Checker::checkWhile(Statement& statement) {
  const auto firstOwnLocal = static_cast<int>(model_.locals.size());
  std::set<int> assignedBefore = std::exchange(context_.assigned, {});
  const Effects effects = effectsOf([&] {
    for (Expression& condition : statement.values) checkAs(condition, TypeTag::Bool);
    ++context_.loops;
    checkBlock(statement.body);
    --context_.loops;
  });
  statement.carried.assign(context_.assigned.begin(), context_.assigned.lower_bound(firstOwnLocal));
  context_.assigned.merge(assignedBefore);
  if (!effects.contains(Effect::Step)) {
    fail(statement.where, "a loop that is not over a list must contain a call or an await",
         "to count, write 'for i in 0..n'; to wait, write 'await COND'");
  }
  note(Effect::ServerStep, statement.where, "have a loop that is not over a list");
}

void Checker::checkSwitch(Statement& statement) {
  context_.scopes.emplace_back();
  checkStatements(statement.setup);
  for (Expression& subject : statement.values) checkValue(subject);
  bool hasDefault = false;
  std::set<std::pair<AnyForm, std::string>> literals;
  ++context_.switches;
  for (Statement& clause : statement.body) {
    if (clause.values.empty() && std::exchange(hasDefault, true)) fail(clause.where, "a switch has only one default");
    for (Expression& value : clause.values) {
      if (statement.values.empty()) {
        checkAs(value, TypeTag::Bool);
        continue;
      }
      checkComparable(statement.values[0], value, checkValue(value), value.where);
      if ((value.form == Form::String || value.form == Form::Constant) &&
          !literals.emplace(value.form, value.text).second)
        fail(value.where, "an earlier case has this value");
    }
    checkBlock(clause.body);
  }
  --context_.switches;
  context_.scopes.pop_back();
}

void Checker::checkDefer(Statement& statement) {
  if (context_.loops > 0) {
    fail(statement.where, "a defer cannot be inside a loop",
         "it would run only when the function returns: move the loop's body into a function");
  }
  note(Effect::Statement, statement.where, "defer a call");
  if (statement.values.empty()) return checkInnerFunction(statement.body, {});
  Statement call{StatementForm::Evaluate, statement.where, {}, std::exchange(statement.values, {})};
  if (call.values[0].form != Form::Call && call.values[0].form != Form::MethodCall)
    fail(call.values[0].where, "only a call can be deferred", "write 'defer f(x)' or 'defer func() { ... }()'");
  checkStatement(call);
  keepArguments(call.values[0], statement);
  statement.body.push_back(std::move(call));
}

/// As in Go, the arguments of a deferred call are evaluated at the `defer`.
void Checker::keepArguments(Expression& call, Statement& deferral) {
  if (std::holds_alternative<Quantifier>(call.form) || call.form == BuiltIn::DeepEqual)
    fail(call.where, "this value is not used");
  for (Expression& argument : call.operands) {
    if (argument.type.is(TypeTag::Void)) {
      // Labels, and the operations of a JSON Patch, have arguments of their own.
      keepArguments(argument, deferral);
    } else if (argument.form != Referent::KindNames && argument.form != Form::String) {
      refuseSharedCopy(argument);
      const Expression kept{.form = Referent::Local,
                            .where = argument.where,
                            .text = argument.text,
                            .number = defineLocal({"_"}, argument.type),
                            .type = argument.type,
                            .label = argument.label};
      deferral.targets.push_back(kept);
      deferral.values.push_back(std::exchange(argument, kept));
    }
  }
}

/// A function literal shares the locals around it, and nothing else.
void Checker::checkInnerFunction(Block& body, std::vector<Type> results) {
  std::swap(context_.results, results);
  const int function = std::exchange(context_.function, -1);
  const int loops = std::exchange(context_.loops, 0);
  const int switches = std::exchange(context_.switches, 0);
  checkBlock(body);
  context_.results = std::move(results);
  context_.function = function;
  context_.loops = loops;
  context_.switches = switches;
}

void Checker::checkAssignment(Statement& statement) {
  if (checkMapAssignment(statement)) return;
  const bool spread = statement.values.size() == 1 && statement.targets.size() > 1;
  std::vector<Type> types;
  if (spread || (statement.values.size() == 1 && statement.values[0].form == Form::Call)) {
    types = resultsOf(check(statement.values[0]));
  } else {
    for (Expression& value : statement.values) types.push_back(checkValue(value));
  }
  if (types.size() != statement.targets.size()) {
    const bool forgotError = types.size() == statement.targets.size() + 1 && types.back().is(TypeTag::Error);
    fail(statement.where,
         fmt::format("this assigns {} to {}", counted(types.size(), "value"),
                     counted(statement.targets.size(), "variable")),
         forgotError ? "take the error too, as in 'o, err := get(name)', or pass it on with 'o := try get(name)'" : "");
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    Expression& target = statement.targets[i];
    Expression& value = statement.values[spread ? 0 : i];
    if (isBlank(target)) {
      target.form = Form::Omitted;
      continue;
    }
    const bool defines = statement.form == StatementForm::Define;
    if (defines && target.form != Form::Identifier)
      fail(target.where, "':=' defines a variable", "write = to assign a field");
    if (defines && !context_.scopes.back().contains(target.text)) {
      if (types[i].is(TypeTag::Nil))
        fail(value.where, "nil has no type of its own", "write, for example, var err: error");
      defineTarget(target, inferred(types[i]));
    } else {
      checkTarget(target);
      if (target.form == Referent::Variable && model_.variables[target.number].isDeadline &&
          (value.form != Form::Constant || value.number != 0))
        fail(value.where, "only time makes a deadline pass", "assign false to start it again");
      if (!spread) convert(value, target.type);
      if (spread && !fits(types[i], target.type)) {
        fail(target.where, fmt::format("cannot assign {} to {}", describe(types[i]), describe(target.type)));
      }
    }
    if (target.type.holdsCopies()) refuseAlias(value, target);
  }
}

void Checker::checkTarget(Expression& target) {
  const std::string name = target.text;
  if (target.form == Form::Identifier && lookUp(name) == nullptr) {
    failUnknownName(target, "write := to define a new variable");
  }
  check(target);
  target.acts = false;
  const AnyForm form = target.form;
  if (form == Referent::Local) {
    if (target.number < ImplicitLocalCount) fail(target.where, fmt::format("cannot assign to '{}'", name));
    model_.locals[target.number].reassigned = true;
    context_.assigned.insert(target.number);
    return;
  }
  if (form == Referent::Variable) return;
  if (form == CopyRead::Field || form == CopyRead::Label || form == CopyRead::Annotation)
    return requireChangeable(target.operands[0]);
  if (form == CopyRead::Owners)
    fail(target.where, "'owners' can only be read", "use addOwner, removeOwner or clearOwners");
  if (form == CopyRead::Generation)
    fail(target.where, "'generation' can only be read", "the server raises it with the spec");
  if (form == CopyRead::Terminating)
    fail(target.where, "'terminating' can only be read", "delete(o) starts a deletion");
  if (form == Referent::Option || form == Referent::Constant)
    fail(target.where, fmt::format("cannot assign to '{}', which is constant", name));
  fail(target.where, "cannot assign to this", "variables, fields, labels and annotations can be assigned");
}

void Checker::checkReturn(Statement& statement) {
  std::vector<Expression>& values = statement.values;
  const std::vector<Type> wanted = context_.results;
  if (values.empty()) return;
  std::vector<Type> given;
  if (values.size() == 1) {
    given = resultsOf(check(values[0]));
  } else {
    for (Expression& value : values) given.push_back(checkValue(value));
  }
  if (given.size() != wanted.size()) {
    std::string hint;
    if (context_.place == CodeContext::Controller) hint = "a reconcile returns only an error: nil, err or Requeue";
    if (context_.place == CodeContext::Actor) hint = "an actor returns nothing";
    fail(statement.where,
         fmt::format("this returns {}, and should return {}", counted(given.size(), "value"), wanted.size()), hint);
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (values.size() == given.size()) {
      convert(values[i], wanted[i]);
    } else if (!fits(given[i], wanted[i])) {
      fail(values[0].where, fmt::format("expected {}, found {}", describe(wanted[i]), describe(given[i])));
    }
  }
  if (context_.function < 0) return;
  const std::vector<Parameter>& parameters = model_.functions[context_.function].parameters;
  for (const Expression& value : values) {
    for (const Expression* variable : aliasedVariables(value)) {
      refuseSharedCopy(*variable);
      for (int i = 0; i < std::ssize(parameters); ++i) {
        if (parameters[i].local == variable->number) functions_[context_.function].returnedParameters.insert(i);
      }
    }
  }
}

std::vector<const Expression*> Checker::aliasedVariables(const Expression& value) const {
  if (!value.type.holdsCopies() && !value.type.is(TypeTag::Tuple)) return {};
  if (value.form == Referent::Local || value.form == Referent::Variable) return {&value};
  const bool passesOn = givesAnOperand(value.form);
  std::vector<const Expression*> variables;
  for (int i = 0; i < std::ssize(value.operands); ++i) {
    if (passesOn || (value.form == Referent::FunctionCall && functions_[value.number].returnedParameters.contains(i))) {
      for (const Expression* variable : aliasedVariables(value.operands[i])) variables.push_back(variable);
    }
  }
  return variables;
}

/// A variable of a controller with one worker, which nobody else can assign to.
bool Checker::isOwnMemory(const Expression& value) const {
  if (value.form != Referent::Variable) return false;
  const std::optional<int> controller = model_.variables[value.number].controller;
  return controller && !model_.agents[*controller].workers.given();
}

void Checker::refuseSharedCopy(const Expression& value) {
  for (const Expression* variable : aliasedVariables(value)) {
    if (variable->form != Referent::Variable) continue;
    fail(variable->where,
         fmt::format("the copy in '{}' cannot be passed on, as others may assign to it meanwhile", variable->text),
         variable->type.is(TypeTag::List) ? "keep the names in it, and not the copies" : "pass its .deepCopy()");
  }
}

void Checker::refuseAlias(const Expression& value, const Expression& target) {
  for (const Expression* variable : aliasedVariables(value)) {
    if (variable->form == target.form && variable->number == target.number) continue;
    fail(variable->where,
         fmt::format("this would give the copy in '{}' a second name, which Go would alias", variable->text),
         variable->type.is(TypeTag::List) ? "use the list where it is, or list again"
                                          : "add .deepCopy() for a separate copy");
  }
}

}  // namespace probate
