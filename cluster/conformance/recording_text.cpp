#include "base/json_input.h"
#include "generators/scripts/recording.h"

namespace probate {
namespace {

Json jsonOf(const RecordedOwner& owner) {
  return {{"id", owner.id}, {"controller", owner.controller}, {"blockOwnerDeletion", owner.blocks}};
}

void addContent(Json& json, const RecordedObject& object) {
  json["finalizers"] = object.finalizers;
  json["owners"] = Json::array();
  for (const RecordedOwner& owner : object.owners) json["owners"].push_back(jsonOf(owner));
  json["data"] = object.data;
  json["immutable"] = object.immutable;
  if (!object.label.empty()) json["label"] = object.label;
  if (!object.status.empty()) json["status"] = object.status;
  if (!object.pod.empty()) json["pod"] = object.pod;
  if (object.generation > 0) json["generation"] = object.generation;
}

Json jsonOf(const RecordedObject& object) {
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
  using Kind = Operation::Kind;
  Json json = {{"op", nameOf(step.kind)}};
  const auto add = [&json](const char* key, const std::string& text) {
    if (!text.empty()) json[key] = text;
  };
  if (!step.editsCopy()) add("id", step.id);
  if (step.declares() || step.kind == Kind::List) {
    const RecordedName& name = step.declares() ? recording.objects.at(step.id) : step.listed;
    add("kind", name.kind);
    add("namespace", name.space);
  }
  add("from", step.from);
  add("base", step.base);
  add("manager", step.manager);
  if (step.sendsContent()) addContent(json, step.content);
  addEdit(json, step.edit);
  if (step.isPatch()) json["optimisticLock"] = step.lock;
  if (step.policy != Policy::Default) json["policy"] = nameOf(step.policy);
  if (step.force) json["force"] = true;
  for (const FinalizerEdit& edit : step.listEdits)
    json["ops"].push_back(
        {{"op", rowOf(listOperationTable, edit.kind).name}, {"index", edit.index}, {"finalizer", edit.finalizer}});
  add("preconditionUid", step.uidOf);
  add("preconditionVersion", step.versionOf);
  add("as", step.saveAs);
  add("result", step.result);
  if (step.returned) json["object"] = jsonOf(*step.returned);
  if (step.kind != Kind::Settle && step.kind != Kind::List) return json;
  Json& state = json[step.kind == Kind::Settle ? "state" : "items"] = Json::object();
  for (const auto& entry : recording.objects) {
    const auto found = step.state.find(entry.first);
    if (found != step.state.end() || step.kind == Kind::Settle)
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
