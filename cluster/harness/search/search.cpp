#include "cluster/harness/search/search.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cluster/harness/run/user.h"
#include "cluster/harness/run/worker.h"
#include "cluster/harness/search/search_parts.h"

namespace probate::harness {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostPromising = 24;
/// So that the story of a violation comes within a minute.
constexpr std::chrono::seconds timeWithViolation(35);

/// Some of each kind, since a large operator makes too many to try them all.
std::vector<std::string> someDependents(const std::vector<std::string>& all) {
  constexpr std::size_t most = 6;
  std::map<std::string, int> ofKind;
  std::vector<std::pair<int, std::string>> ranked;
  for (const std::string& name : all) {
    const std::string kind = name.substr(0, name.find(' '));
    const auto isSame = [&](const auto& entry) { return entry.second == name; };
    if (std::none_of(ranked.begin(), ranked.end(), isSame))
      ranked.emplace_back(2 * ofKind[kind]++ + (kind == "Secret" ? 0 : 1), name);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<std::string> chosen;
  for (std::size_t index = 0; index < std::min(most, ranked.size()); ++index) chosen.push_back(ranked[index].second);
  return chosen;
}

}  // namespace

Search::Search(WorkerPool& pool, Confirmer& confirmer, const TestConfig& config, SearchOptions options,
               SearchState& state)
    : pool_(pool), confirmer_(confirmer), config_(config), options_(std::move(options)), state_(state) {}

std::string Search::status() const {
  const std::size_t violations = violations_;
  return fmt::format("{}, {}{}", stage_.load(), counted(pool_.runs(), "run"),
                     violations == 0 ? "" : ", " + counted(violations, "violation"));
}

std::set<BuiltInProperty> Search::openProperties() const {
  std::set<BuiltInProperty> open = options_.properties;
  for (const auto& entry : state_.findings) open.erase(entry.first);
  // Another run that waits to show the same would be wasted.
  for (const auto& entry : suspects_) open.erase(entry.first);
  if (confirming_) open.erase(*confirming_);
  return open;
}

bool Search::hasUnexpected() const {
  return std::any_of(state_.findings.begin(), state_.findings.end(),
                     [this](const auto& entry) { return !config_.expected.contains(entry.first); });
}

bool Search::hasRoom(double share) const {
  if (openProperties().empty() || state_.reacted.empty()) return false;
  const auto isWithin = [&](auto used, auto most) { return used < most * share; };
  if (options_.runs) return isWithin(static_cast<double>(begun_), static_cast<double>(*options_.runs));
  if (options_.hasTimeout) return true;
  const bool isUnexpected = hasUnexpected();
  return isWithin(static_cast<double>(begun_), static_cast<double>(defaultRuns)) &&
         (isWithin(Clock::now() - start_, isUnexpected ? timeWithViolation : defaultTime) ||
          (!isUnexpected && isWithin(static_cast<double>(begun_), static_cast<double>(fewestRuns))));
}

void Search::learnFrom(const Outcome& outcome) {
  confirmer_.learnWait(outcome.longestWait);
  if (options_.observes) state_.observer.learnFrom(outcome);
  state_.judged.insert(outcome.judged.begin(), outcome.judged.end());
  for (std::size_t phase = 1; phase < outcome.schedule.phases.size(); ++phase)
    state_.actionsTaken.insert(outcome.schedule.phases[phase].action.kind);
  if (generator_) generator_->offer(outcome.schedule, outcome.opportunities, featuresOf(outcome));
  for (const Step& step : outcome.history.steps) {
    if (!step.operatorIndex || step.revision == 0) continue;
    state_.reacted.insert(*step.operatorIndex);
    if (!step.before) state_.madeKinds.insert(step.target.kind);
  }
  for (const Failure& failure : outcome.failures) {
    constexpr int mostFailedConfirmations = 4;
    constexpr std::size_t mostSetAside = 20;
    if (setAside_[failure.property].size() < mostSetAside) setAside_[failure.property].push_back(outcome.schedule);
    const bool isSettled = state_.findings.contains(failure.property) || confirming_ == failure.property;
    if (!options_.properties.contains(failure.property) || isSettled ||
        failedConfirmations_[failure.property] >= mostFailedConfirmations)
      continue;
    const auto [suspect, isNew] = suspects_.try_emplace(failure.property, outcome);
    if (!isNew && failure.waited >= suspect->second.failureOf(failure.property)->waited &&
        isSimpler(outcome.schedule, suspect->second.schedule))
      suspect->second = outcome;
    state_.doubts.try_emplace(failure.property,
                              "a run seemed to violate it, and the test was stopped before that could be confirmed");
  }
}

void Search::locateWrites() {
  const std::vector<Observer::Sighting> sightings = state_.observer.takeUnlocated();
  std::vector<Job> jobs;
  for (const Observer::Sighting& each : sightings)
    jobs.emplace_back(confirmer_.briefJob(each.schedule, {})).locate = each.step;
  const std::vector<Outcome> outcomes = pool_.runAll(jobs);
  state_.locatingRuns += jobs.size();
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const Place& place = outcomes[index].located;
    state_.observer.noteLine(sightings[index], place, codeAt(sourceFor(place.path), place.line));
  }
}

