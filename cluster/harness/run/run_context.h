#pragma once

#include "cluster/harness/run/scheduler.h"

namespace probate::harness {

/// The parts of a run, and what runs with and without a model both do: start the operators, and wait for slow ones.
class RunContext {
 public:
  RunContext(Worker& worker, const Job& job);

 protected:
  /// Takes the cluster back to its setup.
  void prepare(bool startsOperators);
  /// Returns whether the run goes on.
  bool comeToRest();
  /// Lets the run go on by itself, until there has been no progress for so long. Returns the longest time after which
  /// there was some.
  Duration waitWhile(const std::function<bool()>& isWanting, const std::function<Duration()>& patience);
  /// A controller that waits for a kind never starts, while the others in its program may.
  void requireKinds();
  [[nodiscard]] bool hasReacted() const;

  Worker& worker_;
  const TestConfig& config_;
  const Job& job_;
  Outcome outcome_;
  Recorder recorder_;
  Script script_;
  User user_;
  Scheduler scheduler_;

 private:
  /// Until a client sends something, or for a moment. Polling goes on, at a pace that spares the processor.
  void pause();
  /// The first run takes an operator to have started once it has had the same watches for a second.
  bool hasStarted(std::size_t index, Clock::time_point since);

  Clock::time_point lastNewWatch_ = Clock::now();
};

/// `runJob` for a job that has a model.
Outcome runWithModel(Worker& worker, const Job& job);

}  // namespace probate::harness
