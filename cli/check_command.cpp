#include <fmt/core.h>

#include "base/text.h"
#include "check/check_model.h"
#include "check/exhaustive/exhaustive.h"
#include "check/smt/smt_engine.h"
#include "check/stress.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/publishing.h"
#include "generators/runs/random_engine.h"
#include "model/language/model_file.h"
#include "reports/results/compare_engines.h"
#include "reports/results/shards.h"

namespace probate {
namespace {

struct CheckArguments {
  std::vector<std::string> models;
  CheckRequest request;
  std::optional<int> threads;
  std::optional<double> timeoutSeconds;
  std::optional<std::size_t> memoryMebibytes;
  bool noReduce = false;
  std::string saveDirectory;
  Publication publication;
};

using Deadline = std::optional<Limits::Clock::time_point>;

constexpr std::chrono::seconds defaultStressTime(60);

Engine chooseEngine(const CheckRequest& request, const std::string& engine, int threadsEach) {
  if (engine == "exhaustive") {
    return [threadsEach](const System& system, const std::vector<Goal>& goals, Limits& limits) {
      return searchExhaustively(system, goals, limits, threadsEach);
    };
  }
  if (engine == "smt") {
    const SmtOptions options{request.seed, request.runs.value_or(SmtOptions().walks), request.depth};
    return [options](const System& system, const std::vector<Goal>& goals, Limits& limits) {
      return decideWithSmt(system, goals, limits, options);
    };
  }
  const Shard shard = request.splitsRuns() ? request.shard : Shard();
  const RandomOptions options{.seed = request.seed,
                              .runs = request.runs.value_or(RandomOptions().runs),
                              .depth = request.depth.value_or(RandomOptions().depth),
                              .shard = shard.index - 1,
                              .shards = shard.count,
                              .threads = threadsEach};
  return [options](const System& system, const std::vector<Goal>& goals, Limits& limits) {
    return testRandomly(system, goals, limits, options);
  };
}

enum class Phase { Check, Stress };

void runPhase(const CheckArguments& arguments, Phase phase, Report& report, Deadline deadline) {
  Limits limits(deadline, arguments.memoryMebibytes ? *arguments.memoryMebibytes << 20U : defaultMemoryLimit(),
                wasInterrupted);
  std::size_t variants = 0;
  for (const ModelResult& plan : report.models) variants += plan.variants.size();
  if (variants == 0) return;
  // Variants get the threads first, since they share nothing.
  const int threads = arguments.threads.value_or(availableCores());
  const SearchMethod method{
      chooseEngine(report.request, report.engine, std::max(1, threads / static_cast<int>(variants))),
      !arguments.noReduce};
  std::atomic<std::size_t> done = 0;
  const ProgressLine progress([&] {
    const std::string work = counted(limits.work(), report.engine == "smt" ? "solver call" : "state");
    if (phase == Phase::Stress) return "raising the budgets, " + work;
    return fmt::format("{} of {} done, {}", done.load(), counted(variants, "variant"), work);
  });
  if (phase == Phase::Stress) return stress(report.models, method, limits, threads);
  runCheck(report.models, method, limits, threads, done);
  // A shard cannot know what the others reach.
  for (ModelResult& checked : report.models) {
    if (!report.request.shard.isWhole()) checked.warnings.clear();
  }
}

/// Each engine gets an equal share of the time that is left, so that a slow one does not starve the others. Stress
/// gets what remains, with the first of them.
Report runEngines(const CheckArguments& arguments, const std::vector<ModelResult>& plans, Deadline deadline) {
  const std::vector<std::string> engines = arguments.request.engines();
  const std::size_t shares = engines.size() + (arguments.request.stress && engines.size() > 1 ? 1 : 0);
  std::vector<Report> parts;
  for (const std::string& engine : engines) {
    const auto now = Limits::Clock::now();
    const auto sharesLeft = static_cast<int>(shares - parts.size());
    parts.push_back({.engine = engine, .request = arguments.request, .models = plans});
    runPhase(arguments, Phase::Check, parts.back(),
             deadline ? Deadline(now + (*deadline - now) / sharesLeft) : deadline);
  }
  if (arguments.request.stress)
    runPhase(arguments, Phase::Stress, parts[0], deadline.value_or(Limits::Clock::now() + defaultStressTime));
  return compareEngines(std::move(parts));
}

void save(Report& report, const std::string& directory) {
  const Saved saved = saveEvidence(report, directory);
  fmt::print(stderr, "Saved {}{} in {}.{}\n", counted(saved.traces, "trace"),
             saved.certificates == 0 ? "" : " and " + counted(saved.certificates, "certificate"), printable(directory),
             saved.traces == 0 ? "" : " Run a trace again with: probate replay MODEL TRACE");
}

ExitStatus runCheckCommand(const CheckArguments& arguments) {
  const auto start = Limits::Clock::now();
  const CheckRequest& request = arguments.request;
  if (request.stress && (request.engine == "random" || (request.engine == "smt" && request.depth))) {
    throw InputError("--stress raises the budgets of what is proved, and this engine proves nothing",
                     "use --engine exhaustive, or --engine smt without --depth");
  }
  std::vector<Model> models;
  models.reserve(arguments.models.size());
  for (const std::string& path : arguments.models) models.push_back(loadModel(path));
  requireKnown(models, request.selection);
  std::vector<ModelResult> plans;
  plans.reserve(models.size());
  for (const Model& model : models) plans.push_back(planCheck(model, request.selection));
  keepShard(plans, request);
  if (!arguments.saveDirectory.empty()) requireWritableDirectory(arguments.saveDirectory);
  requirePublishable(arguments.publication, arguments.models, "model");

  Deadline deadline;
  if (arguments.timeoutSeconds)
    deadline = start + std::chrono::duration_cast<Limits::Clock::duration>(
                           std::chrono::duration<double>(*arguments.timeoutSeconds));
  deferInterrupts();
  Report report = runEngines(arguments, plans, deadline);
  if (!arguments.saveDirectory.empty()) save(report, arguments.saveDirectory);
  return publish(arguments.publication, report);
}

/// CI systems count from 0 or from 1. With 0 as another name for N, both give each shard once.
Shard parseShard(const std::string& text) {
  const std::size_t slash = text.find('/');
  const int index = parseNumber<int>(text.substr(0, slash)).value_or(-1);
  const int count = slash == std::string::npos ? 0 : parseNumber<int>(text.substr(slash + 1)).value_or(0);
  if (count < 1 || count > Shard::mostShards || index < 0 || index > count) {
    throw InputError(
        fmt::format("--shard {}: expected I/N, with I from 1 to N, and N from 1 to {}", text, Shard::mostShards),
        "counting from 0 to N-1 works too");
  }
  return {index == 0 ? count : index, count};
}

CLI::App& addCheck(CLI::App& app, CheckArguments& arguments) {
  CLI::App& check = *app.add_subcommand("check", "Check every variant of the models against every property");
  check.add_option("MODEL", arguments.models, "A .probate file")->required()->type_name("");
  addSettings(check, arguments.request.selection.settings, "Fix an option, or override a constant or a fault budget");
  check.add_option("--property", arguments.request.selection.properties, "Check only this property")
      ->type_name("NAME")
      ->allow_extra_args(false);
  addWord(check, "--engine", arguments.request.engine, engineChoices(),
          "Search every state (the default), test generated runs, prove with Z3, or do all three");
  addNumber<std::uint64_t>(check, "--seed", arguments.request.seed, 0, UINT64_MAX,
                           "The seed of generated runs (default 1)");
  addNumber(check, "--runs", arguments.request.runs, 1, 1'000'000'000,
            "Runs to generate for each variant (default " + std::to_string(RandomOptions().runs) + "; for smt, " +
                std::to_string(SmtOptions().walks) + ")");
  addNumber(check, "--depth", arguments.request.depth, 0, 100'000,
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
  check.add_flag("--stress", arguments.request.stress, "Raise the fault budgets of what holds, until it breaks");
  check
      .add_option_function<std::string>(
          "--shard", [&arguments](const std::string& text) { arguments.request.shard = parseShard(text); },
          "Do only this part of the work, for 'probate report' to merge")
      ->type_name("I/N");
  addPublication(check, arguments.publication);
  check
      .add_option("--save", arguments.saveDirectory,
                  "Save a trace of each counterexample, and a certificate of each SMT proof")
      ->type_name("DIR");
  return check;
}

}  // namespace

Subcommand addCheckCommand(CLI::App& app) {
  const auto arguments = std::make_shared<CheckArguments>();
  return {&addCheck(app, *arguments), [arguments] { return runCheckCommand(*arguments); }};
}

}  // namespace probate
