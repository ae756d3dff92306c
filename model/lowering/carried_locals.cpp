#include "model/lowering/carried_locals.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/input_limits.h"

namespace probate {
namespace {

/// Its position counting from 1, after adding it if it is not there.
int numberIn(std::vector<Record>& homes, const Record& home) {
  auto found = std::find(homes.begin(), homes.end(), home);
  if (found == homes.end()) found = homes.insert(found, home);
  return static_cast<int>(found - homes.begin()) + 1;
}

Expr isSameCopy(const std::vector<Value::Home>& a, const std::vector<Value::Home>& b) {
  Expr same;
  for (const Value::Home& first : a) {
    for (const Value::Home& second : b) {
      if (first.variables == second.variables) same = same || (first.when && second.when);
    }
  }
  return same;
}

}  // namespace

CarriedLocals::CarriedLocals(Storage& storage, const Model& model, std::vector<int> locals)
    : storage_(storage), locals_(std::move(locals)), firstVariable_(storage.nextIndex()) {
  for (const int local : locals_) cells_.push_back(newCell(model.locals[local].name, model.locals[local].type));
}

CarriedLocals::Cell CarriedLocals::newCell(const std::string& label, const Type& type) {
  Cell cell{label, type};
  if (!type.is(TypeTag::List)) cell.own = storage_.variable(label, type);
  if (type.is(TypeTag::Copy))
    cell.target = storage_.scalar(label + ".target", ValueSet::between(0, limits::unfoldedSyntax));
  return cell;
}

AssignAll CarriedLocals::carry(const std::vector<Value>& values) {
  AssignAll assignments;
  std::vector<Move> moves;
  for (std::size_t i = 0; i < cells_.size(); ++i) carry(cells_[i], values[i], 1, moves, assignments);
  return assignments;
}

void CarriedLocals::carry(Cell& cell, const Value& value, Expr present, std::vector<Move>& moves,
                          AssignAll& assignments) {
  assignments.emplace_back(cell.present, present);
  assignments.emplace_back(cell.own.scalar, choose(present, value.scalar, 0));
  if (cell.type.is(TypeTag::Copy)) carryCopy(cell, value, present, moves, assignments);
  while (cell.items.size() < value.items.size()) {
    Cell& item =
        cell.items.emplace_back(newCell(fmt::format("{}[{}]", cell.label, cell.items.size()), cell.type.elements[0]));
    item.present = storage_.scalar(item.label + ".present", ValueSet::boolean());
  }
  const Value absent{.present = 0};
  for (std::size_t i = 0; i < cell.items.size(); ++i) {
    const Value& item = i < value.items.size() ? value.items[i] : absent;
    carry(cell.items[i], item, present && item.present, moves, assignments);
  }
}

void CarriedLocals::carryCopy(Cell& cell, const Value& copy, Expr present, std::vector<Move>& moves,
                              AssignAll& assignments) const {
  Expr target;
  const auto pointIf = [&](Expr condition, const Record& home) {
    if (!condition.isFalse()) target = choose(condition, numberIn(cell.others, home), target);
  };
  Move move{.place = cell.own.record};
  for (const Value::Home& home : copy.homes) {
    if (home.variables[Part::Fresh].variable() < firstVariable_) {
      pointIf(present && home.when, home.variables);
    } else {
      move.from.push_back(home);
    }
  }
  for (const Move& earlier : moves)
    pointIf(present && earlier.when && isSameCopy(earlier.from, move.from), earlier.place);
  move.when = present && equal(target, 0);
  assignments.emplace_back(cell.target, target);
  for (const auto& [slot, variable] : move.place)
    assignments.emplace_back(variable, choose(slot.part == Part::Identity ? present : move.when, copy.record[slot], 0));
  moves.push_back(std::move(move));
}

Value CarriedLocals::valueOf(const Cell& cell) {
  Value value = cell.own;
  for (int i = 0; i < std::ssize(cell.others); ++i) {
    Value other{.record = cell.others[i], .homes = {{1, cell.others[i]}}};
    if (!other.homes[0].renames()) other.record.set(Part::Identity, cell.own.record.name());
    value = choose(equal(cell.target, i + 1), other, value);
  }
  for (const Cell& item : cell.items) value.items.push_back(valueOf(item));
  value.present = cell.present;
  return value;
}

std::vector<Value> CarriedLocals::values() const {
  std::vector<Value> result;
  result.reserve(cells_.size());
  for (const Cell& cell : cells_) result.push_back(valueOf(cell));
  return result;
}

}  // namespace probate
