#include "check/check_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <thread>

#include "base/hints.h"
#include "base/text.h"
#include "check/check_variant.h"
#include "model/language/model_file.h"
#include "reports/results/warnings.h"

namespace probate {
namespace {

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::count(names.begin(), names.end(), name) > 0;
}

std::vector<std::string> namesInAny(const std::vector<Model>& models,
                                    std::vector<std::string> (*namesOf)(const Model&)) {
  std::vector<std::string> all;
  for (const Model& model : models) {
    for (const std::string& name : namesOf(model)) {
      if (!has(all, name)) all.push_back(name);
    }
  }
  return all;
}

/// Unknown verdicts, and then needs that a limit cut short.
std::pair<int, int> openResults(const VariantResult& outcome) {
  std::pair<int, int> open;
  for (const Result& result : outcome.results) {
    open.first += result.verdict == Verdict::Unknown ? 1 : 0;
    open.second += result.needsAreMinimal ? 0 : 1;
  }
  return open;
}

struct Job {
  const ModelResult& plan;
  VariantResult& outcome;
  std::exception_ptr failure;

  void run(const SearchMethod& method, Limits& limits) {
    try {
      outcome = checkVariant(plan.model, outcome.variant, plan.properties, method, limits);
    } catch (...) {
      failure = std::current_exception();
      limits.abandon();
    }
  }

  [[nodiscard]] bool mayFitAlone() const {
    return outcome.limit ? outcome.limit->crowded : openResults(outcome).second > 0;
  }
};

}  // namespace

void requireKnown(const std::vector<Model>& models, const Selection& selection) {
  const std::string path = models.size() == 1 ? models[0].source.path() : "";
  const std::vector<std::string> settable = namesInAny(models, settableNames);
  for (const Setting& setting : selection.settings) {
    if (has(settable, setting.name)) continue;
    throw fileError(path,
                    fmt::format("--set {}={}: there is no option, constant or fault budget '{}'", setting.name,
                                setting.value, setting.name),
                    suggest(setting.name, settable, "the names are"));
  }
  const std::vector<std::string> properties = namesInAny(models, propertyNames);
  for (const std::string& name : selection.properties) {
    if (has(properties, name)) continue;
    throw fileError(path, fmt::format("--property {}: there is no such property", name),
                    suggest(name, properties, "the properties are"));
  }
}

ModelResult planCheck(const Model& model, const Selection& selection) {
  ModelResult plan{model};
  for (const std::string& name : propertyNames(model)) {
    if (!selection.properties.empty() && !has(selection.properties, name)) continue;
    const auto ignore = std::find_if(model.ignores.begin(), model.ignores.end(),
                                     [&](const Ignore& each) { return each.property.text == name; });
    if (ignore == model.ignores.end()) {
      plan.properties.push_back(name);
    } else {
      plan.ignored.push_back(*ignore);
    }
  }
  for (const Variant& variant : expandVariants(model, selection.settings)) {
    if (isSkipped(model, variant)) {
      ++plan.skipped;
    } else {
      resolveDesign(model, variant);
      plan.variants.push_back({variant});
    }
  }
  if (plan.variants.empty()) {
    model.source.fail(model.skips[0].where,
                      "'skip' leaves out every variant that was asked for, so there is nothing to check");
  }
  return plan;
}

void runCheck(std::vector<ModelResult>& plans, const SearchMethod& method, Limits& limits, int threads,
              std::atomic<std::size_t>& done) {
  std::vector<Job> jobs;
  for (ModelResult& plan : plans) {
    for (VariantResult& outcome : plan.variants) jobs.push_back({plan, outcome});
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < jobs.size(); index = next++) {
      jobs[index].run(method, limits);
      ++done;
    }
  };
  const std::size_t workers = std::min<std::size_t>(threads, jobs.size());
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < workers) helpers.emplace_back(work);
    work();
  }
  for (Job& job : jobs) {
    if (workers > 1 && job.mayFitAlone()) {
      const VariantResult crowded = job.outcome;
      job.run(method, limits);
      if (openResults(job.outcome) >= openResults(crowded)) job.outcome = crowded;
    }
    if (job.failure) std::rethrow_exception(job.failure);
  }
  for (ModelResult& plan : plans) plan.warnings = vacuityWarnings(plan);
}

}  // namespace probate
