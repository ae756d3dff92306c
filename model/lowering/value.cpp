#include "model/lowering/value.h"

#include <algorithm>
#include <utility>

namespace probate {

Value choose(Expr condition, const Value& then, const Value& otherwise) {
  if (condition.isConstant()) return condition.isTrue() ? then : otherwise;
  if (then == otherwise) return then;
  Value result{.scalar = choose(condition, then.scalar, otherwise.scalar),
               .record = choose(condition, then.record, otherwise.record),
               .present = choose(condition, then.present, otherwise.present)};
  if (!then.isView() && !otherwise.isView()) {
    for (const Value::Home& home : then.homes) result.homes.push_back({condition && home.when, home.variables});
    for (const Value::Home& home : otherwise.homes) {
      auto same = std::find_if(result.homes.begin(), result.homes.end(),
                               [&](const Value::Home& other) { return other.variables == home.variables; });
      if (same == result.homes.end()) same = result.homes.insert(same, {0, home.variables});
      same->when = same->when || (!condition && home.when);
    }
  }
  const Value absent{.present = 0};
  for (std::size_t i = 0; i < std::max(then.items.size(), otherwise.items.size()); ++i) {
    const Value& first = i < then.items.size() ? then.items[i] : absent;
    const Value& second = i < otherwise.items.size() ? otherwise.items[i] : absent;
    if (first.present.isFalse() || second.present.isFalse()) {
      // Nothing looks at an absent item, so the other one can keep its constants.
      result.items.push_back(first.present.isFalse() ? second : first);
      result.items.back().present = choose(condition, first.present, second.present);
    } else {
      result.items.push_back(choose(condition, first, second));
    }
  }
  return result;
}

Value packed(std::vector<Value> results) {
  return results.size() == 1 ? results[0] : Value{.items = std::move(results)};
}

Value mapped(const Value& value, const std::function<Expr(Expr)>& transform) {
  Value result{
      .scalar = transform(value.scalar), .record = value.record.mapped(transform), .present = transform(value.present)};
  for (const Value& item : value.items) result.items.push_back(mapped(item, transform));
  return result;
}

bool sharesHome(const Value& a, const Value& b) {
  for (const Value::Home& home : a.homes) {
    if (std::any_of(b.homes.begin(), b.homes.end(),
                    [&](const Value::Home& other) { return other.variables == home.variables; }))
      return true;
  }
  return std::any_of(a.items.begin(), a.items.end(), [&](const Value& item) { return sharesHome(b, item); }) ||
         std::any_of(b.items.begin(), b.items.end(),
                     [&](const Value& item) { return a.items.empty() && sharesHome(a, item); });
}

Value listOfNames(const std::vector<Name>& names) {
  Value list;
  for (const Name name : names) list.items.push_back({name});
  return list;
}

}  // namespace probate
