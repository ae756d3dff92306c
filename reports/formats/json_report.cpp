#include <fmt/core.h>

#include "base/sha256.h"
#include "model/tables/literal_json.h"
#include "reports/formats/json_parts.h"
#include "reports/formats/writers.h"
#include "reports/results/entry.h"
#include "reports/wording/caveat_text.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

Json budgetsJson(const Budgets& budgets) {
  Json json;
  for (const Fault fault : allFaults) {
    if (isWorthNaming(fault, budgets[fault])) json[std::string(nameOf(fault))] = budgets[fault];
  }
  return json;
}

Json faultsJson(const std::set<Fault>& faults) {
  Json json = Json::array();
  for (const Fault fault : faultsRarestFirst) {
    if (faults.contains(fault)) json.push_back(nameOf(fault));
  }
  return json;
}

void addCounterexample(const ModelInfo& model, const Result& result, Json& json) {
  json["needs"] = faultsJson({result.needs.begin(), result.needs.end()});
  if (!result.needsAreMinimal) json["needsAreMinimal"] = false;
  const Counterexample& found = *result.counterexample;
  if (result.expectedNeeds) json["expectedNeeds"] = faultsJson(*result.expectedNeeds);
  if (result.expectedNeeds && !result.needsAreProved) json["needsAreProved"] = false;
  json["faults"] = found.faults;
  json["uses"] = faultsJson(found.uses);
  if (found.generatedLength)
    json["shrinking"] = {{"before", *found.generatedLength}, {"after", found.story.steps.size()}};
  json["history"] = Json::array();
  for (const ShrinkStage& stage : found.shrinking)
    json["history"].push_back({{"stage", stage.name}, {"steps", stage.steps}, {"faults", stage.faults}});
  if (found.isFromWalk) json["foundByWalk"] = true;
  if (found.hasNeedlessOverlap) json["happensWithoutOverlap"] = true;
  if (found.shorterLength) json["shorterWithNeedlessFault"] = *found.shorterLength;
  json["trace"] = storyJson(found.story, model.path());
  if (found.replayable) json["replayable"] = storyJson(*found.replayable, model.path());
}

Json stressJson(const ModelInfo& model, const VariantResult& variant, const Stress& stress) {
  Json json = {{"text", stressText(variant, stress)},
               {"holdsUpTo", budgetsJson(stress.proved)},
               {"breaches", Json::array()},
               {"undecided", Json::object()}};
  for (const Breach& breach : stress.breaches) {
    json["breaches"].push_back({{"budget", nameOf(breach.fault)}, {"budgets", budgetsJson(breach.budgets)}});
    addCounterexample(model, breach.result, json["breaches"].back());
  }
  for (const Fault fault : faultsRarestFirst) {
    if (stress.undecided.contains(fault)) json["undecided"][std::string(nameOf(fault))] = stress.undecided.at(fault);
  }
  return json;
}

Json resultJson(const Entry& own, const Result& joined) {
  const ModelInfo& model = own.model();
  const VariantResult& variant = own.variant();
  const Result& result = own.result();
  Json json = {{"model", model.path()},
               {"options", valuesJson(variant.variant.options)},
               {"property", result.property},
               {"engine", nameOf(own.report->engine)},
               {"verdict", nameOf(result.verdict)},
               {"expected", nameOf(result.expectedViolated ? Verdict::Violated : Verdict::Holds)},
               {"states", variant.states},
               {"kubernetes", fmt::format("1.{}", variant.release)}};
  if (!variant.variant.constants.empty()) json["constants"] = valuesJson(variant.variant.constants);
  json["budgets"] = budgetsJson(variant.budgets);
  const Exemptions& exemptions = variant.exemptions;
  if (!exemptions.lagByKind.empty()) json["lagByKind"] = exemptions.lagByKind;
  if (!exemptions.reliableControllers.empty()) json["reliable"] = exemptions.reliableControllers;
  const Work work = infoOf(own.report->engine).work;
  if (work == Work::Runs) json.update({{"seed", own.report->request.seed}, {"runs", variant.runs}});
  if (work == Work::SolverCalls) json["queries"] = variant.queries;
  if (result.isPossible) json["possible"] = true;
  if (result.decidedBy) json["decidedBy"] = nameOf(*result.decidedBy);
  if (result.vacuity != Vacuity::None) json["vacuous"] = vacuityText(result.vacuity);
  if (!result.reason.empty()) json["reason"] = result.reason;
  if (result.counterexample) addCounterexample(model, result, json);
  if (result.confirmation)
    json.update({{"confirmed", result.confirmation->isConfirmed}, {"confirmation", result.confirmation->text}});
  if (result.witness) json["witness"] = storyJson(*result.witness, model.path());
  if (result.isCertified) json["certified"] = true;
  if (result.isCertified && !joined.certificatePath.empty())
    json["certificate"] = {{"file", joined.certificatePath}, {"command", confirmCommand(joined)}};
  for (const Fault fault : result.caveats) {
    json["caveats"].push_back({{"budget", nameOf(fault)},
                               {"text", fmt::format("It does not hold with {}.", oneFaultText(fault))},
                               {"command", caveatCommand(own, fault)}});
  }
  for (const Fault fault : result.triedBriefly) json["triedBriefly"].push_back(nameOf(fault));
  if (own.stress() != nullptr) json["stress"] = stressJson(model, variant, *own.stress());
  return json;
}

