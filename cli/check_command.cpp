#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/machine.h"
#include "cli/progress.h"
#include "language/model_file.h"
#include "language/text.h"
#include "reports/json_report.h"
#include "reports/phrases.h"
#include "search/exhaustive.h"

namespace probate {
namespace {

Method chooseMethod(const CheckArguments& arguments, Report& report) {
  report.engine = arguments.engine;
  if (arguments.engine == "exhaustive") return {searchExhaustively, !arguments.noReduce};
  const RandomOptions& options = arguments.random;
  report.seed = options.seed;
  report.engineFlags = fmt::format(" --engine random --seed {}", options.seed);
  if (options.runs != RandomOptions().runs) report.engineFlags += fmt::format(" --runs {}", options.runs);
  if (options.depth != RandomOptions().depth) report.engineFlags += fmt::format(" --depth {}", options.depth);
  return {[options](const System& system, const std::vector<Goal>& goals, Limits& limits) {
            return testRandomly(system, goals, limits, options);
          },
          !arguments.noReduce};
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

void checkAll(const CheckArguments& arguments, Limits::Clock::time_point start, Report& report) {
  std::optional<Limits::Clock::time_point> deadline;
  if (arguments.timeoutSeconds)
    deadline = start + std::chrono::duration_cast<Limits::Clock::duration>(
                           std::chrono::duration<double>(*arguments.timeoutSeconds));
  deferInterrupts();
  Limits limits(deadline, arguments.memoryMebibytes ? *arguments.memoryMebibytes << 20U : defaultMemoryLimit(),
                wasInterrupted);
  const Method method = chooseMethod(arguments, report);
  std::size_t variants = 0;
  for (const ModelResult& plan : report.models) variants += plan.variants.size();
  std::atomic<std::size_t> done = 0;
  const ProgressLine progress([&] {
    return fmt::format("{} of {} done, {}", done.load(), counted(variants, "variant"), counted(limits.work(), "state"));
  });
  runCheck(report.models, method, limits, arguments.threads.value_or(availableCores()), done);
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
  if (arguments.saveDirectory.empty()) return;
  const std::size_t saved = saveTraces(report, arguments.saveDirectory);
  fmt::print(stderr, "Saved {} in {}.{}\n", counted(saved, "trace"), printable(arguments.saveDirectory),
             saved == 0 ? "" : " Run one again with: probate replay MODEL TRACE");
}

}  // namespace

ExitStatus runCheckCommand(const CheckArguments& arguments) {
  const auto start = Limits::Clock::now();
  std::vector<Model> models;
  models.reserve(arguments.models.size());
  for (const std::string& path : arguments.models) models.push_back(loadModel(path));
  requireKnown(models, arguments.selection);
  Report report;
  for (const Model& model : models) report.models.push_back(planCheck(model, arguments.selection));
  prepareOutputs(arguments);

  checkAll(arguments, start, report);
  publish(arguments, report);
  switch (standingOf(report)) {
    case Standing::AsExpected: return ExitStatus::AsExpected;
    case Standing::Open: return ExitStatus::Undecided;
    case Standing::Unexpected: break;
  }
  return ExitStatus::Unexpected;
}

}  // namespace probate
