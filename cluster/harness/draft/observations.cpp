#include "cluster/harness/draft/observations.h"

#include <nlohmann/json.hpp>

#include "base/diagnostic.h"
#include "base/input_limits.h"
#include "cluster/harness/input/schedule_file.h"

namespace probate::harness {
namespace {

/// Saved results hold these names.
constexpr auto originTable = std::to_array<Named<Origin>>({{Origin::Applied, "applied"},
                                                           {Origin::Setup, "setup"},
                                                           {Origin::Operator, "operator"},
                                                           {Origin::Kubernetes, "kubernetes"}});

Json kindJson(const GroupKind& kind) { return {{"kind", kind.name}, {"group", kind.group}}; }

Json keyJson(const ObjectKey& key) {
  Json json = kindJson(key.kind);
  json.update({{"namespace", key.space}, {"name", key.name}});
  return json;
}

Json tiesJson(const Ties& ties) {
  Json json = {{"finalizers", ties.finalizers}, {"owners", Json::array()}};
  for (const Owner& owner : ties.owners)
    json["owners"]
        .emplace_back(keyJson(owner.key))
        .update({{"controller", owner.isController}, {"blocks", owner.blocks}});
  return json;
}

GroupKind parseKind(const JsonInput& json) { return {json["kind"].string(), json["group"].string()}; }

ObjectKey parseKey(const JsonInput& json) {
  return {json["namespace"].string(), json["name"].string(), parseKind(json)};
}

std::set<std::string> parseSet(const JsonInput& json) {
  const std::vector<std::string> all = json.strings();
  return {all.begin(), all.end()};
}

Ties parseTies(const JsonInput& json) {
  Ties ties{parseSet(json["finalizers"])};
  for (const JsonInput& each : json["owners"].items())
    ties.owners.insert({parseKey(each), "", each["controller"].boolean(), each["blocks"].boolean()});
  return ties;
}

}  // namespace

Json observationsJson(const Observations& observations) {
  Json json = {{"namespace", observations.space},
               {"operators", Json::array()},
               {"objects", Json::array()},
               {"writes", Json::array()},
               {"runs", Json::array()}};
  for (const ObservedOperator& each : observations.operators) {
    Json informers = Json::array();
    for (const GroupKind& kind : each.informers) informers.push_back(kindJson(kind));
    json["operators"].push_back({{"name", each.name}, {"informers", informers}});
  }
  for (const ObservedObject& each : observations.objects)
    json["objects"]
        .emplace_back(keyJson(each.key))
        .update({{"origin", rowOf(originTable, each.origin).name}, {"atStart", tiesJson(each.atStart)}});
  for (const ObservedWrite& each : observations.writes) {
    json["writes"].push_back({{"operator", each.operatorIndex},
                              {"verb", nameOf(each.verb)},
                              {"object", keyJson(each.target)},
                              {"creates", each.creates},
                              {"added", tiesJson(each.added)},
                              {"removed", tiesJson(each.removed)},
                              {"policy", nameOf(each.policy)},
                              {"locked", each.isLocked},
                              {"otherChanges", each.otherChanges},
                              {"onlyInDeletion", each.isOnlyInDeletion},
                              {"file", each.place.path},
                              {"line", each.place.line},
                              {"code", each.code}});
  }
  for (const Schedule& each : observations.schedules) json["runs"].push_back(scheduleJson(each));
  return json;
}

Observations observationsIn(const JsonInput& results, const std::string& path) {
  constexpr const char* hint =
      "write them with 'probate test --format json --output FILE', and without --model or --replay";
  if (!results.find("test")) throw fileError(path, "these are the results of a check, and not of a test", hint);
  if (!results["test"].find("observed")) throw fileError(path, "these results do not say what the operator did", hint);
  const JsonInput json = results["test"]["observed"];
  Observations observations{json["namespace"].string()};
  for (const JsonInput& each : json["operators"].items()) {
    ObservedOperator& added = observations.operators.emplace_back(ObservedOperator{each["name"].string()});
    for (const JsonInput& kind : each["informers"].items()) added.informers.insert(parseKind(kind));
  }
  for (const JsonInput& each : json["objects"].items())
    observations.objects.push_back({parseKey(each), each["origin"].keyIn(originTable), parseTies(each["atStart"])});
  for (const JsonInput& each : json["writes"].items()) {
    const auto index =
        static_cast<std::size_t>(each["operator"].integer(0, static_cast<int>(observations.operators.size()) - 1));
    observations.writes.push_back({{index, each["verb"].keyIn(verbTable), parseKey(each["object"]),
                                    each["creates"].boolean(), parseTies(each["added"]), parseTies(each["removed"]),
                                    each["policy"].keyIn(policyTable), each["locked"].boolean()},
                                   parseSet(each["otherChanges"]),
                                   each["onlyInDeletion"].boolean(),
                                   {each["file"].string(), each["line"].integer(0, limits::largestInteger)},
                                   each["code"].string()});
  }
  for (const JsonInput& each : json["runs"].items()) observations.schedules.push_back(parseSchedule(each));
  return observations;
}

}  // namespace probate::harness
