// Calls. Start at `checkCall`, which looks for a name among the model's functions, then the API calls, and then the
// built-in functions. `arrangeArguments` puts named arguments in the order of the signature, with Omitted for those
// left out, so the lowering finds each by its position.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/language/checker.h"
#include "model/language/go_habits.h"

namespace probate {
namespace {

using FunctionForm = std::variant<BuiltIn, Helper, Quantifier, StepPredicate>;

const std::map<std::string, FunctionForm>& builtInFunctions() {
  static const std::map<std::string, FunctionForm> functions = {{"retryOnConflict", Helper::RetryOnConflict},
                                                                {"createOrUpdate", Helper::CreateOrUpdate},
                                                                {"createOrPatch", Helper::CreateOrPatch},
                                                                {"start", Helper::Start},
                                                                {"stop", Helper::Stop},
                                                                {"running", BuiltIn::Running},
                                                                {"append", BuiltIn::Append},
                                                                {"deepEqual", BuiltIn::DeepEqual},
                                                                {"string", BuiltIn::UidText},
                                                                {"RequeueAfter", BuiltIn::TimerFor},
                                                                {"enqueue", Helper::Enqueue},
                                                                {"fresh", Helper::Fresh},
                                                                {"named", Helper::Named},
                                                                {"new", BuiltIn::New},
                                                                {"ignoreNotFound", BuiltIn::IgnoreNotFound},
                                                                {"oneOf", BuiltIn::OneOf},
                                                                {"len", BuiltIn::Len},
                                                                {"all", Quantifier::All},
                                                                {"any", Quantifier::Any},
                                                                {"count", Quantifier::Count},
                                                                {"old", StepPredicate::Old},
                                                                {"by", StepPredicate::By},
                                                                {"created", StepPredicate::Created},
                                                                {"deleted", StepPredicate::Deleted},
                                                                {"gone", StepPredicate::Gone}};
  return functions;
}

Type optionType(CallOption option, int kind) {
  switch (option) {
    case CallOption::From: return copyOf(kind);
    case CallOption::Uid: return {TypeTag::Uid};
    case CallOption::Policy: return {TypeTag::Policy};
    case CallOption::Lock:
    case CallOption::Strategic:
    case CallOption::Force: break;
  }
  return {TypeTag::Bool};
}

Type withError(const Type& value) { return resultType({value, {TypeTag::Error}}); }

}  // namespace

void Checker::arrangeArguments(Expression& call, std::size_t positional, const std::vector<std::string>& named) {
  std::vector<Expression> unnamed;
  std::vector<Expression> options(named.size());
  for (Expression& argument : call.operands) {
    if (argument.form == Form::Identifier && argument.text == "ctx" && lookUp("ctx") == nullptr)
      failUnknownName(argument);
    const Word label = argument.label;
    if (label.text.empty()) {
      unnamed.push_back(std::move(argument));
      continue;
    }
    const std::size_t place = std::find(named.begin(), named.end(), label.text) - named.begin();
    if (place == named.size()) {
      fail(label.where, fmt::format("{} has no argument named '{}'", call.text, label.text),
           suggest(label.text, named, "it takes"));
    }
    if (options[place].given()) fail(label.where, fmt::format("'{}' is given twice", label.text));
    options[place] = std::move(argument);
  }
  if (unnamed.size() != positional) {
    fail(call.where,
         fmt::format("{} takes {}, and is given {}", call.text, counted(positional, "argument"), unnamed.size()),
         named.empty() ? "" : fmt::format("any others are given by name: {}: ...", join(named, ": ..., ")));
  }
  call.operands = std::move(unnamed);
  for (Expression& option : options) call.operands.push_back(std::move(option));
}

Type Checker::checkCall(Expression& call) {
  const auto declared = globals_.find(call.text);
  if (declared != globals_.end() && declared->second.form == Referent::FunctionCall) {
    return checkFunctionCall(call, declared->second.index);
  }
  if (const std::optional<Verb> verb = keyNamed(verbTable, call.text); verb && findCall(*verb) != nullptr)
    return checkApiCall(call, *findCall(*verb));
  const auto builtIn = builtInFunctions().find(call.text);
  if (builtIn == builtInFunctions().end()) {
    std::vector<std::string> known;
    for (const auto& entry : builtInFunctions()) known.push_back(entry.first);
    for (const CallInfo& each : callTable) known.emplace_back(nameOf(each.key));
    std::sort(known.begin(), known.end());
    for (const FunctionDeclaration& function : model_.functions) known.push_back(function.name.text);
    const std::string habit = goHabitHint(call.text);
    fail(call.where, fmt::format("unknown function '{}'", call.text),
         habit.empty() ? didYouMean(call.text, known) : habit);
  }
  std::visit([&](auto form) { call.form = form; }, builtIn->second);
  return std::visit(Overloaded{[&](BuiltIn function) { return checkBuiltIn(call, function); },
                               [&](Helper helper) { return checkHelper(call, helper); },
                               [&](Quantifier quantifier) { return checkQuantifier(call, quantifier); },
                               [&](StepPredicate predicate) { return checkStepPredicate(call, predicate); }},
                    builtIn->second);
}

Type Checker::checkBuiltIn(Expression& call, BuiltIn function) {
  switch (function) {
    case BuiltIn::New:
    case BuiltIn::NewGenerated: return checkNew(call);
    case BuiltIn::Append: return checkAppend(call);
    case BuiltIn::DeepEqual: return checkDeepEqual(call);
    case BuiltIn::TimerFor: return checkTimer(call);
    case BuiltIn::Running:
      note(Effect::LiveRead, call.where, "ask whether a process is running");
      checkProcessArgument(call);
      return {TypeTag::Bool};
    case BuiltIn::UidText:
      arrangeArguments(call, 1);
      checkAs(call.operands[0], TypeTag::Uid);
      model_.usesUidTexts = true;
      return {TypeTag::String};
    case BuiltIn::IgnoreNotFound:
      arrangeArguments(call, 1);
      checkAs(call.operands[0], TypeTag::Error);
      return {TypeTag::Error};
    case BuiltIn::OneOf:
      arrangeArguments(call, std::max<std::size_t>(call.operands.size(), 1));
      note(Effect::Choice, call.where, "choose with oneOf");
      return checkAlternatives(call, 0);
    case BuiltIn::Len:
      arrangeArguments(call, 1);
      checkList(call.operands[0]);
      return {TypeTag::Int};
  }
  throw InternalError("no rule checks " + call.text);
}

Type Checker::checkNew(Expression& call) {
  arrangeArguments(call, 1);
  const Symbol* symbol = call.operands[0].form == Form::Identifier ? lookUp(call.operands[0].text) : nullptr;
  if (symbol != nullptr && symbol->form == Referent::KindNames) {
    fail(call.operands[0].where, "new takes an object's name, not a kind",
         "declare the object as 'absent', and name it here");
  }
  if (symbol != nullptr && symbol->form == Referent::Object && model_.objects[symbol->index].count.given()) {
    if (!model_.objects[symbol->index].isGenerated) {
      fail(call.operands[0].where, "new takes one name, and this is an array",
           "take one with [i], or declare the array as 'generated' to let the server choose");
    }
    note(Effect::Statement, call.where, "make a copy with a generated name");
    call.form = BuiltIn::NewGenerated;
    call.number = symbol->index;
    call.operands.clear();
    return copyOf(model_.objects[call.number].kind);
  }
  const int kind = checkObjectValue(call.operands[0]);
  convert(call.operands[0], refTo(kind));
  return copyOf(kind);
}

Type Checker::checkTimer(Expression& call) {
  const Symbol* symbol =
      call.operands.size() == 1 && call.operands[0].form == Form::Identifier ? lookUp(call.operands[0].text) : nullptr;
  if (symbol == nullptr || symbol->form != Referent::Variable || !model_.variables[symbol->index].isDeadline) {
    fail(call.where, "RequeueAfter(...) takes the name of a deadline",
         "a model has no durations: to poll, write 'return RequeueAfter'; or declare 'deadline expiry'");
  }
  check(call.operands[0]);
  call.number = symbol->index;
  model_.usesTimers = true;
  return {TypeTag::Error};
}

Type Checker::checkFunctionCall(Expression& call, int function) {
  const FunctionDeclaration& declared = model_.functions[function];
  call.form = Referent::FunctionCall;
  call.number = function;
  arrangeArguments(call, declared.parameters.size());
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    const Type wanted = model_.locals[declared.parameters[i].local].type;
    checkAs(call.operands[i], wanted);
  }
  checkFunction(function, call.where);
  if (functions_[function].effects.contains(Effect::Statement) || functions_[function].effects.contains(Effect::Step)) {
    for (const Expression& argument : call.operands) refuseSharedCopy(argument);
  }
  noteCall(call, functions_[function].effects);
  return resultType(declared.results);
}

