#pragma once

#include <condition_variable>
#include <set>

#include "cluster/sandbox/sandbox.h"

namespace probate {

/// What is at each of some addresses, leaving out those where nothing is.
using Sighting = std::map<Address, SceneObject>;

/// Knows when the garbage collector and the namespace controller have nothing more to do, without trusting a timer.
/// Any number of threads may use it.
class Settler {
 public:
  /// Defines the kinds of these addresses, and waits until the collector watches them, which can take half a minute.
  Settler(Scene& scene, const std::vector<Address>& examples);

  Sighting look(const std::set<Address>& addresses);
  /// Waits until the objects have stopped changing. Nobody else may write to them meanwhile.
  Sighting settle(const std::set<Address>& addresses);

 private:
  /// Returns once the collector has picked up every event from before the call.
  void passBarrier();
  void collectSentinels(std::size_t round);
  bool namespacesAreDone(const Sighting& sighting);

  Scene& scene_;
  /// An address of each kind, in a namespace of their own.
  std::set<Address> sentinels_;
  std::mutex mutex_;
  std::condition_variable roundEnded_;
  std::size_t roundsBegun_ = 0;
  std::size_t lastRoundPassed_ = 0;
  bool roundUnderWay_ = false;
};

}  // namespace probate
