#pragma once

#include <functional>
#include <vector>

#include "model/kubernetes/record.h"

namespace probate {

/// A value of the language, as expressions over variables. `Value{}` is the zero value of every type.
struct Value {
  /// Variables that hold a copy, and when it is these that do. A copy is thus a pointer, as in Go.
  struct Home {
    Expr when;
    Record variables;

    /// Whether `create` can change its name, which every pointer to it must then read from here.
    [[nodiscard]] bool renames() const { return !variables[Part::Unnamed].isFalse(); }
    bool operator==(const Home&) const = default;
  };

  Expr scalar;
  /// A copy. One with no home is only a view, such as live state read through a name.
  Record record;
  std::vector<Home> homes;
  /// The members of a tuple, or all that a list can hold.
  std::vector<Value> items;
  /// Whether an item is in its list.
  Expr present = 1;

  [[nodiscard]] bool isView() const { return homes.empty() && !record.name().isFalse(); }
  bool operator==(const Value&) const = default;
};

/// The value with each of its expressions transformed. It has no homes.
Value mapped(const Value& value, const std::function<Expr(Expr)>& transform);

/// Whether the two have a copy in common.
bool sharesHome(const Value& a, const Value& b);

Value choose(Expr condition, const Value& then, const Value& otherwise);

/// One result is itself, and any other number of them a tuple.
Value packed(std::vector<Value> results);

/// A list with every one of these in it.
Value listOfNames(const std::vector<Name>& names);

}  // namespace probate
