#include "cli/options.h"

#include <fmt/core.h>

#include "base/suggestions.h"
#include "base/text.h"

namespace probate {

CLI::Option* addChoice(CLI::App& command, const std::string& name, const std::vector<std::string>& choices,
                       const std::function<void(std::size_t)>& choose, const std::string& help) {
  const auto read = [=](const std::string& text) {
    const auto found = std::find(choices.begin(), choices.end(), text);
    if (found == choices.end())
      throw InputError(name + " " + text + ": expected " + enumerate(choices, "or"), didYouMean(text, choices));
    choose(found - choices.begin());
  };
  return command.add_option_function<std::string>(name, read, help)->type_name(join(choices, "|"));
}

CLI::Option* addWord(CLI::App& command, const std::string& name, std::string& target,
                     const std::vector<std::string>& choices, const std::string& help) {
  return addChoice(
      command, name, choices, [&target, choices](std::size_t index) { target = choices[index]; }, help);
}

void addPairs(CLI::App& command, const std::string& name, const std::string& form,
              const std::function<void(const std::string&, const std::string&)>& take, const std::string& help) {
  const auto read = [=](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos || equals == 0)
        throw InputError(fmt::format("{} {}: expected {}", name, text, form));
      take(text.substr(0, equals), text.substr(equals + 1));
    }
  };
  command.add_option_function<std::vector<std::string>>(name, read, help)->type_name(form)->allow_extra_args(false);
}

void addSettings(CLI::App& command, std::vector<Setting>& settings, const std::string& help) {
  addPairs(
      command, "--set", "NAME=VALUE",
      [&settings](const std::string& name, const std::string& value) {
        settings.push_back({name, value});
      },
      help);
}

}  // namespace probate
