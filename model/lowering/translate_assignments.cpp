// Definitions and assignments. Start at `assignment`. A local that is never assigned again is just bound to its saved
// value, and a scalar that is gets a variable. A local that holds a list or a copy points to it, as in Go: assigning it
// moves nothing, and a variable says which assignment came last. A `var` of the model holds its contents itself, so an
// assignment that would part two pointers to one copy is refused.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/input_limits.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

bool hasCopyTwice(const Value& list) {
  for (auto item = list.items.begin(); item != list.items.end(); ++item) {
    if (std::any_of(list.items.begin(), item, [&](const Value& other) { return sharesHome(*item, other); }))
      return true;
  }
  return false;
}

bool hasNoStatedRange(const Type& type) { return type.is(TypeTag::Int) && type.range < 0; }

}  // namespace

void Translator::assignment(const Statement& statement) {
  const std::vector<Expression>& targets = statement.targets;
  if (targets[0].isWholeMap()) return assignMap(statement);
  const bool spread = statement.values.size() < targets.size();
  // As in Go, what the targets point to and every value are known before the first is assigned.
  std::vector<std::vector<Value>> parts(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (const Expression& operand : targets[i].operands)
      parts[i].push_back(builder_->save(value(operand), operand.type));
  }
  std::vector<Value> values = spread ? value(statement.values[0]).items : operands(statement.values);
  for (std::size_t i = 0; i < targets.size() && targets.size() > 1; ++i) {
    const Type& type = spread ? statement.values[0].type.elements[i] : statement.values[i].type;
    values[i] = targets[i].given() ? builder_->save(values[i], type, targets[i].text) : Value{};
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!parts[i].empty()) {
      assignMember(targets[i], parts[i], values[i]);
    } else if (targets[i].form == Referent::Local && targets[i].acts) {
      define(targets[i].number, values[i], targets[i].where);
    } else if (targets[i].form == Referent::Local) {
      assignLocal(targets[i], values[i]);
    } else if (targets[i].given()) {
      Value pending;
      for (std::size_t later = i + 1; later < targets.size(); ++later)
        pending.items.push_back(parts[later].empty() ? values[later] : parts[later][0]);
      assignVariable(targets[i], values[i], pending);
    }
  }
}

void Translator::define(int local, const Value& value, Span where) {
  const Local& declared = model_.locals[local];
  const bool isList = declared.type.is(TypeTag::List);
  // A list that keeps its first value needs no range, so it is held only to one that is stated.
  if (declared.reassigned || !isList || declared.type.elements[0].range >= 0)
    checkRange(value, declared.type, where, "'" + declared.name + "'");
  if (declared.reassigned && !isList && !declared.type.is(TypeTag::Copy)) {
    noteSign(local, value);
    const Expr place = placeFor(local);
    builder_->assign(place, value.scalar);
    return bind(local, {place});
  }
  bind(local, builder_->save(value, declared.type, declared.name));
  if (!declared.reassigned) return;
  Expr& last = bindings_.at(local).lastAssignment;
  last = builder_->storage().scalar(declared.name + ".pointer", ValueSet::between(0, limits::unfoldedSyntax));
  builder_->assign(last, 0);
}

void Translator::bindItem(int local, Value item, Span where) {
  item.present = 1;
  if (model_.locals[local].reassigned) return define(local, item, where);
  bind(local, std::move(item));
}

Expr Translator::placeFor(int local) {
  const Local& declared = model_.locals[local];
  if (!hasNoStatedRange(declared.type) || design_.signedLocals.contains(local))
    return builder_->storage().variable(declared.name, declared.type).scalar;
  return builder_->storage().scalar(declared.name, ValueSet::between(0, rangeOf(design_, declared.type).max()));
}

void Translator::noteSign(int local, const Value& value) {
  if (hasNoStatedRange(model_.locals[local].type) && value.scalar.values().min() < 0)
    design_.signedLocals.insert(local);
}

void Translator::pass(int local, const Value& value, Span where) {
  if (builder_ == nullptr) return bind(local, value);
  define(local, value, where);
  ++bindings_.at(local).layers[0].depth;
}

void Translator::assignLocal(const Expression& target, const Value& value) {
  checkRange(value, target.type, target.where, "'" + target.text + "'");
  setLocal(target.number, value);
}

void Translator::setLocal(int local, const Value& value) {
  const Local& declared = model_.locals[local];
  Binding& binding = bindings_.at(local);
  if (!binding.lastAssignment.isConstant())
    return repoint(binding, builder_->save(value, declared.type, declared.name), ++assignments_);
  noteSign(local, value);
  builder_->assign(binding.value().scalar, value.scalar);
}

void Translator::repoint(Binding& binding, const Value& value, int assignment) {
  builder_->assign(binding.lastAssignment, assignment);
  // The rest of this block comes after the assignment. The blocks round it may have gone past it.
  if (binding.layers.back().depth == blockDepth_) binding.layers.pop_back();
  for (Binding::Layer& layer : binding.layers)
    layer.value = choose(equal(binding.lastAssignment, assignment), value, layer.value);
  binding.layers.push_back({blockDepth_, value});
}

void Translator::assignVariable(const Expression& target, const Value& value, const Value& pending) {
  const Value& place = variable(target.number);
  if (value.items.size() > place.items.size() && !model_.usesAppend) {
    model_.sources.fail(target.where,
                        fmt::format("'{}' has room for {} items, and this list can have {}", target.text,
                                    place.items.size(), value.items.size()),
                        "keep the list in a local, or start the variable with a list that is as long");
  }
  if (target.type.holdsCopies()) refuseLostPointer(target, value, pending);
  checkRange(value, target.type, target.where, "'" + target.text + "'");
  AssignAll assignments;
  store(place, fitted(value, place.items.size(), target.where, target.text), assignments);
  builder_->emit(std::move(assignments));
}

void Translator::refuseLostPointer(const Expression& target, const Value& value, const Value& pending) const {
  const Value& place = variable(target.number);
  const auto refuse = [&](const std::string& reason, const std::string& hint) {
    model_.sources.fail(target.where, fmt::format("'{}' cannot be assigned here, {}", target.text, reason), hint);
  };
  const std::string separate = "a 'var' of the model or of a controller needs a copy of its own: take a .deepCopy()";
  for (const auto& [local, other] : bindings_) {
    const std::string& name = model_.locals[local].name;
    if (sharesHome(place, other.value()))
      refuse(fmt::format("while '{}' points to a copy that it holds", name), "take a .deepCopy()");
    if (sharesHome(value, other.value())) refuse(fmt::format("as '{}' may point to the same copy", name), separate);
  }
  if (sharesHome(place, pending)) refuse("while this statement changes a copy that it holds", "use two statements");
  if (sharesHome(value, pending) || hasCopyTwice(value)) refuse("as one copy may get two names", separate);
}

}  // namespace probate
