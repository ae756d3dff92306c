#include "cluster/harness/input/schedule_file.h"

#include <fmt/core.h>

#include "base/json_input.h"
#include "reports/results/match.h"

namespace probate::harness {
namespace {

constexpr int scheduleFormat = 1;

Phase parsePhase(const JsonInput& json) {
  Phase phase{{json["action"].keyIn(actionTable)}};
  if (const auto target = json.find("target")) phase.action.target = target->string();
  if (const auto edit = json.find("edit")) phase.action.edit = edit->integer(1, limits::largestInteger) - 1;
  if (const auto perturbations = json.find("perturbations")) {
    for (const JsonInput& each : perturbations->items()) {
      phase.perturbations.push_back(
          {each["do"].keyIn(perturbationTable), each["at"].string(), each["until"].keyIn(untilTable)});
    }
  }
  return phase;
}

}  // namespace

Json scheduleJson(const Schedule& schedule) {
  Json json = {{"first", schedule.isControlPlaneFirst ? "control-plane" : "operators"}};
  for (const auto& [action, perturbations] : schedule.phases) {
    Json& phase = json["schedule"].emplace_back(Json{{"action", rowOf(actionTable, action.kind).name}});
    if (!action.target.empty()) phase["target"] = action.target;
    if (action.kind == ActionKind::Edit) phase["edit"] = action.edit + 1;
    for (const Perturbation& each : perturbations) {
      phase["perturbations"].push_back({{"do", rowOf(perturbationTable, each.kind).name},
                                        {"at", each.step},
                                        {"until", rowOf(untilTable, each.until).name}});
    }
  }
  return json;
}

Schedule parseSchedule(const JsonInput& json) {
  Schedule schedule{.isControlPlaneFirst = json["first"].oneOf({"operators", "control-plane"}) == 1};
  for (const JsonInput& phase : json["schedule"].items()) schedule.phases.push_back(parsePhase(phase));
  if (schedule.phases.empty() || schedule.phases[0].action.kind != ActionKind::Create)
    json["schedule"].fail("does not begin with a create");
  return schedule;
}

std::string scheduleFileText(const SavedSchedule& saved, const Story& story) {
  Json file = {{"format", scheduleFormat},
               {"engine", "live"},
               {"property", saved.variant ? matchProperty : infoOf(saved.property).name},
               {"summary", story.summary},
               {"lag", saved.lag}};
  if (saved.variant) file["set"] = Json::object();
  for (const auto& [name, value] : saved.variant.value_or(std::vector<Setting>())) file["set"][name] = value;
  file.update(scheduleJson(saved.schedule));
  for (const StoryStep& step : story.steps) {
    if (step.number == 0) continue;
    Json& told = file["steps"].emplace_back(Json{{"by", step.by}, {"text", step.text()}});
    if (step.place.line > 0) told.update({{"file", step.place.path}, {"line", step.place.line}});
  }
  return file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

SavedSchedule parseScheduleFile(const Source& source) {
  const JsonInput file = JsonInput::parse(source);
  if (file.find("results"))
    file.fail("is a report, not a trace",
              "'probate test --save DIR' writes traces, and with --model a report's runs can be replayed");
  if (file.find("model")) file.fail("is a trace of a model", "'probate replay MODEL TRACE' takes it");
  const int format = file["format"].integer(1, limits::largestInteger);
  if (format > scheduleFormat) {
    file["format"].fail(fmt::format("is {}, and this Probate reads traces up to format {}", format, scheduleFormat),
                        "use a newer Probate");
  }
  SavedSchedule saved{.lag = file["lag"].integer(0, limits::lag)};
  if (file["property"].string() == matchProperty) {
    saved.variant.emplace();
    for (const std::string& name : file["set"].keys()) saved.variant->push_back({name, file["set"][name].string()});
  } else {
    saved.property = file["property"].keyIn(builtInPropertyTable);
  }
  if (saved.property == BuiltInProperty::ActorsFinish) file["property"].fail("is a property of models only");
  saved.schedule = parseSchedule(file);
  return saved;
}

}  // namespace probate::harness
