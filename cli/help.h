#pragma once

// Help, the man page and shell completion, all from the one definition of each command.

#include <CLI/CLI.hpp>

#include <string>

namespace probate {

/// Ends each command's help with examples, and the program's with the exit statuses too.
void addExamples(CLI::App& app);

std::string manPage(const CLI::App& app);

std::string bashCompletion(const CLI::App& app);
std::string zshCompletion(const CLI::App& app);
std::string fishCompletion(const CLI::App& app);

inline std::vector<const CLI::App*> commandsOf(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App*) { return true; });
}

}  // namespace probate
