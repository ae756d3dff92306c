// Detects quiescence on a real cluster, which has no API for it. A barrier creates a sentinel of each kind, whose owner
// does not exist, and waits until the garbage collector has deleted it. The objects are quiescent once the namespace
// controller is done with them and two barriers in a row have changed no version. Start at `settle`.

#include "cluster/sandbox/quiescence.h"

#include <fmt/core.h>

#include <algorithm>

namespace probate {
namespace {

using namespace std::chrono_literals;

/// The collector looks for new kinds every 30 seconds.
constexpr std::chrono::seconds patienceWithControllers = 100s;

bool sameVersions(const Observation& a, const Observation& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& first, const auto& second) {
    return first.first == second.first && first.second.version == second.second.version;
  });
}

}  // namespace

QuiescenceDetector::QuiescenceDetector(Sandbox& sandbox, const std::vector<ObjectKey>& examples) : sandbox_(sandbox) {
  const ObjectKey home = sandbox.namespaceKey("0-sentinels");
  sandbox.establish(home);
  for (const ObjectKey& example : examples) {
    if (!isNamespace(example)) sentinels_.insert({example.space.empty() ? "" : home.name, "", example.kind});
  }
  // With only Namespaces to watch, any other kind shows that the collector runs.
  if (sentinels_.empty()) sentinels_.insert({home.name, "", {"ConfigMap"}});
  for (const ObjectKey& kind : sentinels_) sandbox.defineKind(kind);
  for (const ObjectKey& kind : sentinels_) {
    if (!sandbox.client().waitUntil([&] { return sandbox.client().get(collectionPath(kind)).ok(); },
                                    patienceWithControllers))
      throw InputError(fmt::format("{} has not come to serve {}", sandbox.client().server(), collectionPath(kind)));
  }
  passBarrier();
}

// Watches and the collector's queue keep their order. So once it has removed a new object whose owner never was, it
// has picked up every earlier event of that kind.
void QuiescenceDetector::collectSentinels(std::size_t round) {
  std::vector<ObjectKey> waiting(sentinels_.begin(), sentinels_.end());
  for (ObjectKey& sentinel : waiting) {
    sentinel.name = fmt::format("sentinel.{}", round);
    sandbox_.establish(sentinel, {.owners = {{{"", "nobody", sentinel.kind}, "none"}}});
  }
  for (const ObjectKey& sentinel : waiting) {
    if (sandbox_.client().waitUntil([&] { return !sandbox_.send(Verb::Get, sentinel).object; },
                                    patienceWithControllers))
      continue;
    throw InputError(fmt::format("the garbage collector of {} has not collected an ownerless {} in {} seconds",
                                 sandbox_.client().server(), sentinel.kind.name, patienceWithControllers.count()),
                     "is kube-controller-manager running?");
  }
}

void QuiescenceDetector::passBarrier() {
  std::unique_lock lock(mutex_);
  // All who come during one round share the next.
  for (const std::size_t needed = roundsBegun_ + 1; lastRoundPassed_ < needed;) {
    if (roundUnderWay_) {
      roundEnded_.wait(lock);
      continue;
    }
    roundUnderWay_ = true;
    const std::size_t round = ++roundsBegun_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      collectSentinels(round);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    roundUnderWay_ = false;
    roundEnded_.notify_all();
    if (failure) std::rethrow_exception(failure);
    lastRoundPassed_ = round;
  }
}

Observation QuiescenceDetector::look(const std::set<ObjectKey>& keys) {
  Observation observation;
  for (const ObjectKey& key : keys) {
    if (std::optional<Object> object = sandbox_.send(Verb::Get, key).object) observation[key] = std::move(*object);
  }
  return observation;
}

// The namespace controller works on timers. It is done with a namespace once it has reported on it, and either has
// let go of it or is waiting for finalizers inside that are not the collector's. Pods go before all else.
bool QuiescenceDetector::namespacesAreDone(const Observation& observation) {
  for (const auto& [space, object] : observation) {
    if (!isNamespace(space) || !object.terminating) continue;
    const Json stored = sandbox_.client().get(objectPath(space)).body;
    if (memberAt(stored, {"status", "conditions"}).empty()) return false;
    const bool hasPods = std::any_of(observation.begin(), observation.end(), [name = space.name](const auto& entry) {
      return entry.first.space == name && isPod(entry.first);
    });
    bool isWaiting = memberAt(stored, {"spec", "finalizers"}).empty();
    for (const auto& [key, inside] : observation) {
      if (key.space != space.name || (hasPods && !isPod(key))) continue;
      const auto isCollectors = [](const std::string& name) {
        return name == "orphan" || name == "foregroundDeletion";
      };
      if (!inside.terminating || std::any_of(inside.finalizers.begin(), inside.finalizers.end(), isCollectors))
        return false;
      isWaiting = true;
    }
    if (!isWaiting) return false;
  }
  return true;
}

Observation QuiescenceDetector::settle(const std::set<ObjectKey>& keys) {
  // What a barrier shows to be picked up may still be in a worker's hands, so it takes two with no change.
  constexpr int quietRoundsNeeded = 2;
  const auto deadline = std::chrono::steady_clock::now() + patienceWithControllers;
  Observation observation = look(keys);
  for (int quietRounds = 0; quietRounds < quietRoundsNeeded;) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw InputError(
          fmt::format("{} has not settled in {} seconds", sandbox_.client().server(), patienceWithControllers.count()),
          "is its namespace controller running, and does nothing else write to new namespaces?");
    }
    const bool waitsForTimer = !namespacesAreDone(observation);
    sandbox_.client().pause(waitsForTimer ? 500ms : 15ms);
    if (!waitsForTimer) passBarrier();
    const Observation before = std::exchange(observation, look(keys));
    quietRounds = !waitsForTimer && sameVersions(before, observation) ? quietRounds + 1 : 0;
  }
  return observation;
}

}  // namespace probate
