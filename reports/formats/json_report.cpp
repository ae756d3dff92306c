#include "reports/formats/json_report.h"

#include <fmt/core.h>

#include "model/lowering/design.h"
#include "reports/formats/json_output.h"
#include "reports/results/entry.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

Json budgetsJson(const Budgets& budgets) {
  Json json;
  for (auto fault = allFaults.rbegin(); fault != allFaults.rend(); ++fault)
    json[std::string(nameOf(*fault))] = budgets[*fault];
  return json;
}

Json faultsJson(const std::vector<Fault>& faults) {
  Json json = Json::array();
  for (const Fault fault : faults) json.push_back(nameOf(fault));
  return json;
}

void addCounterexample(const Result& result, Json& json) {
  json["needs"] = faultsJson(result.needs);
  if (!result.needsAreMinimal) json["needsAreMinimal"] = false;
  const Counterexample& found = *result.counterexample;
  if (result.expectedNeeds)
    json["expectedNeeds"] = faultsJson({result.expectedNeeds->begin(), result.expectedNeeds->end()});
  if (result.expectedNeeds && !result.needsAreProved) json["needsAreProved"] = false;
  json["faults"] = found.faults;
  json["uses"] = faultsJson({found.uses.begin(), found.uses.end()});
  if (found.generatedLength)
    json["shrinking"] = {{"before", *found.generatedLength}, {"after", found.story.steps.size()}};
  json["history"] = Json::array();
  for (const ShrinkStage& stage : found.shrinking)
    json["history"].push_back({{"stage", stage.name}, {"steps", stage.steps}, {"faults", stage.faults}});
  if (found.isFromWalk) json["foundByWalk"] = true;
  json["trace"] = storyJson(found.story);
}

Json stressJson(const Model& model, const VariantResult& variant, const Stress& stress) {
  Json json = {{"text", stressText(model, variant, stress)},
               {"holdsUpTo", budgetsJson(stress.proved)},
               {"breaches", Json::array()},
               {"undecided", Json::object()}};
  for (const Breach& breach : stress.breaches) {
    json["breaches"].push_back({{"budget", nameOf(breach.fault)}, {"budgets", budgetsJson(breach.budgets)}});
    addCounterexample(breach.result, json["breaches"].back());
  }
  for (const auto& [fault, reason] : stress.undecided) json["undecided"][std::string(nameOf(fault))] = reason;
  return json;
}

Json resultJson(const Entry& own, const Result& joined) {
  const Model& model = own.model();
  const VariantResult& variant = own.variant();
  const Result& result = own.result();
  Json json = {{"model", model.source.path()},
               {"options", optionsJson(model, variant.variant)},
               {"property", result.property},
               {"engine", own.report->engine},
               {"verdict", nameOf(result.verdict)},
               {"expected", nameOf(result.expectedViolated ? Verdict::Violated : Verdict::Holds)},
               {"states", variant.states},
               {"kubernetes", fmt::format("1.{}", variant.release)}};
  for (const auto& [index, value] : variant.variant.constants)
    json["constants"][model.constants[index].name.text] =
        std::visit([](const auto& each) { return Json(each); }, value);
  json["budgets"] = budgetsJson(variant.budgets);
  const Exemptions exemptions = exemptionsOf(model, variant.variant);
  if (!exemptions.lagByKind.empty()) json["lagByKind"] = exemptions.lagByKind;
  if (!exemptions.reliableControllers.empty()) json["reliable"] = exemptions.reliableControllers;
  if (own.report->isRandom()) json.update({{"seed", own.report->request.seed}, {"runs", variant.runs}});
  if (own.report->engine == "smt") json["queries"] = variant.queries;
  if (result.isPossible) json["possible"] = true;
  if (result.vacuity != Vacuity::None) json["vacuous"] = vacuityText(result.vacuity);
  if (!result.reason.empty()) json["reason"] = result.reason;
  if (result.counterexample) addCounterexample(result, json);
  if (result.isCertified) json["certified"] = true;
  if (result.isCertified && !joined.certificatePath.empty())
    json["certificate"] = {{"file", joined.certificatePath}, {"command", confirmCommand(joined)}};
  if (own.stress() != nullptr) json["stress"] = stressJson(model, variant, *own.stress());
  return json;
}

Json coverageJson(const Coverage& coverage) {
  Json json = {{"linesWithCode", coverage.linesWithCode},
               {"linesReached", coverage.linesReached},
               {"owners", Json::array()},
               {"leaksWithObjects", coverage.leaksWithObjects},
               {"refusedControllers", coverage.refusedControllers}};
  for (const auto& [owner, goes] : coverage.ownerGoes)
    json["owners"].push_back({{"line", owner.first}, {"description", owner.second}, {"goes", goes}});
  return json;
}

Json searchJson(const Report& engine, const Model& model, const VariantResult& variant) {
  Json json = {{"options", optionsJson(model, variant.variant)},
               {"engine", engine.engine},
               {"budgets", budgetsJson(variant.budgets)},
               {"release", variant.release},
               {"states", variant.states},
               {"runs", variant.runs},
               {"queries", variant.queries}};
  if (variant.limit) json["limit"] = limitNames.at(codeOf(variant.limit->kind));
  if (variant.coverage) json["coverage"] = coverageJson(*variant.coverage);
  return json;
}

Json modelJson(const Report& report, std::size_t index) {
  const ModelResult& checked = report.models[index];
  const Source& source = checked.model.source;
  Json json = {{"path", source.path()},
               {"sha256", sha256(source.text())},
               {"source", source.text()},
               {"properties", checked.properties},
               {"searches", Json::array()}};
  for (std::size_t variant = 0; variant < checked.variants.size(); ++variant) {
    for (const Report* engine : enginesOf(report))
      json["searches"].push_back(searchJson(*engine, checked.model, engine->models[index].variants[variant]));
  }
  return json;
}

Json requestJson(const CheckRequest& request) {
  Json json = {{"engine", request.engine}, {"seed", request.seed},
               {"set", Json::array()},     {"properties", request.selection.properties},
               {"stress", request.stress}, {"shard", {{"index", request.shard.index}, {"count", request.shard.count}}}};
  for (const Setting& setting : request.selection.settings)
    json["set"].push_back({{"name", setting.name}, {"value", setting.value}});
  if (request.runs) json["runs"] = *request.runs;
  if (request.depth) json["depth"] = *request.depth;
  return json;
}

}  // namespace

std::string jsonReport(const Report& report) {
  Json root = {{"format", resultsFormat},  {"version", report.version}, {"request", requestJson(report.request)},
               {"results", Json::array()}, {"ignored", Json::array()},  {"warnings", Json::array()},
               {"models", Json::array()}};
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    const ModelResult& checked = report.models[model];
    const std::string& path = checked.model.source.path();
    for (const Entry& entry : entriesOf(report, model)) {
      for (const Entry& own : entry.byEngine()) root["results"].push_back(resultJson(own, entry.result()));
    }
    for (const Ignore& ignore : checked.ignored) {
      root["ignored"].push_back({{"model", path}, {"property", ignore.property.text}, {"reason", ignore.reason}});
    }
    for (const Warning& warning : checked.warnings) {
      root["warnings"].push_back({{"model", path}, {"message", warning.message}});
      if (warning.line > 0) root["warnings"].back()["line"] = warning.line;
    }
    root["models"].push_back(modelJson(report, model));
  }
  return jsonText(root) + "\n";
}

}  // namespace probate
