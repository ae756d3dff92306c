#pragma once

// What shrinking a failing run needs, whatever its failure is.

#include "cluster/harness/search/worker_pool.h"
#include "counterexamples/shrinking/shrinker.h"
#include "reports/results/results.h"

namespace probate::harness {

class ScheduleReruns : public Reruns<Outcome> {
 public:
  /// Each run is `job` with another schedule.
  ScheduleReruns(WorkerPool& pool, Job job, std::function<bool(const Outcome&)> fails)
      : pool_(pool), job_(std::move(job)), fails_(std::move(fails)) {}

  std::vector<Outcome> run(const std::vector<Outcome>& candidates, const Outcome& best) override;
  [[nodiscard]] bool isSmaller(const Outcome& a, const Outcome& b) const override;
  [[nodiscard]] bool isRepeatable() const override { return false; }
  [[nodiscard]] std::size_t effort() const override { return pool_.runs(); }

 private:
  WorkerPool& pool_;
  Job job_;
  std::function<bool(const Outcome&)> fails_;
  std::map<Schedule, int> passes_;
};

/// Candidates that have only a schedule.
std::vector<Outcome> simplerRuns(const Outcome& outcome, const std::set<ActionKind>& without, const Budgets& budgets);
ShrinkStage stageOf(std::string name, const Schedule& schedule, std::size_t steps);
Counterexample counterexampleOf(const Schedule& schedule, Story story);

}  // namespace probate::harness
