#pragma once

#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/tables/faults.h"

namespace probate {

/// One `--set NAME=VALUE`.
struct Setting {
  std::string name;
  std::string value;
  bool operator==(const Setting&) const = default;
};

/// `--set faults.races=1` always means the budget.
inline constexpr std::string_view budgetPrefix = "faults.";
std::optional<Fault> budgetNamed(std::string_view setting);

using Literal = std::variant<bool, int, std::string>;

/// As it is written after `--set NAME=`, and as it is written in a model.
std::string spell(const Literal& literal);
std::string literalText(const Literal& literal);

/// What follows `--set NAME=`, as a value of the same type as `example`, if it is one.
std::optional<Literal> parseSetting(const std::string& text, const Literal& example);

struct NamedValue {
  std::string name;
  Literal value;
  bool operator==(const NamedValue&) const = default;
};

/// One value for each option of a model, and whatever else has been overridden, in the order of their declarations.
struct Variant {
  std::vector<NamedValue> options;
  std::vector<NamedValue> constants;
  std::map<Fault, int> budgets;
  /// The budgets whose names the model gives to an option or constant, which is then what `--set` means by them.
  std::set<Fault> hiddenBudgets;

  /// The constants and budgets.
  [[nodiscard]] std::vector<Setting> overrides() const;
};

/// What is spared some of a variant's faults, whatever its budgets are raised to.
struct Exemptions {
  /// The most that each of these kinds lags.
  std::map<std::string, int> lagByKind;
  std::vector<std::string> reliableControllers;
};

}  // namespace probate