void Search::confirmSuspects(const JobSource& meanwhile) {
  const char* const stage = stage_.exchange("shrinking and confirming");
  for (; !suspects_.empty(); confirming_.reset()) {
    const auto suspect = suspects_.extract(suspects_.begin());
    const BuiltInProperty property = confirming_.emplace(suspect.key());
    const Outcome& outcome = suspect.mapped();
    bool isMistake = false;
    std::optional<Finding> finding = confirmer_.confirm(outcome, property, meanwhile, isMistake);
    // Each mistake makes the brief runs wiser, so there cannot be many.
    constexpr int mostMistakes = 8;
    isMistake = isMistake && ++mistakes_[property] <= mostMistakes;
    if (finding || (isMistake && failedConfirmations_[property] == 0)) state_.doubts.erase(property);
    const std::vector<Schedule> others = std::exchange(setAside_[property], {});
    if (!finding && failedConfirmations_[property] == 0) retries_.insert(retries_.end(), others.begin(), others.end());
    if (finding) {
      state_.findings.emplace(property, std::move(*finding));
      ++violations_;
    } else if (!isMistake) {
      ++failedConfirmations_[property];
      const Failure& failure = *outcome.failureOf(property);
      state_.doubts[property] = fmt::format(
          "one run violated it{}, but its schedule did not do so again, so the operator depends on more than the order "
          "of steps",
          failure.culprits.empty() ? "" : " with " + failure.culprits.front().text());
    }
  }
  stage_ = stage;
}

void Search::runStage(const std::function<std::optional<Job>()>& next,
                      const std::function<void(const Job&, const Outcome&)>& take) {
  const JobSource source{[&] {
                           if (!retries_.empty() && !confirming_) {
                             Job retry = confirmer_.briefJob(retries_.back(), openProperties());
                             retries_.pop_back();
                             retry.isRetry = true;
                             return std::optional(retry);
                           }
                           std::optional<Job> job = next();
                           begun_ += job ? 1 : 0;
                           return job;
                         },
                         [&](const Job& job, const Outcome& outcome) {
                           learnFrom(outcome);
                           if (!job.isRetry) take(job, outcome);
                         }};
  for (bool hasMore = true; hasMore;) {
    pool_.serve({[&] { return suspects_.empty() ? source.next() : std::nullopt; }, source.take});
    hasMore = !suspects_.empty();
    confirmSuspects(source);
  }
}

void Search::runFirst(const Job& job) {
  const Outcome& first = state_.firstRun.emplace(pool_.start(options_.workers, job));
  ++begun_;
  confirmer_.learnPace(first.pace);
  const Manifests& manifests = pool_.anyWorker().manifests();
  Repertoire& repertoire = state_.repertoire;
  repertoire = {.edits = static_cast<int>(manifests.edits.size()),
                .dependents = someDependents(first.dependents),
                .without = config_.without};
  bool isAnyInNamespace = false;
  for (const Manifest& each : manifests.applied) {
    repertoire.applied.push_back(appliedName(each));
    isAnyInNamespace = isAnyInNamespace || keyOf(each.object).space == manifests.space;
  }
  if (isKubernetesOwn(manifests.space) || first.hasLeaseInNamespace || !isAnyInNamespace)
    repertoire.without.insert(ActionKind::DeleteNamespace);
}

void Search::notePlainRun(const Scenario& scenario, const Outcome& outcome) {
  ++state_.effort.plainRuns;
  plainRuns_.push_back({{outcome.schedule, scenario.rank}, outcome.opportunities});
  if (!outcome.hadChoice || scenario.schedule.isControlPlaneFirst) return;
  // With Foreground, who goes first is the whole question.
  const bool isForeground = scenario.schedule.phases.at(1).action.kind == ActionKind::DeleteForeground;
  state_.scenarios.push_back({{scenario.schedule.phases, true}, scenario.rank + 1, !isForeground});
}

void Search::runPlain(bool areVariations) {
  stage_ = "plain runs";
  std::vector<Scenario> begun;
  const auto next = [&]() -> std::optional<Job> {
    const auto scenario = std::find_if(state_.scenarios.begin(), state_.scenarios.end(),
                                       [&](const Scenario& each) { return each.isVariation == areVariations; });
    if (scenario == state_.scenarios.end() ||
        !(areVariations ? hasRoom(shareOfSingles) : !state_.reacted.empty() && !openProperties().empty()))
      return std::nullopt;
    Job job = confirmer_.briefJob(scenario->schedule, openProperties());
    job.isStrict = true;
    job.number = begun.size();
    begun.push_back(*scenario);
    state_.scenarios.erase(scenario);
    return job;
  };
  runStage(next, [&](const Job& job, const Outcome& outcome) { notePlainRun(begun[job.number], outcome); });
  // They have ended in any order.
  std::sort(plainRuns_.begin(), plainRuns_.end(), [](const PlainRun& a, const PlainRun& b) {
    return std::tie(a.scenario.rank, a.scenario.schedule) < std::tie(b.scenario.rank, b.scenario.schedule);
  });
}

