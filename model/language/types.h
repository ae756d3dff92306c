#pragma once

#include <optional>
#include <vector>

#include "model/tables/api_values.h"

namespace probate {

enum class TypeTag { Void, Nil, Bool, Int, String, Uid, Error, Event, Policy, Ref, Copy, List, Tuple };

/// The kind of a name or copy that may be of several kinds.
inline constexpr int anyKind = -1;

struct Type {
  TypeTag tag = TypeTag::Void;
  int kind = anyKind;
  /// For a declared `int(a..b)`, its place in Model::ranges.
  int range = -1;
  /// A list's element type, or a tuple's members.
  std::vector<Type> elements;

  [[nodiscard]] bool is(TypeTag other) const { return tag == other; }
  [[nodiscard]] bool isObject() const { return is(TypeTag::Ref) || is(TypeTag::Copy); }
  [[nodiscard]] bool holdsCopies() const {
    return is(TypeTag::Copy) || (is(TypeTag::List) && elements[0].holdsCopies());
  }
};

inline Type refTo(int kind) { return {TypeTag::Ref, kind}; }
inline Type copyOf(int kind) { return {TypeTag::Copy, kind}; }
inline Type listOf(const Type& element) { return {.tag = TypeTag::List, .elements = {element}}; }

/// No results are Void, one is itself, and several are a Tuple.
Type resultType(const std::vector<Type>& results);
std::vector<Type> resultsOf(const Type& type);

/// The type that holds the values of both, if there is one.
std::optional<Type> commonType(const Type& a, const Type& b);

}  // namespace probate
