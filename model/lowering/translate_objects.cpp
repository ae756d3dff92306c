#include <fmt/core.h>

#include <utility>

#include "model/kubernetes/metadata.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

Part mapOf(const Expression& target) {
  if (target.form == CopyRead::Label) return Part::Label;
  if (target.form == CopyRead::Annotation) return Part::Annotation;
  throw InternalError("no rule assigns to " + target.text);
}

Value keysOf(const Record& object, Part part) {
  Value keys;
  for (const Slot slot : object.slots(part))
    keys.items.push_back({.scalar = slot.key, .present = nonZero(object[slot])});
  return keys;
}

}  // namespace

void Translator::requireObject(Expr name, const Expression& expression) {
  // Outside code, reading through nil gives zero values, like reading an absent object.
  if (builder_ != nullptr) failIf(equal(name, 0), expression.where, "nil is used as an object");
}

/// A key has a place of its own in the state, so it cannot be a string that stands for different things in turn.
void Translator::requireKey(Expr key, Span where) {
  if (catalog_.uidTextOffset > 0)
    failIf(less(catalog_.uidTextOffset, key), where, "a UID is used as a key or a finalizer");
  for (const Name name : catalog_.namesAreStrings && !catalog_.pools.empty() ? catalog_.names() : std::vector<Name>()) {
    if (catalog_.isGenerated(name))
      failIf(equal(key, catalog_.strings.numberOf(catalog_.object(name).name)), where,
             "a generated name is used as a key or a finalizer");
  }
}

Value Translator::newCopy(const Expression& call) {
  const Expression& operand = call.operands[0];
  const Expr name = scalar(operand);
  requireObject(name, operand);
  Value empty;
  empty.record.set(Part::Identity, name);
  return builder_ != nullptr ? builder_->copyOf(empty.record, operand.type.kind, "new") : empty;
}

Value Translator::readName(const Expression& expression, NameRead which) {
  const Expression& operand = expression.operands[0];
  // A copy that has no name yet has its namespace already.
  const bool isOfCopy = which == NameRead::Namespace && operand.form == CopyRead::NameOf;
  const Expr name = isOfCopy ? value(operand.operands[0]).record.name() : scalar(operand);
  if (which != NameRead::OfKind) requireObject(name, operand);
  Value result;
  for (const Name each :
       catalog_.namesAmong(name.values(), which == NameRead::OfKind ? expression.type.kind : operand.type.kind)) {
    Value ofEach;
    switch (which) {
      case NameRead::OfKind: ofEach = {each}; break;
      case NameRead::Index: ofEach = {catalog_.object(each).index}; break;
      case NameRead::Namespace: ofEach = {catalog_.strings.numberOf(catalog_.object(each).space)}; break;
      case NameRead::NameText: ofEach = {catalog_.strings.numberOf(catalog_.object(each).name)}; break;
      case NameRead::LiveState: ofEach = {.record = lowered_->plane.server.get(each).object}; break;
    }
    result = choose(equal(name, each), ofEach, result);
  }
  if (which == NameRead::OfKind && builder_ != nullptr) {
    failIf(differ(result.scalar, name), expression.where,
           "a name of another kind is used as a " + catalog_.kinds[expression.type.kind].name);
  }
  return result;
}

Value Translator::readCopy(const Expression& expression, CopyRead which) {
  const std::vector<Value> values = operands(expression.operands);
  const Record& object = values[0].record;
  const Value& argument = values.back();
  // Making a name's live state has required the name, and `copyTo` has checks of its own.
  if (which != CopyRead::Exists && which != CopyRead::CopyTo && expression.operands[0].form != NameRead::LiveState)
    requireObject(object.name(), expression.operands[0]);
  switch (which) {
    case CopyRead::NameOf: return {choose(object[Part::Unnamed], 0, object.name())};
    case CopyRead::OlderThan:
      requireObject(argument.record.name(), expression.operands[1]);
      return {lowered_ == nullptr ? 0 : lowered_->plane.ages.isOlder(object.uid(), argument.record.uid())};
    case CopyRead::Owners: return keysOf(object, Part::Owner);
    case CopyRead::Labels: return keysOf(object, Part::Label);
    case CopyRead::Annotations: return keysOf(object, Part::Annotation);
    case CopyRead::CopyTo: return copyTo(expression, values);
    case CopyRead::Exists: return {object.exists()};
    case CopyRead::Terminating: return {object.terminating()};
    case CopyRead::Uid: return {object.uid()};
    case CopyRead::Generation: return {object[Part::Generation]};
    case CopyRead::FinalizerIndex:
      return {choose(keyed(object, Part::Finalizer, argument.scalar),
                     keyed(object, Part::FinalizerPlace, argument.scalar), -1)};
    case CopyRead::Controller: return {controllerOf(object)};
    case CopyRead::HasOwners: return {hasAny(object, Part::Owner)};
    case CopyRead::Field:
      if (builder_ != nullptr)
        failIf(object[Part::Partial], expression.where, "a field is read from a copy that has only metadata");
      return expression.type.is(TypeTag::List) ? listField(object, expression.number)
                                               : Value{object[{Part::Field, expression.number}]};
    case CopyRead::HasFinalizer: return {keyed(object, Part::Finalizer, argument.scalar)};
    case CopyRead::DeepCopy:
      return builder_ != nullptr ? builder_->copyOf(object, expression.type.kind, "copy") : values[0];
    case CopyRead::Label: return {keyed(object, Part::Label, argument.scalar)};
    case CopyRead::Annotation: return {keyed(object, Part::Annotation, argument.scalar)};
    case CopyRead::OwnedBy: break;
  }
  if (!expression.operands[1].type.is(TypeTag::Copy)) return {refersToName(object, argument.scalar)};
  requireObject(argument.record.name(), expression.operands[1]);
  Expr owned;
  for (const Name owner : catalog_.namesAmong(argument.record.name().values()))
    owned = owned || refersTo(object, owner, argument.record.uid());
  return {owned};
}

