#include "base/json_input.h"
#include "generators/scripts/recording.h"

namespace probate {
namespace {

void addText(Json& json, const char* member, const std::string& text) {
  if (!text.empty()) json[member] = text;
}

Json jsonOf(const Owner& owner) {
  return {{"id", owner.key.name}, {"controller", owner.isController}, {"blockOwnerDeletion", owner.blocks}};
}

void addContent(Json& json, const Object& object) {
  json["finalizers"] = object.finalizers;
  json["owners"] = Json::array();
  for (const Owner& owner : object.owners) json["owners"].push_back(jsonOf(owner));
  json["data"] = textIn(object, dataField);
  json["immutable"] = object.fields.contains(immutableField);
  addText(json, "label", labelIn(object));
  addText(json, "status", textIn(object, statusField));
  addText(json, "pod", textIn(object, podField));
  if (object.generation > 0) json["generation"] = object.generation;
}

Json jsonOf(const Object& object) {
  Json json = {{"terminating", object.terminating}};
  addContent(json, object);
  return json;
}

void addEdit(Json& json, const Edit& edit) {
  const auto add = [&json](const char* key, const auto& value) {
    if (value) json[key] = *value;
  };
  add("addFinalizer", edit.addFinalizer);
  add("removeFinalizer", edit.removeFinalizer);
  if (edit.addOwner) json["addOwner"] = jsonOf(*edit.addOwner);
  add("removeOwner", edit.removeOwner);
  add("data", edit.data);
  add("immutable", edit.immutable);
  add("label", edit.label);
  add("status", edit.status);
}

Json jsonOf(const Recording& recording, const Operation& step) {
  Json json = {{"op", step.name()}};
  if (!step.editsCopy()) addText(json, "id", step.id);
  if (step.declares() || step.verb == Verb::List) {
    const ObjectKey& key = step.declares() ? recording.objects.at(step.id) : step.listed;
    addText(json, "kind", key.kind.name);
    addText(json, "namespace", key.space);
  }
  addText(json, "from", step.from);
  addText(json, "base", step.base);
  addText(json, "manager", step.manager);
  if (step.sendsContent()) addContent(json, step.content);
  addEdit(json, step.edit);
  if (step.isPatch()) json["optimisticLock"] = step.lock;
  if (step.policy != Policy::Default) json["policy"] = nameOf(step.policy);
  if (step.force) json["force"] = true;
  for (const FinalizerEdit& edit : step.listEdits)
    json["ops"].push_back(
        {{"op", rowOf(listOperationTable, edit.kind).name}, {"index", edit.index}, {"finalizer", edit.finalizer}});
  addText(json, "preconditionUid", step.uidOf);
  addText(json, "preconditionVersion", step.versionOf);
  addText(json, "as", step.saveAs);
  if (const Overlap& overlap = step.overlap; step.isInRound()) {
    json["overlap"] = {{"client", overlap.client}, {"sent", overlap.sent}, {"replied", overlap.replied}};
    if (overlap.delay != Delay::None) json["overlap"]["delay"] = rowOf(delayTable, overlap.delay).name;
  }
  addText(json, "result", step.result);
  if (step.returned) json["object"] = jsonOf(*step.returned);
  if (!step.isSettle() && step.verb != Verb::List) return json;
  Json& state = json[step.isSettle() ? "state" : "items"] = Json::object();
  for (const auto& entry : recording.objects) {
    const auto found = step.state.find(entry.first);
    if (found != step.state.end() || step.isSettle())
      state[entry.first] = found == step.state.end() ? Json() : jsonOf(found->second);
  }
  return json;
}

}  // namespace

std::string recordingText(const Recording& recording) {
  Json json = {{"name", recording.name}};
  if (!recording.about.empty()) json["about"] = recording.about;
  json["release"] = recording.release;
  for (const Operation& step : recording.steps) json["steps"].push_back(jsonOf(recording, step));
  return json.dump() + "\n";
}

}  // namespace probate
