#pragma once

// The schedules that a test tries in a fixed order, and those that are smaller than a failing one.

#include <set>

#include "generators/schedules/schedule.h"

namespace probate::harness {

/// What the user can do in a test.
struct Repertoire {
  std::vector<std::string> applied;
  int edits = 0;
  /// What the operator makes of the applied objects.
  std::vector<std::string> dependents;
  /// With `Create` the objects are not created a second time.
  std::set<ActionKind> without;
  /// With a model, the writes of its actors, which take the place of all those.
  std::optional<std::set<std::string>> acts;
};

/// It has no perturbation.
struct Scenario {
  Schedule schedule;
  /// Added to the ranks of its opportunities.
  int rank = 0;
  /// Whether an earlier one has the same actions, on other objects or in the other default order.
  bool isVariation = false;
};

/// Create, and delete with Background.
Schedule simplestSchedule();

/// One for each thing that the user can do, the simplest first.
std::vector<Scenario> scenariosOf(const Repertoire& repertoire);

struct PlainRun {
  Scenario scenario;
  std::vector<Opportunity> opportunities;
};

/// Each run with each one of its opportunities, the most promising first. Where runs begin alike, what is over before
/// they part is tried once.
std::vector<Schedule> singlePerturbations(const std::vector<PlainRun>& runs);

/// Each with one action or perturbation less, or with a milder one.
std::vector<Schedule> simplerSchedules(const Schedule& schedule, const std::set<ActionKind>& without);
bool isSimpler(const Schedule& a, const Schedule& b);

}  // namespace probate::harness
