#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

/// Part of a variable's name. Lines of different files must not give the same.
std::string lineTag(SourceLine line) {
  return line.isImported() ? fmt::format("{}.{}", line.file, line.number) : std::to_string(line.number);
}

bool canComeFromCall(ErrorCode code) {
  switch (code) {
    case ErrorCode::Requeue:
    case ErrorCode::Terminal: return false;
    case ErrorCode::None:
    case ErrorCode::NotFound:
    case ErrorCode::AlreadyExists:
    case ErrorCode::Conflict:
    case ErrorCode::Invalid:
    case ErrorCode::Forbidden:
    case ErrorCode::Unavailable:
    case ErrorCode::Failed: break;
  }
  return true;
}

Value pack(std::vector<Value> results) { return results.size() == 1 ? results[0] : Value{.items = std::move(results)}; }

}  // namespace

Value Translator::callFunction(const Expression& call) {
  const FunctionDeclaration& function = model_.functions[call.number];
  const std::vector<Value> arguments = operands(call.operands);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    pass(function.parameters[i].local, arguments[i], call.operands[i].where);
  if (builder_ != nullptr) return body(function.body, call.type);
  design_.inlinedLines.insert(function.body[0].where.line);
  return pack(operands(function.body[0].values));
}

Value Translator::passError(const Expression& expression) {
  const Expression& operand = expression.operands[0];
  const Value given = value(operand);
  std::vector<Value> results = operand.type.is(TypeTag::Tuple) ? given.items : std::vector{given};
  const Value error = results.back();
  results.pop_back();

  const CodeLabel succeeded = builder_->newLabel();
  builder_->jumpIf(equal(error.scalar, 0), succeeded);
  const std::vector<Type> types = resultsOf(returns_->type());
  std::vector<Value> returned(types.size());
  const auto last =
      std::find_if(types.rbegin(), types.rend(), [](const Type& type) { return type.is(TypeTag::Error); });
  if (last != types.rend()) returned[types.rend() - last - 1] = error;
  returns_->arrive(pack(returned));
  builder_->place(succeeded);
  return pack(results);
}

Call Translator::callOf(Verb verb, SourceLine line) {
  return {.verb = verb, .line = line, .error = builder_->storage().scalar("err", codesIn(errorTable, canComeFromCall))};
}

Value Translator::callApi(const Expression& expression, Verb verb) {
  Call call = callOf(verb, expression.where.line);
  if (isList(call.verb)) return callList(expression, std::move(call));
  if (isRead(call.verb)) return callGet(expression, std::move(call));
  prepareWrite(expression, call);
  builder_->emit(call);
  return {call.error};
}

void Translator::useCache(Verb verb, int kind) {
  const int process = lowered_->agents[agent_].process;
  if (lowered_->readsCache(process, verb, kind) && builder_->reachable()) lowered_->needed.allowCache(process, kind);
}

Value Translator::callGet(const Expression& expression, Call call) {
  const Expression& name = expression.operands[0];
  call.name = builder_->save(scalar(name), "name");
  call.kind = name.type.kind;
  requireObject(call.name, name);
  return read(std::move(call));
}

Value Translator::read(Call call) {
  for (const Name each : catalog_.namesAmong(call.name.values(), call.kind))
    useCache(call.verb, catalog_.object(each).kind);
  call.object = builder_->storage().copyNamed(fmt::format("read@{}", lineTag(call.line)), call.name, call.kind);
  builder_->emit(call);
  return {.items = {call.object, {call.error}}};
}

