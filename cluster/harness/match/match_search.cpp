#include "cluster/harness/match/match_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "cluster/harness/match/reproduction.h"
#include "cluster/harness/search/schedule_reruns.h"
#include "cluster/harness/search/search_parts.h"

namespace probate::harness {

MatchSearch::MatchSearch(Trials& trials, MatchOptions options, MatchState& state)
    : trials_(trials), options_(options), state_(state) {
  const Binding& binding = trials.binding();
  const MatchSystem& model = binding.model();
  for (const probate::Step* call : model.calls())
    state.unmadeCalls.push_back({model.sources().placeOf(call->line), model.callOf(*call)});
  for (const auto& [name, bound] : binding.objects()) {
    if (!model.stored(name).exists().isFalse())
      state.unseenObjects[bound.key] = fmt::format("'{}' ({})", model.catalog().object(name).label, bound.key.text());
  }
}

bool MatchSearch::hasRoom(double share) const {
  const auto isWithin = [&](auto used, std::size_t most) {
    return static_cast<double>(used) < static_cast<double>(most) * share;
  };
  // A run that is followed only in part does not count, but such runs must not keep the search going for ever.
  if (state_.mismatch || !isWithin(std::max(state_.matchedRuns, begun_ / 2), options_.runs)) return false;
  return !options_.end || Clock::now() - start_ < (*options_.end - start_) * share ||
         isWithin(begun_, options_.fewestRuns);
}

std::size_t MatchSearch::batchSize() const {
  constexpr std::size_t runsForEachWorker = 4;
  const std::size_t workers = trials_.pool().size();
  return std::clamp<std::size_t>(options_.runs - std::min(options_.runs, state_.matchedRuns), 1,
                                 workers == 1 ? 1 : workers * runsForEachWorker);
}

void MatchSearch::learnFrom(const Outcome& outcome) {
  const Match& match = outcome.match;
  const Binding& binding = trials_.binding();
  if (generator_) generator_->offer(outcome.schedule, outcome.opportunities, featuresOf(outcome));
  if (!match.departure.empty()) ++state_.departures[match.departure];
  if (match.mismatch || !match.departure.empty()) return;
  ++state_.matchedRuns;
  for (const Phase& phase : outcome.schedule.phases) {
    if (phase.action.kind == ActionKind::Act) state_.acts.insert(phase.action.target);
  }
  for (const MatchedWrite& write : match.writes) {
    state_.matchedWrites += outcome.history.steps[write.step].operatorIndex ? 1 : 0;
    std::erase(state_.unmadeCalls, ModelCall{write.place, write.call});
  }
  for (const auto& entry : outcome.history.atStart) state_.unseenObjects.erase(entry.first);
  const std::vector<const probate::Step*> calls = binding.model().calls();
  for (const Step& step : outcome.history.steps) {
    if (step.after) state_.unseenObjects.erase(step.target);
    const Name name = binding.nameOf(step.target);
    const auto isIt = [&](const probate::Step* call) {
      return call->target == name && (call->verb == step.verb || call->verb == Verb::Apply);
    };
    if (name != 0 && step.operatorIndex && !step.name.name.empty() &&
        (step.verb == Verb::Create || step.verb == Verb::Delete) && step.revision == 0 &&
        std::none_of(calls.begin(), calls.end(), isIt))
      state_.fruitlessWrites.insert(actionText(step.verb, step.target.text()));
  }
}

// As with any failure, a mismatch counts only once it has been shrunk, and has come again with the full patience.
void MatchSearch::examineSuspect(bool shrinks) {
  constexpr std::size_t mostShrinkingRuns = 100;
  constexpr int mostAttempts = 3;
  const std::optional<Outcome> suspect = trials_.takeSuspect();
  if (!suspect || state_.mismatch) return;
  const Mismatch& first = *suspect->match.mismatch;
  const std::string earlierDoubt =
      std::exchange(state_.doubt, "a run seemed not to match, and the test was stopped before that could be confirmed");
  ScheduleReruns reruns(trials_.pool(), trials_.jobFor({}, Trials::Patience::Brief), [&](const Outcome& each) {
    return each.match.mismatch && each.match.mismatch->object == first.object &&
           each.match.mismatch->isOmission == first.isOmission;
  });
  Shrinker<Outcome> shrinker(reruns, *suspect, shrinks ? mostShrinkingRuns : 0);
  shrinker.descend([this](const Outcome& best) { return simplerRuns(best, {}, trials_.budgets()); });
  for (int attempt = 0; attempt < mostAttempts; ++attempt) {
    const Outcome outcome =
        std::move(trials_.run({trials_.jobFor(shrinker.best().schedule, Trials::Patience::Full)}).front());
    trials_.takeSuspect();
    if (outcome.match.mismatch) {
      state_.mismatch = tellMismatch(trials_, outcome);
      state_.mismatch->counterexample.shrinking = {stageOf("found", suspect->schedule, first.steps),
                                                   stageOf("shrunk", outcome.schedule, outcome.match.mismatch->steps)};
      return;
    }
    // The operator was only slow, and later runs wait for longer.
    if (first.isOmission && (outcome.longestWait > first.waited / 2 || !outcome.match.departure.empty())) {
      state_.doubt = earlierDoubt;
      return learnFrom(outcome);
    }
  }
  state_.doubt = fmt::format(
      "one run did not match, but its schedule then did, so the operator depends on more than the order of steps ({} "
      "{})",
      first.summary, first.reason);
}

std::vector<Outcome> MatchSearch::runBatch(const std::vector<Schedule>& schedules, bool improvises) {
  begun_ += schedules.size();
  std::vector<Outcome> outcomes = trials_.run(schedules, improvises);
  for (const Outcome& outcome : outcomes) learnFrom(outcome);
  examineSuspect(improvises);
  return outcomes;
}

// Each run takes the first of the actors' writes wherever its schedule names none, and shows which others there were.
std::vector<PlainRun> MatchSearch::runPlain() {
  constexpr double shareOfPlainRuns = 0.25;
  constexpr std::size_t fewestPlainRuns = 8;
  std::vector<PlainRun> runs;
  std::deque<Schedule> open = {Schedule{{{{ActionKind::Create}}}}};
  std::set<Schedule> begun;
  while (!open.empty() && !state_.mismatch &&
         (runs.empty() || hasRoom(runs.size() < fewestPlainRuns ? 1 : shareOfPlainRuns))) {
    const auto end = open.begin() + static_cast<std::ptrdiff_t>(std::min(batchSize(), open.size()));
    const std::vector<Schedule> batch(open.begin(), end);
    open.erase(open.begin(), end);
    for (const Outcome& outcome : runBatch(batch)) {
      ++state_.effort.plainRuns;
      runs.push_back({{outcome.schedule, outcome.schedule.isControlPlaneFirst ? 1 : 0}, outcome.opportunities});
      const std::vector<Phase>& phases = outcome.schedule.phases;
      for (auto last = phases.begin(); last != phases.end(); ++last)
        begun.insert({{phases.begin(), last + 1}, outcome.schedule.isControlPlaneFirst});
      if (outcome.hadChoice && begun.insert({phases, true}).second) open.push_back({phases, true});
      for (const auto& [phase, acts] : outcome.match.acts) {
        for (const std::string& act : acts) {
          Schedule other{{phases.begin(), phases.begin() + static_cast<std::ptrdiff_t>(phase) + 1}};
          other.phases.push_back({{ActionKind::Act, act}});
          if (begun.insert(other).second) open.push_back(std::move(other));
        }
      }
    }
  }
  return runs;
}

void MatchSearch::run(const std::vector<Result*>& counterexamples) {
  constexpr std::size_t guidedRunsAfterMismatch = 8;
  const std::vector<PlainRun> plainRuns = runPlain();
  state_.hasDonePlainRuns = true;
  for (Result* result : counterexamples) {
    result->confirmation =
        reproduce(trials_, *result, state_.mismatch ? guidedRunsAfterMismatch : options_.mostGuidedRuns);
    examineSuspect();
  }
  generator_.emplace(Repertoire{.acts = state_.acts}, trials_.budgets(), seedOfShard(options_.seed, options_.shard));
  for (const PlainRun& each : plainRuns) generator_->offer(each.scenario.schedule, each.opportunities, {});
  std::vector<Schedule> singles = singlePerturbations(plainRuns);
  std::erase_if(singles, [this](const Schedule& each) { return !isOfShard(each, options_.shard); });
  state_.effort.perturbations += singles.size();
  for (auto next = singles.begin(); next != singles.end() && hasRoom(shareOfSingles);) {
    const std::vector<Schedule> batch(next, next + std::min<std::ptrdiff_t>(batchSize(), singles.end() - next));
    next += std::ssize(batch);
    state_.effort.perturbedRuns += runBatch(batch).size();
  }
  while (hasRoom(1)) {
    std::vector<Schedule> batch(batchSize());
    std::generate(batch.begin(), batch.end(), [this] { return generator_->next(); });
    state_.effort.generatedRuns += runBatch(batch).size();
  }
  for (Result* result : counterexamples) {
    if (const std::optional<Schedule> schedule = trials_.confirm(result->property))
      result->confirmation = confirmationBy(*schedule);
  }
  examineSuspect();
}

void MatchSearch::repeat(std::vector<Schedule> schedules) {
  std::erase_if(schedules, [this](const Schedule& each) { return !isOfShard(each, options_.shard); });
  schedules.resize(std::min(schedules.size(), options_.runs));
  for (auto next = schedules.begin(); next != schedules.end() && !state_.mismatch;) {
    const std::vector<Schedule> batch(next, next + std::min<std::ptrdiff_t>(batchSize(), schedules.end() - next));
    next += std::ssize(batch);
    for (const Outcome& outcome : trials_.run(batch, false)) learnFrom(outcome);
    for (const Schedule& each : batch) {
      TestEffort& effort = state_.effort;
      ++(each.perturbations() == 0   ? effort.plainRuns
         : each.perturbations() == 1 ? effort.perturbedRuns
                                     : effort.generatedRuns);
      effort.perturbations = effort.perturbedRuns;
    }
    examineSuspect();
  }
  state_.hasDonePlainRuns = true;
}

void MatchSearch::replay(const Schedule& schedule, std::size_t times) {
  std::map<std::vector<std::string>, std::size_t> alike;
  for (const Outcome& outcome : runBatch(std::vector(times, schedule), false)) {
    ++state_.effort.replays;
    state_.effort.failedReplays += outcome.match.mismatch && state_.mismatch ? 1 : 0;
    state_.effort.alikeReplays = std::max(state_.effort.alikeReplays, ++alike[stepNamesOf(outcome)]);
    if (!outcome.match.mismatch)
      state_.effort.unmetPerturbations =
          std::max(state_.effort.unmetPerturbations, schedule.perturbations() - outcome.schedule.perturbations());
  }
  // One schedule is not meant to reach every object.
  state_.unseenObjects.clear();
  state_.hasDonePlainRuns = true;
}

}  // namespace probate::harness
