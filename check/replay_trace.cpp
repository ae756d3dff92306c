#include "check/replay_trace.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggestions.h"
#include "base/text.h"
#include "check/judge.h"
#include "counterexamples/replay/replay.h"
#include "model/language/model_file.h"

namespace probate {
namespace {

std::vector<Variant> variantsFor(const Model& model, const Trace& trace, const std::string& tracePath,
                                 std::vector<Setting> settings) {
  std::vector<Setting> saved = trace.overrides;
  for (const auto& [name, value] : trace.options) saved.push_back({name, spell(value)});
  std::erase_if(saved, [&](const Setting& own) {
    return std::any_of(settings.begin(), settings.end(), [&](const Setting& given) { return given.name == own.name; });
  });
  const std::vector<std::string> known = settableNames(model);
  for (const Setting& setting : saved) {
    const std::string misfit = fmt::format("the trace is for {} = {}, which {} does not have", setting.name,
                                           setting.value, model.sources.path());
    if (std::count(known.begin(), known.end(), setting.name) == 0 && !budgetNamed(setting.name))
      throw fileError(tracePath, misfit, "it was saved from " + trace.model);
    try {
      expandVariants(model, {setting});
    } catch (const InputError& error) {
      if (error.diagnostics()[0].message.starts_with("--set"))
        throw fileError(tracePath, misfit, error.diagnostics()[0].hint);
    }
  }
  settings.insert(settings.end(), saved.begin(), saved.end());
  return expandVariants(model, settings);
}

TraceOutcome replayOn(const Model& model, const Variant& variant, const Trace& trace, const std::string& tracePath) {
  TraceOutcome outcome{variant};
  withEnoughRoom(model, [&](Capacity capacity) {
    const Problem problem = buildProblem(model, variant, {trace.property}, capacity);
    const Property& property = problem.properties[0];
    if (property.isPossible)
      throw fileError(tracePath, quote(trace.property) + " is a 'possible', which no single run can violate");
    const Replay replayed = replay(problem, problem.goals[property.goals[0]], trace.steps, trace.loopStart);
    outcome.misfit = replayed.misfit;
    outcome.reason = replayed.reason;
    if (replayed.meetsGoal) outcome.counterexample = counterexampleOf(problem, property, replayed, trace.steps);
  });
  return outcome;
}

}  // namespace

TraceOutcome replayTrace(const Model& model, const Trace& trace, const std::string& tracePath,
                         const std::vector<Setting>& settings) {
  const std::vector<std::string> properties = propertyNames(model);
  if (std::count(properties.begin(), properties.end(), trace.property) == 0) {
    const std::string closest = didYouMean(trace.property, properties);
    throw fileError(tracePath,
                    fmt::format("the trace is for the property {}, which {} does not have", quote(trace.property),
                                model.sources.path()),
                    closest.empty() ? "it was saved from " + trace.model : closest);
  }
  std::optional<TraceOutcome> furthest;
  for (const Variant& variant : variantsFor(model, trace, tracePath, settings)) {
    TraceOutcome outcome = replayOn(model, variant, trace, tracePath);
    if (outcome.counterexample) return outcome;
    if (!furthest || outcome.misfit.value_or(trace.steps.size()) > furthest->misfit.value_or(trace.steps.size()))
      furthest = std::move(outcome);
  }
  return *furthest;
}

}  // namespace probate
