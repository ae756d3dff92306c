#include "generators/random_engine.h"

#include <rapidcheck.h>

#include <algorithm>
#include <map>

#include "generators/action_sequences.h"

namespace probate {
namespace {

/// The cheapest few runs that met a goal. Shrinking has local minima, so it starts from several.
class Shortlist {
 public:
  void offer(const RunMonitor& monitor, int goal) {
    constexpr std::size_t length = 3;
    const Cost cost = monitor.costTo(goal);
    faultFreeRuns_ += cost.first == 0 ? 1 : 0;
    if (runs_.size() == length && cost >= runs_.rbegin()->first) return;
    runs_.emplace(cost, monitor.runTo(goal));
    if (runs_.size() > length) runs_.erase(std::prev(runs_.end()));
  }

  /// More runs are unlikely to give a better start.
  [[nodiscard]] bool isSaturated() const { return faultFreeRuns_ >= 200; }
  [[nodiscard]] const std::multimap<Cost, Run>& runs() const { return runs_; }

 private:
  std::multimap<Cost, Run> runs_;
  int faultFreeRuns_ = 0;
};

}  // namespace

void generateRuns(RunMonitor& monitor, const RandomOptions& options, const std::function<bool()>& afterRun) {
  const rc::Gen<std::vector<int>> sequences = actionSequences(monitor, options.depth);
  rc::Random random(options.seed);
  for (int run = 0; run < options.runs; ++run) {
    const rc::Random own = random.split();
    if (run % options.shards != options.shard) continue;
    sequences(own, rc::kNominalSize).value();
    if (!afterRun()) return;
  }
}

Exploration testRandomly(const System& system, const std::vector<Goal>& goals, Limits& limits,
                         const RandomOptions& options) {
  Stepper stepper(system);
  RunMonitor monitor(stepper, goals);

  Exploration result{std::vector<Finding>(goals.size())};
  std::vector<Shortlist> shortlists(goals.size());
  const auto needsMoreRuns = [&] {
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (!goals[goal].isProbe && !shortlists[goal].isSaturated()) return true;
    }
    return false;
  };
  try {
    generateRuns(monitor, options, [&] {
      ++result.runs;
      result.states += monitor.commands().size() + 1;
      for (const int goal : monitor.goalsMet()) {
        const bool first = !std::exchange(result.findings[goal].found, true);
        if (!goals[goal].isProbe) shortlists[goal].offer(monitor, goal);
        if (first && goals[goal].isProbe && goals[goal].signal != Goal::none) stepper.mute(goals[goal].signal);
      }
      limits.poll(monitor.commands().size());
      return needsMoreRuns();
    });
    result.finished = std::cmp_equal(result.runs, (options.runs + options.shards - 1 - options.shard) / options.shards);
  } catch (const LimitReached& limit) {
    result.limit = limit;
  }
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    Rerun rerun(stepper, goals[goal], limits);
    for (const auto& [cost, run] : shortlists[goal].runs()) {
      result.findings[goal].proposals.push_back({goals[goal].isWitness ? run : shrinkSequence(rerun, run), cost});
    }
  }
  return result;
}

}  // namespace probate
