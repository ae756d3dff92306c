#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/place.h"
#include "model/language/types.h"
#include "model/system/qualified_name.h"
#include "model/system/value_set.h"

namespace probate {

/// A name that an object can have. Names count from 1, and 0 is nil.
using Name = int;

struct KindInfo {
  std::string name;
  bool clusterScoped = false;
  bool external = false;
  /// In declaration order.
  std::vector<Name> objects;
  std::vector<int> fields;

  /// The real Pod or PersistentVolumeClaim, and not a custom resource of that name.
  bool isOptedInto = false;
  /// These cost states, so only a kind whose model can tell has them.
  bool ordersFinalizers = false;
  bool countsGenerations = false;
  /// Whether the model's code reads the count, so that passing its limit is a mistake.
  bool limitsGenerations = true;
  /// The model has its CustomResourceDefinition, so it is not the built-in kind of that name.
  bool isDefined = false;
  /// How many events of one name a cache can be behind.
  int lag = 0;
  /// These cost states too. The last two are about copies.
  bool comparesAges = false;
  bool isReadAsMetadata = false;
  bool hasGeneratedNames = false;

  /// The predeclared kinds. Every other behaves as a custom resource.
  [[nodiscard]] bool isCore() const {
    return name == "Secret" || name == "ConfigMap" || name == "Namespace" || isOptedInto;
  }
  [[nodiscard]] bool isPod() const { return isOptedInto && name == "Pod"; }
  [[nodiscard]] bool isClaim() const { return isOptedInto && name == "PersistentVolumeClaim"; }
  [[nodiscard]] bool isDefinition() const { return name == "CustomResourceDefinition" && clusterScoped && !external; }
  /// R7
  [[nodiscard]] bool hasGeneration(int release) const;
  /// A25
  [[nodiscard]] bool takesStrategicPatches() const;
};

struct FieldInfo {
  std::string path;
  /// For a list, of its items.
  TypeTag type = TypeTag::Bool;
  /// Not used for a UID, whose values depend on the Capacity.
  ValueSet domain;
  bool isImmutable = false;
  /// For a list, how many items the state has room for.
  int room = 0;
  /// What the server stores in place of the zero value.
  int byDefault = 0;

  [[nodiscard]] bool isList() const { return room > 0; }
  [[nodiscard]] bool isStatus() const { return path.starts_with("status."); }
};

struct ObjectInfo {
  /// What the model calls it, such as `certs[1]`.
  std::string label;
  int kind = 0;
  std::string space;
  std::string name;
  int index = 0;
  SourceLine line;
};

/// Strings are numbered as they are met, and "" is 0.
class Strings {
 public:
  Strings();
  int intern(const std::string& text);
  /// A string that equals no other, whatever its text.
  int addUnique(std::string text);
  [[nodiscard]] int numberOf(const std::string& text) const { return numbers_.at(text); }
  const std::string& operator[](int number) const { return texts_[number]; }
  [[nodiscard]] ValueSet all() const { return ValueSet::between(0, static_cast<int>(texts_.size()) - 1); }

  static constexpr int orphan = 1;
  static constexpr int foregroundDeletion = 2;

 private:
  std::vector<std::string> texts_;
  std::map<std::string, int> numbers_;
};

inline constexpr const char* claimFinalizer = "kubernetes.io/pvc-protection";
inline constexpr const char* definitionFinalizer = "customresourcecleanup.apiextensions.k8s.io";

/// Everything that can exist in one variant's cluster.
struct Catalog {
  std::vector<KindInfo> kinds;
  std::vector<FieldInfo> fields;
  std::vector<ObjectInfo> objects;
  Strings strings;
  /// The 34 of Kubernetes 1.34.
  int release = 34;
  bool hasFreshValues = false;
  /// The arrays among whose names the server picks.
  std::vector<std::vector<Name>> pools;
  /// Whether a string can be an object's name.
  bool namesAreStrings = false;
  /// If a UID can be a string, that is the string with this much added to its number.
  int uidTextOffset = 0;

  Name add(ObjectInfo object);
  [[nodiscard]] const ObjectInfo& object(Name name) const { return objects[name - 1]; }
  /// For use in the name of a variable or task.
  [[nodiscard]] QualifiedName labelOf(Name name) const { return {object(name).label, name}; }
  [[nodiscard]] const KindInfo& kindOf(Name name) const { return kinds[object(name).kind]; }
  /// The names of a kind, or all of them for anyKind.
  [[nodiscard]] std::vector<Name> names(int kind = anyKind) const;
  /// In the order in which the API server lists them (R5).
  [[nodiscard]] std::vector<Name> namesAsListed(int kind) const;
  [[nodiscard]] std::vector<Name> namesAmong(const ValueSet& values, int kind = anyKind) const;
  [[nodiscard]] Name find(const std::string& kind, const std::string& space, const std::string& name) const;
  /// The index of one of its kind's fields.
  [[nodiscard]] int fieldOf(Name name, const std::string& path) const;
  /// The Namespace object that holds it, if the model declares one.
  [[nodiscard]] Name namespaceOf(Name name) const;
  /// The CustomResourceDefinition whose name starts with the kind's plural, if the model declares one.
  [[nodiscard]] Name definitionOf(int kind) const;
  /// Whether the owner is cluster-scoped, or in the dependent's namespace.
  [[nodiscard]] bool mayOwn(Name owner, Name dependent) const;
  /// "Secret shop/password".
  [[nodiscard]] std::string describe(Name name) const;
  [[nodiscard]] bool isGenerated(Name name) const;
  /// The UID that a string spells, or zero.
  [[nodiscard]] int uidSpelledBy(int string) const {
    return uidTextOffset > 0 ? std::max(string - uidTextOffset, 0) : 0;
  }
};

}  // namespace probate
