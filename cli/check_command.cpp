#include <fmt/core.h>

#include "base/files.h"
#include "base/input_limits.h"
#include "base/signals.h"
#include "base/streams.h"
#include "base/text.h"
#include "check/check.h"
#include "check/interim_report.h"
#include "check/smt/smt_engine.h"
#include "cli/commands.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/publishing.h"
#include "cli/saved_evidence.h"
#include "cli/watchdog.h"
#include "generators/runs/random_engine.h"

namespace probate {
namespace {

struct CheckArguments {
  std::vector<std::string> models;
  CheckRequest request;
  std::optional<int> threads;
  LimitArguments limits;
  bool noReduce = false;
  std::string saveDirectory;
  Publication publication;
};

std::vector<std::string> inputsOf(const std::vector<ModelResult>& models) {
  std::vector<std::string> inputs;
  for (const ModelResult& each : models) {
    for (const Source& file : each.model.sources.files()) inputs.push_back(file.path());
  }
  return inputs;
}

/// What cannot be saved is an error only once the report is out.
ExitStatus saveAndPublish(const CheckArguments& arguments, Report report) {
  const std::string& directory = arguments.saveDirectory;
  if (directory.empty()) return publish(arguments.publication, report);
  const Saved saved = saveEvidence(report, directory, inputsOf(report.models), arguments.publication.output);
  writeStandardError(fmt::format("Saved {}{} in {}.{}\n", counted(saved.traces, "trace"),
                                 saved.certificates == 0 ? "" : " and " + counted(saved.certificates, "certificate"),
                                 printable(directory),
                                 saved.traces == 0 ? "" : " Run a trace again with: probate replay MODEL TRACE"));
  const ExitStatus status = publish(arguments.publication, report);
  if (!saved.failures.empty()) throw InputError(saved.failures);
  return status;
}

Report checkWithinLimits(const CheckArguments& arguments) {
  LimitArguments allowed = arguments.limits;
  if (!allowed.memoryMebibytes) allowed.memoryMebibytes = defaultMemoryLimit() >> 20U;
  InterimReport interim;
  deferInterrupts();
  Watchdog watchdog(allowed);
  CheckConfig config{.request = arguments.request,
                     .threads = arguments.threads.value_or(availableCores()),
                     .memoryBytes = *allowed.memoryMebibytes << 20U,
                     .reduce = !arguments.noReduce,
                     .isInterrupted = wasInterrupted,
                     .interim = &interim};
  config.onPlanned = [&](const std::vector<ModelResult>& plans) {
    for (const ModelResult& plan : plans) printWarnings(plan.model.sources.files());
    if (!arguments.saveDirectory.empty()) requireWritableDirectory(arguments.saveDirectory);
    requirePublishable(arguments.publication, inputsOf(plans), "model");
  };
  config.supervise = [](const std::function<std::string()>& status, const std::function<void()>& work) {
    const ProgressLine progress(status);
    work();
  };
  std::vector<Source> sources;
  sources.reserve(arguments.models.size());
  for (const std::string& path : arguments.models) sources.push_back(Source::read(path, limits::modelBytes));

  config.timeout = watchdog.timeLeft();
  watchdog.giveSlack([&](const LimitReached& limit) {
    std::optional<Report> report = interim.stoppedBy(limit);
    if (!report) throw LimitReached(limit);
    return saveAndPublish(arguments, std::move(*report));
  });
  return check(sources, config);
}

CLI::App& addCheck(CLI::App& app, CheckArguments& arguments) {
  CLI::App& command = *app.add_subcommand("check", "Check every variant of the models against every property");
  command.add_option("MODEL", arguments.models, "A .probate file")->required()->type_name("");
  addSettings(command, arguments.request.selection.settings, "Fix an option, or override a constant or a fault budget");
  command.add_option("--property", arguments.request.selection.properties, "Check only this property")
      ->type_name("NAME")
      ->allow_extra_args(false);
  addChoice(
      command, "--engine", engineChoices(),
      [&arguments](std::size_t index) {
        arguments.request.engine = keyNamed(engineTable, engineChoices()[index]);
        arguments.request.isEngineNamed = true;
      },
      "Only search every state, test generated runs or prove with Z3; or do all three. The default searches, and calls "
      "in the others if that takes long");
  addNumber<std::uint64_t>(command, "--seed", arguments.request.seed, 0, UINT64_MAX,
                           "The seed of generated runs (default 1)");
  addNumber(command, "--runs", arguments.request.runs, 1, 1'000'000'000,
            "Runs to generate for each variant (default " + std::to_string(RandomOptions().runs) + "; for smt, " +
                std::to_string(SmtOptions().walks) + ")");
  addNumber(command, "--depth", arguments.request.depth, 0, 100'000,
            "Most steps to generate in a run (default " + std::to_string(RandomOptions().depth) +
                "); for smt, search only this deep and prove nothing");
  addNumber(command, "--threads", arguments.threads, 1, 1024, "Threads to use (default: one for each core)");
  const auto [timeout, memory] = addLimits(command, arguments.limits);
  timeout->description("Stop after this long, and report what is decided");
  memory->description("Memory for the search (default: half the machine's)");
  command.add_flag("--no-reduce", arguments.noReduce, "Search the system without reductions");
  command.add_flag_callback(
      "--no-caveats", [&arguments] { arguments.request.caveats = false; },
      "Do not briefly try the faults whose budgets are 0 by default");
  command.add_flag("--stress", arguments.request.stress, "Raise the fault budgets of what holds, until it breaks");
  addShard(command, arguments.request.shard);
  addPublication(command, arguments.publication);
  command
      .add_option("--save", arguments.saveDirectory,
                  "Save a trace of each counterexample, and a certificate of each SMT proof")
      ->type_name("DIR");
  return command;
}

}  // namespace

Subcommand addCheckCommand(CLI::App& app) {
  const auto arguments = std::make_shared<CheckArguments>();
  return {&addCheck(app, *arguments),
          [arguments] { return saveAndPublish(*arguments, checkWithinLimits(*arguments)); }};
}

}  // namespace probate
