#pragma once

// Chooses the runs for one variant of a model: a plain one for each thing that its actors can do, those that follow its
// counterexamples, each plain run with one perturbation, and then generated schedules.

#include "cluster/harness/match/mismatch_story.h"
#include "generators/schedules/schedule_generator.h"

namespace probate::harness {

struct MatchOptions {
  std::uint64_t seed = 1;
  Shard shard;
  /// It stops once so many runs have matched, or at `end` if it has had `fewestRuns`.
  std::size_t runs = SIZE_MAX;
  std::size_t fewestRuns = 0;
  std::optional<Clock::time_point> end;
  /// For each counterexample.
  std::size_t mostGuidedRuns = 0;
};

/// What a search has learnt so far. It stays valid if a limit ends the search.
struct MatchState {
  TestEffort effort;
  std::size_t matchedRuns = 0;
  std::size_t matchedWrites = 0;
  std::vector<ModelCall> unmadeCalls;
  /// In words, the objects that the model can have and that no run has had.
  std::map<ObjectKey, std::string> unseenObjects;
  std::set<std::string> acts;
  /// How many runs were followed only in part, by the reason.
  std::map<std::string, std::size_t> departures;
  /// The operators' writes that never changed anything, and for which the model has no call.
  std::set<std::string> fruitlessWrites;
  std::optional<ToldMismatch> mismatch;
  /// Why the runs that have matched are no pass.
  std::string doubt;
  bool hasDonePlainRuns = false;
};

class MatchSearch {
 public:
  MatchSearch(Trials& trials, MatchOptions options, MatchState& state);

  /// Gives each of the `counterexamples` its confirmation.
  void run(const std::vector<Result*>& counterexamples);
  /// Runs one schedule instead.
  void replay(const Schedule& schedule, std::size_t times);
  /// Or runs these once each, with the user's actions that they have.
  void repeat(std::vector<Schedule> schedules);

 private:
  [[nodiscard]] bool hasRoom(double share) const;
  /// Takes as many as there is room for and the workers can share.
  [[nodiscard]] std::size_t batchSize() const;
  std::vector<Outcome> runBatch(const std::vector<Schedule>& schedules, bool improvises = true);
  void learnFrom(const Outcome& outcome);
  void examineSuspect(bool shrinks = true);
  std::vector<PlainRun> runPlain();

  Trials& trials_;
  MatchOptions options_;
  MatchState& state_;
  std::optional<ScheduleGenerator> generator_;
  std::size_t begun_ = 0;
  Clock::time_point start_ = Clock::now();
};

}  // namespace probate::harness
