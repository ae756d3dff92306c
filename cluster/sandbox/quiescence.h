#pragma once

#include <condition_variable>
#include <set>

#include "cluster/sandbox/sandbox.h"

namespace probate {

/// What is at each of some keys, leaving out those where nothing is.
using Observation = std::map<ObjectKey, Object>;

/// Knows when the garbage collector and the namespace controller have nothing more to do, without trusting a timer.
/// Any number of threads may use it.
class QuiescenceDetector {
 public:
  /// Defines the kinds of these keys, and waits until the collector watches them, which can take half a minute.
  QuiescenceDetector(Sandbox& sandbox, const std::vector<ObjectKey>& examples);

  Observation look(const std::set<ObjectKey>& keys);
  /// Waits until the objects have stopped changing. Nobody else may write to them meanwhile.
  Observation settle(const std::set<ObjectKey>& keys);

 private:
  /// Returns once the collector has picked up every event from before the call.
  void passBarrier();
  void collectSentinels(std::size_t round);
  bool namespacesAreDone(const Observation& observation);

  Sandbox& sandbox_;
  /// A key of each kind, in a namespace of their own.
  std::set<ObjectKey> sentinels_;
  std::mutex mutex_;
  std::condition_variable roundEnded_;
  std::size_t roundsBegun_ = 0;
  std::size_t lastRoundPassed_ = 0;
  bool roundUnderWay_ = false;
};

}  // namespace probate