void addCoveredLines(Json& json, const Coverage& coverage, int file) {
  const auto numbersOf = [file](const std::set<SourceLine>& lines) {
    Json numbers = Json::array();
    for (const SourceLine line : lines) {
      if (line.file == file) numbers.push_back(line.number);
    }
    return numbers;
  };
  json["linesWithCode"] = numbersOf(coverage.linesWithCode);
  json["linesReached"] = numbersOf(coverage.linesReached);
  json["refusedControllers"] = numbersOf(coverage.refusedControllers);
  if (!coverage.unmatchedDefinitions.empty()) json["unmatchedDefinitions"] = numbersOf(coverage.unmatchedDefinitions);
}

Json withLine(Json json, const ModelInfo& model, SourceLine line) {
  addPlace(json, model.sources.placeOf(line), model.path());
  return json;
}

Json coverageJson(const ModelInfo& model, const Coverage& coverage) {
  Json json = {{"owners", Json::array()}, {"leaksWithObjects", coverage.leaksWithObjects}};
  for (const auto& [owner, goes] : coverage.ownerGoes)
    json["owners"].push_back(withLine({{"description", owner.second}, {"goes", goes}}, model, owner.first));
  addCoveredLines(json, coverage, 0);
  for (int file = 1; file < std::ssize(model.sources.files()); ++file)
    addCoveredLines(json["imports"].emplace_back(Json{{"file", model.sources.files()[file].path()}}), coverage, file);
  return json;
}

Json searchJson(const Report& engine, const ModelInfo& model, const VariantResult& variant) {
  Json json = {{"options", valuesJson(variant.variant.options)},
               {"engine", nameOf(engine.engine)},
               {"budgets", budgetsJson(variant.budgets)},
               {"release", variant.release},
               {"states", variant.states},
               {"runs", variant.runs},
               {"queries", variant.queries}};
  if (variant.statesInSets > 0) json["statesInSets"] = variant.statesInSets;
  if (variant.limit) json["limit"] = rowOf(limitTable, variant.limit->kind).name;
  if (variant.coverage) json["coverage"] = coverageJson(model, *variant.coverage);
  for (const BlindSpotFound& found : variant.blindSpots) {
    addPlace(json["blindSpots"].emplace_back(
                 Json{{"name", infoOf(found.spot).name}, {"trace", storyJson(found.story, model.path())}}),
             found.story.place, model.path());
  }
  return json;
}

Json declarationsJson(const ModelInfo& model) {
  Json json = {{"options", Json::array()},
               {"constants", model.constants},
               {"agents", Json::array()},
               {"properties", Json::array()},
               {"builtInProperties", model.builtInProperties},
               {"expectations", Json::array()},
               {"statementLines", model.statementLines},
               {"hasSkips", model.hasSkips}};
  for (const OptionInfo& option : model.options) {
    Json& values = json["options"].emplace_back(withLine({{"name", option.name}}, model, option.line))["values"];
    for (const OptionValue& each : option.values)
      values.push_back(withLine({{"value", literalJson(each.value)}}, model, each.line));
  }
  for (const AgentInfo& agent : model.agents)
    json["agents"].push_back({{"name", agent.name}, {"controller", agent.isController}});
  for (const DeclaredProperty& property : model.properties) {
    json["properties"].push_back(withLine({{"name", property.name},
                                           {"form", rowOf(propertyFormTable, property.form).name},
                                           {"condition", property.condition}},
                                          model, property.line));
  }
  for (const auto& [property, line] : model.expectations)
    json["expectations"].push_back(withLine({{"property", property}}, model, line));
  return json;
}

