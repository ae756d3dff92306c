// Lists that grow, list fields, and all of an object's labels at once. A list in the state has fixed room, so `fitted`
// closes up its items and says what happens if they are too many.

#include <fmt/core.h>

#include <algorithm>

#include "model/kubernetes/metadata.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

Part partOf(const Expression& map) { return map.form == CopyRead::Labels ? Part::Label : Part::Annotation; }

Expr listsDiffer(const Value& a, const Value& b) {
  const std::size_t room = std::min(a.items.size(), b.items.size());
  const auto [first, isFirstLonger] = compacted(a, room);
  const auto [second, isSecondLonger] = compacted(b, room);
  Expr differs = isFirstLonger || isSecondLonger;
  for (std::size_t i = 0; i < room; ++i) {
    differs = differs || differ(first.items[i].present, second.items[i].present) ||
              differ(first.items[i].scalar, second.items[i].scalar);
  }
  return differs;
}

Expr mapsDiffer(const Record& a, Part partOfA, const Record& b, Part partOfB) {
  Expr differs;
  for (const Slot slot : a.slots(partOfA)) differs = differs || differ(a[slot], b[slot.as(partOfB)]);
  for (const Slot slot : b.slots(partOfB)) differs = differs || differ(b[slot], a[slot.as(partOfA)]);
  return differs;
}

bool isCompared(const Catalog& catalog, Compared compared, Slot slot) {
  if (slot.part != Part::Field) {
    const bool isMetadata = slot.isContent() || slot.part == Part::Uid || slot.part == Part::Terminating;
    return isMetadata && (compared == Compared::Whole || compared == Compared::Metadata);
  }
  const FieldInfo& field = catalog.fields[slot.key];
  return compared == Compared::Whole || (compared == Compared::Status && field.isStatus()) ||
         (compared == Compared::Spec && field.path.starts_with("spec."));
}

}  // namespace

Value Translator::append(const Expression& call) {
  const std::vector<Value> arguments = operands(call.operands);
  Value list = arguments[0];
  const std::vector<Value> added =
      call.operands[1].isSpread() ? arguments[1].items : std::vector(arguments.begin() + 1, arguments.end());
  list.items.insert(list.items.end(), added.begin(), added.end());
  std::erase_if(list.items, [](const Value& item) { return item.present.isFalse(); });
  design_.unfolded += static_cast<int>(list.items.size());
  return list;
}

Value Translator::deepEqual(const Expression& call) {
  const auto compared = static_cast<Compared>(call.number);
  std::vector<Expression> sides = call.operands;
  for (Expression& side : sides) {
    if (compared == Compared::Entries) side = Expression(side.operands[0]);
  }
  const std::vector<Value> values = operands(sides);
  if (!sides[0].type.is(TypeTag::Copy)) return {!listsDiffer(values[0], values[1])};
  for (std::size_t i = 0; i < sides.size(); ++i) requireObject(values[i].record.name(), sides[i]);
  const Record& a = values[0].record;
  const Record& b = values[1].record;
  if (compared == Compared::Entries) return {!mapsDiffer(a, partOf(call.operands[0]), b, partOf(call.operands[1]))};
  const Expr isOther = compared == Compared::Whole || compared == Compared::Metadata ? differ(a.name(), b.name()) : 0;
  return {!isOther && !differIn(a, b, [&](Slot slot) { return isCompared(catalog_, compared, slot); })};
}

Value Translator::listField(const Record& object, int field) {
  Value list;
  for (const Slot slot : object.slots(Part::Field)) {
    if (slot.key == field && slot.isListItem())
      list.items.push_back({.scalar = object[slot], .present = !less(object[{Part::Field, field}], slot.repeat)});
  }
  return list;
}

void Translator::setListField(Record& object, const Expression& target, const Value& list) {
  const int room = catalog_.fields[target.number].room;
  const Value items = compacted(fitted(list, room, target.where, target.text), room).first;
  Expr length;
  for (int at = 0; at < room; ++at) {
    const Value item = at < std::ssize(items.items) ? items.items[at] : Value{.present = 0};
    object.set({Part::Field, target.number, at + 1}, item.scalar);
    length = choose(item.present, at + 1, length);
  }
  object.set({Part::Field, target.number}, length);
}

std::vector<std::pair<Expr, Expr>> Translator::entriesOf(const Expression& map) {
  std::vector<std::pair<Expr, Expr>> entries;
  if (map.isWholeMap()) {
    const Record source = value(map.operands[0]).record;
    requireObject(source.name(), map.operands[0]);
    for (const Slot slot : source.slots(partOf(map))) entries.emplace_back(slot.key, source[slot]);
    return entries;
  }
  const std::vector<Value> items = value(map).items;
  for (std::size_t i = 0; i < items.size(); i += 2) {
    failIf(equal(items[i].scalar, 0), map.where, "the key of a label or annotation is empty");
    entries.emplace_back(items[i].scalar, items[i + 1].scalar);
  }
  return entries;
}

void Translator::assignMap(const Statement& statement) {
  const Expression& target = statement.targets[0];
  const Expression& receiver = target.operands[0];
  const Value copy = builder_->save(value(receiver), receiver.type);
  const std::vector<std::pair<Expr, Expr>> entries = entriesOf(statement.values[0]);
  requireObject(copy.record.name(), receiver);
  Record edited = copy.record;
  clear(edited, partOf(target));
  for (const auto& [key, text] : entries) {
    allow(edited, receiver, partOf(target), key);
    setKeyed(edited, partOf(target), key, text);
  }
  builder_->emit(changesTo(copy, edited));
}

Value Translator::fitted(const Value& list, std::size_t room, Span where, const std::string& name) {
  if (list.items.size() <= room) return list;
  const auto [result, isTooLong] = compacted(list, room);
  if (design_.capacity.canWidenLists()) {
    builder_->emit(Fact{Fact::Kind::OutOfValues, isTooLong, codeOf(Capacity::Shortage::Items)});
  } else {
    runOutIf(isTooLong, {where.line, fmt::format("more than {} items in '{}'", room, name),
                         "check whether that list can grow for ever"});
  }
  return result;
}

void Translator::runOutIf(Expr condition, const Scarcity& scarcity) {
  if (condition.isFalse() || !builder_->reachable()) return;
  const int number = lowered_->numberOf(scarcity);
  builder_->abandonIf(condition, {{lowered_->ranOut, number}});
}

}  // namespace probate
