#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/lowering/lowered_model.h"
#include "model/lowering/reads.h"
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
    case ErrorCode::RequeueAfter:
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

}  // namespace

Value Translator::callFunction(const Expression& call) {
  const FunctionDeclaration& function = model_.functions[call.number];
  const std::vector<Value> arguments = operands(call.operands);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    pass(function.parameters[i].local, arguments[i], call.operands[i].where);
  if (builder_ != nullptr) return body(function.body, call.type, function.namedResults);
  design_.inlinedLines.insert(function.body[0].where.line);
  return packed(operands(function.body[0].values));
}

Value Translator::passError(const Expression& expression) {
  const Expression& operand = expression.operands[0];
  const Value given = value(operand);
  std::vector<Value> results = operand.type.is(TypeTag::Tuple) ? given.items : std::vector{given};
  const Value error = results.back();
  results.pop_back();

  const CodeLabel succeeded = builder_->newLabel();
  builder_->jumpIf(equal(error.scalar, 0), succeeded);
  const std::vector<Type> types = resultsOf(frame_->returns.type());
  std::vector<Value> returned(types.size());
  const auto last =
      std::find_if(types.rbegin(), types.rend(), [](const Type& type) { return type.is(TypeTag::Error); });
  if (last != types.rend()) returned[types.rend() - last - 1] = error;
  frame_->returns.arrive(packed(returned));
  builder_->place(succeeded);
  return packed(results);
}

Call Translator::callOf(Verb verb, SourceLine line) {
  return {.verb = verb, .line = line, .error = builder_->storage().scalar("err", codesIn(errorTable, canComeFromCall))};
}

Value Translator::callApi(const Expression& expression, Verb verb) {
  Call call = callOf(verb, expression.where.line);
  if (isList(call.verb)) return callList(expression, std::move(call));
  if (isRead(call.verb)) return callGet(expression, std::move(call));
  return callWrite(expression, std::move(call));
}

void Translator::useCache(Verb verb, int kind) {
  const int process = lowered_->agents[agent_].process;
  if (lowered_->readsCache(process, verb, kind) && builder_->reachable())
    lowered_->needed.allowCache(lowered_->cachesOf(process, verb), kind);
}

/// A mapping function runs as a part of the step in which a cache takes its event (C16).
void Translator::readAtOnce(const Call& call) {
  const int process = lowered_->agents[agent_].process;
  const std::vector<Name> names =
      isList(call.verb) ? catalog_.names(call.kind) : catalog_.namesAmong(call.name.values(), call.kind);
  for (const Name name : names) {
    const int kind = catalog_.object(name).kind;
    if (!lowered_->readsCache(process, call.verb, kind)) {
      model_.sources.fail({call.line, 1},
                          fmt::format("a mapping can read only a cache, and {} has none", catalog_.kinds[kind].name));
    }
    // The cache is there when the code is translated again.
    if (!lowered_->vocabulary.caches().contains({lowered_->cachesOf(process, call.verb), kind})) return;
  }
  AssignAll assignments;
  Reply reply = isList(call.verb) ? replyToList(*lowered_, process, call) : Reply{};
  for (const Value& item : call.object.items) {
    const Value found = listedPart(*lowered_, process, call, item.record.name().constant(), reply.succeeded());
    assignments.emplace_back(item.present, found.present);
    for (const auto& [slot, variable] : item.homes[0].variables) assignments.emplace_back(variable, found.record[slot]);
  }
  for (const Name name : isList(call.verb) ? std::vector<Name>() : names) {
    const Reply one = replyToGet(*lowered_, process, call.verb, name);
    reply = {choose(equal(call.name, name), one.error, reply.error),
             choose(equal(call.name, name), one.object, reply.object)};
  }
  for (const Value::Home& home : call.object.homes) {
    for (const auto& [slot, variable] : home.variables) assignments.emplace_back(variable, reply.object[slot]);
  }
  assignments.emplace_back(call.error, reply.error);
  builder_->emit(std::move(assignments));
}

Value Translator::emitRead(const Call& call) {
  if (inMapping_) {
    readAtOnce(call);
  } else {
    builder_->emit(call);
  }
  return {.items = {call.object, {call.error}}};
}

Value Translator::callGet(const Expression& expression, Call call) {
  const Expression& name = expression.operands[0];
  call.name = builder_->save(scalar(name), "name", TypeTag::Ref);
  call.kind = name.type.kind;
  requireObject(call.name, name);
  return read(std::move(call));
}

Value Translator::read(Call call) {
  for (const Name each : catalog_.namesAmong(call.name.values(), call.kind))
    useCache(call.verb, catalog_.object(each).kind);
  call.object = builder_->storage().copyNamed(fmt::format("read@{}", lineTag(call.line)), call.name, call.kind);
  return emitRead(call);
}

Value Translator::callList(const Expression& expression, Call call) {
  call.kind = expression.operands[0].number;
  call.arguments.space = builder_->save(scalar(expression.operands[1]), "namespace");
  const std::vector<Value> labels = value(expression.operands[2]).items;
  for (std::size_t i = 0; i < labels.size(); i += 2) {
    const Expr key = builder_->save(labels[i].scalar, "key");
    call.arguments.labels.emplace_back(key, builder_->save(labels[i + 1].scalar, "label", TypeTag::String));
  }
  useCache(call.verb, call.kind);
  const std::string listed = fmt::format("listed@{}.", lineTag(call.line));
  Storage& storage = builder_->storage();
  std::vector<Name> names = catalog_.names(call.kind);
  if (!inMapping_ && lowered_->canShuffle(agent_, call.verb, call.kind)) {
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
  return emitRead(call);
}

}  // namespace probate
