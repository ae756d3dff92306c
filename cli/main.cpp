#include <CLI/CLI.hpp>

#include <charconv>
#include <iostream>

#include "cli/commands.h"
#include "language/hints.h"
#include "language/text.h"
#include "smt/smt_engine.h"

namespace probate {
namespace {

/// An option that takes one number in a range, in decimal. CLI11's own would wrap a negative seed and read 010 as 8.
template <typename Number, typename Target>
CLI::Option* addNumber(CLI::App& command, const std::string& name, Target& target, Number least, Number most,
                       const std::string& help) {
  const auto read = [&target, name, least, most](const std::string& text) {
    Number value{};
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size() || !(value >= least && value <= most)) {
      std::ostringstream message;
      message << name << " " << text << ": expected " << (std::is_integral_v<Number> ? "an integer" : "a number")
              << " from " << least << " to " << most;
      throw InputError(message.str());
    }
    target = value;
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("N");
}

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

void addSettings(CLI::App& command, std::vector<Setting>& settings, const std::string& help) {
  const auto read = [&settings](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos || equals == 0) throw InputError("--set " + text + ": expected NAME=VALUE");
      settings.push_back({text.substr(0, equals), text.substr(equals + 1)});
    }
  };
  command.add_option_function<std::vector<std::string>>("--set", read, help)
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

CLI::App& addCheck(CLI::App& app, CheckArguments& arguments) {
  CLI::App& check = *app.add_subcommand("check", "Check every variant of the models against every property");
  check.add_option("MODEL", arguments.models, "A .probate file")->required()->type_name("");
  addSettings(check, arguments.selection.settings, "Fix an option, or override a constant or a fault budget");
  check.add_option("--property", arguments.selection.properties, "Check only this property")
      ->type_name("NAME")
      ->allow_extra_args(false);
  addWord(check, "--engine", arguments.engine, {"exhaustive", "random", "smt", "all"},
          "Search every state (the default), test generated runs, prove with Z3, or do all three");
  addNumber<std::uint64_t>(check, "--seed", arguments.seed, 0, UINT64_MAX, "The seed of generated runs (default 1)");
  addNumber(check, "--runs", arguments.runs, 1, 1'000'000'000,
            "Runs to generate for each variant (default " + std::to_string(RandomOptions().runs) + "; for smt, " +
                std::to_string(SmtOptions().walks) + ")");
  addNumber(check, "--depth", arguments.depth, 0, 100'000,
            "Most steps to generate in a run (default " + std::to_string(RandomOptions().depth) +
                "); for smt, search only this deep and prove nothing");
  addNumber(check, "--threads", arguments.threads, 1, 1024, "Threads to use (default: one for each core)");
  addNumber(check, "--timeout", arguments.timeoutSeconds, 0.001, 1e8,
            "Stop after this long, and report what is decided")
      ->type_name("SECONDS");
  addNumber<std::size_t>(check, "--memory", arguments.memoryMebibytes, 1, 1'000'000'000,
                         "Memory for the search (default: half the machine's)")
      ->type_name("MIB");
  check.add_flag("--no-reduce", arguments.noReduce, "Search the system without reductions");
  addWord(check, "--format", arguments.format, {"text", "json"}, "The report's format (default text)");
  check.add_option("--output", arguments.output, "Write the report to a file")->type_name("FILE");
  check
      .add_option("--save", arguments.saveDirectory,
                  "Save a trace of each counterexample, and a certificate of each SMT proof")
      ->type_name("DIR");
  addChoice(
      check, "--stories", {"none", "one", "all"},
      [&arguments](std::size_t index) { arguments.text.stories = static_cast<Stories>(index); },
      "How many different stories to tell for each property (default one)");
  check.add_flag("--all-steps", arguments.text.everyStep, "Show the steps that a story folds away");
  return check;
}

CLI::App& addReplay(CLI::App& app, ReplayArguments& arguments) {
  CLI::App& replay =
      *app.add_subcommand("replay", "Run a saved trace again: exit 0 if it still shows its violation, 1 if not");
  replay.add_option("MODEL", arguments.model, "A .probate file")->required()->type_name("");
  replay.add_option("TRACE", arguments.trace, "A trace from 'probate check --save'")->required()->type_name("");
  addSettings(replay, arguments.settings, "Try the trace on another variant");
  replay.add_flag("--all-steps", arguments.everyStep, "Show the steps that the story folds away");
  return replay;
}

CLI::App& addExport(CLI::App& app, ExportArguments& arguments) {
  CLI::App& command = *app.add_subcommand("export", "Print one variant's transition system for another tool");
  command.add_option("MODEL", arguments.model, "A .probate file")->required()->type_name("");
  addWord(command, "--to", arguments.format, {"promela", "smtlib"}, "The format")->required();
  addSettings(command, arguments.selection.settings, "Fix an option, or override a constant or a fault budget");
  command.add_option("--property", arguments.selection.properties, "Include only this property")
      ->type_name("NAME")
      ->allow_extra_args(false);
  return command;
}

void addConform(CLI::App& app, ConformArguments& arguments) {
  CLI::App& conform =
      *app.add_subcommand("conform", "Check Probate's Kubernetes rules against a real control plane's behaviour");
  conform.add_option("--recorded", arguments.recordings, "Recordings, one case a line")->required()->type_name("FILE");
}

ExitStatus run(int argc, char** argv) {
  CLI::App app("Probate checks how a Kubernetes operator's design deletes things.", "probate");
  app.set_version_flag("--version", "probate " PROBATE_VERSION);
  app.footer(
      "Example: probate check examples/quickstart.probate\n"
      "Exit status: 0 as expected, 1 not as expected, 2 bad input, 3 undecided, 4 internal error.");
  app.require_subcommand(1);
  CheckArguments checkArguments;
  ReplayArguments replayArguments;
  ConformArguments conformArguments;
  const CLI::App& check = addCheck(app, checkArguments);
  const CLI::App& replay = addReplay(app, replayArguments);
  ExportArguments exportArguments;
  const CLI::App& exportCommand = addExport(app, exportArguments);
  addConform(app, conformArguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& helpOrVersion) {
    app.exit(helpOrVersion);
    return ExitStatus::AsExpected;
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty())
      throw InputError(error.what(), "see 'probate " + app.get_subcommands()[0]->get_name() + " --help'");
    const std::string word = argc > 1 ? argv[1] : "";
    throw InputError(word.empty() ? "expected a command" : "unknown command '" + word + "'",
                     suggest(word, {"check", "replay", "export", "conform"}, "the commands are"));
  }
  if (check.parsed()) return runCheckCommand(checkArguments);
  if (exportCommand.parsed()) return runExportCommand(exportArguments);
  return replay.parsed() ? runReplayCommand(replayArguments) : runConformCommand(conformArguments);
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
