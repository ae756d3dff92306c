// Lists, and all of an object's labels or annotations at once. Those are no values of their own: they can be assigned
// and compared, and anywhere else they stand for the list of their keys.

#include <fmt/core.h>

#include <map>
#include <utility>

#include "model/language/checker.h"

namespace probate {

bool Checker::namesMap(const Expression& member) {
  if (member.form != Form::Member || (member.text != "labels" && member.text != "annotations")) return false;
  const Expression& before = member.operands[0];
  return before.form != Form::Member || (before.text != "spec" && before.text != "status");
}

Type Checker::checkAppend(Expression& call) {
  if (call.operands.size() < 2) fail(call.where, "append takes a list and what to add", "write xs = append(xs, x)");
  Type element = checkList(call.operands[0]);
  for (auto added = call.operands.begin() + 1; added != call.operands.end(); ++added) {
    if (!added->label.text.empty() && (!added->isSpread() || call.operands.size() != 2))
      fail(added->label.where, "append takes single items, or one list with '...' after it");
    const Type given = added->isSpread() ? checkList(*added) : checkValue(*added);
    if (element.is(TypeTag::Void)) element = given;
    convert(*added, added->isSpread() ? listOf(element) : element);
  }
  model_.usesAppend = true;
  element.range = -1;
  return listOf(element);
}

Type Checker::checkDeepEqual(Expression& call) {
  static const std::map<std::string, Compared> sections = {
      {"metadata", Compared::Metadata}, {"spec", Compared::Spec}, {"status", Compared::Status}};
  arrangeArguments(call, 2);
  std::vector<Compared> compared;
  for (Expression& operand : call.operands) {
    const bool isSection = operand.form == Form::Member && sections.contains(operand.text);
    compared.push_back(isSection ? sections.at(operand.text) : Compared::Whole);
    if (isSection) {
      operand = Expression(std::move(operand.operands[0]));
      checkObjectValue(operand);
      readObject(operand);
    } else {
      checkValue(operand);
      if (operand.isWholeMap()) compared.back() = Compared::Entries;
    }
  }
  const Type& left = call.operands[0].type;
  const Type& right = call.operands[1].type;
  const std::optional<Type> common = commonType(left, right);
  const bool areCopies = left.is(TypeTag::Copy) && right.is(TypeTag::Copy) && left.kind == right.kind;
  const bool areLists =
      common && common->is(TypeTag::List) && !common->holdsCopies() && !common->elements[0].is(TypeTag::List);
  if (compared[0] != compared[1] || !(areCopies || areLists)) {
    fail(call.where, "deepEqual cannot compare these two",
         "it takes two lists of plain values, two copies of one kind, or the .spec, .status, .metadata, .labels or "
         ".annotations of two copies");
  }
  call.number = codeOf(compared[0]);
  return {TypeTag::Bool};
}

bool Checker::checkMapComparison(Expression& comparison) {
  if (!namesMap(comparison.operands[0]) || !namesMap(comparison.operands[1])) return false;
  for (Expression& operand : comparison.operands) {
    checkValue(operand);
    comparison.acts = comparison.acts || operand.acts;
  }
  if (!comparison.operands[0].isWholeMap() || !comparison.operands[1].isWholeMap()) {
    checkComparable(comparison.operands[0], comparison.operands[1], comparison.operands[1].type, comparison.where);
    return true;
  }
  const bool isNegated = comparison.form == Operator::NotEqual;
  comparison.form = BuiltIn::DeepEqual;
  comparison.number = codeOf(Compared::Entries);
  comparison.type = {TypeTag::Bool};
  if (isNegated) wrap(comparison, Operator::Not, {TypeTag::Bool});
  return true;
}

bool Checker::checkMapAssignment(Statement& statement) {
  if (statement.form != StatementForm::Assign || statement.targets.size() != 1 || statement.values.size() != 1 ||
      !namesMap(statement.targets[0]))
    return false;
  Expression target = statement.targets[0];
  check(target);
  if (!target.isWholeMap()) return false;
  target.acts = false;
  requireChangeable(target.operands[0]);
  Expression& source = statement.values[0];
  if (source.form == Form::Map) {
    for (Expression& keyOrValue : source.operands) checkAs(keyOrValue, TypeTag::String);
  } else if (!checkValue(source).is(TypeTag::Nil) && !source.isWholeMap()) {
    fail(source.where, fmt::format("cannot assign {} to all of an object's {}", describe(source.type), target.text),
         fmt::format(R"(assign other.{}, nil or {{"key": "value"}})", target.text));
  }
  statement.targets[0] = std::move(target);
  return true;
}

}  // namespace probate
