#pragma once

// Decides what goes next among all that the gate holds. The default order is: watch events, oldest first; the rest of
// what the user has begun; replies; and then requests. An event thus reaches a cache before the write's own reply
// does, so no cache is stale unless a schedule says so. After each step the clients are left to finish reacting, which
// makes runs repeat.

#include "cluster/harness/run/recorder.h"
#include "cluster/harness/run/script.h"
#include "cluster/harness/run/user.h"

namespace probate::harness {

class Scheduler {
 public:
  Scheduler(Worker& worker, const Job& job, Outcome& outcome, Recorder& recorder, Script& script, User& user)
      : worker_(worker), job_(job), outcome_(outcome), recorder_(recorder), script_(script), user_(user) {}

  /// Takes steps until there is none but those that are held back, or that only repeat themselves.
  void runToRest();
  /// An operator has ended, the job's request has been located, or the run has left its model.
  [[nodiscard]] bool isCutShort() const { return isCutShort_; }

  [[nodiscard]] std::optional<Action> nextAction() const;
  void begin(const Action& action);
  /// The operators' chance to be perturbed at rest. Returns whether one was, in a way that starts something.
  bool perturbAtRest();

  [[nodiscard]] bool holdsBack() const;
  /// Lets go of what is held until then. Returns whether there was any.
  bool release(Until until);
  /// Lets the requests that change nothing, such as those of polling, go round again. Returns whether any waits.
  bool resumePolling();
  /// Whether writes that would not stop have been halted.
  [[nodiscard]] bool hasHaltedLoop() const { return !looping_.empty(); }

  void start(std::size_t index);
  /// From now on nothing is on trial, and no step is taken once the user's writes are made and `isWarm`.
  void warmUp(std::function<bool()> isWarm) { isWarm_ = std::move(isWarm); }
  [[nodiscard]] bool isWarm() const { return isWarm_ && usersWrites_.empty() && isWarm_(); }
  /// Ends that, and starts every operator afresh.
  void endWarmUp();
  /// The operators that do not have all their watches yet, each since when.
  std::map<std::size_t, Clock::time_point>& starting() { return starting_; }
  /// Of the last action, release or structural step.
  [[nodiscard]] Clock::time_point lastProgress() const { return lastProgress_; }

 private:
  struct Pending {
    HeldRequest request;
    Step step;
    /// Such as "operator create Secret password".
    std::string name;
    std::size_t batch = 0;
    std::optional<Until> heldUntil;
    /// Once it has been served.
    std::optional<HttpReply> reply;
    /// Of a write whose caller has given it up.
    std::optional<HttpRequest> late;
  };

  struct WatchHold {
    Perturbation perturbation;
    /// The last event that has been recorded as missed.
    Revision noted = 0;
  };

  using PendingList = std::list<Pending>;

  void takeRequests();
  void noteStarted();
  void stop(std::size_t index);
  bool deliverEvent();
  bool keepWithinLag(Watch& watch, WatchHold& hold);
  void deliver(Watch& watch, bool isLate);
  void expire(std::size_t watchId);
  bool takeUsersWrite();
  bool sendReply();
  bool serveRequest();
  void serve(PendingList::iterator pending);
  /// Returns whether the request is not to be served or answered now.
  bool perturb(PendingList::iterator pending, const Perturbation& perturbation);
  void restart(std::size_t index, const Perturbation& perturbation, const std::string& when);
  void locate(const Pending& pending);
  void noteEffect(const Step& step, const std::string& name);
  void noteProgress();
  [[nodiscard]] bool isOnTrial(std::size_t client) const;
  /// What a schedule calls a client. A trace must still fit a program that has another name.
  [[nodiscard]] std::string roleOf(std::size_t client) const;

  Worker& worker_;
  const Job& job_;
  Outcome& outcome_;
  Recorder& recorder_;
  Script& script_;
  User& user_;

  PendingList pending_;
  std::size_t batches_ = 0;
  std::deque<Write> usersWrites_;
  std::map<std::size_t, WatchHold> heldWatches_;
  /// The events that a cache has missed, by their watch.
  std::set<std::pair<std::size_t, Revision>> missed_;
  std::map<std::size_t, Until> down_;
  std::map<std::size_t, Clock::time_point> starting_;
  /// A stand-in does not ask again for what has been refused, until the object changes.
  std::set<Stored> refused_;

  /// By name, the requests since anything last changed, and those since the last action.
  std::map<std::string, int> sinceChange_;
  std::map<std::string, int> served_;
  /// By object and by kind, the changes since the last action.
  std::map<std::string, int> changes_;
  std::set<std::string> looping_;
  Clock::time_point lastProgress_ = Clock::now();
  /// Of the last action or release.
  Clock::time_point lastRelease_ = Clock::now();
  std::size_t stepsAtRelease_ = 0;
  bool isCutShort_ = false;
  std::function<bool()> isWarm_;
};

}  // namespace probate::harness
