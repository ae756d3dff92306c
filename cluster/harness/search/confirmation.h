#pragma once

// A failure becomes a result only after it has been shrunk, and has come again in a run that gave the operator all the
// time that the test allows. The search itself waits only briefly, or every failing run would cost that time.

#include "cluster/harness/input/test_config.h"
#include "cluster/harness/search/worker_pool.h"
#include "reports/results/results.h"

namespace probate::harness {

struct Finding {
  Outcome outcome;
  Counterexample counterexample;
  std::vector<std::string> output;
};

class Confirmer {
 public:
  Confirmer(WorkerPool& pool, const TestConfig& config, bool keepsRemains)
      : pool_(pool), config_(config), keepsRemains_(keepsRemains) {}

  /// Every later job follows the first run's pace, and waits longer than any operator has been seen to take.
  void learnPace(const Pace& pace) { pace_ = pace; }
  /// Returns whether the run has seen the operators make more than the first did.
  bool learnFromLingering(const Pace& pace);
  void learnWait(Duration wait) { longestWait_ = std::max(longestWait_, wait); }

  /// A job that waits briefly for these properties, or fully for those that a brief wait has got wrong.
  [[nodiscard]] Job briefJob(const Schedule& schedule, const std::set<BuiltInProperty>& properties) const;
  [[nodiscard]] Job patientJob(const Schedule& schedule, const std::set<BuiltInProperty>& properties) const;

  /// Nothing if it does not come again. `isMistake` then says whether it was a mistake of the brief run. While the
  /// patient run waits, the other workers take jobs from `meanwhile`.
  std::optional<Finding> confirm(const Outcome& outcome, BuiltInProperty property, const JobSource& meanwhile,
                                 bool& isMistake);
  /// Tells a failure that needs no shrinking.
  Finding finish(Outcome outcome, BuiltInProperty property);

 private:
  bool isOperatorsOwn(const Outcome& outcome, const Failure& leak);
  std::vector<Outcome> withoutFaults(const Outcome& outcome, BuiltInProperty property);
  Outcome shrink(const Outcome& outcome, BuiltInProperty property, bool& recurs);
  [[nodiscard]] std::vector<Job> locatingJobs(const Outcome& outcome, BuiltInProperty property,
                                              const std::map<StepName, Place>& known) const;
  Finding finish(Outcome outcome, BuiltInProperty property, std::map<StepName, Place> lines);

  WorkerPool& pool_;
  const TestConfig& config_;
  bool keepsRemains_;
  std::optional<Pace> pace_;
  Duration longestWait_{};
  std::set<BuiltInProperty> misjudged_;
};

}  // namespace probate::harness