Json fileJson(const Source& file) {
  return {{"path", file.path()}, {"sha256", sha256(file.text())}, {"source", file.text()}};
}

Json modelJson(const Report& report, std::size_t index) {
  const ModelResult& checked = report.models[index];
  const std::vector<Source>& files = checked.model.sources.files();
  Json json = fileJson(files.front());
  for (auto file = files.begin() + 1; file != files.end(); ++file) json["imports"].push_back(fileJson(*file));
  json.update({{"declarations", declarationsJson(checked.model)},
               {"skipped", checked.skipped},
               {"properties", checked.properties},
               {"searches", Json::array()}});
  for (std::size_t variant = 0; variant < checked.variants.size(); ++variant) {
    for (const Report* engine : enginesOf(report))
      json["searches"].push_back(searchJson(*engine, checked.model, engine->models[index].variants[variant]));
  }
  return json;
}

Json requestJson(const CheckRequest& request) {
  Json json = {
      {"engine", request.engineName()}, {"seed", request.seed},
      {"set", Json::array()},           {"properties", request.selection.properties},
      {"stress", request.stress},       {"shard", {{"index", request.shard.index}, {"count", request.shard.count}}}};
  for (const Setting& setting : request.selection.settings)
    json["set"].push_back({{"name", setting.name}, {"value", setting.value}});
  json["caveats"] = request.caveats;
  if (request.isEngineNamed) json["engineNamed"] = true;
  if (request.runs) json["runs"] = *request.runs;
  if (request.depth) json["depth"] = *request.depth;
  return json;
}

Json matchJson(const MatchResult& match) {
  Json json = {{"model", match.model},
               {"options", valuesJson(match.options)},
               {"runs", match.runs},
               {"matchedRuns", match.matchedRuns},
               {"matchedWrites", match.matchedWrites},
               {"unmadeCalls", Json::array()},
               {"notes", match.notes}};
  for (const ModelCall& call : match.unmadeCalls)
    json["unmadeCalls"].push_back({{"file", call.place.path}, {"line", call.place.line}, {"text", call.text}});
  if (!match.sideBySide.empty()) json["sideBySide"] = match.sideBySide;
  return json;
}

/// The test's results go before those of its model, if it has one.
void addTestJson(const Report& report, Json& root) {
  const TestResult& test = *report.test;
  const VariantResult& outcome = test.outcome;
  root["request"]["engine"] = liveEngine;
  const Json ofModel = std::exchange(root["results"], Json::array());
  for (const Result& result : outcome.results) {
    Json json = {{"model", test.subject.path()},
                 {"options", Json::object()},
                 {"property", result.property},
                 {"engine", liveEngine},
                 {"verdict", nameOf(result.verdict)},
                 {"expected", nameOf(result.expectedViolated ? Verdict::Violated : Verdict::Holds)},
                 {"budgets", budgetsJson(outcome.budgets)},
                 {"seed", report.request.seed},
                 {"runs", outcome.runs}};
    if (outcome.release != 0) json["kubernetes"] = fmt::format("1.{}", outcome.release);
    if (result.vacuity != Vacuity::None) json["vacuous"] = vacuityText(result.vacuity);
    if (!result.reason.empty()) json["reason"] = result.reason;
    if (result.counterexample) addCounterexample(test.subject, result, json);
    if (test.outputs.contains(result.property)) json["output"] = test.outputs.at(result.property);
    if (!test.matches.empty()) json.update(matchJson(test.matches.at(root["results"].size())));
    root["results"].push_back(std::move(json));
  }
  root["results"].insert(root["results"].end(), ofModel.begin(), ofModel.end());
  if (report.models.empty()) {
    for (const char* member : {"ignored", "warnings", "models"}) root.erase(member);
  }
  const std::vector<Source>& files = test.subject.sources.files();
  Json& json = root["test"] = fileJson(files.front());
  for (auto file = files.begin() + 1; file != files.end(); ++file) json["imports"].push_back(fileJson(*file));
  json.update({{"declarations", declarationsJson(test.subject)},
               {"budgets", budgetsJson(outcome.budgets)},
               {"release", outcome.release},
               {"runs", outcome.runs}});
  for (const auto& [member, name] : effortTable) json[std::string(name)] = test.effort.*member;
  json.update({{"actions", test.actions}, {"untriedActions", test.untriedActions}, {"notes", test.notes}});
  if (!test.observed.empty()) json["observed"] = Json::parse(test.observed);
}

