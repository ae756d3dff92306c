#include "check/check.h"

#include <fmt/core.h>

#include "base/text.h"
#include "check/check_plans.h"
#include "check/follow_up.h"
#include "check/interim_report.h"
#include "check/plan.h"
#include "check/stress.h"
#include "model/language/model_file.h"
#include "reports/results/compare_engines.h"
#include "reports/results/shards.h"

namespace probate {
namespace {

using Deadline = std::optional<Limits::Clock::time_point>;

constexpr std::chrono::seconds defaultStressTime(60);

enum class Phase { Check, Stress };

void runPhase(const std::vector<Model>& models, const CheckConfig& config, Phase phase, Report& report,
              Deadline deadline) {
  std::size_t variants = 0;
  for (const ModelResult& plan : report.models) variants += plan.variants.size();
  if (variants == 0) return;

  Limits limits(deadline, config.memoryBytes, config.isInterrupted);
  // Variants get the threads first, since they share nothing.
  const SearchMethod method =
      methodFor(report.engine, config.request, std::max(1, config.threads / static_cast<int>(variants)), config.reduce);
  std::atomic<std::size_t> done = 0;
  const auto status = [&] {
    const std::string work =
        counted(limits.work(), infoOf(report.engine).work == Work::SolverCalls ? "solver call" : "state");
    if (phase == Phase::Stress) return "raising the budgets, " + work;
    return fmt::format("{} of {} done, {}", done.load(), counted(variants, "variant"), work);
  };
  if (phase == Phase::Stress)
    return config.supervise(status, [&] { stress(models, report.models, method, limits, config.threads); });
  const auto note = [&](std::size_t model, std::size_t variant, const VariantResult& outcome) {
    if (config.interim != nullptr) config.interim->note(report.engine, model, variant, outcome);
  };
  config.supervise(status, [&] { checkPlans(models, report.models, method, limits, config.threads, done, note); });
  // A shard cannot know what the others reach.
  for (ModelResult& checked : report.models) {
    if (!config.request.shard.isWhole()) checked.warnings.clear();
  }
}

/// A limit that stops this stays reached, so no variant of an unfinished plan is ever checked.
std::vector<ModelResult> planAll(const std::vector<Model>& models, const CheckConfig& config, Deadline deadline) {
  Limits limits(deadline, config.memoryBytes, config.isInterrupted);
  const auto isStopped = [&] {
    try {
      limits.pollWithGrace();
      return false;
    } catch (const LimitReached&) {
      if (!config.request.shard.isWhole()) throw;
      return true;
    }
  };
  std::vector<ModelResult> plans;
  plans.reserve(models.size());
  for (const Model& model : models) plans.push_back(planCheck(model, config.request.selection, isStopped));
  keepShard(plans, config.request);
  return plans;
}

/// Each engine gets an equal share of the time that is left, so that a slow one does not starve the others. Stress
/// gets what remains, with the first of them.
Report runEngines(const std::vector<Model>& models, const std::vector<ModelResult>& plans, const CheckConfig& config,
                  Deadline deadline) {
  const std::vector<Engine> engines = config.request.engines();
  const std::size_t shares = engines.size() + (config.request.stress && engines.size() > 1 ? 1 : 0);
  std::vector<Report> parts;
  for (const Engine engine : engines) {
    const auto now = Limits::Clock::now();
    const auto sharesLeft = static_cast<int>(shares - parts.size());
    parts.push_back({.engine = engine, .request = config.request, .models = plans});
    runPhase(models, config, Phase::Check, parts.back(),
             deadline ? Deadline(now + (*deadline - now) / sharesLeft) : deadline);
  }
  Limits limits(deadline, config.memoryBytes, config.isInterrupted);
  config.supervise([] { return std::string("looking for caveats and blind spots"); },
                   [&] { followUp(models, parts, limits, config.threads); });
  if (config.request.stress)
    runPhase(models, config, Phase::Stress, parts[0], deadline.value_or(Limits::Clock::now() + defaultStressTime));
  return compareEngines(std::move(parts));
}

}  // namespace

Report check(const std::vector<Source>& sources, const CheckConfig& config) {
  Deadline deadline;
  if (config.timeout)
    deadline = Limits::Clock::now() + std::chrono::duration_cast<Limits::Clock::duration>(*config.timeout);
  const CheckRequest& request = config.request;
  const EngineInfo& first = infoOf(request.engines().front());
  if (request.stress && !(request.depth ? first.provesWithDepth : first.proves)) {
    throw InputError("--stress raises the budgets of what is proved, and this engine proves nothing",
                     "use --engine exhaustive, or --engine smt without --depth");
  }

  std::vector<Model> models;
  models.reserve(sources.size());
  for (const Source& source : sources) models.push_back(compileModel(source));
  requireKnown(models, request.selection);
  const std::vector<ModelResult> plans = planAll(models, config, deadline);
  if (config.onPlanned) config.onPlanned(plans);
  if (config.interim != nullptr) config.interim->begin(request, plans, config.memoryBytes);
  return runEngines(models, plans, config, deadline);
}

}  // namespace probate
