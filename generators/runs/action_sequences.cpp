#include "generators/runs/action_sequences.h"

#include <rapidcheck.h>

#include <algorithm>

namespace probate {
namespace {

/// How one run is scheduled. Chances are out of 256, for each step.
struct Strategy {
  bool byPriority = false;
  int demotionChance = 0;
  int faultChance = 0;
  int prefixLength = 0;
};

rc::Gen<Strategy> strategies(int depth) {
  using rc::gen::element;
  using rc::gen::set;
  // Uniform walks almost never reach late interleavings, so most runs go by priority.
  return rc::gen::build<Strategy>(set(&Strategy::byPriority, element(false, true, true, true)),
                                  set(&Strategy::demotionChance, element(8, 16, 32, 64)),
                                  set(&Strategy::faultChance, element(0, 8, 24, 64)),
                                  set(&Strategy::prefixLength, element(depth / 4, depth / 2, depth)));
}

/// Probabilistic concurrency testing: the enabled task with the highest priority runs, and now and then it drops to the
/// lowest. That holds one task back for long, which a race needs and a uniform choice seldom does.
class Walk {
 public:
  Walk(RunMonitor& monitor, const Strategy& strategy, const rc::Random& random)
      : monitor_(monitor),
        system_(monitor.stepper().system()),
        strategy_(strategy),
        random_(random),
        priorities_(system_.tasks.size()) {}

  void run(std::size_t longest) {
    monitor_.restart();
    for (int step = 0; step < strategy_.prefixLength; ++step) {
      const std::optional<int> command = nextCommand();
      if (!command) break;
      if (system_.commands[*command].opensGap) {
        openGap(*command);
        continue;
      }
      monitor_.take(*command);
      // A task that polls would keep the top priority for ever.
      const bool demoted = monitor_.repeatsState() || chance(strategy_.demotionChance);
      if (demoted && !system_.commands[*command].isFault())
        priorities_[system_.commands[*command].task] = --lowestPriority_;
    }
    while (!monitor_.atRest() && !monitor_.closesFairCycle() && monitor_.commands().size() < longest) {
      monitor_.take(monitor_.fairestCommand(draw()));
    }
  }

 private:
  /// Such a fault often needs another at once, and then needs the step that ends the gap to be held back.
  void openGap(int fault) {
    const std::vector<int> before = tasks_;
    const int thread = system_.commands[fault].thread;
    monitor_.take(fault);
    while (system_.commands[fault].opensGap && chance(128)) {
      findEnabledTasks();
      if (std::count(tasks_.begin(), tasks_.end(), noTask) == 0) break;
      monitor_.take(fault = commandOf(noTask));
    }
    for (const int command : monitor_.stepper().enabled()) {
      const Command& next = system_.commands[command];
      if (next.isFault()) continue;
      const bool mayEndIt =
          next.thread == noThread ? std::count(before.begin(), before.end(), next.task) == 0 : next.thread == thread;
      if (mayEndIt && chance(192)) priorities_[next.task] = --lowestPriority_;
    }
  }

  void findEnabledTasks() {
    tasks_.clear();
    for (const int command : monitor_.stepper().enabled()) {
      const int task = system_.commands[command].task;
      if (std::find(tasks_.begin(), tasks_.end(), task) == tasks_.end()) tasks_.push_back(task);
    }
  }

  std::optional<int> nextCommand() {
    findEnabledTasks();
    const bool faultIsPossible = std::erase(tasks_, noTask) > 0 && strategy_.faultChance > 0;
    if (faultIsPossible && (tasks_.empty() || chance(strategy_.faultChance))) return commandOf(noTask);
    if (tasks_.empty()) return std::nullopt;
    if (!strategy_.byPriority) return commandOf(tasks_[draw() % tasks_.size()]);
    for (const int task : tasks_) {
      if (priorities_[task] == 0) priorities_[task] = 1 + static_cast<int>(draw());
    }
    return commandOf(
        *std::max_element(tasks_.begin(), tasks_.end(), [&](int a, int b) { return priorities_[a] < priorities_[b]; }));
  }

  int commandOf(int task) {
    commands_.clear();
    for (const int command : monitor_.stepper().enabled()) {
      if (system_.commands[command].task == task) commands_.push_back(command);
    }
    return commands_.size() == 1 ? commands_[0] : commands_[draw() % commands_.size()];
  }

  bool chance(int outOf256) { return static_cast<int>(draw() % 256) < outOf256; }

  /// Sixteen random bits.
  std::uint64_t draw() {
    if (draws_++ % 4 == 0) bits_ = random_.next();
    return std::exchange(bits_, bits_ >> 16U) & 0xFFFFU;
  }

  RunMonitor& monitor_;
  const System& system_;
  Strategy strategy_;
  rc::Random random_;
  std::uint64_t bits_ = 0;
  std::uint64_t draws_ = 0;
  /// Zero until the task is first enabled.
  std::vector<int> priorities_;
  int lowestPriority_ = 0;
  std::vector<int> tasks_;
  std::vector<int> commands_;
};

}  // namespace

rc::Gen<std::vector<int>> actionSequences(RunMonitor& monitor, int depth) {
  constexpr std::size_t longestFairTail = 2000;
  return rc::gen::mapcat(strategies(depth), [&monitor, depth](const Strategy& strategy) -> rc::Gen<std::vector<int>> {
    return [&monitor, depth, strategy](const rc::Random& random, int /*size*/) {
      Walk(monitor, strategy, random).run(depth + longestFairTail);
      return rc::shrinkable::just(monitor.commands());
    };
  });
}

Path shrinkSequence(PathReruns& reruns, const Path& run) {
  constexpr std::size_t mostEffort = 200'000;
  Shrinker<Path> shrinker(reruns, run, mostEffort);
  try {
    // After a gain it starts again, so that it shrinks what really ran.
    rc::Seq<std::vector<int>> shorter = rc::shrink::removeChunks(run.commands);
    for (auto commands = shorter.next(); commands && shrinker.hasEffortLeft(); commands = shorter.next()) {
      const std::size_t gains = shrinker.gains();
      shrinker.offer({{std::move(*commands)}});
      if (shrinker.gains() > gains) shorter = rc::shrink::removeChunks(shrinker.best().commands);
    }
  } catch (const LimitReached&) {
    // The verdict stands, with a longer story.
  }
  return shrinker.best();
}

}  // namespace probate
