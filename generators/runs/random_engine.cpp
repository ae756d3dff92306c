// The random engine. Threads generate numbered runs, and a run depends only on the seed and its number. Their summaries
// are merged in that order, so no result depends on the number of threads. The cheapest few runs that meet a goal are
// kept for shrinking. Start at testRandomly().

#include "generators/runs/random_engine.h"

#include <rapidcheck.h>

#include <algorithm>
#include <deque>
#include <map>

#include "base/parallel.h"
#include "generators/runs/action_sequences.h"

namespace probate {
namespace {

/// The cheapest few runs that met a goal. Shrinking has local minima, so it starts from several.
class Shortlist {
 public:
  void offer(Cost cost, Path run) {
    constexpr std::size_t length = 3;
    faultFreeRuns_ += cost.first == 0 ? 1 : 0;
    if (runs_.size() == length && cost >= runs_.rbegin()->first) return;
    runs_.emplace(cost, std::move(run));
    if (runs_.size() > length) runs_.erase(std::prev(runs_.end()));
  }

  /// More runs are unlikely to give a better start.
  [[nodiscard]] bool isSaturated() const { return faultFreeRuns_ >= 200; }
  [[nodiscard]] const std::multimap<Cost, Path>& runs() const { return runs_; }

 private:
  std::multimap<Cost, Path> runs_;
  int faultFreeRuns_ = 0;
};

/// The runs of one shard, one after another. A run depends only on the seed and its number.
class RunSource {
 public:
  RunSource(RunMonitor& monitor, const RandomOptions& options)
      : options_(options), sequences_(actionSequences(monitor, options.depth)), random_(options.seed) {}

  /// Leaves the monitor at the end of the next run. False if there is none.
  bool next() {
    while (number_ < options_.runs) {
      const rc::Random own = random_.split();
      if (number_++ % options_.shards != options_.shard) continue;
      sequences_(own, rc::kNominalSize).value();
      return true;
    }
    return false;
  }

 private:
  RandomOptions options_;
  rc::Gen<std::vector<int>> sequences_;
  rc::Random random_;
  int number_ = 0;
};

struct RunSummary {
  std::size_t steps = 0;
  /// Each goal that the run met, and unless it is a probe the run up to there.
  std::vector<std::pair<int, Path>> met;
};

/// One thread's share of the runs.
class Runner {
 public:
  Runner(const System& system, const std::vector<Goal>& goals, const RandomOptions& options)
      : goals_(goals), stepper_(system), monitor_(stepper_, goals), source_(monitor_, options) {}

  std::vector<RunSummary> run(std::size_t most) {
    std::vector<RunSummary> outcomes;
    while (outcomes.size() < most && source_.next()) {
      RunSummary& outcome = outcomes.emplace_back(RunSummary{monitor_.commands().size()});
      for (const int goal : monitor_.goalsMet()) {
        outcome.met.emplace_back(goal, goals_[goal].isProbe ? Path() : monitor_.runTo(goal));
        if (goals_[goal].isProbe && goals_[goal].signal != Goal::none) stepper_.mute(goals_[goal].signal);
      }
    }
    return outcomes;
  }

  Stepper& stepper() { return stepper_; }

 private:
  const std::vector<Goal>& goals_;
  Stepper stepper_;
  RunMonitor monitor_;
  RunSource source_;
};

/// The next runs of all the runners, in the order of their numbers.
std::vector<RunSummary> nextRound(std::deque<Runner>& runners, int depth) {
  // Long enough to pay for starting a thread, and short enough for a limit to be noticed soon.
  const std::size_t each = runners.size() == 1 ? 1 : 1 + 20'000 / (depth + 200);
  std::vector<std::vector<RunSummary>> shares(runners.size());
  parallelFor(runners.size(), runners.size(), [&](std::size_t runner) { shares[runner] = runners[runner].run(each); });
  std::vector<RunSummary> round;
  for (std::size_t i = 0; i < each; ++i) {
    for (std::vector<RunSummary>& share : shares) {
      if (i < share.size()) round.push_back(std::move(share[i]));
    }
  }
  return round;
}

}  // namespace

void generateRuns(RunMonitor& monitor, const RandomOptions& options, const std::function<bool()>& afterRun) {
  RunSource source(monitor, options);
  while (source.next() && afterRun()) {
  }
}

Exploration testRandomly(const System& system, const std::vector<Goal>& goals, Limits& limits,
                         const RandomOptions& options) {
  constexpr int fewestRunsOfAThread = 10;
  const int threads = std::clamp(options.runs / options.shards / fewestRunsOfAThread, 1, options.threads);
  std::deque<Runner> runners;
  for (int thread = 0; thread < threads; ++thread) {
    RandomOptions share = options;
    share.shard += thread * options.shards;
    share.shards *= threads;
    runners.emplace_back(system, goals, share);
  }

  Exploration result{std::vector<GoalOutcome>(goals.size())};
  std::vector<Shortlist> shortlists(goals.size());
  const auto needsMoreRuns = [&] {
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (!goals[goal].isProbe && !shortlists[goal].isSaturated()) return true;
    }
    return false;
  };
  const auto takeIn = [&](RunSummary& outcome) {
    ++result.runs;
    result.states += outcome.steps + 1;
    for (auto& [goal, run] : outcome.met) {
      result.outcomes[goal] = RunFound{};
      const Cost cost = costOf(system, run);
      if (!goals[goal].isProbe) shortlists[goal].offer(cost, std::move(run));
    }
    limits.poll(outcome.steps);
    return needsMoreRuns();
  };
  try {
    std::vector<RunSummary> round;
    do {
      round = nextRound(runners, options.depth);
    } while (!round.empty() && std::all_of(round.begin(), round.end(), takeIn));
    result.finished = std::cmp_equal(result.runs, (options.runs + options.shards - 1 - options.shard) / options.shards);
  } catch (const LimitReached& limit) {
    result.stopAt(limit);
  }
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    PathReruns reruns(runners[0].stepper(), goals[goal], limits);
    for (const auto& [cost, run] : shortlists[goal].runs()) {
      std::get<RunFound>(result.outcomes[goal])
          .proposals.push_back({goals[goal].isWitness ? run : shrinkSequence(reruns, run), cost});
    }
  }
  return result;
}

}  // namespace probate
