#include "model/kubernetes/record.h"

#include <algorithm>

#include "model/system/interpreter.h"

namespace probate {

std::vector<Slot> Record::slots(Part part) const {
  std::vector<Slot> found;
  for (auto entry = values_.lower_bound({part, -1}); entry != end() && entry->first.part == part; ++entry) {
    if (entry->first.manager == 0) found.push_back(entry->first);
  }
  return found;
}

std::vector<Slot> slotsOf(const Record& a, const Record& b) {
  std::vector<Slot> slots;
  for (const auto& entry : a) slots.push_back(entry.first);
  const auto middle = std::ssize(slots);
  for (const auto& entry : b) slots.push_back(entry.first);
  std::inplace_merge(slots.begin(), slots.begin() + middle, slots.end());
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  return slots;
}

Record choose(Expr condition, const Record& then, const Record& otherwise) {
  if (condition.isConstant()) return condition.isTrue() ? then : otherwise;
  Record result;
  for (const Slot slot : slotsOf(then, otherwise)) result.set(slot, choose(condition, then[slot], otherwise[slot]));
  return result;
}

Record evaluate(const Record& record, Interpreter& interpreter) {
  return record.mapped([&](Expr value) { return interpreter.value(value); });
}

}  // namespace probate