Type Checker::checkApiCall(Expression& call, const CallInfo& info) {
  call.form = info.key;
  note(Effect::Step, call.where, "call " + call.text);
  if (!info.usesCache) note(Effect::ServerStep, call.where, "call " + call.text);
  switch (info.method) {
    case ApiMethod::Get: return checkGetCall(call);
    case ApiMethod::List: return checkListCall(call);
    case ApiMethod::JsonPatch: return checkJsonPatch(call);
    case ApiMethod::Create:
    case ApiMethod::Update:
    case ApiMethod::MergePatch:
    case ApiMethod::Apply:
    case ApiMethod::Delete: break;
  }
  return checkWriteCall(call, info);
}

Type Checker::checkGetCall(Expression& call) {
  arrangeArguments(call, 1);
  const int kind = checkObjectValue(call.operands[0]);
  convert(call.operands[0], refTo(kind));
  if (readsMetadataOnly(std::get<Verb>(call.form))) mark(kind, &KindDeclaration::isReadAsMetadata);
  return withError(copyOf(kind));
}

Type Checker::checkWriteCall(Expression& call, const CallInfo& info) {
  std::vector<std::string> named;
  for (const std::optional<CallOption> option : info.options) {
    if (option) named.emplace_back(rowOf(callOptionTable, *option).name);
  }
  if (call.operands.size() == 2 && info.method == ApiMethod::Delete && namesMap(call.operands[0]))
    fail(call.where, "delete removes an object, not a key", R"(write o.labels["k"] = "")");
  arrangeArguments(call, 1, named);

  Expression& object = call.operands[0];
  const int kind = checkObjectValue(object);
  if (object.type.is(TypeTag::Ref) && info.method != ApiMethod::Delete) {
    fail(object.where, fmt::format("{} takes a copy, not a name", call.text),
         "new(name) makes an empty copy, and get(name) reads one");
  }
  for (std::size_t i = 0; i < named.size(); ++i) {
    const CallOption option = info.options.at(i).value();
    Expression& argument = call.operands[i + 1];
    if (!argument.given()) {
      if (option != CallOption::From) continue;
      fail(call.where, fmt::format("{} needs the copy that the change started from", call.text),
           fmt::format("write 'before := o.deepCopy()', change o, then {}(o, from: before)", call.text));
    }
    checkAs(argument, optionType(option, kind));
    if (option == CallOption::Lock && object.type.is(TypeTag::Ref) &&
        (argument.form != Form::Constant || argument.number != 0)) {
      fail(argument.where, "'lock' checks the version of a copy, and this deletes by name",
           "pass the copy that was read");
    }
  }
  for (const Expression& argument : call.operands) refuseSharedCopy(argument);
  return {TypeTag::Error};
}

