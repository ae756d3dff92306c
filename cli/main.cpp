#include <CLI/CLI.hpp>

#include <iostream>

#include "base/diagnostic.h"
#include "base/suggestions.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/help.h"

namespace probate {
namespace {

ExitStatus run(int argc, char** argv) {
  CLI::App app("Probate checks how a Kubernetes operator's design deletes things.", "probate");
  app.set_version_flag("--version", "probate " + toolVersion());
  app.require_subcommand(1);
  const std::vector<Subcommand> commands = {addCheckCommand(app),   addReportCommand(app),     addReplayCommand(app),
                                            addAuditCommand(app),   addInitCommand(app),       addExportCommand(app),
                                            addConformCommand(app), addCompletionCommand(app), addManCommand(app)};
  addExamples(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& helpOrVersion) {
    app.exit(helpOrVersion);
    return ExitStatus::AsExpected;
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty())
      throw InputError(error.what(), "see 'probate " + app.get_subcommands()[0]->get_name() + " --help'");
    std::vector<std::string> names;
    names.reserve(commands.size());
    for (const Subcommand& command : commands) names.push_back(command.options->get_name());
    const std::string word = argc > 1 ? argv[1] : "";
    throw InputError(word.empty() ? "expected a command" : "unknown command '" + word + "'",
                     suggest(word, names, "the commands are"));
  }
  return std::find_if(commands.begin(), commands.end(),
                      [](const Subcommand& command) { return command.options->parsed(); })
      ->run();
}

}  // namespace
}  // namespace probate

int main(int argc, char** argv) {
  using probate::ExitStatus;
  ExitStatus status = ExitStatus::Internal;
  try {
    status = probate::run(argc, argv);
  } catch (const probate::InputError& error) {
    std::cerr << error.what();
    status = ExitStatus::BadInput;
  } catch (const std::bad_alloc&) {
    std::cerr << "probate: error: out of memory\n";
    status = ExitStatus::Undecided;
  } catch (const std::exception& error) {
    std::cerr << "probate: internal error: " << error.what()
              << "\nThis is a fault in Probate, not in the model. Please report it with the model.\n";
  }
  return static_cast<int>(status);
}
