#include "model/kubernetes/catalog.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "model/tables/definitions.h"

namespace probate {
namespace {

/// By the endings with which kubebuilder names a resource.
bool isPluralOf(std::string kind, std::string_view plural) {
  constexpr auto endings = std::to_array<std::pair<std::string_view, std::string_view>>({{"", ""},
                                                                                         {"", "s"},
                                                                                         {"", "es"},
                                                                                         {"y", "ies"},
                                                                                         {"ex", "ices"},
                                                                                         {"ix", "ices"},
                                                                                         {"is", "es"},
                                                                                         {"us", "i"},
                                                                                         {"um", "a"},
                                                                                         {"on", "a"},
                                                                                         {"a", "ae"},
                                                                                         {"f", "ves"},
                                                                                         {"fe", "ves"},
                                                                                         {"z", "zzes"},
                                                                                         {"man", "men"},
                                                                                         {"child", "children"},
                                                                                         {"person", "people"}});
  for (char& letter : kind) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::any_of(endings.begin(), endings.end(), [&](const auto& ending) {
    return kind.ends_with(ending.first) &&
           plural == kind.substr(0, kind.size() - ending.first.size()).append(ending.second);
  });
}

}  // namespace

bool KindInfo::hasGeneration(int release) const {
  constexpr int firstReleaseWithPodGenerations = 33;
  if (isPod()) return release >= firstReleaseWithPodGenerations;
  return !isCore() && (external || isDefined || name != "Service");
}

bool KindInfo::takesStrategicPatches() const {
  constexpr auto builtIn = std::to_array<std::string_view>({"ClusterRole",
                                                            "ClusterRoleBinding",
                                                            "CronJob",
                                                            "DaemonSet",
                                                            "Deployment",
                                                            "EndpointSlice",
                                                            "Endpoints",
                                                            "HorizontalPodAutoscaler",
                                                            "Ingress",
                                                            "Job",
                                                            "Lease",
                                                            "MutatingWebhookConfiguration",
                                                            "NetworkPolicy",
                                                            "Node",
                                                            "PersistentVolume",
                                                            "PersistentVolumeClaim",
                                                            "Pod",
                                                            "PodDisruptionBudget",
                                                            "ReplicaSet",
                                                            "ResourceQuota",
                                                            "Role",
                                                            "RoleBinding",
                                                            "Service",
                                                            "ServiceAccount",
                                                            "StatefulSet",
                                                            "StorageClass",
                                                            "ValidatingWebhookConfiguration",
                                                            "VolumeAttachment"});
  return isCore() || isDefinition() ||
         (!external && !isDefined && std::count(builtIn.begin(), builtIn.end(), name) > 0);
}

Strings::Strings() {
  for (const char* text : {"", "orphan", "foregroundDeletion"}) intern(text);
}

int Strings::intern(const std::string& text) {
  const auto [entry, added] = numbers_.try_emplace(text, static_cast<int>(texts_.size()));
  if (added) texts_.push_back(text);
  return entry->second;
}

int Strings::addUnique(std::string text) {
  texts_.push_back(std::move(text));
  return static_cast<int>(texts_.size()) - 1;
}

Name Catalog::add(ObjectInfo object) {
  objects.push_back(std::move(object));
  const auto name = static_cast<Name>(objects.size());
  kinds[objects.back().kind].objects.push_back(name);
  return name;
}

std::vector<Name> Catalog::names(int kind) const {
  if (kind != anyKind) return kinds[kind].objects;
  std::vector<Name> all(objects.size());
  std::iota(all.begin(), all.end(), 1);
  return all;
}

std::vector<Name> Catalog::namesAsListed(int kind) const {
  std::vector<Name> sorted = names(kind);
  if (kinds[kind].external) return sorted;
  const auto keyOf = [this](Name name) { return object(name).space + "/" + object(name).name; };
  std::sort(sorted.begin(), sorted.end(), [&](Name a, Name b) { return keyOf(a) < keyOf(b); });
  return sorted;
}

std::vector<Name> Catalog::namesAmong(const ValueSet& values, int kind) const {
  std::vector<Name> found = names(kind);
  std::erase_if(found, [&](Name name) { return !values.contains(name); });
  return found;
}

Name Catalog::find(const std::string& kind, const std::string& space, const std::string& name) const {
  for (const Name candidate : names()) {
    if (object(candidate).name == name && object(candidate).space == space && kindOf(candidate).name == kind)
      return candidate;
  }
  return 0;
}

int Catalog::fieldOf(Name name, const std::string& path) const {
  const std::vector<int>& own = kindOf(name).fields;
  return *std::find_if(own.begin(), own.end(), [&](int field) { return fields[field].path == path; });
}

Name Catalog::namespaceOf(Name name) const {
  return kindOf(name).external ? 0 : find("Namespace", "", object(name).space);
}

Name Catalog::definitionOf(int kind) const {
  if (kinds[kind].isCore() || kinds[kind].external || kinds[kind].isDefinition()) return 0;
  for (const KindInfo& other : kinds) {
    if (!other.isDefinition()) continue;
    for (const Name definition : other.objects) {
      const std::string_view name = object(definition).name;
      if (isPluralOf(kinds[kind].name, name.substr(0, name.find('.')))) return definition;
    }
  }
  return 0;
}

bool Catalog::mayOwn(Name owner, Name dependent) const {
  return probate::mayOwn(object(owner).space, object(dependent).space);
}

std::string Catalog::describe(Name name) const {
  const ObjectInfo& info = object(name);
  return kindOf(name).name + " " + (info.space.empty() ? "" : info.space + "/") + info.name;
}

bool Catalog::isGenerated(Name name) const {
  return std::any_of(pools.begin(), pools.end(),
                     [&](const auto& pool) { return pool.front() <= name && name <= pool.back(); });
}

}  // namespace probate
