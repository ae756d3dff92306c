#include <fmt/core.h>

#include <utility>

#include "model/kubernetes/metadata.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

Part partOf(Form form) { return form == Form::Label ? Part::Label : Part::Annotation; }

}  // namespace

void Translator::requireObject(Expr name, const Expression& expression) {
  // Outside code, reading through nil gives zero values, like reading an absent object.
  if (builder_ != nullptr) failIf(equal(name, 0), expression.where, "nil is used as an object");
}

Value Translator::readName(const Expression& expression) {
  const Expression& operand = expression.operands[0];
  const Value object = value(operand);
  if (expression.form == Form::NameOf) {
    requireObject(object.record.name(), operand);
    return {object.record.name()};
  }
  const Expr name = object.scalar;
  if (expression.form != Form::OfKind) requireObject(name, operand);
  Value result;
  if (expression.form == Form::New) {
    result.record.set(Part::Identity, name);
    return builder_ != nullptr ? builder_->copyOf(result.record, operand.type.kind, "new") : result;
  }
  for (const Name each :
       catalog_.namesAmong(name.values(), expression.form == Form::OfKind ? expression.type.kind : operand.type.kind)) {
    Value read{each};
    if (expression.form == Form::Index) read = {catalog_.object(each).index};
    if (expression.form == Form::Namespace) read = {catalog_.strings.numberOf(catalog_.object(each).space)};
    if (expression.form == Form::NameText) read = {catalog_.strings.numberOf(catalog_.object(each).name)};
    if (expression.form == Form::LiveState) read = {.record = lowered_->plane.server.get(each).object};
    result = choose(equal(name, each), read, result);
  }
  if (expression.form == Form::OfKind && builder_ != nullptr) {
    failIf(differ(result.scalar, name), expression.where,
           "a name of another kind is used as a " + catalog_.kinds[expression.type.kind].name);
  }
  return result;
}

Value Translator::readCopy(const Expression& expression) {
  const std::vector<Value> values = operands(expression.operands);
  const Record& object = values[0].record;
  const Value& argument = values.back();
  if (expression.form != Form::Exists && expression.operands[0].form != Form::LiveState)
    requireObject(object.name(), expression.operands[0]);
  switch (expression.form) {
    case Form::Exists: return {object.exists()};
    case Form::Terminating: return {object.terminating()};
    case Form::Uid: return {object.uid()};
    case Form::Generation: return {object[Part::Generation]};
    case Form::FinalizerIndex:
      return {choose(keyed(object, Part::Finalizer, argument.scalar),
                     keyed(object, Part::FinalizerPlace, argument.scalar), -1)};
    case Form::Controller: return {controllerOf(object)};
    case Form::HasOwners: return {hasAny(object, Part::Owner)};
    case Form::Field: return {object[{Part::Field, expression.number}]};
    case Form::HasFinalizer: return {keyed(object, Part::Finalizer, argument.scalar)};
    case Form::DeepCopy:
      return builder_ != nullptr ? builder_->copyOf(object, expression.type.kind, "copy") : values[0];
    case Form::OwnedBy: break;
    default: return {keyed(object, partOf(expression.form), argument.scalar)};
  }
  if (!expression.operands[1].type.is(TypeTag::Copy)) return {refersToName(object, argument.scalar)};
  requireObject(argument.record.name(), expression.operands[1]);
  Expr owned;
  for (const Name owner : catalog_.namesAmong(argument.record.name().values()))
    owned = owned || refersTo(object, owner, argument.record.uid());
  return {owned};
}

void Translator::allow(const Record& copy, const Expression& receiver, Part part, Expr key) {
  if (!builder_->reachable()) return;
  for (const Name name : catalog_.namesAmong(copy.name().values(), receiver.type.kind)) {
    for (const int each : key.values().values()) {
      if (each != 0) lowered_->needed.allow(name, part, each);
    }
  }
}

