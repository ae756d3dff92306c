#include "model/tables/variant.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text.h"

namespace probate {

std::optional<Fault> budgetNamed(std::string_view setting) {
  if (setting.starts_with(budgetPrefix)) setting.remove_prefix(budgetPrefix.size());
  return keyNamed(faultTable, setting);
}

std::string spell(const Literal& literal) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, literal);
}

std::string literalText(const Literal& literal) {
  return std::holds_alternative<std::string>(literal) ? quote(spell(literal)) : spell(literal);
}

std::optional<Literal> parseSetting(const std::string& text, const Literal& example) {
  if (std::holds_alternative<std::string>(example)) {
    const bool quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
    return quoted ? text.substr(1, text.size() - 2) : text;
  }
  if (std::holds_alternative<bool>(example))
    return text == "true" || text == "false" ? std::optional<Literal>(text == "true") : std::nullopt;
  int number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = parsed.ec == std::errc() && parsed.ptr == text.data() + text.size();
  if (!whole || number > limits::largestInteger || number < -limits::largestInteger) return std::nullopt;
  return number;
}

std::vector<Setting> Variant::overrides() const {
  std::vector<Setting> settings;
  settings.reserve(constants.size());
  for (const auto& [name, value] : constants) settings.push_back({name, spell(value)});
  for (const Fault fault : faultsRarestFirst) {
    if (!budgets.contains(fault)) continue;
    settings.push_back({fmt::format("{}{}", hiddenBudgets.contains(fault) ? budgetPrefix : "", nameOf(fault)),
                        std::to_string(budgets.at(fault))});
  }
  return settings;
}

}  // namespace probate
