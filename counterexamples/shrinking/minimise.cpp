#include "counterexamples/shrinking/minimise.h"

#include <algorithm>
#include <random>
#include <utility>

namespace probate {
namespace {

class Minimiser {
 public:
  Minimiser(const System& system, Shrinker<Path>& shrinker) : system_(system), shrinker_(shrinker) {}

  /// Edits at random, and keeps an edit that makes the run no worse: most gains take a few neutral moves first.
  void run() {
    removeFaults();
    constexpr std::size_t patiencePerStep = 30;
    Path current = shrinker_.best();
    for (std::size_t idle = 0; idle < patiencePerStep * shrinker_.best().commands.size() && shrinker_.hasEffortLeft();
         ++idle) {
      std::vector<int> commands = current.commands;
      do {
        edit(commands);
      } while (!commands.empty() && below(3) == 0);
      const std::size_t gains = shrinker_.gains();
      if (std::optional<Path> failure = shrinker_.offer({{std::move(commands)}})) current = std::move(*failure);
      if (shrinker_.gains() > gains) idle = 0;
    }
  }

 private:
  using StepIterator = std::vector<int>::iterator;

  void removeFaults() {
    for (std::size_t index = shrinker_.best().commands.size(); index-- > 0;) {
      std::vector<int> commands = shrinker_.best().commands;
      if (index >= commands.size() || !system_.commands[commands[index]].isFault()) continue;
      commands.erase(commands.begin() + static_cast<std::ptrdiff_t>(index));
      shrinker_.offer({{std::move(commands)}});
    }
  }

  void edit(std::vector<int>& commands) {
    const auto at = commands.begin() + below(commands.size());
    const auto other = commands.begin() + below(commands.size());
    switch (below(6)) {
      case 0: commands.erase(at); break;
      case 1: commands.erase(takeOutTurn(at, commands.end()), commands.end()); break;
      case 2: moveTo(at, at + 1, other); break;
      case 3: moveTo(takeOutTurn(at, commands.end()), commands.end(), other); break;
      case 4: *at = siblingOf(*at); break;
      default: commands.insert(at, static_cast<int>(below(system_.commands.size())));
    }
  }

  /// Moves a step, and some later ones of its thread, to the end. Returns where they start.
  StepIterator takeOutTurn(StepIterator first, StepIterator end) {
    const Command& leader = system_.commands[*first];
    std::ptrdiff_t left = 1 + below(8);
    std::vector<int> turn;
    auto kept = first;
    for (auto each = first; each != end; ++each) {
      const Command& command = system_.commands[*each];
      const bool same = leader.thread == noThread ? command.task == leader.task : command.thread == leader.thread;
      if (same && left-- > 0) {
        turn.push_back(*each);
      } else {
        *kept++ = *each;
      }
    }
    std::copy(turn.begin(), turn.end(), kept);
    return kept;
  }

  static void moveTo(StepIterator first, StepIterator end, StepIterator target) {
    if (target < first) std::rotate(target, first, end);
    if (target >= end) std::rotate(first, end, target + 1);
  }

  /// A command that is another choice at the same place, or the same call without its fault.
  int siblingOf(int command) {
    const Command& original = system_.commands[command];
    std::vector<int> siblings;
    for (int each = 0; each < std::ssize(system_.commands); ++each) {
      if (system_.commands[each].thread == original.thread && system_.commands[each].from == original.from)
        siblings.push_back(each);
    }
    return siblings[below(siblings.size())];
  }

  std::ptrdiff_t below(std::size_t bound) { return static_cast<std::ptrdiff_t>(random_() % bound); }

  const System& system_;
  Shrinker<Path>& shrinker_;
  /// Its default seed makes the result depend on the run alone.
  std::mt19937 random_;
};

}  // namespace

Path minimise(PathReruns& reruns, Path run, Effort effort) {
  Shrinker<Path> shrinker(reruns, std::move(run), effort == Effort::Brief ? 30'000 : 2'000'000);
  try {
    Minimiser(reruns.system(), shrinker).run();
  } catch (const LimitReached&) {
    // The verdict stands, with a longer story.
  }
  return shrinker.best();
}

}  // namespace probate
