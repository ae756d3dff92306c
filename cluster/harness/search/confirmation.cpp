#include "cluster/harness/search/confirmation.h"

#include "cluster/harness/search/live_story.h"
#include "cluster/harness/search/schedule_reruns.h"
#include "counterexamples/shrinking/shrinker.h"
#include "generators/schedules/scenarios.h"

namespace probate::harness {
namespace {

using namespace std::chrono_literals;

/// Whether one step shows it, so that no wait can undo it.
bool isShownByStep(BuiltInProperty property) {
  return property == BuiltInProperty::NoForeignFinalizerRemoved || property == BuiltInProperty::ValidOwnerReferences ||
         property == BuiltInProperty::Assertions;
}

bool failsLike(const Outcome& outcome, const Failure& failure) {
  const Failure* own = outcome.failureOf(failure.property);
  return own != nullptr && own->isLike(failure);
}

}  // namespace

Job Confirmer::patientJob(const Schedule& schedule, const std::set<BuiltInProperty>& properties) const {
  Job job{.schedule = schedule, .budgets = config_.budgets, .pace = pace_, .keepsRemains = keepsRemains_};
  for (const BuiltInProperty property : properties)
    job.patience[property] = std::max(config_.fullPatience(), longestWait_ * 3 / 2);
  return job;
}

Job Confirmer::briefJob(const Schedule& schedule, const std::set<BuiltInProperty>& properties) const {
  Job job = patientJob(schedule, properties);
  job.keepsRemains = false;
  for (const BuiltInProperty property : properties) {
    if (!misjudged_.contains(property)) job.patience[property] = std::max<Duration>(700ms, longestWait_ * 3 / 2);
  }
  if (!misjudged_.contains(BuiltInProperty::Converges)) job.patience.erase(BuiltInProperty::Converges);
  return job;
}

bool Confirmer::learnFromLingering(const Pace& pace) {
  if (pace.made <= pace_.value().made) return false;
  pace_->made = pace.made;
  pace_->pause = std::max(pace_->pause, pace.pause);
  return true;
}

// What an operator makes as it starts, such as a certificate, can come after the user's create by chance.
bool Confirmer::isOperatorsOwn(const Outcome& outcome, const Failure& leak) {
  std::set<std::string> names;
  Job job = briefJob(outcome.schedule, {});
  for (const Step& step : outcome.history.steps) {
    if (step.before || !step.after || std::count(leak.culprits.begin(), leak.culprits.end(), step.target) == 0)
      continue;
    names.insert(stableName(step.target, step.after));
    job.idleTime = std::min(step.time - outcome.history.steps.front().time + 1500ms, config_.fullPatience());
  }
  if (!job.idleTime) return false;
  std::set<std::string>& own = pace_.value().ownObjects;
  own.merge(pool_.runAll({job}).front().pace.ownObjects);
  return std::includes(own.begin(), own.end(), names.begin(), names.end());
}

// A fault may only have brought about an order that a healthy cluster has too, and would then be a false need.
std::vector<Outcome> Confirmer::withoutFaults(const Outcome& outcome, BuiltInProperty property) {
  constexpr std::size_t mostForEachFault = 6;
  std::vector<Job> jobs;
  for (std::size_t phase = 0; phase < outcome.schedule.phases.size(); ++phase) {
    for (const Perturbation& each : outcome.schedule.phases[phase].perturbations) {
      if (!each.fault()) continue;
      std::erase(jobs.emplace_back(briefJob(outcome.schedule, {})).schedule.phases[phase].perturbations, each);
      jobs.back().number = phase;
    }
  }
  std::set<std::string> concerned;
  for (const ObjectKey& culprit : outcome.failureOf(property)->culprits) concerned.insert(stableName(culprit));
  for (const Step& step : outcome.history.steps) {
    if (step.perturbation && !step.target.name.empty())
      concerned.insert(stableName(step.target, step.after ? step.after : step.before));
  }
  std::vector<Outcome> candidates;
  std::vector<Outcome> healthier = pool_.runAll(jobs);
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    std::vector<Opportunity>& all = healthier[index].opportunities;
    std::erase_if(all, [&](const Opportunity& each) {
      const auto isNamed = [&](const std::string& name) {
        return each.perturbation.step.find(name + " #") != std::string::npos;
      };
      return each.perturbation.fault() || each.phase < jobs[index].number ||
             std::none_of(concerned.begin(), concerned.end(), isNamed);
    });
    std::stable_sort(all.begin(), all.end(),
                     [](const Opportunity& a, const Opportunity& b) { return a.rank < b.rank; });
    all.resize(std::min(all.size(), mostForEachFault));
    for (const Opportunity& each : all) candidates.push_back({withPerturbation(healthier[index].schedule, each)});
  }
  return candidates;
}

