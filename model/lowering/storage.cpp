#include "model/lowering/storage.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace probate {

Storage::Storage(Design& design, System& system, Store& store, QualifiedName prefix, int thread)
    : design_(design), system_(system), store_(store), prefix_(std::move(prefix)), thread_(thread) {}

QualifiedName Storage::uniqueName(const QualifiedName& label) {
  const int use = ++uses_[label.text];
  return use == 1 ? prefix_ + label : prefix_ + label + fmt::format("#{}", use);
}

Expr Storage::scalar(const QualifiedName& label, const ValueSet& domain, bool holdsUid) {
  Variable variable = variableNamed(uniqueName(label), domain | ValueSet::of(0), thread_);
  if (variable.domain.single()) return 0;
  return variables_.emplace_back(holdsUid ? store_.addUidVariable(std::move(variable))
                                          : system_.addVariable(std::move(variable)));
}

Value Storage::copyNamed(const QualifiedName& label, Expr name, int kind) {
  Record variables = store_.addRecord(uniqueName(label), design_.catalog.namesAmong(name.values(), kind), thread_);
  for (const auto& entry : variables) variables_.push_back(entry.second);
  variables.set(Part::Fresh, scalar(label + ".fresh", ValueSet::boolean()));
  Value copy{.record = variables, .homes = {{1, variables}}};
  copy.record.set(Part::Identity, name);
  store_.addCopy(copy.record);
  return copy;
}

Value Storage::variable(const QualifiedName& label, const Type& type, std::size_t items) {
  if (type.is(TypeTag::Uid)) return {scalar(label, store_.allUids(), true)};
  if (type.is(TypeTag::Copy)) {
    Value copy = copyNamed(label, scalar(label + ".name", domainOf(design_, refTo(type.kind))), type.kind);
    copy.homes[0].variables = copy.record;
    return copy;
  }
  if (!type.is(TypeTag::List)) return {scalar(label, domainOf(design_, type))};
  const Type& element = type.elements[0];
  constexpr std::size_t roomForScalars = 8;
  const std::size_t room = element.isObject() ? design_.catalog.names(element.kind).size() : roomForScalars;
  Value list;
  for (std::size_t i = 0; i < std::max(items, room); ++i) {
    const QualifiedName item = label + fmt::format("[{}]", i);
    list.items.push_back(variable(item, element));
    list.items.back().present = scalar(item + ".present", ValueSet::boolean());
  }
  return list;
}

AssignAll changesTo(const Value& copy, const Record& edited) {
  AssignAll assignments;
  for (const Value::Home& home : copy.homes) {
    for (const auto& [slot, variable] : home.variables) {
      if (edited[slot] != copy.record[slot])
        assignments.emplace_back(variable, choose(home.when, edited[slot], variable));
    }
  }
  return assignments;
}

void store(const Value& place, const Value& value, AssignAll& assignments) {
  if (!place.scalar.isConstant()) assignments.emplace_back(place.scalar, value.scalar);
  for (const auto& [slot, variable] : place.record) assignments.emplace_back(variable, value.record[slot]);
  for (std::size_t i = 0; i < place.items.size(); ++i) {
    const Expr present = i < value.items.size() ? value.items[i].present : 0;
    assignments.emplace_back(place.items[i].present, present);
    AssignAll item;
    store(place.items[i], i < value.items.size() ? value.items[i] : Value{}, item);
    for (const auto& [variable, contents] : item) assignments.emplace_back(variable, choose(present, contents, 0));
  }
}

}  // namespace probate
