// Objects go by kind and name. A model has no API groups, so a kind is the one that the test's manifests use. Its
// namespaces are those in which the manifests have its objects.

#include "cluster/harness/model/binding.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json_access.h"
#include "base/text.h"
#include "cluster/harness/run/user.h"

namespace probate::harness {
namespace {

std::vector<const Manifest*> objectsOf(const Manifests& manifests) {
  std::vector<const Manifest*> all;
  for (const std::vector<Manifest>* list : {&manifests.applied, &manifests.setup}) {
    for (const Manifest& each : *list) all.push_back(&each);
  }
  return all;
}

/// Null for a built-in kind.
const Json* definitionOf(const GroupKind& kind, const Manifests& manifests) {
  for (const Manifest& each : manifests.definitions) {
    if (textAt(each.object, {"spec", "names", "kind"}) == kind.name &&
        textAt(each.object, {"spec", "group"}) == kind.group)
      return &each.object;
  }
  return nullptr;
}

std::optional<Resource> resourceFor(const std::string& kind, const Manifests& manifests, const KindLookup& lookUp) {
  const std::vector<const Manifest*> objects = objectsOf(manifests);
  const auto rankOf = [&](const Resource& resource) {
    const auto isOfIt = [&](const Manifest* each) { return kindIn(each->object) == resource.kind; };
    return std::tuple(std::none_of(objects.begin(), objects.end(), isOfIt),
                      definitionOf(resource.kind, manifests) == nullptr, resource.kind.group);
  };
  const std::vector<Resource> all = lookUp(kind);
  const auto best = std::min_element(all.begin(), all.end(),
                                     [&](const Resource& a, const Resource& b) { return rankOf(a) < rankOf(b); });
  return best == all.end() ? std::nullopt : std::optional(*best);
}

/// Nothing unless the manifests show which it is.
std::optional<std::string> knownSpaceFor(const std::string& own, const Catalog& catalog, const Manifests& manifests) {
  const std::vector<const Manifest*> objects = objectsOf(manifests);
  const auto namesIt = [&](const Manifest* each) {
    const ObjectKey key = keyOf(each->object);
    return !own.empty() && (key.kind.isCore("Namespace") ? key.name : key.space) == own;
  };
  if (std::any_of(objects.begin(), objects.end(), namesIt)) return own;
  for (const Manifest* each : objects) {
    const ObjectKey key = keyOf(each->object);
    if (!key.space.empty() && catalog.find(key.kind.name, own, key.name) != 0) return key.space;
  }
  return std::nullopt;
}

/// Any other is the run's, unless that is taken, or the operator must know this one by name.
std::string spaceFor(const std::string& own, const MatchSystem& model, const Manifests& manifests) {
  const Catalog& catalog = model.catalog();
  if (const std::optional<std::string> known = knownSpaceFor(own, catalog, manifests)) return *known;
  const Name declared = catalog.find("Namespace", "", own);
  const bool isMade = declared != 0 && model.recordsIn(model.stepper().state())(declared).exists().isFalse();
  const bool isTaken = std::any_of(catalog.objects.begin(), catalog.objects.end(), [&](const ObjectInfo& each) {
    return knownSpaceFor(each.space, catalog, manifests) == manifests.space;
  });
  return !own.empty() && (isMade || isTaken || own.starts_with("kube-")) ? own : manifests.space;
}

bool schemaAllows(const Json& schema, const std::string& path) {
  const Json* at = &schema;
  for (const std::string& member : split(path, '.')) {
    if (flagAt(*at, {"x-kubernetes-preserve-unknown-fields"}) || at->contains("additionalProperties")) return true;
    at = &memberAt(*at, {"properties", member});
  }
  return !at->is_null();
}

/// Probate knows the schemas of custom resources, and of the two kinds to which models often add fields of their own.
bool canHave(const GroupKind& kind, const FieldInfo& field, const Manifests& manifests) {
  if (kind.isCore("Secret") || kind.isCore("ConfigMap"))
    return field.path == "data" || field.path == "immutable" || field.path == "type" || field.path.starts_with("data.");
  const Json* definition = definitionOf(kind, manifests);
  if (definition == nullptr) return true;
  const Json& versions = memberAt(*definition, {"spec", "versions"});
  return std::any_of(versions.begin(), versions.end(), [&](const Json& version) {
    const Json& schema = memberAt(version, {"schema", "openAPIV3Schema"});
    return schemaAllows(schema, field.path) || schemaAllows(schema, "spec." + field.path) ||
           (field.type == TypeTag::Bool && field.isStatus() && schemaAllows(schema, "status.conditions"));
  });
}

/// Such a field is there whether or not the model has any use for it.
bool isPredeclared(const KindInfo& kind, const std::string& path) {
  return kind.isCore() &&
         (path == "data" || path == "immutable" || path == "spec.claim" || path == "spec.noGracePeriod");
}

}  // namespace

Binding::Binding(const MatchSystem& model, const TestConfig& config, const Manifests& manifests,
                 const KindLookup& lookUp)
    : model_(model), config_(config) {
  const Catalog& catalog = model.catalog();
  for (const int number : catalog.strings.all().values()) {
    if (catalog.uidSpelledBy(number) == 0) strings_.insert(catalog.strings[number]);
  }
  for (const Name name : catalog.names()) {
    const ObjectInfo& object = catalog.object(name);
    const KindInfo& kind = catalog.kindOf(name);
    const std::optional<Resource> resource = resourceFor(kind.name, manifests, lookUp);
    if (resource) {
      bindObject(name, *resource,
                 spaceFor(resource->kind.isCore("Namespace") ? object.name : object.space, model, manifests),
                 manifests);
    } else if (kind.external && !model.stored(name).exists().isFalse()) {
      model.sources().fail(
          {object.line},
          fmt::format("'{}' is of the external kind {}, which a test cannot observe", object.label, kind.name),
          "a test sees only the API server; a mock can keep such objects there, as a cluster-scoped custom resource");
    } else if (!model.stored(name).exists().isFalse()) {
      model.sources().fail(
          {object.line},
          fmt::format("'{}' matches nothing real, as the API server has no kind {}", object.label, kind.name),
          "give its CustomResourceDefinition with --crds, or spell the kind as its manifests do");
    }
  }
  bindProcesses();
}

void Binding::bindObject(Name name, const Resource& resource, const std::string& space, const Manifests& manifests) {
  const Catalog& catalog = model_.catalog();
  const ObjectInfo& object = catalog.object(name);
  const KindInfo& kind = catalog.kindOf(name);
  const bool isNamespace = resource.kind.isCore("Namespace");
  const bool canExist = !model_.stored(name).exists().isFalse();
  const auto refuse = [&](const std::string& problem, const std::string& hint = "") {
    if (canExist) model_.sources().fail({object.line}, fmt::format("'{}' {}", object.label, problem), hint);
  };
  BoundObject bound{{resource.isNamespaced ? space : "", isNamespace ? space : object.name, resource.kind}, resource};
  if (catalog.isGenerated(name))
    refuse("has a generated name, and a test matches objects only by names that are known beforehand");
  if (kind.isDefinition() || resource.kind.isCore("Event") ||
      resource.kind == GroupKind{"Lease", "coordination.k8s.io"})
    refuse(fmt::format("is of the kind {}, which a test does not observe", kind.name));
  if (isNamespace && isKubernetesOwn(space))
    refuse(fmt::format("stands for the namespace {}, which a test does not observe", space),
           "put the manifests into another");
  if (!kind.external && kind.clusterScoped == resource.isNamespaced)
    refuse(fmt::format("matches nothing real, as the real {} is {}", kind.name,
                       resource.isNamespaced ? "namespaced" : "cluster-scoped"));
  if (!names_.try_emplace(bound.key, name).second) {
    refuse(
        fmt::format("and '{}' would both be the real {}", catalog.object(names_.at(bound.key)).label, bound.key.text()),
        "give the manifests the model's namespaces");
    return;
  }
  for (const int index : kind.fields) {
    const FieldInfo& field = catalog.fields[index];
    const bool isUnused = model_.stored(name)[{Part::Field, index}].isFalse();
    const bool isObservable = !field.isList() && canHave(resource.kind, field, manifests) &&
                              field.type != TypeTag::Error && field.type != TypeTag::Event &&
                              field.type != TypeTag::Policy;
    if (!isUnused && field.isList()) {
      model_.sources().fail(model_.lowered().design.model.fields[index].path.where,
                            fmt::format("a test cannot compare '{}', as it is a list", field.path));
    }
    if (!isUnused && !isObservable) {
      model_.sources().fail(
          model_.lowered().design.model.fields[index].path.where,
          fmt::format("a test cannot observe '{}', as the real {} has no such field", field.path, kind.name),
          "give it the path that it has in the object's JSON");
    }
    if (isObservable && !(isUnused && isPredeclared(kind, field.path))) bound.fields.push_back(index);
  }
  for (const Manifest* each : objectsOf(manifests)) {
    if (keyOf(each->object) == bound.key) bound.manifest = &each->object;
  }
  objects_[name] = std::move(bound);
}

void Binding::bindProcesses() {
  for (const Agent& agent : model_.lowered().agents) {
    if (!agent.queue) continue;
    std::optional<std::size_t> index = operatorNamed(model_.lowered().processes[agent.process].name);
    if (!index) index = operatorNamed(agent.declaration.name.text);
    if (config_.operators.size() == 1 && !model_.isReliable(agent.process)) index = 0;
    if (index) operators_[agent.process] = *index;
  }
}

std::optional<std::size_t> Binding::operatorNamed(const std::string& name) const {
  for (std::size_t index = 0; index < config_.operators.size(); ++index) {
    if (config_.operators[index].name == name) return index;
  }
  return std::nullopt;
}

}  // namespace probate::harness
