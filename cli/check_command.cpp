#include <fmt/core.h>

#include <filesystem>

#include "check/check_model.h"
#include "check/compare_engines.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "generators/random_engine.h"
#include "language/model_file.h"
#include "language/text.h"
#include "reports/json_report.h"
#include "reports/phrases.h"
#include "reports/text_report.h"
#include "search/exhaustive.h"
#include "smt/smt_engine.h"

namespace probate {
namespace {

struct CheckArguments {
  std::vector<std::string> models;
  Selection selection;
  std::string engine = "exhaustive";
  std::uint64_t seed = RandomOptions().seed;
  std::optional<int> runs;
  std::optional<int> depth;
  std::optional<int> threads;
  std::optional<double> timeoutSeconds;
  std::optional<std::size_t> memoryMebibytes;
  bool noReduce = false;
  std::string format = "text";
  std::string output;
  std::string saveDirectory;
  TextOptions text;
};

Method chooseMethod(const CheckArguments& arguments, int threadsEach, Report& report) {
  const bool reduce = !arguments.noReduce;
  if (report.engine == "exhaustive") {
    return {[threadsEach](const System& system, const std::vector<Goal>& goals, Limits& limits) {
              return searchExhaustively(system, goals, limits, threadsEach);
            },
            reduce};
  }
  report.engineFlags = fmt::format(" --engine {} --seed {}", report.engine, arguments.seed);
  if (arguments.runs) report.engineFlags += fmt::format(" --runs {}", *arguments.runs);
  if (arguments.depth) report.engineFlags += fmt::format(" --depth {}", *arguments.depth);
  if (report.engine == "smt") {
    const SmtOptions options{arguments.seed, arguments.runs.value_or(SmtOptions().walks), arguments.depth};
    return {[options](const System& system, const std::vector<Goal>& goals, Limits& limits) {
              return decideWithSmt(system, goals, limits, options);
            },
            reduce};
  }
  report.seed = arguments.seed;
  const RandomOptions options{arguments.seed, arguments.runs.value_or(RandomOptions().runs),
                              arguments.depth.value_or(RandomOptions().depth)};
  return {[options](const System& system, const std::vector<Goal>& goals, Limits& limits) {
            return testRandomly(system, goals, limits, options);
          },
          reduce};
}

void prepareOutputs(const CheckArguments& arguments) {
  if (!arguments.saveDirectory.empty()) requireWritableDirectory(arguments.saveDirectory);
  if (arguments.output.empty()) return;
  requireWritableFile(arguments.output);
  for (const std::string& model : arguments.models) {
    std::error_code ignored;
    if (std::filesystem::equivalent(model, arguments.output, ignored))
      throw fileError(model, "--output would overwrite this model");
  }
}

using Deadline = std::optional<Limits::Clock::time_point>;

Report runEngine(const CheckArguments& arguments, const std::string& engine, const std::vector<ModelResult>& plans,
                 Deadline deadline) {
  Report report{.engine = engine, .models = plans};
  Limits limits(deadline, arguments.memoryMebibytes ? *arguments.memoryMebibytes << 20U : defaultMemoryLimit(),
                wasInterrupted);

  std::size_t variants = 0;
  for (const ModelResult& plan : report.models) variants += plan.variants.size();
  // Variants get the threads first, since they share nothing.
  const int threads = arguments.threads.value_or(availableCores());
  const Method method = chooseMethod(arguments, std::max(1, threads / static_cast<int>(variants)), report);
  std::atomic<std::size_t> done = 0;
  const ProgressLine progress([&] {
    return fmt::format("{} of {} done, {}", done.load(), counted(variants, "variant"),
                       counted(limits.work(), engine == "smt" ? "solver call" : "state"));
  });
  runCheck(report.models, method, limits, threads, done);
  return report;
}

/// Each engine gets an equal share of the time that is left, so that a slow one does not starve the others.
Report runEngines(const CheckArguments& arguments, const std::vector<ModelResult>& plans, Deadline deadline) {
  if (arguments.engine != "all") return runEngine(arguments, arguments.engine, plans, deadline);
  const std::vector<std::string> engines = {"exhaustive", "random", "smt"};
  std::vector<Report> parts;
  for (const std::string& engine : engines) {
    const auto now = Limits::Clock::now();
    const auto enginesLeft = static_cast<int>(engines.size() - parts.size());
    parts.push_back(
        runEngine(arguments, engine, plans, deadline ? Deadline(now + (*deadline - now) / enginesLeft) : deadline));
  }
  return compareEngines(std::move(parts));
}

void save(Report& report, const std::string& directory) {
  const Saved saved = saveEvidence(report, directory);
  fmt::print(stderr, "Saved {}{} in {}.{}\n", counted(saved.traces, "trace"),
             saved.certificates == 0 ? "" : " and " + counted(saved.certificates, "certificate"), printable(directory),
             saved.traces == 0 ? "" : " Run a trace again with: probate replay MODEL TRACE");
}

void publish(const CheckArguments& arguments, const Report& report) {
  TextOptions options = arguments.text;
  if (arguments.output.empty()) options.style = standardOutputStyle();
  const std::string text = arguments.format == "json" ? jsonReport(report) : textReport(report, options);
  if (arguments.output.empty()) {
    writeStandardOutput(text);
  } else {
    writeFile(arguments.output, text);
  }
}

ExitStatus runCheckCommand(const CheckArguments& arguments) {
  const auto start = Limits::Clock::now();
  std::vector<Model> models;
  models.reserve(arguments.models.size());
  for (const std::string& path : arguments.models) models.push_back(loadModel(path));
  requireKnown(models, arguments.selection);
  std::vector<ModelResult> plans;
  plans.reserve(models.size());
  for (const Model& model : models) plans.push_back(planCheck(model, arguments.selection));
  prepareOutputs(arguments);

  Deadline deadline;
  if (arguments.timeoutSeconds)
    deadline = start + std::chrono::duration_cast<Limits::Clock::duration>(
                           std::chrono::duration<double>(*arguments.timeoutSeconds));
  deferInterrupts();
  Report report = runEngines(arguments, plans, deadline);
  if (!arguments.saveDirectory.empty()) save(report, arguments.saveDirectory);
  publish(arguments, report);
  for (const std::string& contradiction : report.contradictions)
    fmt::print(stderr, "probate: internal error: {}\n", printable(contradiction));
  if (!report.contradictions.empty()) return ExitStatus::Internal;
  switch (standingOf(report)) {
    case Standing::AsExpected: return ExitStatus::AsExpected;
    case Standing::Open: return ExitStatus::Undecided;
    case Standing::Unexpected: break;
  }
  return ExitStatus::Unexpected;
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

}  // namespace

Subcommand addCheckCommand(CLI::App& app) {
  const auto arguments = std::make_shared<CheckArguments>();
  return {&addCheck(app, *arguments), [arguments] { return runCheckCommand(*arguments); }};
}

}  // namespace probate