Outcome Confirmer::shrink(const Outcome& outcome, BuiltInProperty property, bool& recurs) {
  constexpr std::size_t mostRuns = 200;
  Job job = briefJob({}, {property});
  if (job.patience.contains(property)) job.patience[property] = std::max<Duration>(400ms, longestWait_ * 3 / 2);
  ScheduleReruns reruns(pool_, job, [&](const Outcome& each) { return failsLike(each, *outcome.failureOf(property)); });
  Shrinker<Outcome> shrinker(reruns, outcome, mostRuns);
  const auto simpler = [this](const Outcome& best) { return simplerRuns(best, config_.without, config_.budgets); };
  shrinker.descend(simpler);
  if (shrinker.offer(withoutFaults(shrinker.best(), property))) shrinker.descend(simpler);
  recurs = shrinker.gains() > 0 || !reruns.run({outcome, outcome}, outcome).empty();
  return shrinker.best();
}

std::vector<Job> Confirmer::locatingJobs(const Outcome& outcome, BuiltInProperty property,
                                         const std::map<StepName, Place>& known) const {
  constexpr std::size_t mostLines = 30;
  std::vector<Job> jobs;
  const std::vector<StepName> requests = shownRequests(outcome, *outcome.failureOf(property));
  for (auto request = requests.rbegin(); request != requests.rend() && jobs.size() < mostLines; ++request) {
    if (known.contains(*request) && known.at(*request).line > 0) continue;
    jobs.push_back(briefJob(outcome.schedule, {property}));
    jobs.back().locate = *request;
  }
  return jobs;
}

std::optional<Finding> Confirmer::confirm(const Outcome& outcome, BuiltInProperty property, const JobSource& meanwhile,
                                          bool& isMistake) {
  constexpr int mostAttempts = 3;
  const Failure& first = *outcome.failureOf(property);
  const bool isCertain = isShownByStep(property) || first.waited >= config_.fullPatience() ||
                         (property == BuiltInProperty::Converges && misjudged_.contains(property));
  isMistake = infoOf(property).isAboutLeaks && isOperatorsOwn(outcome, first);
  if (isMistake) return std::nullopt;
  const auto isOwn = [this](const ObjectKey& key) { return pace_->ownObjects.contains(stableName(key)); };
  const bool blamesOwn =
      infoOf(property).isAboutLeaks && std::any_of(first.culprits.begin(), first.culprits.end(), isOwn);
  bool recurs = false;
  const Outcome best = shrink(outcome, property, recurs);

  Job patient = patientJob(best.schedule, {property});
  bool isClearedByRestart = false;
  if (recurs && property == BuiltInProperty::DeletionCompletes) {
    Job probe = briefJob(best.schedule, {property});
    probe.probesRestart = true;
    isClearedByRestart = pool_.runAll({probe}).front().isClearedByRestart;
    // It may only be waiting for a timer, and half a minute is a common RequeueAfter.
    if (isClearedByRestart) patient.patience[property] = patient.patience[property] * 11 / 4;
  }
  std::optional<Outcome> confirmed;
  if (recurs && isCertain && best.schedule == outcome.schedule && !isClearedByRestart && !keepsRemains_ && !blamesOwn)
    confirmed = outcome;
  std::map<StepName, Place> lines;
  for (int attempt = 0; attempt < (recurs ? mostAttempts : 0) && !confirmed; ++attempt) {
    std::vector<Job> jobs = attempt == 0 ? locatingJobs(best, property, lines) : std::vector<Job>();
    jobs.insert(jobs.begin(), patient);
    std::vector<Outcome> outcomes = pool_.runAll(jobs, isShownByStep(property) ? JobSource() : meanwhile);
    for (std::size_t index = 1; index < jobs.size(); ++index) lines[*jobs[index].locate] = outcomes[index].located;
    learnWait(outcomes[0].longestWait);
    if (failsLike(outcomes[0], first)) {
      confirmed = std::move(outcomes[0]);
    } else if (outcomes[0].longestWait > first.waited / 2 && first.waited > 0s) {
      isMistake = true;
      return std::nullopt;
    }
  }
  if (!confirmed) {
    isMistake = !isCertain;
    misjudged_.insert(property);
    return std::nullopt;
  }
  confirmed->isClearedByRestart = isClearedByRestart;
  Finding finding = finish(std::move(*confirmed), property, std::move(lines));
  finding.counterexample.shrinking = {
      stageOf("found", outcome.schedule, first.steps),
      stageOf("shrunk", finding.outcome.schedule, finding.outcome.failureOf(property)->steps)};
  return finding;
}

Finding Confirmer::finish(Outcome outcome, BuiltInProperty property) {
  return finish(std::move(outcome), property, {});
}

Finding Confirmer::finish(Outcome outcome, BuiltInProperty property, std::map<StepName, Place> lines) {
  const std::vector<Job> jobs = locatingJobs(outcome, property, lines);
  const std::vector<Outcome> located = pool_.runAll(jobs);
  for (std::size_t index = 0; index < jobs.size(); ++index) lines[*jobs[index].locate] = located[index].located;

  const Failure& failure = *outcome.failureOf(property);
  Counterexample found = counterexampleOf(outcome.schedule, tellFailure(outcome, failure, lines, config_.title));
  std::vector<std::string> output = failure.output;
  return {std::move(outcome), std::move(found), std::move(output)};
}

}  // namespace probate::harness
