// Names, copies, helpers and API calls.

#include <algorithm>
#include <functional>

#include "tests/support/evaluator.h"

namespace probate::test {

PlainObject& Evaluator::objectOf(const Datum& datum, Span where) {
  return fails(!datum.copy, where) ? nothing_ : *datum.copy;
}

int Evaluator::nameOf(const Expression& expression) {
  const int name = number(expression);
  fails(name == 0, expression.where);
  return name;
}

Datum Evaluator::evaluate(const Expression& expression, NameRead read) {
  const Expression& operand = expression.operands[0];
  switch (read) {
    case NameRead::LiveState: return copyDatum(now_.cluster.get(nameOf(operand)));
    case NameRead::Index: return numberDatum(names_[nameOf(operand)].index);
    case NameRead::Namespace: return {{0, names_[nameOf(operand)].space}};
    case NameRead::NameText: return {{0, names_[nameOf(operand)].text}};
    case NameRead::OfKind: break;
  }
  const int name = number(operand);
  return numberDatum(fails(name != 0 && names_[name].kind != expression.type.kind, expression.where) ? 0 : name);
}

Datum Evaluator::evaluate(const Expression& expression, CopyRead read) {
  const std::vector<Datum> values = evaluate(expression.operands);
  if (read == CopyRead::Exists && !values[0].copy) return {};
  const PlainObject& object = objectOf(values[0], expression.where);
  const PlainContents& contents = object.contents;
  const Datum& argument = values.back();
  switch (read) {
    case CopyRead::NameOf: return numberDatum(object.name);
    case CopyRead::Exists: return numberDatum(object.uid != 0);
    case CopyRead::Terminating: return numberDatum(object.terminating);
    case CopyRead::Uid: return numberDatum(object.uid);
    case CopyRead::Controller: {
      const auto found = std::find_if(contents.owners.begin(), contents.owners.end(),
                                      [](const auto& owner) { return owner.second.isController; });
      return numberDatum(found == contents.owners.end() ? 0 : found->first);
    }
    case CopyRead::HasOwners: return numberDatum(!contents.owners.empty());
    case CopyRead::Field: return fieldOf(contents, expression.number);
    case CopyRead::Label: return entryOf(contents.labels, argument.text);
    case CopyRead::Annotation: return entryOf(contents.annotations, argument.text);
    case CopyRead::HasFinalizer: return numberDatum(contents.finalizerIndex(argument.text) >= 0);
    case CopyRead::FinalizerIndex: return numberDatum(contents.finalizerIndex(argument.text));
    case CopyRead::DeepCopy: return copyDatum(object);
    case CopyRead::CopyTo:
      fails(names_[argument.number].kind != names_[object.name].kind, expression.where);
      return copyDatum({.name = argument.number, .contents = contents});
    case CopyRead::Labels:
    case CopyRead::Annotations: {
      Datum keys;
      for (const auto& entry : read == CopyRead::Labels ? contents.labels : contents.annotations)
        keys.items.push_back({{0, entry.first}});
      return keys;
    }
    case CopyRead::Owners: {
      Datum owners;
      for (const auto& owner : contents.owners) owners.items.push_back(numberDatum(owner.first));
      return owners;
    }
    case CopyRead::OlderThan:
    case CopyRead::Generation: unsupported(expression);
    case CopyRead::OwnedBy: break;
  }
  if (!expression.operands[1].type.is(TypeTag::Copy)) return numberDatum(contents.owners.contains(argument.number));
  const PlainObject& owner = objectOf(argument, expression.where);
  return numberDatum(contents.owners.contains(owner.name) && contents.owners.at(owner.name).uid == owner.uid);
}

Datum Evaluator::evaluate(const Expression& expression, CopyChange change) {
  const std::vector<Datum> values = evaluate(expression.operands);
  PlainContents& contents = objectOf(values[0], expression.where).contents;
  const PlainContents before = contents;
  switch (change) {
    case CopyChange::AddFinalizer:
      fails(values[1].text.empty(), expression.where);
      if (contents.finalizerIndex(values[1].text) < 0) contents.finalizers.push_back(values[1].text);
      break;
    case CopyChange::RemoveFinalizer: std::erase(contents.finalizers, values[1].text); break;
    case CopyChange::ClearFinalizers: contents.finalizers.clear(); break;
    case CopyChange::RemoveOwner: contents.owners.erase(values[1].number); break;
    case CopyChange::ClearOwners: contents.owners.clear(); break;
    case CopyChange::AddOwner:
    case CopyChange::SetController: {
      const PlainObject& owner = objectOf(values[1], expression.where);
      fails(owner.uid == 0, expression.where);
      if (change == CopyChange::SetController) return errorDatum(setController(contents, owner));
      contents.owners[owner.name] = {owner.uid, values[2].number != 0, values[3].number != 0};
    }
  }
  return numberDatum(contents != before);
}

std::map<std::string, PlainScalar> Evaluator::entriesOf(const Expression& map) {
  const Datum holder = evaluate(map.operands[0]);
  const PlainContents& contents = objectOf(holder, map.where).contents;
  return map.form == CopyRead::Labels ? contents.labels : contents.annotations;
}

/// Every field of a generated program is in the spec.
bool Evaluator::areDeeplyEqual(const Expression& call) {
  if (call.number == codeOf(Compared::Entries)) {
    const std::map<std::string, PlainScalar> first = entriesOf(call.operands[0]);
    return first == entriesOf(call.operands[1]);
  }
  const std::vector<Datum> values = evaluate(call.operands);
  if (call.operands[0].type.is(TypeTag::List)) {
    return std::equal(values[0].items.begin(), values[0].items.end(), values[1].items.begin(), values[1].items.end(),
                      std::equal_to<PlainScalar>());
  }
  if (call.number != codeOf(Compared::Spec)) unsupported(call);
  const PlainContents& first = objectOf(values[0], call.where).contents;
  const PlainContents& second = objectOf(values[1], call.where).contents;
  return first.fields == second.fields && first.listFields == second.listFields;
}

ErrorCode Evaluator::setController(PlainContents& contents, const PlainObject& owner) {
  for (const auto& [name, other] : contents.owners) {
    if (other.isController && name != owner.name) return ErrorCode::Failed;
  }
  contents.owners[owner.name] = {owner.uid, true, true};
  return ErrorCode::None;
}

Datum Evaluator::callLiteral(const Expression& helper) {
  return call(model_.literals[helper.operands.back().number], {TypeTag::Error});
}

Datum Evaluator::evaluate(const Expression& expression, Helper helper) {
  switch (helper) {
    case Helper::Fresh: return numberDatum(now_.cluster.unique());
    case Helper::CreateOrUpdate: return createOrUpdate(expression);
    case Helper::RetryOnConflict:
      for (int tries = 1;; ++tries) {
        Datum error = callLiteral(expression);
        if (tries == 5 || error.number != codeOf(ErrorCode::Conflict)) return error;
      }
    case Helper::CreateOrPatch:
    case Helper::Start:
    case Helper::Stop:
    case Helper::Enqueue: unsupported(expression);
    case Helper::Named: break;
  }
  const std::vector<Datum> values = evaluate(expression.operands);
  for (const Datum& name : values[0].items) {
    if (names_[name.number].text == values[1].text) return name;
  }
  return {};
}

Datum Evaluator::createOrUpdate(const Expression& expression) {
  const Datum argument = evaluate(expression.operands[0]);
  PlainObject& object = objectOf(argument, expression.where);
  endStep();
  const PlainObject found = now_.cluster.get(object.name);
  if (found.uid != 0) object = found;
  Datum error = callLiteral(expression);
  if (error.number != 0 || (found.uid != 0 && object.contents == found.contents)) return error;
  endStep();
  return errorDatum(found.uid != 0 ? now_.cluster.update(object) : now_.cluster.create(object));
}

Datum Evaluator::list(int kind, const std::vector<Datum>& labels) {
  Datum items;
  for (const Datum& name : namesWith(&DeclaredName::kind, kind).items) {
    const PlainObject object = now_.cluster.get(name.number);
    bool matches = object.uid != 0;
    for (std::size_t i = 0; i < labels.size(); i += 2)
      matches = matches && entryOf(object.contents.labels, labels[i].text).text == labels[i + 1].text;
    if (matches) items.items.push_back(copyDatum(object));
  }
  return listDatum({items, {}});
}

Datum Evaluator::evaluate(const Expression& expression, Verb verb) {
  const std::vector<Datum> values = evaluate(expression.operands);
  const int name = values[0].copy ? values[0].copy->name : values[0].number;
  fails(name == 0 && verb != Verb::List, expression.where);
  endStep();
  if (verb == Verb::List) return list(expression.operands[0].number, values[2].items);
  if (verb == Verb::Create) return errorDatum(now_.cluster.create(*values[0].copy));
  if (verb == Verb::Update) return errorDatum(now_.cluster.update(*values[0].copy));
  if (verb == Verb::Delete) return errorDatum(now_.cluster.remove(name));
  if (verb != Verb::Get) unsupported(expression);
  const PlainObject object = now_.cluster.get(name);
  return listDatum({copyDatum(object), errorDatum(object.uid == 0 ? ErrorCode::NotFound : ErrorCode::None)});
}

}  // namespace probate::test
