#pragma once

// Chooses the runs of a test: first a plain one for each thing that the user can do, then each of those with one
// perturbation, and then generated schedules. The plain runs that only vary others wait until the most promising
// perturbations have had their turn, which matters where a run takes seconds.

#include "cluster/harness/draft/observer.h"
#include "cluster/harness/search/confirmation.h"
#include "generators/schedules/schedule_generator.h"

namespace probate::harness {

struct SearchOptions {
  std::set<BuiltInProperty> properties;
  std::uint64_t seed = 1;
  Shard shard;
  /// With neither, the search is brief, and briefer still once it has found something unexpected.
  std::optional<std::size_t> runs;
  bool hasTimeout = false;
  std::size_t workers = 1;
  bool observes = false;
};

/// What a search has learnt so far. It stays valid if a limit ends the search.
struct SearchState {
  TestEffort effort;
  std::optional<Outcome> firstRun;
  Repertoire repertoire;
  std::map<BuiltInProperty, Finding> findings;
  /// Why nothing can be said of a property.
  std::map<BuiltInProperty, std::string> doubts;
  /// With `Create` for a second one.
  std::set<ActionKind> actionsTaken;
  /// By their index, the operators that have changed anything.
  std::set<std::size_t> reacted;
  std::set<BuiltInProperty> judged;
  std::set<GroupKind> madeKinds;
  bool hasDonePlainRuns = false;
  /// The plain runs that are still to be made.
  std::vector<Scenario> scenarios;
  Observer observer;
  /// Those that only found the lines of its writes.
  std::size_t locatingRuns = 0;
};

class Search {
 public:
  Search(WorkerPool& pool, Confirmer& confirmer, const TestConfig& config, SearchOptions options, SearchState& state);

  void run();
  /// Runs one schedule instead: up to three times until it fails, or as often as `runs` says.
  void replay(const Schedule& schedule);

  /// Any thread may ask.
  [[nodiscard]] std::string status() const;

 private:
  void runFirst(const Job& job);
  void notePlainRun(const Scenario& scenario, const Outcome& outcome);
  /// The scenarios that are variations, or those that are not.
  void runPlain(bool areVariations);
  /// The `lingering` ones come first, so that the other workers need not wait for them. Returns whether one of them has
  /// shown that the runs so far were too quick for the operators.
  bool runSingles(std::size_t most, std::vector<Schedule> lingering = {});
  /// Runs what `next` gives until it has no more, and confirms failures on the way.
  void runStage(const std::function<std::optional<Job>()>& next,
                const std::function<void(const Job&, const Outcome&)>& take);
  void learnFrom(const Outcome& outcome);
  void locateWrites();
  void confirmSuspects(const JobSource& meanwhile);
  [[nodiscard]] std::set<BuiltInProperty> openProperties() const;
  [[nodiscard]] bool hasUnexpected() const;
  /// Whether to begin another run, if this much of the whole search may be used.
  [[nodiscard]] bool hasRoom(double share) const;

  WorkerPool& pool_;
  Confirmer& confirmer_;
  const TestConfig& config_;
  SearchOptions options_;
  SearchState& state_;
  std::optional<ScheduleGenerator> generator_;

  std::vector<PlainRun> plainRuns_;
  std::set<Schedule> perturbed_;
  std::map<BuiltInProperty, Outcome> suspects_;
  std::optional<BuiltInProperty> confirming_;
  /// The schedules that have failed while another was the suspect. They are run again if that one is cleared.
  std::map<BuiltInProperty, std::vector<Schedule>> setAside_;
  std::vector<Schedule> retries_;
  std::map<BuiltInProperty, int> mistakes_;
  std::map<BuiltInProperty, int> failedConfirmations_;
  std::size_t begun_ = 0;
  Clock::time_point start_ = Clock::now();
  std::atomic<const char*> stage_ = "starting Kubernetes";
  std::atomic<std::size_t> violations_ = 0;
};

}  // namespace probate::harness
