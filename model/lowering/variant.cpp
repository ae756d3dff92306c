#include "model/lowering/variant.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/hints.h"
#include "base/input_limits.h"
#include "base/text.h"

namespace probate {
namespace {

std::optional<Literal> parse(const std::string& text, TypeTag type) {
  if (type == TypeTag::String) {
    const bool quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
    return quoted ? text.substr(1, text.size() - 2) : text;
  }
  if (type == TypeTag::Bool && (text == "true" || text == "false")) return Literal(text == "true");
  int number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = parsed.ec == std::errc() && parsed.ptr == text.data() + text.size();
  if (type != TypeTag::Int || !whole || number > limits::largestInteger || number < -limits::largestInteger)
    return std::nullopt;
  return number;
}

template <typename Declarations>
std::optional<int> indexOf(const Declarations& declarations, const std::string& name) {
  for (int i = 0; i < std::ssize(declarations); ++i) {
    if (declarations[i].name.text == name) return i;
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const Model& model, Location where, const Setting& setting, const std::string& cause,
                         const std::string& hint = "") {
  model.source.fail(where, fmt::format("--set {}={}: {}", setting.name, setting.value, cause), hint);
}

/// The option's values that the settings name, or all of them if they name none.
std::vector<Literal> valuesLeft(const Model& model, const OptionDeclaration& option,
                                const std::vector<Setting>& settings) {
  std::vector<Literal> all;
  std::vector<std::string> spellings;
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

void override(const Model& model, const Setting& setting, Variant& variant) {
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
    variant.constants.insert_or_assign(*index, *value);
  } else if (const auto fault = faultNamed(setting.name)) {
    const int most = *fault == Fault::Lag ? limits::lag : limits::faultBudget;
    const int amount = std::get<int>(parse(setting.value, TypeTag::Int).value_or(-1));
    if (amount < 0 || amount > most)
      refuse(model, {}, setting, fmt::format("the budget takes an integer from 0 to the limit of {}", most));
    variant.budgets.insert_or_assign(*fault, amount);
  }
}

}  // namespace

Literal literalOf(const Expression& value) {
  if (value.type.is(TypeTag::String)) return value.text;
  return value.type.is(TypeTag::Bool) ? Literal(value.number != 0) : Literal(value.number);
}

std::string spell(const Literal& literal) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, literal);
}

std::vector<std::string> settableNames(const Model& model) {
  std::vector<std::string> names;
  for (const OptionDeclaration& option : model.options) names.push_back(option.name.text);
  for (const ConstantDeclaration& constant : model.constants) names.push_back(constant.name.text);
  names.insert(names.end(), faultNames.rbegin(), faultNames.rend());
  return names;
}

std::vector<Variant> expandVariants(const Model& model, const std::vector<Setting>& settings) {
  std::vector<Variant> variants(1);
  for (const Setting& setting : settings) override(model, setting, variants[0]);
  for (const OptionDeclaration& option : model.options) {
    const std::vector<Literal> values = valuesLeft(model, option, settings);
    if (variants.size() * values.size() > limits::variants) {
      model.source.fail(option.name.where,
                        fmt::format("the options make more than the limit of {}", counted(limits::variants, "variant")),
                        "fix some of them with --set");
    }
    std::vector<Variant> extended;
    for (const Variant& variant : variants) {
      for (const Literal& value : values) extended.emplace_back(variant).options.push_back(value);
    }
    variants = std::move(extended);
  }
  return variants;
}

std::vector<std::pair<std::string, Literal>> namedOptions(const Model& model, const Variant& variant) {
  std::vector<std::pair<std::string, Literal>> options;
  for (std::size_t i = 0; i < variant.options.size(); ++i)
    options.emplace_back(model.options[i].name.text, variant.options[i]);
  return options;
}

std::vector<Setting> overridesOf(const Model& model, const Variant& variant) {
  std::vector<Setting> settings;
  for (const auto& [index, value] : variant.constants)
    settings.push_back({model.constants[index].name.text, spell(value)});
  for (const auto& [fault, amount] : variant.budgets)
    settings.push_back({std::string(nameOf(fault)), std::to_string(amount)});
  return settings;
}

}  // namespace probate
