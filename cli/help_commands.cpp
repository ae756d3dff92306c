#include "base/files.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/options.h"

namespace probate {

Subcommand addCompletionCommand(CLI::App& app) {
  constexpr std::array writers = {bashCompletion, zshCompletion, fishCompletion};
  const auto shell = std::make_shared<std::size_t>();
  CLI::App& command = *app.add_subcommand("completion", "Print a script that completes commands and flags");
  addChoice(
      command, "SHELL", {"bash", "zsh", "fish"}, [shell](std::size_t index) { *shell = index; }, "The shell")
      ->required();
  return {&command, [&app, shell, writers] {
            writeStandardOutput(writers.at(*shell)(app));
            return ExitStatus::AsExpected;
          }};
}

Subcommand addManCommand(CLI::App& app) {
  return {app.add_subcommand("man", "Print the man page"), [&app] {
            writeStandardOutput(manPage(app));
            return ExitStatus::AsExpected;
          }};
}

}  // namespace probate
