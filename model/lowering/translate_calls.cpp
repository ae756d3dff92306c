#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

static_assert(codeOf(Form::Delete) - codeOf(Form::Get) == codeOf(Verb::Delete) - codeOf(Verb::Get),
              "the calls stand in the same order in Form and Verb");

Verb verbOf(Form form) { return static_cast<Verb>(codeOf(Verb::Get) + codeOf(form) - codeOf(Form::Get)); }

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

Call Translator::callOf(Verb verb, int line) {
  return {.verb = verb,
          .line = line,
          .error = builder_->storage().scalar("err", ValueSet::between(0, codeOf(ErrorCode::Failed)))};
}

Value Translator::callApi(const Expression& expression) {
  Call call = callOf(verbOf(expression.form), expression.where.line);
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
  call.object = builder_->storage().copyNamed(fmt::format("read@{}", call.line), call.name, call.kind);
  builder_->emit(call);
  return {.items = {call.object, {call.error}}};
}

Value Translator::callList(const Expression& expression, Call call) {
  call.kind = expression.operands[0].number;
  call.space = builder_->save(scalar(expression.operands[1]), "namespace");
  const std::vector<Value> labels = value(expression.operands[2]).items;
  for (std::size_t i = 0; i < labels.size(); i += 2) {
    const Expr key = builder_->save(labels[i].scalar, "key");
    call.labels.emplace_back(key, builder_->save(labels[i + 1].scalar, "label"));
  }
  useCache(call.verb, call.kind);
  for (const Name name : catalog_.names(call.kind)) {
    const std::string label = fmt::format("listed@{}.{}", call.line, catalog_.object(name).label);
    call.object.items.push_back(builder_->storage().copyNamed(label, name, call.kind));
    call.object.items.back().present = builder_->storage().scalar(label + ".present", ValueSet::boolean());
  }
  builder_->emit(call);
  return {.items = {call.object, {call.error}}};
}

void Translator::prepareJsonPatch(const Expression& expression, Call& call) {
  static_assert(codeOf(Form::AddAtEnd) - codeOf(Form::TestAt) == codeOf(ListEdit::Kind::Add));
  for (const Expression& edit : expression.operands[2].operands) {
    ListEdit& added =
        call.edits.emplace_back(ListEdit{static_cast<ListEdit::Kind>(codeOf(edit.form) - codeOf(Form::TestAt))});
    for (const Expression& operand : edit.operands)
      (operand.type.is(TypeTag::Int) ? added.index : added.finalizer) = builder_->save(scalar(operand), "argument");
    if (edit.form != Form::AddAtEnd) continue;
    failIf(equal(added.finalizer, 0), edit.where, "a finalizer's name is empty");
    allow(call.object.record, expression.operands[0], Part::Finalizer, added.finalizer);
  }
}

void Translator::prepareWrite(const Expression& expression, Call& call) {
  // Others run between here and the call, so its arguments are saved.
  std::vector<Value> arguments =
      operands(call.verb == Verb::JsonPatch ? std::vector(expression.operands.begin(), expression.operands.end() - 1)
                                            : expression.operands);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = builder_->save(arguments[i], expression.operands[i].type, "argument");
  const Expression& object = expression.operands[0];
  call.object = arguments[0];
  call.name = object.type.is(TypeTag::Copy) ? call.object.record.name() : call.object.scalar;
  call.kind = object.type.kind;
  requireObject(call.name, object);
  if (call.verb == Verb::Patch || call.verb == Verb::PatchStatus) {
    call.from = arguments[1].record;
    call.lock = arguments[2].scalar;
    requireObject(call.from.name(), expression.operands[1]);
  } else if (call.verb == Verb::Apply || call.verb == Verb::JsonPatch) {
    call.uid = arguments[1].scalar;
    if (call.verb == Verb::JsonPatch) prepareJsonPatch(expression, call);
  } else if (call.verb == Verb::Delete) {
    call.policy = arguments[1].scalar;
    if (expression.operands[2].given()) call.uid = arguments[2].scalar;
    call.lock = arguments[3].scalar;
    call.force = arguments[4].scalar;
  }
  if (!builder_->reachable()) return;
  for (const Name name : catalog_.namesAmong(call.name.values(), call.kind)) {
    if (call.verb == Verb::Apply && catalog_.kindOf(name).ordersFinalizers) {
      model_.source.fail(expression.where,
                         fmt::format("{} is both applied and given a JSON Patch", catalog_.kindOf(name).name),
                         "the order in which an apply leaves finalizers is not modelled");
    }
    if (call.verb == Verb::Apply) lowered_->needed.allowApply(name, agent_ + 1);
    if (call.verb == Verb::Delete) lowered_->needed.allowDelete(catalog_, name, call.policy.values());
  }
}

}  // namespace probate