Json findingJson(const Finding& finding) {
  Json json = {{"rule", nameOf(finding.rule)},     {"severity", nameOf(finding.severity)},
               {"kind", finding.object.kind.name}, {"namespace", finding.object.space},
               {"name", finding.object.name},      {"message", finding.message()},
               {"cause", finding.cause},           {"group", finding.object.kind.group},
               {"file", finding.place.path},       {"line", finding.place.line}};
  if (!finding.collector.empty()) json["collector"] = finding.collector;
  if (!finding.command.empty()) json["command"] = finding.command;
  if (!finding.advice.empty()) json["advice"] = finding.advice;
  if (!finding.lastResort.empty()) json["lastResort"] = finding.lastResort;
  if (!finding.lastResortCommand.empty()) json["lastResortCommand"] = finding.lastResortCommand;
  if (!finding.tree.empty()) json["tree"] = finding.tree;
  for (const StoryStep& step : finding.story.steps) {
    json["story"].push_back({{"by", step.by},
                             {"user", step.user},
                             {"time", exactTimeText(step.time.value())},
                             {"file", step.place.path},
                             {"line", step.place.line},
                             {"text", step.text()}});
  }
  return json;
}

/// A finding at a time, since all of them as one value would take many times the memory.
std::string auditJson(const AuditResult& audit, const std::string& version) {
  constexpr int auditFormat = 1;
  Json rest = {{"warnings", Json::array()}, {"files", audit.paths}};
  for (const Warning& warning : audit.warnings)
    rest["warnings"].push_back(
        {{"file", warning.place.path}, {"line", warning.place.line}, {"message", warning.message}});
  if (!audit.server.empty()) rest["server"] = audit.server;
  if (audit.accepted > 0) rest["accepted"] = audit.accepted;
  if (audit.young > 0) rest["young"] = audit.young;
  if (audit.objects) rest["objects"] = *audit.objects;
  if (audit.events) rest["events"] = *audit.events;
  std::string text = fmt::format(R"({{"format": {}, "version": {}, "findings": [)", auditFormat, jsonText(version));
  for (const Finding& finding : audit.findings)
    text += (&finding == &audit.findings.front() ? "\n" : ",\n") + jsonText(findingJson(finding), -1);
  return text + "\n], " + jsonText(rest, -1).substr(1) + "\n";
}

}  // namespace

std::string jsonReport(const Report& report, const TextOptions& /*options*/) {
  if (report.audit) return auditJson(*report.audit, report.version);
  Json root = {{"format", resultsFormat},  {"version", report.version}, {"request", requestJson(report.request)},
               {"results", Json::array()}, {"ignored", Json::array()},  {"warnings", Json::array()},
               {"models", Json::array()}};
  for (std::size_t model = 0; model < report.models.size(); ++model) {
    const ModelResult& checked = report.models[model];
    const std::string& path = checked.model.path();
    for (const Entry& entry : entriesOf(report, model)) {
      for (const Entry& own : entry.byEngine()) root["results"].push_back(resultJson(own, entry.result()));
    }
    for (const IgnoredProperty& ignore : checked.ignored) {
      root["ignored"].push_back({{"model", path}, {"property", ignore.property}, {"reason", ignore.reason}});
    }
    for (const Warning& warning : checked.warnings) {
      root["warnings"].push_back({{"model", path}, {"message", warning.message}});
      if (warning.place.line > 0) addPlace(root["warnings"].back(), warning.place, path);
    }
    for (const Evidence& blindSpot : blindSpotsOf(report, model)) {
      root["warnings"].push_back({{"model", path},
                                  {"message", blindSpot.brief},
                                  {"blindSpot", blindSpot.tags.at(0).second},
                                  {"options", valuesJson(blindSpot.variant->options)},
                                  {"trace", storyJson(*blindSpot.story, path)}});
      addPlace(root["warnings"].back(), blindSpot.place, path);
    }
    root["models"].push_back(modelJson(report, model));
  }
  if (report.test) addTestJson(report, root);
  return jsonText(root) + "\n";
}

}  // namespace probate