void Translator::allow(const Record& copy, const Expression& receiver, Part part, Expr key) {
  if (part != Part::Owner) requireKey(key, receiver.where);
  if (!builder_->reachable()) return;
  for (const Name name : catalog_.namesAmong(copy.name().values(), receiver.type.kind)) {
    for (const int each : key.values().values()) {
      if (each != 0 && (part == Part::Owner || catalog_.uidSpelledBy(each) == 0))
        lowered_->needed.allow(name, part, each);
    }
  }
}

Value Translator::changeCopy(const Expression& expression, CopyChange change) {
  const Expression& receiver = expression.operands[0];
  const std::vector<Value> arguments = operands(expression.operands);
  const Value& copy = arguments[0];
  const Expr argument = arguments.back().scalar;
  requireObject(copy.record.name(), receiver);
  Record edited = copy.record;
  Expr error;
  switch (change) {
    case CopyChange::AddFinalizer:
      failIf(equal(argument, 0), expression.where, "a finalizer's name is empty");
      allow(edited, receiver, Part::Finalizer, argument);
      setKeyed(edited, Part::Finalizer, argument, 1);
      break;
    case CopyChange::RemoveFinalizer: setKeyed(edited, Part::Finalizer, argument, 0); break;
    case CopyChange::ClearFinalizers: clear(edited, Part::Finalizer); break;
    case CopyChange::RemoveOwner: removeOwner(edited, argument); break;
    case CopyChange::ClearOwners: clear(edited, Part::Owner); break;
    case CopyChange::AddOwner:
    case CopyChange::SetController: error = addOwner(expression, arguments, edited); break;
  }
  if (change == CopyChange::RemoveFinalizer || change == CopyChange::ClearFinalizers) {
    builder_->emit(Fact{Fact::Kind::Released, 1, receiver.type.kind,
                        change == CopyChange::RemoveFinalizer ? argument : Expr(), expression.where.line});
  } else if (change != CopyChange::AddFinalizer) {
    const bool adds = change == CopyChange::AddOwner || change == CopyChange::SetController;
    builder_->emit(Fact{Fact::Kind::EditedOwners, 1, adds ? 1 : 0, copy.record.name(), expression.where.line});
  }
  const Expr result =
      builder_->save(change == CopyChange::SetController ? error : differ(edited, copy.record), expression.text);
  builder_->emit(changesTo(copy, edited));
  return {result};
}

Expr Translator::addOwner(const Expression& call, const std::vector<Value>& arguments, Record& object) {
  const Record& owner = arguments[1].record;
  const std::string& ownerText = call.operands[1].text;
  failIf(!owner.exists(), call.where, fmt::format("'{}' is made an owner, but has no UID", ownerText));
  allow(object, call.operands[0], Part::Owner, owner.name());
  if (call.form == CopyChange::AddOwner) {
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
  requireObject(copy.record.name(), target.operands[0]);
  Record edited = copy.record;
  if (target.form == CopyRead::Field) {
    checkRange(value, target.type, target.where, target.text);
    failIf(edited[Part::Partial], target.where, "a field is set on a copy that has only metadata");
    if (target.type.is(TypeTag::List)) {
      setListField(edited, target, value);
    } else {
      edited.set({Part::Field, target.number}, value.scalar);
    }
  } else {
    failIf(equal(parts[1].scalar, 0), target.where, "the key of a label or annotation is empty");
    allow(edited, target.operands[0], mapOf(target), parts[1].scalar);
    setKeyed(edited, mapOf(target), parts[1].scalar, value.scalar);
  }
  builder_->emit(changesTo(copy, edited));
}

}  // namespace probate
