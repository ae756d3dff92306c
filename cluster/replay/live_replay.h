#pragma once

#include <functional>
#include <string>
#include <vector>

#include "counterexamples/replay/trace.h"

namespace probate {

class Sandbox;

/// One thing that happened in a replay on a real cluster.
struct LiveEvent {
  /// The trace's step, from 1, or 0 for what it does not have: the setting, the real collector's steps, and
  /// those that bring a run to rest.
  std::size_t step = 0;
  std::string by;
  std::string action;
  /// Empty if nothing was sent.
  std::string request;
  std::string outcome;
};

struct LiveVerdict {
  enum class Kind { Reproduced, Diverged, Inconclusive };

  /// An object as the server has it, and as the model does.
  struct Comparison {
    std::string object;
    std::string real;
    std::string modelled;
  };

  Kind kind = Kind::Inconclusive;
  /// From 1. Zero is the starting state.
  std::size_t step = 0;
  std::string reason;
  std::vector<Comparison> objects;
};

/// Why the problem's objects cannot be put on a real cluster, or "".
std::string whyUnplayable(const Problem& problem, const std::vector<TraceStep>& steps);

/// Plays a trace's controllers and actors against a real server, and lets its collector take its own steps. Every reply
/// and every settled state must be one that the model allows. Throws Overflow.
LiveVerdict replayLive(Sandbox& sandbox, const Problem& problem, const Trace& trace,
                       const std::function<void(const LiveEvent&)>& tell);

}  // namespace probate
