#pragma once

// What engines are asked, and what they answer.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/limits.h"
#include "model/system/system.h"

namespace probate {

/// A kind of run to look for. Finding one refutes a property, or is the witness of a `possible`.
struct Goal {
  enum class Kind {
    /// Reach a state in which the condition is true.
    Reach,
    /// Take a step that raises the signal.
    Transition,
    /// Come to rest with the condition true, or go round a fair cycle that meets the condition or raises the signal.
    FairCycle,
  };
  static constexpr int none = -1;

  Kind kind = Kind::Reach;
  int condition = none;
  int signal = none;
  /// A probe only asks whether it ever happens. It needs no run, and is no reason to search on.
  bool isProbe = false;
  /// The run of a `possible` is replayed but not shown, so any will do.
  bool isWitness = false;
};

/// A run of the system, as the commands that it takes.
struct Path {
  std::vector<int> commands;
  /// If it ends in a cycle, the index of the cycle's first step.
  std::optional<std::size_t> loopStart;
};

/// Faults first and steps second: a plain shortest run likes to end with a needless restart, which empties the queues.
using Cost = std::pair<int, std::size_t>;

inline Cost costOf(const System& system, const Path& run) {
  Cost cost{0, run.commands.size()};
  for (const int command : run.commands) cost.first += system.commands[command].isFault() ? 1 : 0;
  return cost;
}

struct Proposal {
  Path run;
  /// For a run that was generated, its cost before any shrinking.
  std::optional<Cost> generated;
  /// Whether no run costs less, so that it needs no minimising.
  bool isShortest = false;
  /// From the SMT engine: a walk met the goal, and the solver did not get there in time.
  bool isFromWalk = false;
};

/// A limit stopped the engine before it knew anything.
struct StoppedByLimit {};

/// The engine looked and found no run, which proves nothing.
struct NotFound {
  /// If it has looked at every run of up to this many steps.
  std::optional<int> depth;
};

/// No run that comes to rest meets the goal. One that ends in a fair cycle may.
struct ProvedAtRest {};

/// No run meets the goal.
struct Proved {
  /// From the SMT engine: a confirmed proof in SMT-LIB.
  std::string certificate;
};

struct RunFound {
  /// A probe has none, and nor has a fair cycle of an abstraction.
  std::vector<Proposal> proposals;
};

/// What an engine has learnt about one goal.
using GoalOutcome = std::variant<NotFound, StoppedByLimit, ProvedAtRest, Proved, RunFound>;

inline bool isFound(const GoalOutcome& outcome) { return std::holds_alternative<RunFound>(outcome); }

struct Exploration {
  /// One for each goal.
  std::vector<GoalOutcome> outcomes;
  /// Whether it did all the work that it was given, so that a probe that it missed is worth a warning.
  bool finished = false;
  std::optional<LimitReached> limit;
  /// Generated runs count a state each time that they pass it.
  std::size_t states = 0;
  std::size_t runs = 0;
  std::size_t queries = 0;
  /// How many states a symbolic search has covered.
  double statesInSets = 0;
  /// By goal, the name of another engine that was called in and gave the outcome.
  std::map<std::size_t, std::string> decidedBy;

  /// What has not been found by now is not known.
  void stopAt(const LimitReached& reached) {
    limit = reached;
    for (GoalOutcome& outcome : outcomes) {
      if (std::holds_alternative<NotFound>(outcome)) outcome = StoppedByLimit{};
    }
  }
};

}  // namespace probate
