#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/language/checker.h"

namespace probate {
namespace {

std::vector<TypeTag> parametersOf(ListOperation operation) {
  switch (operation) {
    case ListOperation::Test: return {TypeTag::Int, TypeTag::String};
    case ListOperation::Remove: return {TypeTag::Int};
    case ListOperation::Add: return {TypeTag::String};
    case ListOperation::TestAll: break;
  }
  return {};
}

}  // namespace

void Checker::mark(int kind, bool KindDeclaration::*flag) {
  for (int each = 0; each < std::ssize(model_.kinds); ++each) {
    if (kind == anyKind || kind == each) model_.kinds[each].*flag = true;
  }
}

void Checker::checkLiteral(Expression& literal) {
  if (literal.form != Form::FunctionLiteral)
    fail(literal.where, "expected a function literal", "write func() error { ... }");
  checkInnerFunction(model_.literals[literal.number], {{TypeTag::Error}});
}

Type Checker::checkHelper(Expression& call, Helper helper) {
  std::vector<Expression>& arguments = call.operands;
  switch (helper) {
    case Helper::RetryOnConflict:
      note(Effect::Statement, call.where, "call retryOnConflict");
      arrangeArguments(call, 1);
      checkLiteral(arguments[0]);
      return {TypeTag::Error};
    case Helper::Start:
    case Helper::Stop:
      note(Effect::ProcessControl, call.where, call.text + " a process");
      note(helper == Helper::Stop ? Effect::Step : Effect::Statement, call.where, call.text + " a process");
      model_.processes[checkProcessArgument(call)].isStartedOrStopped = true;
      return {};
    case Helper::CreateOrUpdate:
    case Helper::CreateOrPatch:
      note(Effect::Step, call.where, "call " + call.text);
      note(Effect::ServerStep, call.where, "call " + call.text);
      arrangeArguments(call, 2);
      checkObjectValue(arguments[0]);
      if (arguments[0].type.is(TypeTag::Ref))
        fail(arguments[0].where, call.text + " takes a copy, not a name",
             "write o := new(name), and change o in the function");
      refuseSharedCopy(arguments[0]);
      checkLiteral(arguments[1]);
      return {TypeTag::Error};
    case Helper::Enqueue:
      note(Effect::Enqueue, call.where, "call enqueue");
      note(Effect::Statement, call.where, "call enqueue");
      arrangeArguments(call, 1);
      convert(arguments[0], refTo(checkObjectValue(arguments[0])));
      return {};
    case Helper::Fresh:
      note(Effect::Choice, call.where, "take a fresh value");
      arrangeArguments(call, 0);
      model_.usesFresh = true;
      return {TypeTag::Uid};
    case Helper::Named:
      arrangeArguments(call, 2, {"namespace"});
      checkKindName(arguments[0], R"(named(Cluster, o.labels["cluster"]))");
      checkAs(arguments[1], TypeTag::String);
      if (arguments[2].given()) checkAs(arguments[2], TypeTag::String);
      model_.readsNames = true;
      return refTo(arguments[0].number);
  }
  throw InternalError("no rule checks " + call.text);
}

void Checker::checkListEdit(Expression& edit) {
  const std::optional<ListOperation> operation = keyNamed(listOperationTable, edit.text);
  if (edit.form != Form::Call || !operation)
    fail(edit.where, "expected an operation of a JSON Patch",
         "they are test(index, finalizer), testAll(), remove(index) and add(finalizer)");
  const std::vector<TypeTag> parameters = parametersOf(*operation);
  arrangeArguments(edit, parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) checkAs(edit.operands[i], parameters[i]);
  edit.form = *operation;
}

Type Checker::checkJsonPatch(Expression& call) {
  std::vector<Expression>& arguments = call.operands;
  const auto positional =
      std::count_if(arguments.begin(), arguments.end(), [](const Expression& each) { return each.label.text.empty(); });
  if (positional < 2)
    fail(call.where, "jsonPatch takes a copy and some operations", "write jsonPatch(o, test(i, f), remove(i))");
  arrangeArguments(call, positional, {"uid"});
  const int kind = checkObjectValue(arguments[0]);
  if (arguments[0].type.is(TypeTag::Ref))
    fail(arguments[0].where, "jsonPatch takes a copy, not a name", "get(name) reads one");
  if (kind != anyKind && model_.kinds[kind].external)
    fail(arguments[0].where, model_.kinds[kind].name.text + " is external, so it takes no JSON Patch");
  refuseSharedCopy(arguments[0]);
  mark(kind, &KindDeclaration::isJsonPatched);
  Expression edits{.form = Form::List, .operands = {arguments.begin() + 1, arguments.end() - 1}};
  for (Expression& edit : edits.operands) checkListEdit(edit);
  if (arguments.back().given()) checkAs(arguments.back(), TypeTag::Uid);
  arguments = {arguments.front(), arguments.back(), edits};
  return {TypeTag::Error};
}

}  // namespace probate
