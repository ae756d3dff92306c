// The built-in functions that stand for helpers of client-go and controller-runtime.

#include <fmt/core.h>

#include <utility>

#include "model/lowering/lowered_model.h"
#include "model/lowering/processes.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

void leaveIf(CodeBuilder& builder, Join& join, Expr condition, Expr error) {
  const CodeLabel otherwise = builder.newLabel();
  builder.jumpIf(!condition, otherwise);
  join.arrive({error});
  builder.place(otherwise);
}

}  // namespace

Value Translator::helper(const Expression& expression, Helper which) {
  switch (which) {
    case Helper::RetryOnConflict: return retryOnConflict(expression);
    case Helper::CreateOrUpdate:
    case Helper::CreateOrPatch: return createOrWrite(expression, which);
    case Helper::Start: builder_->assign(lowered_->isWanted[expression.number], 1); return {};
    case Helper::Stop: stop(expression); return {};
    case Helper::Named: return named(expression);
    case Helper::Enqueue: enqueue(expression); return {};
    case Helper::Fresh: break;
  }
  const Store& store = lowered_->plane.store;
  const Expr variable = builder_->storage().scalar("fresh", store.uids(store.freshValues()), TypeTag::Uid);
  builder_->emit(AssignFresh{variable});
  return {variable};
}

Expr Translator::callLiteral(const Expression& call) {
  return builder_->save(body(model_.literals[call.operands.back().number], {TypeTag::Error}).scalar, "err");
}

Value Translator::retryOnConflict(const Expression& call) {
  // Those of client-go's DefaultRetry.
  constexpr int tries = 5;
  Join result(*builder_, {TypeTag::Error});
  for (int done = 1; done <= tries && builder_->reachable(); ++done) {
    const Expr error = callLiteral(call);
    leaveIf(*builder_, result, done == tries ? 1 : differ(error, codeOf(ErrorCode::Conflict)), error);
  }
  return result.finish();
}

Call Translator::callOn(const Expression& helper, const Value& copy, Verb verb) {
  Call made = callOf(verb, helper.where.line);
  made.name = copy.record.name();
  made.kind = helper.operands[0].type.kind;
  made.object = copy;
  if (isWrite(verb)) made.arguments.object = copy.record;
  return made;
}

// C10
Value Translator::createOrWrite(const Expression& call, Helper which) {
  const Expression& argument = call.operands[0];
  const Value copy = builder_->save(value(argument), argument.type, "argument");
  requireObject(copy.record.name(), argument);
  failIf(copy.record[Part::Unnamed], call.where, "a copy is used before create has given it a name");
  Join result(*builder_, {TypeTag::Error});
  const Value reply = read(callOn(call, copy, Verb::Get));
  const Record& found = reply.items[0].record;
  const Expr isAbsent = equal(reply.items[1].scalar, codeOf(ErrorCode::NotFound));
  leaveIf(*builder_, result, nonZero(reply.items[1].scalar) && !isAbsent, reply.items[1].scalar);
  builder_->emit(changesTo(copy, choose(isAbsent, copy.record, found)));
  const Expr refusal = callLiteral(call);
  leaveIf(*builder_, result, nonZero(refusal), refusal);
  leaveIf(*builder_, result, !isAbsent && !differIn(copy.record, found, [](Slot slot) { return slot.isContent(); }), 0);
  const CodeLabel present = builder_->newLabel();
  builder_->jumpIf(!isAbsent, present);
  result.arrive({write(callOn(call, copy, Verb::Create), call.where)});
  builder_->place(present);
  if (which == Helper::CreateOrPatch) {
    patchBothSections(call, copy, found, result);
  } else {
    result.arrive({write(callOn(call, copy, Verb::Update), call.where)});
  }
  return result.finish();
}

