#include <fmt/core.h>

#include "base/files.h"
#include "base/input_limits.h"
#include "base/streams.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/publishing.h"
#include "cluster/harness/draft/draft.h"
#include "cluster/harness/processes/process_group.h"
#include "cluster/harness/test_operator.h"

namespace probate {
namespace {

struct TestArguments {
  /// The file, and after -- the operator's command.
  std::vector<std::string> words;
  harness::TestConfig flags;
  std::vector<std::string> without;
  std::optional<double> patience;
  std::string replay;
  CheckRequest request;
  std::optional<double> timeout;
  std::optional<int> threads;
  std::string saveDirectory;
  bool keeps = false;
  Publication publication;
};

/// A run mostly waits, so there are more workers than cores. Each has a control plane of its own.
std::size_t defaultWorkers() {
  constexpr std::size_t workerBytes = std::size_t{600} << 20U;
  return std::clamp<std::size_t>(defaultMemoryLimit() / workerBytes, 1, 3 * static_cast<std::size_t>(availableCores()));
}

/// CLI11 gives the words before and after -- together. No program has the name of a test's file.
bool isTestFile(const std::string& word) {
  return word.ends_with(".yaml") || word.ends_with(".yml") || word.ends_with(".json");
}

/// Flags add to what the file says.
harness::TestConfig configOf(const TestArguments& arguments) {
  std::vector<std::string> command = arguments.words;
  const harness::TestConfig& flags = arguments.flags;
  harness::TestConfig config{.model = flags.model};
  if (!command.empty() &&
      (isTestFile(command[0]) || (command.size() == 1 && flags.applied.empty() && flags.definitions.empty()))) {
    config = harness::readTestFile(readInput(command[0], limits::modelBytes), flags.model);
    command.erase(command.begin());
  }
  if (!command.empty() && !config.operators.empty())
    throw fileError(config.path, "names its operators, so no command can follow it");
  if (!command.empty()) {
    config.operators = {{.command = command}};
    config.directory = ".";
  }
  using Config = harness::TestConfig;
  for (const auto list : {&Config::definitions, &Config::setup, &Config::applied, &Config::edits, &Config::mayRemain})
    (config.*list).insert((config.*list).end(), (flags.*list).begin(), (flags.*list).end());
  for (harness::OperatorConfig& each : config.operators) {
    for (const auto& [name, value] : flags.environment) each.environment[name] = value;
  }
  for (const std::string& action : arguments.without) harness::leaveOut(config, action);
  // A flag overrides the file, where two values of an option would otherwise mean both.
  for (const Setting& setting : arguments.request.selection.settings)
    std::erase_if(config.settings, [&](const Setting& each) { return each.name == setting.name; });
  for (const Setting& setting : arguments.request.selection.settings) harness::addSetting(config, setting);
  config.patienceSeconds = arguments.patience.value_or(config.patienceSeconds);
  return config;
}

/// What cannot be saved is an error only once the report is out.
ExitStatus publishAndSave(const TestArguments& arguments, const harness::TestOutput& output,
                          const std::vector<std::string>& inputs) {
  const ExitStatus status = publish(arguments.publication, output.report);
  if (!arguments.saveDirectory.empty()) {
    for (const auto& [name, text] : output.traces) {
      const std::string path = fmt::format("{}/{}", arguments.saveDirectory, name);
      requireNoInput("--save", path, inputs, "file of the test");
      writeFile(path, text);
    }
    writeStandardError(
        fmt::format("Saved {} in {}.{}\n", counted(output.traces.size(), "trace"), printable(arguments.saveDirectory),
                    output.traces.empty() ? "" : " To run one again, add to this command: --replay TRACE"));
  }
  if (arguments.keeps && !output.remains.empty()) {
    const std::string folder = harness::newTemporaryFolder("probate-kept-");
    for (const auto& [name, text] : output.remains) writeFile(fmt::format("{}/{}", folder, name), text);
    writeStandardError(
        fmt::format("Kept the steps, the operators' output and the objects' metadata in {}.\n", printable(folder)));
  }
  return status;
}

ExitStatus runTestCommand(const TestArguments& arguments) {
  harness::TestConfig config = configOf(arguments);
  std::vector<std::string> inputs = {config.path, arguments.replay};
  harness::TestOptions options{.request = arguments.request,
                               .workers = arguments.threads ? *arguments.threads : defaultWorkers(),
                               .memoryBytes = defaultMemoryLimit(),
                               .keepsRemains = arguments.keeps,
                               .observes = arguments.publication.format.name == "json"};
  if (arguments.timeout) options.timeout = std::chrono::duration<double>(*arguments.timeout);
  const std::optional<Source> saved =
      arguments.replay.empty() ? std::nullopt : std::optional(readInput(arguments.replay, limits::dataBytes));
  if (saved && !config.model.empty()) options.earlierRuns = harness::schedulesIn(*saved);
  if (saved && options.earlierRuns.empty()) {
    options.replay = harness::parseScheduleFile(*saved);
    if (options.replay->variant && config.model.empty())
      throw fileError(arguments.replay, "is a trace of a mismatch with a model", "give that with --model");
    // A trace of a built-in property has the user's own actions, and no use for a model.
    if (!options.replay->variant) config.model.clear();
    if (!arguments.threads && !arguments.request.runs) options.workers = std::min<std::size_t>(options.workers, 2);
  }
  options.onRead = [&](const std::vector<std::string>& files, const std::vector<Diagnostic>& warnings) {
    for (const Diagnostic& warning : warnings) writeStandardError(render(warning));
    inputs.insert(inputs.end(), files.begin(), files.end());
    std::erase(inputs, "");
    if (!arguments.saveDirectory.empty()) requireWritableDirectory(arguments.saveDirectory);
    requirePublishable(arguments.publication, inputs, "file of the test");
  };
  options.supervise = [](const std::function<std::string()>& status, const std::function<void()>& work) {
    const ProgressLine progress(status, "testing");
    work();
  };
  const auto test = config.model.empty() ? harness::testOperators : harness::testAgainstModel;
  return publishAndSave(arguments, test(std::move(config), options), inputs);
}

void addSubject(CLI::App& command, TestArguments& arguments) {
  harness::TestConfig& flags = arguments.flags;
  const auto addList = [&](const std::string& name, std::vector<std::string>& list, const std::string& form,
                           const std::string& help) {
    command.add_option(name, list, help)->type_name(form)->allow_extra_args(false);
  };
  command.add_option("FILE", arguments.words, "A test in YAML; or, after --, the operator's command")->type_name("");
  addList("--crds", flags.definitions, "PATH", "CustomResourceDefinitions to install first");
  addList("--setup", flags.setup, "PATH", "Objects that are there before a run, and are not on trial");
  addList("--apply", flags.applied, "PATH", "The objects that the user creates and deletes");
  addList("--edit", flags.edits, "PATH", "Other versions of those, which the user may apply in between");
  addPairs(
      command, "--env", "NAME=VALUE",
      [&flags](const std::string& name, const std::string& value) { flags.environment[name] = value; },
      "A variable for the operator");
  addList("--may-remain", flags.mayRemain, "KIND/GLOB", "Objects that are meant to outlive their owner");
  addList("--without", arguments.without, "ACTION", "An action of the user's to leave out, such as delete-namespace");
}

}  // namespace

Subcommand addTestCommand(CLI::App& app) {
  const auto arguments = std::make_shared<TestArguments>();
  CLI::App& command =
      *app.add_subcommand("test", "Run an operator's binary through races, on a control plane of its own");
  addSubject(command, *arguments);
  command.add_option("--model", arguments->flags.model, "Hold the operator to this model, and try its counterexamples")
      ->type_name("MODEL");
  CheckRequest& request = arguments->request;
  addSettings(command, request.selection.settings, "Override a fault budget, or choose among the model's variants");
  command.add_option("--property", request.selection.properties, "Judge only this property")
      ->type_name("NAME")
      ->allow_extra_args(false);
  addNumber(command, "--patience", arguments->patience, 1.0, 3600.0,
            "How long to wait before an object is stuck or leaked (default 12)")
      ->type_name("SECONDS");
  command
      .add_option("--replay", arguments->replay,
                  "Run a saved schedule in place of a search; with a model, also all those of saved results")
      ->type_name("TRACE");
  addNumber<std::uint64_t>(command, "--seed", request.seed, 0, UINT64_MAX,
                           "The seed of generated schedules (default 1)");
  addNumber(command, "--runs", request.runs, 1, 1'000'000,
            "Runs to make (default: as many as fit into two minutes, from 50 to 400)");
  addNumber(command, "--timeout", arguments->timeout, 0.001, 1e8,
            "Stop after this long; without --runs, search until then")
      ->type_name("SECONDS");
  addNumber(command, "--threads", arguments->threads, 1, 256, "Runs side by side (default: three for each core)");
  addShard(command, request.shard);
  addPublication(command, arguments->publication);
  command.add_option("--save", arguments->saveDirectory, "Save a trace of each violation")->type_name("DIR");
  command.add_flag("--keep", arguments->keeps,
                   "Keep the steps, the operator's output and the objects of each run that is told");
  return {&command, [arguments] { return runTestCommand(*arguments); }};
}

}  // namespace probate