void Checker::checkKindName(Expression& name, const std::string& example) {
  if (name.form != Form::Identifier) fail(name.where, "expected a kind, as in " + example);
  name.number = findKind({name.text, name.where});
  name.form = Referent::KindNames;
  name.type = listOf(refTo(name.number));
}

Type Checker::checkListCall(Expression& call) {
  arrangeArguments(call, 1, {"namespace", "labels"});
  Expression& kindName = call.operands[0];
  checkKindName(kindName, "list(Secret)");
  if (readsMetadataOnly(std::get<Verb>(call.form))) mark(kindName.number, &KindDeclaration::isReadAsMetadata);
  if (call.operands[1].given()) checkAs(call.operands[1], TypeTag::String);
  Expression& labels = call.operands[2];
  if (labels.given() && labels.form != Form::Map) fail(labels.where, R"(expected labels, as in {"key": "value"})");
  for (Expression& keyOrValue : labels.operands) {
    checkAs(keyOrValue, TypeTag::String);
    labels.acts = labels.acts || keyOrValue.acts;
  }
  return withError(listOf(copyOf(kindName.number)));
}

Type Checker::checkQuantifier(Expression& call, Quantifier quantifier) {
  if (call.operands.size() != 2 || call.operands[0].form != Operator::In ||
      call.operands[0].operands[0].form != Form::Identifier) {
    fail(call.where, fmt::format("{0} is written {0}(x in LIST, COND)", call.text));
  }
  arrangeArguments(call, 2);
  std::vector<Expression> binding = std::move(call.operands[0].operands);
  call.operands[0] = std::move(binding[1]);
  const Type element = checkList(call.operands[0]);
  context_.scopes.emplace_back();
  call.number = defineLocal({binding[0].text, binding[0].where}, element);
  if (effectsOf([&] { checkAs(call.operands[1], TypeTag::Bool); }).contains(Effect::Step) &&
      !isOwnMemory(call.operands[0]))
    refuseSharedCopy(call.operands[0]);
  context_.scopes.pop_back();
  switch (quantifier) {
    case Quantifier::Count: return {TypeTag::Int};
    case Quantifier::All:
    case Quantifier::Any: break;
  }
  return {TypeTag::Bool};
}

