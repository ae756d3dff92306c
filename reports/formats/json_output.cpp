#include "reports/formats/json_output.h"

namespace probate {
namespace {

Json objectJson(const ObjectView& object) {
  Json json = {{"label", object.label}, {"description", object.description}, {"exists", object.exists}};
  if (object.terminating) json["terminating"] = true;
  if (!object.finalizers.empty()) json["finalizers"] = object.finalizers;
  for (const OwnerLink& link : object.owners) {
    json["owners"].push_back(
        {{"owner", link.owner}, {"controller", link.isController}, {"blocks", link.blocks}, {"dangles", link.dangles}});
  }
  if (!object.belongsTo.empty()) json["belongsTo"] = object.belongsTo;
  if (!object.values.empty()) json["values"] = object.values;
  return json;
}

Json changeJson(const StoryChange& change) {
  Json json = Json::object();
  for (const ObjectView& object : change.objects) json["objects"].push_back(objectJson(object));
  for (const auto& [name, value] : change.variables) json["variables"][name] = value;
  return json;
}

Json stepJson(const StoryStep& step) {
  Json json = {{"by", step.by}, {"line", step.line}, {"text", step.text()}};
  if (step.number != 0) json["number"] = step.number;
  json["action"] = step.action;
  if (!step.outcome.empty()) json["outcome"] = step.outcome;
  if (step.exchange != Traffic::None) json["exchange"] = exchangeNames.at(codeOf(step.exchange));
  if (step.trouble != Trouble::None) json["trouble"] = troubleNames.at(codeOf(step.trouble));
  if (step.change != StoryChange()) json["change"] = changeJson(step.change);
  return json;
}

}  // namespace

Json storyJson(const Story& story) {
  Json trace = {{"summary", story.summary},
                {"causes", story.causes},
                {"start", changeJson(story.start)},
                {"steps", Json::array()}};
  for (const StoryStep& step : story.steps) trace["steps"].push_back(stepJson(step));
  if (story.loopStart) trace["loopStart"] = *story.loopStart;
  trace["ending"] = story.ending;
  return trace;
}

Json optionsJson(const Model& model, const Variant& variant) {
  Json options = Json::object();
  for (const auto& [name, value] : namedOptions(model, variant))
    options[name] = std::visit([](const auto& each) { return Json(each); }, value);
  return options;
}

std::string jsonText(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace probate
