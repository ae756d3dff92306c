#include "cluster/harness/search/schedule_reruns.h"

#include "generators/schedules/scenarios.h"

namespace probate::harness {

std::vector<Outcome> ScheduleReruns::run(const std::vector<Outcome>& candidates, const Outcome& best) {
  std::vector<Job> jobs;
  for (const Outcome& candidate : candidates) {
    // One that has passed twice is not worth a third run when another shrinking step offers it again.
    if (passes_[candidate.schedule] < 2) jobs.emplace_back(job_).schedule = candidate.schedule;
  }
  std::vector<Outcome> outcomes = pool_.runAll(jobs);
  std::vector<Outcome> failing;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const bool counts = fails_(outcomes[index]) && !isSmaller(best, outcomes[index]);
    passes_[jobs[index].schedule] += counts ? 0 : 1;
    if (counts) failing.push_back(std::move(outcomes[index]));
  }
  return failing;
}

bool ScheduleReruns::isSmaller(const Outcome& a, const Outcome& b) const { return isSimpler(a.schedule, b.schedule); }

std::vector<Outcome> simplerRuns(const Outcome& outcome, const std::set<ActionKind>& without, const Budgets& budgets) {
  std::vector<Outcome> candidates;
  for (Schedule& schedule : simplerSchedules(outcome.schedule, without)) {
    if (schedule.fits(budgets)) candidates.push_back({std::move(schedule)});
  }
  return candidates;
}

ShrinkStage stageOf(std::string name, const Schedule& schedule, std::size_t steps) {
  ShrinkStage stage{std::move(name), steps};
  for (const Fault fault : allFaults) stage.faults += isCounted(fault) ? schedule.uses(fault) : 0;
  return stage;
}

Counterexample counterexampleOf(const Schedule& schedule, Story story) {
  Counterexample found{.story = std::move(story), .faults = stageOf("", schedule, 0).faults};
  for (const Fault fault : allFaults) {
    if (schedule.uses(fault) > 0) found.uses.insert(fault);
  }
  return found;
}

}  // namespace probate::harness
