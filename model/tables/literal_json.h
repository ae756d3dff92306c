#pragma once

#include "base/json_input.h"
#include "model/tables/variant.h"

namespace probate {

inline Json literalJson(const Literal& literal) {
  return std::visit([](const auto& value) { return Json(value); }, literal);
}

inline Literal parseLiteral(const JsonInput& value) {
  if (value.json().is_boolean()) return value.boolean();
  if (value.json().is_number()) return value.integer(-limits::largestInteger, limits::largestInteger);
  return value.string();
}

}  // namespace probate
