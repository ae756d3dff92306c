#include "cluster/harness/match/trials.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/harness/model/model_follower.h"
#include "cluster/harness/run/worker.h"
#include "generators/schedules/scenarios.h"

namespace probate::harness {

Trials::Trials(WorkerPool& pool, const Model& model, Variant variant, std::vector<std::string> properties, Job base)
    : pool_(pool),
      model_(model),
      variant_(std::move(variant)),
      properties_(std::move(properties)),
      base_(std::move(base)) {
  properties_.resize(std::min(properties_.size(), MatchSystem::mostGoals));
  for (const auto& [kind, lag] : exemptionsOf(model, variant_).lagByKind) {
    if (lag == 0) currentKinds_.insert(kind);
  }
  bind();
}

void Trials::bind() {
  Worker& worker = pool_.anyWorker();
  binding_.reset();
  withEnoughRoom(
      model_, [this](Capacity) { system_ = std::make_unique<MatchSystem>(model_, variant_, properties_, capacity_); });
  binding_ = std::make_unique<Binding>(*system_, worker.config(), worker.manifests(),
                                       [&](const std::string& kind) { return worker.api().named(kind); });
}

Job Trials::jobFor(Schedule schedule, Patience patience) const {
  constexpr std::chrono::milliseconds brief(700);
  const Duration full = pool_.anyWorker().config().fullPatience();
  Job job = base_;
  job.schedule = std::move(schedule);
  job.keepsRemains = base_.keepsRemains && patience == Patience::Full;
  job.model = {.follow = [this](const History& history) { return followerOf(*binding_, history); },
               .patience = std::max<Duration>(patience == Patience::Full ? full : brief, longestWait_ * 3 / 2)};
  if (patience == Patience::Full) job.patience[BuiltInProperty::Converges] = full;
  return job;
}

std::vector<Outcome> Trials::run(const std::vector<Job>& jobs) {
  constexpr int mostWidenings = 4;
  std::vector<Outcome> outcomes = pool_.runAll(jobs);
  const auto isShort =
      std::find_if(outcomes.begin(), outcomes.end(), [](const Outcome& each) { return each.match.shortage != 0; });
  if (isShort != outcomes.end() && ++widenings_ <= mostWidenings) {
    capacity_ = capacity_.widened(isShort->match.shortage);
    bind();
    return run(jobs);
  }
  for (Outcome& outcome : outcomes) learnFrom(outcome);
  return outcomes;
}

std::vector<Outcome> Trials::run(const std::vector<Schedule>& schedules, bool improvises) {
  std::vector<Job> jobs;
  for (const Schedule& schedule : schedules)
    jobs.emplace_back(jobFor(schedule, Patience::Brief)).model->improvises = improvises;
  return run(jobs);
}

void Trials::learnFrom(Outcome& outcome) {
  Match& match = outcome.match;
  if (match.refusal && !hasStarted_) throw InputError({*match.refusal});
  if (match.refusal) match.departure = "the cluster did not get to the model's starting state";
  hasStarted_ = true;
  if (match.mismatch && match.mismatch->awaitsTimer) {
    areTimersSlow_ = areTimersSlow_ || match.mismatch->waited >= pool_.anyWorker().config().fullPatience();
    if (areTimersSlow_) {
      match.departure =
          fmt::format("the model waits for a timer, and the operator's, if it has one, is longer than --patience ({})",
                      match.mismatch->reason);
      match.mismatch.reset();
    }
  }
  longestWait_ = std::max(longestWait_, outcome.longestWait);
  std::erase_if(outcome.opportunities, [this](const Opportunity& each) {
    const auto isSeen = [&](const std::string& kind) {
      return each.perturbation.step.find(" sees " + kind + " ") != std::string::npos;
    };
    return each.perturbation.kind != PerturbationKind::CollectorLag &&
           std::any_of(currentKinds_.begin(), currentKinds_.end(), isSeen);
  });
  if (match.mismatch && (!suspect_ || isSimpler(outcome.schedule, suspect_->schedule))) suspect_ = outcome;
  for (const std::set<std::string>* properties : {&match.violated, &match.violatedAtEnd}) {
    for (const std::string& property : *properties) {
      Schedule& best = candidates_.try_emplace(property, outcome.schedule).first->second;
      if (isSimpler(outcome.schedule, best)) best = outcome.schedule;
    }
  }
}

std::optional<Schedule> Trials::confirm(const std::string& property) {
  constexpr int mostAttempts = 3;
  if (!confirmed_.contains(property) && candidates_.contains(property) && attempts_[property] < mostAttempts) {
    Job job = jobFor(candidates_.extract(property).mapped(), Patience::Full);
    job.model->awaited = {property};
    const Outcome outcome = std::move(run({job}).front());
    const Match& match = outcome.match;
    for (const std::string& each : match.violated) confirmed_.try_emplace(each, outcome.schedule);
    // The wait that one violation has lasted is as good for the others.
    for (const std::string& each :
         match.violatedAtEnd.contains(property) ? match.violatedAtEnd : std::set<std::string>())
      confirmed_.try_emplace(each, outcome.schedule);
    ++attempts_[property];
  }
  return confirmed_.contains(property) ? std::optional(confirmed_.at(property)) : std::nullopt;
}

}  // namespace probate::harness
