#pragma once

#include "cluster/harness/run/job.h"
#include "cluster/harness/run/judge.h"
#include "cluster/harness/run/worker.h"

namespace probate::harness {

/// Carries out a run's requests, and fills in its outcome. What comes before `begin` is not part of the run.
class Recorder {
 public:
  Recorder(Worker& worker, const Job& job, Outcome& outcome);

  /// Null unless the run is held to a model.
  [[nodiscard]] Follower* follower() const { return follower_.get(); }

  void begin();
  [[nodiscard]] bool hasBegun() const { return hasBegun_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return outcome_.history.steps; }
  [[nodiscard]] const Judge& judge() const { return judge_; }

  /// The step that a held request would be.
  Step stepOf(const HeldRequest& request);
  /// Sends the request, and completes the step with what came of it.
  HttpReply perform(Step& step, const HttpRequest& request);
  /// For a step that reaches no server.
  void add(const Step& step);
  /// Nothing if the change was no step's.
  [[nodiscard]] std::optional<std::size_t> stepAt(Revision revision) const;

  /// Keeps the first of each property.
  void fail(Failure failure);
  /// Records that an operator has ended, or has recovered from a panic. Returns whether one has ended.
  bool noteCrashes();
  /// The operators' last lines that speak of an error.
  std::vector<std::string> lastErrors();
  void keepRemains();

  /// Ends the operator, and returns the line at which it waits for the one request that has had no answer.
  Place locate(std::size_t index);

 private:
  [[nodiscard]] Place local(Place place) const;

  Worker& worker_;
  Outcome& outcome_;
  Judge judge_;
  std::unique_ptr<Follower> follower_;
  Clock::time_point start_ = Clock::now();
  bool hasBegun_ = false;
  std::set<std::string> soughtResources_;
};

}  // namespace probate::harness
