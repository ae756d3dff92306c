// Fields, metadata and methods of objects. Reading a copy's member through a name means reading live state, so
// `readObject` wraps the name in LiveState and notes the effect. That is how a controller is kept to what it has read.
// Start at `checkMember` and `checkMethod`.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/suggestions.h"
#include "model/language/checker.h"
#include "model/language/go_habits.h"
#include "model/tables/definitions.h"

namespace probate {
namespace {

/// What a method is given.
enum class Takes { Nothing, String, Object, Name, NameOfOwnKind, Copy, Owner, OwnerAndFlags };

struct BuiltInMember {
  std::string_view name;
  AnyForm form;
  TypeTag result;
  Takes takes = Takes::Nothing;
};

constexpr auto metadata = std::to_array<BuiltInMember>({
    {"exists", CopyRead::Exists, TypeTag::Bool},
    {"terminating", CopyRead::Terminating, TypeTag::Bool},
    {"uid", CopyRead::Uid, TypeTag::Uid},
    {"ref", CopyRead::NameOf, TypeTag::Ref},
    {"index", NameRead::Index, TypeTag::Int},
    {"namespace", NameRead::Namespace, TypeTag::String},
    {"controller", CopyRead::Controller, TypeTag::Ref},
    {"hasOwners", CopyRead::HasOwners, TypeTag::Bool},
    {"name", NameRead::NameText, TypeTag::String},
    {"generation", CopyRead::Generation, TypeTag::Int},
    {"labels", CopyRead::Labels, TypeTag::List},
    {"annotations", CopyRead::Annotations, TypeTag::List},
    {"owners", CopyRead::Owners, TypeTag::List},
});

constexpr auto methods = std::to_array<BuiltInMember>({
    {"hasFinalizer", CopyRead::HasFinalizer, TypeTag::Bool, Takes::String},
    {"ownedBy", CopyRead::OwnedBy, TypeTag::Bool, Takes::Object},
    {"finalizerIndex", CopyRead::FinalizerIndex, TypeTag::Int, Takes::String},
    {"olderThan", CopyRead::OlderThan, TypeTag::Bool, Takes::Copy},
    {"deepCopy", CopyRead::DeepCopy, TypeTag::Copy},
    {"copyTo", CopyRead::CopyTo, TypeTag::Copy, Takes::NameOfOwnKind},
    {"addFinalizer", CopyChange::AddFinalizer, TypeTag::Bool, Takes::String},
    {"removeFinalizer", CopyChange::RemoveFinalizer, TypeTag::Bool, Takes::String},
    {"clearFinalizers", CopyChange::ClearFinalizers, TypeTag::Bool},
    {"addOwner", CopyChange::AddOwner, TypeTag::Bool, Takes::OwnerAndFlags},
    {"removeOwner", CopyChange::RemoveOwner, TypeTag::Bool, Takes::Name},
    {"clearOwners", CopyChange::ClearOwners, TypeTag::Bool},
    {"setController", CopyChange::SetController, TypeTag::Error, Takes::Owner},
});

template <typename Table>
const BuiltInMember* findMember(const Table& table, std::string_view name) {
  const auto* found = std::find_if(table.begin(), table.end(), [&](const auto& member) { return member.name == name; });
  return found == table.end() ? nullptr : found;
}

Type resultOf(const BuiltInMember& member) {
  if (member.result != TypeTag::List) return {member.result};
  return listOf({member.form == CopyRead::Owners ? TypeTag::Ref : TypeTag::String});
}

bool mayBeConstantCopy(const Expression& copy) {
  if (!copy.type.holdsCopies()) return false;
  return copy.form == Referent::Constant ||
         (givesAnOperand(copy.form) && std::any_of(copy.operands.begin(), copy.operands.end(), mayBeConstantCopy));
}

}  // namespace

int Checker::checkObjectValue(Expression& expression) {
  const Type& type = checkValue(expression);
  if (!type.isObject()) {
    std::string hint;
    if (type.is(TypeTag::List))
      hint = "take one of the list with [i], or all of them with 'for' or all(x in LIST, ...)";
    if (type.is(TypeTag::String)) hint = "use the name that an 'object' declaration gives it";
    fail(expression.where, "expected an object, found " + describe(type), hint);
  }
  return type.kind;
}

void Checker::readObject(Expression& object) {
  if (object.type.is(TypeTag::Copy)) return;
  const bool named = object.form != Operator::Element && !object.text.empty();
  note(Effect::LiveRead, object.where,
       named ? fmt::format("read the live state of '{}' through its name", object.text)
             : "read live state through a name");
  wrap(object, NameRead::LiveState, copyOf(object.type.kind));
}

void Checker::requireChangeable(const Expression& object) {
  if (object.type.is(TypeTag::Ref) || object.form == NameRead::LiveState) {
    fail(object.where, "an object cannot be changed through its name",
         "read a copy with get(name), change it, and write it back with update or patch");
  }
  if (mayBeConstantCopy(object))
    fail(object.where, "this is not a copy of your own, so it cannot be changed", "take one with .deepCopy()");
}

void Checker::declareSecretType() {
  model_.strings.emplace_back(defaultSecretType);
  model_.fields.push_back({.path = {"type"},
                           .isImmutable = true,
                           .type = {TypeTag::String},
                           .kind = findKind({"Secret"}),
                           .isSecretType = true});
}

Type Checker::checkMember(Expression& member) {
  if (const std::optional<Type> type = checkMemory(member)) return *type;
  // `a.spec.b.uid` is parsed a name at a time, but a field's path spans several names.
  std::vector<Word> names;
  Expression object = std::move(member);
  Word label = object.label;
  while (object.form == Form::Member) {
    names.insert(names.begin(), {object.text, object.where});
    Expression inner = std::move(object.operands[0]);
    object = std::move(inner);
  }
  checkObjectValue(object);
  for (std::size_t next = 0; next < names.size();) {
    const Word& first = names[next++];
    if (!object.type.isObject()) {
      fail(first.where, fmt::format("{} has no field '{}'", describe(object.type), first.text),
           goMemberHint(first.text));
    }
    const int kind = object.type.kind;
    std::string path = first.text;
    // A kind may have a field called `name` or `generation` of its own.
    const bool isHidden = std::any_of(model_.fields.begin(), model_.fields.end(), [&](const FieldDeclaration& field) {
      return field.kind == kind && (field.path.text + ".").starts_with(path + ".");
    });
    if (!isHidden && path == "type" && kind == findKind({"Secret"})) declareSecretType();
    if (next < names.size() && (path == "labels" || path == "annotations")) failUnknownMember(path, first.where, kind);
    if (const BuiltInMember* builtIn = isHidden ? nullptr : findMember(metadata, path)) {
      if (builtIn->form == CopyRead::Generation) mark(kind, &KindDeclaration::isGenerationRead);
      model_.readsNames = model_.readsNames || builtIn->form == NameRead::NameText;
      const bool ofName = std::holds_alternative<NameRead>(builtIn->form) || builtIn->form == CopyRead::NameOf;
      convert(object, ofName ? refTo(kind) : copyOf(kind));
      if (builtIn->form != CopyRead::NameOf) wrap(object, builtIn->form, resultOf(*builtIn));
    } else {
      const auto isField = [&](const FieldDeclaration& field) { return field.kind == kind && field.path.text == path; };
      while (std::none_of(model_.fields.begin(), model_.fields.end(), isField)) {
        if (next == names.size()) failUnknownMember(path, first.where, kind);
        path += "." + names[next++].text;
      }
      const auto field = std::find_if(model_.fields.begin(), model_.fields.end(), isField);
      readObject(object);
      wrap(object, CopyRead::Field, field->type);
      object.number = static_cast<int>(field - model_.fields.begin());
    }
    object.text = path;
    object.where = {first.where.line, first.where.column, static_cast<int>(path.size())};
  }
  member = std::move(object);
  member.label = std::move(label);
  return member.type;
}

void Checker::failUnknownMember(const std::string& path, Span where, int kind) const {
  std::vector<std::string> known;
  known.reserve(metadata.size() + methods.size());
  for (const BuiltInMember& member : metadata) known.emplace_back(member.name);
  for (const BuiltInMember& member : methods) known.emplace_back(member.name);
  std::string hint = goMemberHint(path.substr(0, path.find('.')));
  for (const FieldDeclaration& field : model_.fields) {
    if (field.kind != kind) continue;
    known.push_back(field.path.text);
    if (field.path.text.ends_with("." + path)) hint = fmt::format("did you mean '{}'?", field.path.text);
  }
  if (findMember(methods, path) != nullptr) hint = fmt::format("it is a method: {}(...)", path);
  if (path.starts_with("labels") || path.starts_with("annotations"))
    hint = R"(give the key in brackets: labels["key"])";
  if (hint.empty()) hint = didYouMean(path, known);
  where.length = static_cast<int>(path.size());
  if (kind == anyKind) {
    fail(where, fmt::format("an object whose kind is not known has no field '{}'", path),
         hint.empty() ? "give the name a kind first, as in: var owner: ref Cluster = o.controller" : hint);
  }
  const std::string& name = model_.kinds[kind].name.text;
  fail(where, fmt::format("{} has no field '{}'", name, path),
       hint.empty() ? fmt::format("fields are declared with the kind: kind {} {{ {}: bool }}", name, path) : hint);
}

Type Checker::checkElement(Expression& element) {
  Expression& container = element.operands[0];
  if (!namesMap(container)) {
    Type type = checkList(container);
    if (type.is(TypeTag::Void)) fail(container.where, "this list is empty");
    checkAs(element.operands[1], TypeTag::Int);
    return type;
  }
  element.form = container.text == "labels" ? CopyRead::Label : CopyRead::Annotation;
  Expression object = std::move(container.operands[0]);
  container = std::move(object);
  checkObjectValue(container);
  readObject(container);
  checkAs(element.operands[1], TypeTag::String);
  return {TypeTag::String};
}

Type Checker::checkMethod(Expression& call) {
  const int kind = checkObjectValue(call.operands[0]);
  const BuiltInMember* method = findMember(methods, call.text);
  if (method == nullptr) {
    if (findMember(metadata, call.text) != nullptr) {
      fail(call.where, fmt::format("'{}' is not a method", call.text), "leave out the parentheses");
    }
    std::vector<std::string> known;
    known.reserve(methods.size());
    for (const BuiltInMember& member : methods) known.emplace_back(member.name);
    const std::string habit = goMemberHint(call.text);
    fail(call.where, fmt::format("unknown method '{}'", call.text),
         habit.empty() ? suggest(call.text, known, "the methods are") : habit);
  }
  call.form = method->form;
  if (call.form == CopyRead::FinalizerIndex) mark(kind, &KindDeclaration::isJsonPatched);
  if (call.form == CopyRead::CopyTo) note(Effect::Statement, call.where, "make a copy with copyTo");
  if (std::holds_alternative<CopyRead>(call.form)) {
    readObject(call.operands[0]);
  } else {
    requireChangeable(call.operands[0]);
    note(Effect::Statement, call.where, fmt::format("change a copy with {}", call.text));
  }
  Expression receiver = std::move(call.operands[0]);
  call.operands.erase(call.operands.begin());
  switch (method->takes) {
    case Takes::Nothing: arrangeArguments(call, 0); break;
    case Takes::NameOfOwnKind:
      arrangeArguments(call, 1);
      checkAs(call.operands[0], refTo(kind));
      break;
    case Takes::Copy:
      arrangeArguments(call, 1);
      mark(kind, &KindDeclaration::isAgeCompared);
      mark(checkObjectValue(call.operands[0]), &KindDeclaration::isAgeCompared);
      readObject(call.operands[0]);
      break;
    case Takes::String:
      arrangeArguments(call, 1);
      checkAs(call.operands[0], TypeTag::String);
      break;
    case Takes::Object:
    case Takes::Name:
      arrangeArguments(call, 1);
      checkObjectValue(call.operands[0]);
      if (method->takes == Takes::Name) convert(call.operands[0], refTo(anyKind));
      break;
    case Takes::Owner:
    case Takes::OwnerAndFlags:
      arrangeArguments(call, 1,
                       method->takes == Takes::OwnerAndFlags ? std::vector<std::string>{"controller", "block"}
                                                             : std::vector<std::string>{});
      checkObjectValue(call.operands[0]);
      readObject(call.operands[0]);
      for (std::size_t i = 1; i < call.operands.size(); ++i) {
        if (call.operands[i].given()) checkAs(call.operands[i], TypeTag::Bool);
      }
      break;
  }
  call.operands.insert(call.operands.begin(), std::move(receiver));
  return method->result == TypeTag::Copy ? copyOf(kind) : Type{method->result};
}

}  // namespace probate