Type Checker::checkStepPredicate(Expression& call, StepPredicate predicate) {
  note(Effect::StepPredicate, call.where, fmt::format("use {}(...)", call.text));
  arrangeArguments(call, 1);
  switch (predicate) {
    case StepPredicate::Old: return checkOld(call);
    case StepPredicate::By: return checkBy(call);
    case StepPredicate::Created:
    case StepPredicate::Deleted:
    case StepPredicate::Gone: break;
  }
  checkObjectValue(call.operands[0]);
  convert(call.operands[0], refTo(anyKind));
  return {TypeTag::Bool};
}

Type Checker::checkOld(Expression& call) {
  Expression& operand = call.operands[0];
  const Effects effects = effectsOf([&] { checkValue(operand); });
  if (const auto nested = effects.find(Effect::StepPredicate); nested != effects.end()) {
    fail(nested->second.where, "old(...) looks at a state, so it cannot " + nested->second.what);
  }
  const Type& one = operand.type.is(TypeTag::List) ? operand.type.elements[0] : operand.type;
  if (one.isObject() && effects.empty()) {
    fail(operand.where, "a name is the same before and after a step", "put the whole read inside: old(db.exists)");
  }
  return operand.type;
}

Type Checker::checkBy(Expression& call) {
  const Expression& operand = call.operands[0];
  const auto agent = agents_.find(operand.text);
  if (operand.form != Form::Identifier || agent == agents_.end()) {
    std::vector<std::string> known;
    for (const auto& entry : agents_) known.push_back(entry.first);
    fail(operand.where, "expected a controller, an actor or gc", suggest(operand.text, known, "the model has"));
  }
  call.number = agent->second.index;
  call.operands.clear();
  return {TypeTag::Bool};
}

}  // namespace probate