Value Translator::changeCopy(const Expression& expression) {
  const Expression& receiver = expression.operands[0];
  std::vector<Value> arguments = operands(expression.operands);
  if (arguments[0].isView()) arguments[0] = builder_->save(arguments[0], receiver.type);
  const Value& copy = arguments[0];
  const Expr argument = arguments.back().scalar;
  requireObject(copy.record.name(), receiver);
  Record edited = copy.record;
  Expr error;
  switch (expression.form) {
    case Form::AddFinalizer:
      failIf(equal(argument, 0), expression.where, "a finalizer's name is empty");
      allow(edited, receiver, Part::Finalizer, argument);
      setKeyed(edited, Part::Finalizer, argument, 1);
      break;
    case Form::RemoveFinalizer: setKeyed(edited, Part::Finalizer, argument, 0); break;
    case Form::ClearFinalizers: clear(edited, Part::Finalizer); break;
    case Form::RemoveOwner: removeOwner(edited, argument); break;
    case Form::ClearOwners: clear(edited, Part::Owner); break;
    default: error = addOwner(expression, arguments, edited);
  }
  const Expr result =
      builder_->save(expression.form == Form::SetController ? error : differ(edited, copy.record), expression.text);
  builder_->emit(changesTo(copy, edited));
  return {result};
}

Expr Translator::addOwner(const Expression& call, const std::vector<Value>& arguments, Record& object) {
  const Record& owner = arguments[1].record;
  const std::string& ownerText = call.operands[1].text;
  failIf(!owner.exists(), call.where, fmt::format("'{}' is made an owner, but has no UID", ownerText));
  allow(object, call.operands[0], Part::Owner, owner.name());
  if (call.form == Form::AddOwner) {
    upsertOwner(object, {owner.name(), owner.uid(), arguments[2].scalar, arguments[3].scalar});
    return {};
  }
  const Expr refused = refusesController(catalog_, object, owner.name());
  if (agent_ == noAgent)
    builder_->emit(Fact{.kind = Fact::Kind::RefusedController, .when = refused, .line = call.where.line});
  upsertOwner(object, {choose(refused, 0, owner.name()), owner.uid(), 1, 1});
  return choose(refused, codeOf(ErrorCode::Failed), codeOf(ErrorCode::None));
}

void Translator::assignMember(const Expression& target, const std::vector<Value>& parts, const Value& value) {
  const Value& copy = parts[0];
  if (copy.isView())
    model_.sources.fail(target.where, "this is not a copy of your own, so it cannot be changed",
                        "take one with .deepCopy()");
  requireObject(copy.record.name(), target.operands[0]);
  Record edited = copy.record;
  if (target.form == Form::Field) {
    checkRange(value, target.type, target.where, target.text);
    edited.set({Part::Field, target.number}, value.scalar);
  } else {
    failIf(equal(parts[1].scalar, 0), target.where, "the key of a label or annotation is empty");
    allow(edited, target.operands[0], partOf(target.form), parts[1].scalar);
    setKeyed(edited, partOf(target.form), parts[1].scalar, value.scalar);
  }
  builder_->emit(changesTo(copy, edited));
}

Value Translator::stepPredicate(const Expression& expression) {
  const auto old = [](Expr now) { return make(Op::Old, now); };
  if (expression.form == Form::By) {
    return {lowered_->transitions.system.pool->intern(Op::TakenBy, {expression.number}, ValueSet::boolean())};
  }
  const Value operand = value(expression.operands[0]);
  if (expression.form == Form::Old) return mapped(operand, old);
  Expr result;
  for (const Name name : catalog_.namesAmong(operand.scalar.values())) {
    const Record& object = lowered_->live(name);
    const Expr alive = object.exists() && !object.terminating();
    Expr happened = old(alive) && !alive;
    if (expression.form == Form::Created) happened = !old(object.exists()) && object.exists();
    if (expression.form == Form::Gone) happened = old(object.exists()) && !object.exists();
    result = result || (equal(operand.scalar, name) && happened);
  }
  return {result};
}

}  // namespace probate