bool Search::runSingles(std::size_t most, std::vector<Schedule> lingering) {
  stage_ = "one perturbation at a time";
  std::vector<Schedule> singles = singlePerturbations(plainRuns_);
  std::erase_if(singles,
                [this](const Schedule& each) { return !isOfShard(each, options_.shard) || perturbed_.contains(each); });
  state_.effort.perturbations = perturbed_.size() + singles.size();
  std::size_t next = 0;
  bool wasTooQuick = false;
  runStage(
      [&]() -> std::optional<Job> {
        if (!lingering.empty() && !state_.reacted.empty() && !hasUnexpected() && !openProperties().empty()) {
          Job job = confirmer_.briefJob(lingering.back(), openProperties());
          lingering.pop_back();
          job.lingers = true;
          return job;
        }
        if (wasTooQuick || next == std::min(most, singles.size()) || !hasRoom(shareOfSingles)) return std::nullopt;
        return confirmer_.briefJob(*perturbed_.insert(singles[next++]).first, openProperties());
      },
      [&](const Job& job, const Outcome& outcome) {
        ++(job.lingers ? state_.effort.plainRuns : state_.effort.perturbedRuns);
        if (!job.lingers || !confirmer_.learnFromLingering(outcome.pace)) return;
        wasTooQuick = true;
        state_.firstRun->dependents = outcome.dependents;
      });
  return wasTooQuick;
}

void Search::run() {
  Job first = confirmer_.patientJob(simplestSchedule(), options_.properties);
  first.patience.erase(BuiltInProperty::Converges);
  runFirst(first);
  generator_.emplace(state_.repertoire, config_.budgets, seedOfShard(options_.seed, options_.shard));
  state_.scenarios = scenariosOf(state_.repertoire);
  learnFrom(*state_.firstRun);
  notePlainRun(Scenario(state_.scenarios.front()), *state_.firstRun);
  state_.scenarios.erase(state_.scenarios.begin());
  runPlain(false);
  state_.hasDonePlainRuns = true;
  locateWrites();
  runSingles(mostPromising);
  runPlain(true);
  std::vector<Schedule> lingering;
  for (const Scenario& scenario : scenariosOf(state_.repertoire)) {
    if (scenario.schedule.phases[1].action.kind == ActionKind::Edit) lingering.push_back(scenario.schedule);
  }
  if (lingering.empty()) lingering.push_back(simplestSchedule());
  if (runSingles(SIZE_MAX, lingering)) {
    state_.repertoire.dependents = someDependents(state_.firstRun->dependents);
    state_.scenarios = scenariosOf(state_.repertoire);
    plainRuns_.clear();
    perturbed_.clear();
    state_.effort.perturbedRuns = 0;
    runPlain(false);
    runPlain(true);
    runSingles(SIZE_MAX);
  }

  stage_ = "generated schedules";
  runStage(
      [this] {
        return hasRoom(1) ? std::optional(confirmer_.briefJob(generator_->next(), openProperties())) : std::nullopt;
      },
      [this](const Job&, const Outcome&) { ++state_.effort.generatedRuns; });
  locateWrites();
}

void Search::replay(const Schedule& schedule) {
  constexpr std::size_t attempts = 3;
  const BuiltInProperty property = *options_.properties.begin();
  Job first = confirmer_.patientJob(simplestSchedule(), {});
  runFirst(first);
  learnFrom(*state_.firstRun);
  suspects_.clear();
  state_.doubts.clear();
  state_.judged.clear();
  stage_ = "replaying";

  std::vector<Outcome> outcomes = pool_.runAll(std::vector(
      options_.runs.value_or(attempts), confirmer_.briefJob(schedule, {property, BuiltInProperty::DeletionCompletes})));
  std::map<std::vector<std::string>, std::size_t> alike;
  for (const Outcome& outcome : outcomes) {
    state_.judged.insert(outcome.judged.begin(), outcome.judged.end());
    state_.effort.alikeReplays = std::max(state_.effort.alikeReplays, ++alike[stepNamesOf(outcome)]);
    state_.effort.failedReplays += outcome.failureOf(property) != nullptr ? 1 : 0;
    state_.effort.unmetPerturbations =
        std::max(state_.effort.unmetPerturbations, schedule.perturbations() - outcome.schedule.perturbations());
  }
  state_.effort.replays = outcomes.size();
  for (std::size_t attempt = 0; attempt < attempts && state_.effort.failedReplays > 0 && state_.findings.empty();
       ++attempt) {
    Outcome outcome = std::move(pool_.runAll({confirmer_.patientJob(schedule, {property})}).front());
    state_.judged.insert(outcome.judged.begin(), outcome.judged.end());
    if (outcome.failureOf(property) != nullptr) {
      state_.findings.emplace(property, confirmer_.finish(std::move(outcome), property));
    } else if (outcome.longestWait > 0s) {
      state_.effort.failedReplays = 0;
    }
  }
  if (state_.findings.empty() && state_.effort.failedReplays > 0)
    state_.doubts[property] = "some replays seemed to violate it, but none of those that were given their full time";
  state_.hasDonePlainRuns = true;
}

}  // namespace probate::harness
