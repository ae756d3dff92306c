#include "reports/json_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "reports/phrases.h"

namespace probate {
namespace {

using Json = nlohmann::ordered_json;

Json jsonOf(const Literal& literal) {
  return std::visit([](const auto& value) { return Json(value); }, literal);
}

Json jsonOf(const Story& story) {
  Json trace = {{"summary", story.summary}, {"steps", Json::array()}};
  for (const StoryStep& step : story.steps) {
    trace["steps"].push_back({{"by", step.by}, {"line", step.line}, {"text", step.text()}});
    if (step.number != 0) trace["steps"].back()["number"] = step.number;
  }
  if (story.loopStart) trace["loopStart"] = *story.loopStart;
  trace["ending"] = story.ending;
  return trace;
}

void addCounterexample(const Result& result, Json& entry) {
  entry["needs"] = Json::array();
  for (const Fault fault : result.needs) entry["needs"].push_back(nameOf(fault));
  if (!result.needsAreMinimal) entry["needsAreMinimal"] = false;
  const Counterexample& found = *result.counterexample;
  if (found.generatedLength)
    entry["shrinking"] = {{"before", *found.generatedLength}, {"after", found.story.steps.size()}};
  if (found.isFromWalk) entry["foundByWalk"] = true;
  entry["trace"] = jsonOf(found.story);
}

Json jsonOf(const Report& report, const Model& model, const VariantResult& variant, const Result& result) {
  Json entry = {{"model", model.source.path()},
                {"options", Json::object()},
                {"property", result.property},
                {"engine", report.engine},
                {"verdict", nameOf(result.verdict)},
                {"expected", nameOf(result.expectedViolated ? Verdict::Violated : Verdict::Holds)},
                {"states", variant.states},
                {"kubernetes", fmt::format("1.{}", variant.release)}};
  for (const auto& [name, value] : namedOptions(model, variant.variant)) entry["options"][name] = jsonOf(value);
  for (const auto& [index, value] : variant.variant.constants)
    entry["constants"][model.constants[index].name.text] = jsonOf(value);
  for (auto fault = allFaults.rbegin(); fault != allFaults.rend(); ++fault)
    entry["budgets"][std::string(nameOf(*fault))] = variant.budgets[*fault];
  if (report.seed) entry.update({{"seed", *report.seed}, {"runs", variant.runs}});
  if (report.engine == "smt") entry["queries"] = variant.queries;
  if (result.vacuity != Vacuity::None) entry["vacuous"] = vacuityText(result.vacuity);
  if (!result.reason.empty()) entry["reason"] = result.reason;
  if (result.counterexample) addCounterexample(result, entry);
  return entry;
}

/// One for each variant, property and engine.
void addResults(const Report& report, std::size_t model, Json& results) {
  std::vector<const Report*> engines;
  for (const Report& part : report.parts) engines.push_back(&part);
  if (engines.empty()) engines.push_back(&report);
  const ModelResult& checked = report.models[model];
  for (std::size_t variant = 0; variant < checked.variants.size(); ++variant) {
    for (std::size_t property = 0; property < checked.properties.size(); ++property) {
      const Result& saved = checked.variants[variant].results[property];
      for (const Report* engine : engines) {
        const VariantResult& own = engine->models[model].variants[variant];
        results.push_back(jsonOf(*engine, checked.model, own, own.results[property]));
        if (own.results[property].certificate.empty() || saved.certificatePath.empty()) continue;
        results.back()["certificate"] = {{"file", saved.certificatePath}, {"command", confirmCommand(saved)}};
      }
    }
  }
}

}  // namespace

std::string jsonReport(const Report& report) {
  Json root = {{"format", 1}, {"results", Json::array()}, {"ignored", Json::array()}, {"warnings", Json::array()}};
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    const ModelResult& checked = report.models[model];
    const std::string& path = checked.model.source.path();
    addResults(report, model, root["results"]);
    for (const Ignore& ignore : checked.ignored) {
      root["ignored"].push_back({{"model", path}, {"property", ignore.property.text}, {"reason", ignore.reason}});
    }
    for (const Warning& warning : checked.warnings) {
      root["warnings"].push_back({{"model", path}, {"message", warning.message}});
      if (warning.line > 0) root["warnings"].back()["line"] = warning.line;
    }
  }
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace probate
