#include "model/lowering/variants.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/input_limits.h"
#include "base/suggestions.h"
#include "base/text.h"

namespace probate {
namespace {

std::optional<Literal> parse(const std::string& text, TypeTag type) {
  if (type == TypeTag::String) return parseSetting(text, std::string());
  if (type == TypeTag::Bool) return parseSetting(text, false);
  return type == TypeTag::Int ? parseSetting(text, 0) : std::nullopt;
}

template <typename List>
std::optional<int> indexOf(const List& declarations, const std::string& name) {
  for (int i = 0; i < std::ssize(declarations); ++i) {
    if (declarations[i].name.text == name) return i;
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const Model& model, Span where, const Setting& setting, const std::string& cause,
                         const std::string& hint = "") {
  model.sources.fail(where, fmt::format("--set {}={}: {}", setting.name, setting.value, cause), hint);
}

/// The option's values that the settings name, or all of them if they name none.
std::vector<Literal> valuesLeft(const Model& model, const OptionDeclaration& option,
                                const std::vector<Setting>& settings) {
  std::vector<Literal> all;
  std::vector<std::string> spellings;
  spellings.reserve(option.values.size());
  for (const Expression& value : option.values) spellings.push_back(spell(all.emplace_back(literalOf(value))));
  std::vector<Literal> named;
  for (const Setting& setting : settings) {
    if (setting.name != option.name.text) continue;
    const std::optional<Literal> value = parse(setting.value, option.values[0].type.tag);
    if (!value || std::find(all.begin(), all.end(), *value) == all.end()) {
      refuse(model, option.name.where, setting, "the option has no such value",
             suggest(setting.value, spellings, "its values are"));
    }
    named.push_back(*value);
  }
  if (!named.empty())
    std::erase_if(all, [&](const Literal& value) { return std::count(named.begin(), named.end(), value) == 0; });
  return all;
}

void override(const Model& model, const Setting& setting, std::map<int, Literal>& constants,
              std::map<Fault, int>& budgets) {
  if (indexOf(model.options, setting.name)) return;
  if (const auto index = indexOf(model.constants, setting.name)) {
    const ConstantDeclaration& constant = model.constants[*index];
    const TypeTag type = constant.value.type.tag;
    const std::optional<Literal> value = parse(setting.value, type);
    if (!value) {
      std::string cause = "only a string, integer or boolean constant can be set";
      if (type == TypeTag::Int)
        cause = fmt::format("the constant takes an integer, of at most {}", limits::largestInteger);
      if (type == TypeTag::Bool) cause = "the constant takes true or false";
      refuse(model, constant.name.where, setting, cause);
    }
    constants.insert_or_assign(*index, *value);
  } else if (const auto fault = budgetNamed(setting.name)) {
    const int most = infoOf(*fault).most;
    const int amount = std::get<int>(parse(setting.value, TypeTag::Int).value_or(-1));
    if (amount < 0 || amount > most)
      refuse(model, {}, setting, fmt::format("the budget takes an integer from 0 to the limit of {}", most));
    budgets.insert_or_assign(*fault, amount);
  }
}

}  // namespace

Literal literalOf(const Expression& value) {
  if (value.type.is(TypeTag::String)) return value.text;
  return value.type.is(TypeTag::Bool) ? Literal(value.number != 0) : Literal(value.number);
}

std::vector<std::string> settableNames(const Model& model) {
  std::vector<std::string> names;
  names.reserve(model.options.size());
  for (const OptionDeclaration& option : model.options) names.push_back(option.name.text);
  for (const ConstantDeclaration& constant : model.constants) names.push_back(constant.name.text);
  for (const FaultInfo& fault : faultTable) names.emplace_back(fault.name);
  return names;
}

std::vector<Variant> expandVariants(const Model& model, const std::vector<Setting>& settings) {
  std::vector<Variant> variants(1);
  for (const FaultInfo& fault : faultTable) {
    const std::string name(fault.name);
    if (indexOf(model.options, name) || indexOf(model.constants, name)) variants[0].hiddenBudgets.insert(fault.key);
  }
  std::map<int, Literal> constants;
  for (const Setting& setting : settings) override(model, setting, constants, variants[0].budgets);
  for (const auto& [index, value] : constants)
    variants[0].constants.push_back({model.constants[index].name.text, value});
  for (const OptionDeclaration& option : model.options) {
    const std::vector<Literal> values = valuesLeft(model, option, settings);
    if (variants.size() * values.size() > limits::variants) {
      model.sources.fail(
          option.name.where,
          fmt::format("the options make more than the limit of {}", counted(limits::variants, "variant")),
          "fix some of them with --set");
    }
    std::vector<Variant> extended;
    for (const Variant& variant : variants) {
      for (const Literal& value : values) extended.emplace_back(variant).options.push_back({option.name.text, value});
    }
    variants = std::move(extended);
  }
  return variants;
}

}  // namespace probate