void Translator::patchBothSections(const Expression& call, const Value& copy, const Record& found, Join& result) {
  const auto isStatus = [this](Slot slot) { return slot.part == Part::Field && catalog_.fields[slot.key].isStatus(); };
  const auto patchIf = [&](Expr condition, Verb verb) {
    const CodeLabel skipped = builder_->newLabel();
    builder_->jumpIf(!condition, skipped);
    Call patch = callOn(call, copy, verb);
    patch.arguments.from = found;
    const Expr error = write(std::move(patch), call.where);
    leaveIf(*builder_, result, nonZero(error), error);
    builder_->place(skipped);
  };
  const Record wanted = builder_->copyOf(copy.record, call.operands[0].type.kind, "wanted").record;
  patchIf(differIn(wanted, found, [&](Slot slot) { return slot.isContent() && !isStatus(slot); }), Verb::Patch);
  // The reply to that has the server's status in it.
  const Expr statusChanges = differIn(wanted, found, isStatus);
  Record edited = copy.record;
  for (const Slot slot : wanted.slots(Part::Field)) {
    if (isStatus(slot)) edited.set(slot, choose(statusChanges, wanted[slot], edited[slot]));
  }
  builder_->emit(changesTo(copy, edited));
  patchIf(statusChanges, Verb::PatchStatus);
  result.arrive({});
}

/// As with scaling a Deployment to zero and waiting, each replica goes on for a while.
void Translator::stop(const Expression& call) {
  builder_->assign(lowered_->isWanted[call.number], 0);
  builder_->emit(Call{.verb = Verb::Await, .line = call.where.line});
  builder_->emit(Require{!isRunning(*lowered_, call.number)});
}

void Translator::enqueue(const Expression& call) {
  const Expression& argument = call.operands[0];
  const Expr name = scalar(argument);
  const Agent& caller = lowered_->agents[agent_];
  std::vector<Wake> wakes;
  bool isServed = false;
  for (const Agent& agent : lowered_->agents) {
    const int kind = agent.declaration.kind;
    if (agent.process != caller.process || kind == anyKind ||
        (argument.type.kind != anyKind && argument.type.kind != kind))
      continue;
    isServed = true;
    agent.queue->enqueue(wakes, name, 1);
  }
  if (!isServed) {
    model_.sources.fail(
        call.where, fmt::format("no controller in the process '{}' is for this kind", caller.declaration.process.text),
        "a queue is in memory: put both controllers 'in' one process");
  }
  for (const Wake& wake : wakes) builder_->assign(wake.queued, wake.queued || (wake.when && wake.isListening));
}

Value Translator::named(const Expression& call) {
  const std::vector<Value> arguments = operands(call.operands);
  Expr found;
  for (auto item = arguments[0].items.rbegin(); item != arguments[0].items.rend(); ++item) {
    const ObjectInfo& object = catalog_.object(item->scalar.constant());
    const Expr isInSpace =
        call.operands[2].given() ? equal(arguments[2].scalar, catalog_.strings.numberOf(object.space)) : 1;
    found =
        choose(isInSpace && equal(arguments[1].scalar, catalog_.strings.numberOf(object.name)), item->scalar, found);
  }
  return {found};
}

Value Translator::copyTo(const Expression& call, const std::vector<Value>& arguments) {
  requireObject(arguments[0].record.name(), call.operands[0]);
  requireObject(arguments[1].scalar, call.operands[1]);
  const auto kindOf = [this](Expr name) {
    Expr kind;
    for (const Name each : catalog_.namesAmong(name.values()))
      kind = choose(equal(name, each), catalog_.object(each).kind, kind);
    return kind;
  };
  if (call.type.kind == anyKind) {
    failIf(differ(kindOf(arguments[0].record.name()), kindOf(arguments[1].scalar)), call.where,
           "copyTo is given a name of another kind");
  }
  Record contents;
  contents.set(Part::Identity, arguments[1].scalar);
  for (const auto& [slot, value] : arguments[0].record) {
    if (!slot.isContent()) continue;
    contents.set(slot, value);
    if (slot.part == Part::Finalizer || slot.part == Part::Owner || slot.part == Part::Label ||
        slot.part == Part::Annotation)
      allow(contents, call, slot.part, slot.key);
  }
  return builder_->copyOf(contents, call.type.kind, "copy");
}

}  // namespace probate
