#pragma once

// Whether a declared property asks anything of a variant.

#include <optional>

#include "model/lowering/lowered_model.h"

namespace probate {

/// Whether options and constants satisfy the property, whatever the objects and variables are.
bool isSwitchedOff(LoweredModel& lowered, const PropertyDeclaration& property);

/// The states in which the property applies, if its form says that it does not in all. docs/properties.md lists the
/// forms.
std::optional<Expr> premiseOf(LoweredModel& lowered, const PropertyDeclaration& property);

}  // namespace probate
