#include "counterexamples/shrinking/minimise.h"

#include <algorithm>
#include <random>
#include <utility>

namespace probate {
namespace {

class Minimiser {
 public:
  Minimiser(Rerun& rerun, Run run) : rerun_(rerun), system_(rerun.system()), best_(std::move(run)), current_(best_) {}

  /// Edits at random, and keeps an edit that makes the run no worse: most gains take a few neutral moves first.
  void run(std::size_t mostEffort) {
    removeFaults();
    constexpr std::size_t patiencePerStep = 30;

    const std::size_t effortAtMost = rerun_.effort() + mostEffort;
    for (std::size_t idle = 0; idle < patiencePerStep * best_.commands.size() && rerun_.effort() < effortAtMost;
         ++idle) {
      std::vector<int> commands = current_.commands;
      do {
        edit(commands);
      } while (!commands.empty() && below(3) == 0);
      const Cost cost = costOf(system_, best_);
      std::optional<Run> outcome = rerun_.follow(commands, cost);
      if (!outcome) continue;
      current_ = std::move(*outcome);
      if (costOf(system_, current_) == cost) continue;
      best_ = current_;
      idle = 0;
    }
  }

  [[nodiscard]] const Run& best() const { return best_; }

 private:
  using Position = std::vector<int>::iterator;

  void removeFaults() {
    for (std::size_t index = best_.commands.size(); index-- > 0;) {
      if (index >= best_.commands.size() || !system_.commands[best_.commands[index]].isFault()) continue;
      std::vector<int> commands = best_.commands;
      commands.erase(commands.begin() + static_cast<std::ptrdiff_t>(index));
      if (const std::optional<Run> outcome = rerun_.follow(commands, costOf(system_, best_)))
        best_ = current_ = *outcome;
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
  Position takeOutTurn(Position first, Position end) {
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

  static void moveTo(Position first, Position end, Position target) {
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

  Rerun& rerun_;
  const System& system_;
  Run best_;
  Run current_;
  /// Its default seed makes the result depend on the run alone.
  std::mt19937 random_;
};

}  // namespace

Run minimise(Rerun& rerun, Run run, Effort effort) {
  Minimiser minimiser(rerun, std::move(run));
  try {
    minimiser.run(effort == Effort::Brief ? 30'000 : 2'000'000);
  } catch (const LimitReached&) {
    // The verdict stands, with a longer story.
  }
  return minimiser.best();
}

}  // namespace probate
