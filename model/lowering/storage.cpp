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

Expr Storage::scalar(const QualifiedName& label, const ValueSet& domain, TypeTag type) {
  Variable variable = variableNamed(uniqueName(label), domain | ValueSet::of(0), thread_);
  if (variable.domain.single()) return 0;
  return variables_.emplace_back(store_.addVariable(std::move(variable), type));
}

Value Storage::copyNamed(const QualifiedName& label, Expr name, int kind) {
  Record variables = store_.addRecord(uniqueName(label), design_.catalog.namesAmong(name.values(), kind), thread_);
  for (const auto& entry : variables) variables_.push_back(entry.second);
  variables.set(Part::Fresh, scalar(label + ".fresh", ValueSet::boolean()));
  const std::vector<Name> names = design_.catalog.namesAmong(name.values(), kind);
  if (std::any_of(names.begin(), names.end(),
                  [this](Name each) { return design_.catalog.kindOf(each).isReadAsMetadata; }))
    variables.set(Part::Partial, scalar(label + ".partial", ValueSet::boolean()));
  Value copy{.record = variables, .homes = {{1, variables}}};
  copy.record.set(Part::Identity, name);
  store_.addCopy(copy.record);
  return copy;
}

Value Storage::copyWithName(const QualifiedName& label, const ValueSet& names, int kind) {
  Value copy = copyNamed(label, scalar(label + ".name", names), kind);
  const std::vector<Name> possible = design_.catalog.namesAmong(names, kind);
  if (std::any_of(possible.begin(), possible.end(), [this](Name each) { return design_.catalog.isGenerated(each); })) {
    copy.record.set(Part::Unnamed, scalar(label + ".unnamed", ValueSet::boolean()));
    store_.addNameHolder(choose(copy.record[Part::Unnamed], 0, copy.record.name()));
  }
  copy.homes[0].variables = copy.record;
  return copy;
}

Value Storage::variable(const QualifiedName& label, const Type& type, std::size_t items) {
  if (type.is(TypeTag::Uid)) return {scalar(label, store_.allUids(), type.tag)};
  if (type.is(TypeTag::Copy)) return copyWithName(label, domainOf(design_, refTo(type.kind)), type.kind);
  if (!type.is(TypeTag::List)) return {scalar(label, domainOf(design_, type), type.tag)};
  const Type& element = type.elements[0];
  constexpr std::size_t roomForScalars = 8;
  const std::size_t room = element.isObject() ? design_.catalog.names(element.kind).size() : roomForScalars;
  Value list;
  for (std::size_t i = 0; i < std::max(items, room) + design_.capacity.items; ++i) {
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

std::pair<Value, Expr> compacted(const Value& list, std::size_t room) {
  Value result{.items = std::vector(std::min(room, list.items.size()), Value{})};
  Expr length;
  for (const Value& item : list.items) {
    for (int at = 0; at < std::ssize(result.items); ++at)
      result.items[at] = choose(item.present && equal(length, at), item, result.items[at]);
    length = length + item.present;
  }
  for (int at = 0; at < std::ssize(result.items); ++at) result.items[at].present = less(at, length);
  return {result, less(static_cast<int>(room), length)};
}

}  // namespace probate