Value Translator::callList(const Expression& expression, Call call) {
  call.kind = expression.operands[0].number;
  call.arguments.space = builder_->save(scalar(expression.operands[1]), "namespace");
  const std::vector<Value> labels = value(expression.operands[2]).items;
  for (std::size_t i = 0; i < labels.size(); i += 2) {
    const Expr key = builder_->save(labels[i].scalar, "key");
    call.arguments.labels.emplace_back(key, builder_->save(labels[i + 1].scalar, "label"));
  }
  useCache(call.verb, call.kind);
  const std::string listed = fmt::format("listed@{}.", lineTag(call.line));
  Storage& storage = builder_->storage();
  std::vector<Name> names = catalog_.names(call.kind);
  if (lowered_->canShuffle(agent_, call.verb, call.kind)) {
    call.object = storage.variable(listed + "shuffled", listOf(copyOf(call.kind)));
    for (const Name name : names) {
      call.places.push_back(storage.scalar(listed + catalog_.labelOf(name) + ".place",
                                           ValueSet::between(0, static_cast<int>(names.size()) - 1)));
    }
    names.clear();
  } else if (!lowered_->readsCache(lowered_->agents[agent_].process, call.verb, call.kind)) {
    names = catalog_.namesAsListed(call.kind);
  }
  for (const Name name : names) {
    const QualifiedName label = listed + catalog_.labelOf(name);
    call.object.items.push_back(storage.copyNamed(label, name, call.kind));
    call.object.items.back().present = storage.scalar(label + ".present", ValueSet::boolean());
  }
  builder_->emit(call);
  return {.items = {call.object, {call.error}}};
}

void Translator::prepareJsonPatch(const Expression& expression, Call& call) {
  for (const Expression& edit : expression.operands[2].operands) {
    ListEdit& added = call.arguments.edits.emplace_back(ListEdit{std::get<ListOperation>(edit.form)});
    for (const Expression& operand : edit.operands)
      (operand.type.is(TypeTag::Int) ? added.index : added.finalizer) = builder_->save(scalar(operand), "argument");
    if (added.kind != ListOperation::Add) continue;
    failIf(equal(added.finalizer, 0), edit.where, "a finalizer's name is empty");
    allow(call.object.record, expression.operands[0], Part::Finalizer, added.finalizer);
  }
}

void Translator::passOption(CallOption option, const Expression& given, const Value& value, Arguments& arguments) {
  switch (option) {
    case CallOption::From:
      arguments.from = value.record;
      requireObject(value.record.name(), given);
      break;
    case CallOption::Lock: arguments.lock = value.scalar; break;
    case CallOption::Uid:
      if (given.given()) arguments.uid = value.scalar;
      break;
    case CallOption::Policy: arguments.policy = value.scalar; break;
    case CallOption::Force: arguments.force = value.scalar; break;
  }
}

void Translator::prepareWrite(const Expression& expression, Call& call) {
  const CallInfo& info = rowOf(callTable, call.verb);
  const bool isJsonPatch = info.method == ApiMethod::JsonPatch;
  // Others run between here and the call, so its arguments are saved.
  std::vector<Value> arguments = operands(
      isJsonPatch ? std::vector(expression.operands.begin(), expression.operands.end() - 1) : expression.operands);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = builder_->save(arguments[i], expression.operands[i].type, "argument");
  const Expression& object = expression.operands[0];
  call.object = arguments[0];
  call.name = object.type.is(TypeTag::Copy) ? call.object.record.name() : call.object.scalar;
  call.kind = object.type.kind;
  requireObject(call.name, object);
  call.arguments.object = call.object.record;
  for (std::size_t i = 1; i < arguments.size(); ++i)
    passOption(info.options.at(i - 1).value(), expression.operands[i], arguments[i], call.arguments);
  if (isJsonPatch) prepareJsonPatch(expression, call);
  if (!builder_->reachable()) return;
  if (info.method == ApiMethod::Delete && lowered_->plane.faults.allows(Fault::Races) &&
      !lowered_->agents[agent_].declaration.isReliable)
    call.arguments.isUnderWay = builder_->storage().scalar("deleting", ValueSet::boolean());
  for (const Name name : catalog_.namesAmong(call.name.values(), call.kind)) {
    if (info.method == ApiMethod::Apply && catalog_.kindOf(name).ordersFinalizers) {
      model_.sources.fail(expression.where,
                          fmt::format("{} is both applied and given a JSON Patch", catalog_.kindOf(name).name),
                          "the order in which an apply leaves finalizers is not modelled");
    }
    if (info.method == ApiMethod::Apply) lowered_->needed.allowApply(name, agent_ + 1);
    if (info.method == ApiMethod::Delete) lowered_->needed.allowDelete(catalog_, name, call.arguments.policy.values());
  }
}

}  // namespace probate
