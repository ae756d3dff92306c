#pragma once

#include <CLI/CLI.hpp>

#include <charconv>

#include "base/diagnostic.h"
#include "model/tables/variant.h"
#include "reports/results/request.h"

namespace probate {

/// The whole text as a decimal number.
template <typename Number>
std::optional<Number> parseNumber(const std::string& text) {
  Number value{};
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  return parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// An option that takes one number in a range, in decimal. CLI11's own would wrap a negative seed and read 010 as 8.
template <typename Number, typename Target>
CLI::Option* addNumber(CLI::App& command, const std::string& name, Target& target, Number least, Number most,
                       const std::string& help) {
  const auto read = [&target, name, least, most](const std::string& text) {
    const std::optional<Number> value = parseNumber<Number>(text);
    if (!value || !(*value >= least && *value <= most)) {
      std::ostringstream message;
      message << name << " " << text << ": expected " << (std::is_integral_v<Number> ? "an integer" : "a number")
              << " from " << least << " to " << most;
      throw InputError(message.str());
    }
    target = *value;  // NOLINT(bugprone-optional-value-conversion): only some targets are optionals.
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("N");
}

/// An option that takes one of some words, and gives `choose` its place among them.
CLI::Option* addChoice(CLI::App& command, const std::string& name, const std::vector<std::string>& choices,
                       const std::function<void(std::size_t)>& choose, const std::string& help);
CLI::Option* addWord(CLI::App& command, const std::string& name, std::string& target,
                     const std::vector<std::string>& choices, const std::string& help);
/// An option that takes two texts joined by "=", as often as wanted. `form` names them, as in NAME=VALUE.
void addPairs(CLI::App& command, const std::string& name, const std::string& form,
              const std::function<void(const std::string&, const std::string&)>& take, const std::string& help);
void addShard(CLI::App& command, Shard& shard);
/// `--set NAME=VALUE`, as often as wanted.
void addSettings(CLI::App& command, std::vector<Setting>& settings, const std::string& help);

}  // namespace probate
