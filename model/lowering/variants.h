#pragma once

#include <string>
#include <vector>

#include "model/language/syntax.h"
#include "model/tables/variant.h"

namespace probate {

/// The options, constants and fault budgets.
std::vector<std::string> settableNames(const Model& model);

/// Every combination of options that the settings leave, with the last option changing fastest. Settings that the
/// model does not know are passed over. `skip` is not applied.
std::vector<Variant> expandVariants(const Model& model, const std::vector<Setting>& settings);

/// One of the values that an option lists.
Literal literalOf(const Expression& value);

}  // namespace probate
