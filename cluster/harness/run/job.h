#pragma once

// One run: what is asked of it, and what comes of it.

#include <functional>
#include <memory>

#include "cluster/harness/run/follower.h"
#include "cluster/harness/run/history.h"

namespace probate::harness {

/// What the first run shows of how long the operators take.
struct Pace {
  /// For each operator, how many watches it has once it has started.
  std::vector<std::size_t> watches;
  /// How many objects they make of the applied ones, and the longest pause on the way.
  std::size_t made = 0;
  Duration pause{};
  /// The stable names of what they make with no applied object, and which therefore belongs to none.
  std::set<std::string> ownObjects;
};

/// For a run that is held to a model.
struct ModelJob {
  std::function<std::unique_ptr<Follower>(const History&)> follow;
  /// Whether an actor that can do something which the schedule does not name does so.
  bool improvises = false;
  /// How long the run waits for a write that the model must make, and for one of these properties to be met after all.
  Duration patience{};
  std::set<std::string> awaited;
};

struct Job {
  Schedule schedule;
  Budgets budgets;
  /// Nothing for the first run, which takes its time.
  std::optional<Pace> pace;
  /// How long the run waits at its end while it would violate a property. With an entry for `Converges`, a loop has to
  /// go on for much longer too.
  std::map<BuiltInProperty, Duration> patience;
  /// Whether it is an error in the input if the server refuses a create or an edit of the user's.
  bool isStrict = false;
  /// Whether it gives the operators all the patience of the test after a create or an edit.
  bool lingers = false;
  /// The user does nothing for this long, and the run finds what the operators make by themselves.
  std::optional<Duration> idleTime;
  /// The run ends at this request, and finds the line that has made it.
  std::optional<StepName> locate;
  /// Whether to see if what is stuck at the end goes after a restart of the operators.
  bool probesRestart = false;
  /// Whether to keep the operators' output and the objects at the end.
  bool keepsRemains = false;
  /// For the search and for the pool to know it by.
  std::size_t number = 0;
  bool isRetry = false;
  std::optional<std::size_t> placeInBatch;
  std::optional<ModelJob> model;
  /// More marks for the operators' commands and variables, such as "{design}", and what they become.
  std::map<std::string, std::string> marks;
};

struct Outcome {
  /// As it was carried out: with the actions that end every run, and without what did not come up.
  Schedule schedule;
  History history;
  std::vector<Failure> failures;
  std::vector<Opportunity> opportunities;
  /// Whether the other default order would have given another run.
  bool hadChoice = false;

  Pace pace;
  /// The stable names of what the operators had made when the user first acted on it.
  std::vector<std::string> dependents;
  /// The longest that it waited at the end before something did happen.
  Duration longestWait{};
  std::optional<int> fixedPort;
  bool hasLeaseInNamespace = false;
  /// The properties for which it has got far enough to say anything.
  std::set<BuiltInProperty> judged;
  /// For each operator.
  std::vector<bool> isGo;

  Place located;
  bool isClearedByRestart = false;
  /// By the name of a file, its redacted text.
  std::map<std::string, std::string> remains;
  Match match;
  /// For each operator, the kinds that it watched at the end.
  std::map<std::size_t, std::set<GroupKind>> watched;

  /// Null if there is none.
  [[nodiscard]] const Failure* failureOf(BuiltInProperty property) const {
    for (const Failure& each : failures) {
      if (each.property == property) return &each;
    }
    return nullptr;
  }
};

}  // namespace probate::harness
