#pragma once

// What the runs of a test have shown the operators to do. Saved results hold it, and it has no field's value.

#include <map>
#include <set>

#include "base/json_input.h"
#include "base/place.h"
#include "counterexamples/story/object.h"
#include "generators/schedules/schedule.h"
#include "model/tables/api_values.h"
#include "model/tables/verbs.h"

namespace probate::harness {

/// Finalizers and owners. No owner has a UID.
struct Ties {
  std::set<std::string> finalizers;
  std::set<Owner> owners;

  [[nodiscard]] bool empty() const { return finalizers.empty() && owners.empty(); }
  auto operator<=>(const Ties&) const = default;
};

/// Who brings an object about.
enum class Origin { Applied, Setup, Operator, Kubernetes };

/// A name that the server generates is its prefix and "*".
struct ObservedObject {
  ObjectKey key;
  Origin origin = Origin::Kubernetes;
  /// For one that is applied or set up.
  Ties atStart;
};

/// Writes that differ in none of this count as one.
struct WriteShape {
  std::size_t operatorIndex = 0;
  Verb verb = Verb::Create;
  ObjectKey target;
  bool creates = false;
  Ties added;
  Ties removed;
  Policy policy = Policy::Background;
  bool isLocked = false;

  auto operator<=>(const WriteShape&) const = default;
};

struct ObservedWrite : WriteShape {
  /// Such as "status.phase".
  std::set<std::string> otherChanges;
  /// Whether some applied object was Terminating or gone each time.
  bool isOnlyInDeletion = true;
  Place place;
  std::string code;
};

struct ObservedOperator {
  std::string name;
  std::set<GroupKind> informers;
};

struct Observations {
  std::string space;
  std::vector<ObservedOperator> operators;
  /// These two are in the order in which they were first seen.
  std::vector<ObservedObject> objects;
  std::vector<ObservedWrite> writes;
  /// Of the runs, each once.
  std::vector<Schedule> schedules;
};

Json observationsJson(const Observations& observations);
/// Those in the saved results of a test. Throws InputError.
Observations observationsIn(const JsonInput& results, const std::string& path);

}  // namespace probate::harness
