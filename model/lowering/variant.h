#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "model/language/syntax.h"

namespace probate {

/// One `--set NAME=VALUE`.
struct Setting {
  std::string name;
  std::string value;

  bool operator==(const Setting&) const = default;
};

using Literal = std::variant<bool, int, std::string>;

/// As it is written after `--set NAME=`.
std::string spell(const Literal& literal);

/// One value for each option, and whatever else has been overridden.
struct Variant {
  std::vector<Literal> options;
  std::map<int, Literal> constants;
  std::map<Fault, int> budgets;
};

/// The options, constants and fault budgets.
std::vector<std::string> settableNames(const Model& model);

/// Every combination of options that the settings leave, with the last option changing fastest. Settings that the
/// model does not know are passed over. `skip` is not applied.
std::vector<Variant> expandVariants(const Model& model, const std::vector<Setting>& settings);

/// One of the values that an option lists.
Literal literalOf(const Expression& value);

std::vector<std::pair<std::string, Literal>> namedOptions(const Model& model, const Variant& variant);

/// The constants and budgets that the variant overrides.
std::vector<Setting> overridesOf(const Model& model, const Variant& variant);

}  // namespace probate
