#pragma once

#include <atomic>

#include "cluster/harness/run/job.h"

namespace probate::harness {

struct Subject;
class Worker;

/// The two functions are called one at a time.
struct JobSource {
  /// Nothing if there is no job for now.
  std::function<std::optional<Job>()> next = [] { return std::nullopt; };
  std::function<void(const Job&, Outcome)> take;
};

/// Runs jobs side by side.
class WorkerPool {
 public:
  WorkerPool(const Subject& subject, Limits& limits);
  ~WorkerPool();

  /// Starts the workers, and runs the job as soon as one is ready. If an operator then listens on a port of its own
  /// choosing, only that worker is kept.
  Outcome start(std::size_t workers, const Job& first);

  /// Each worker takes jobs until there is none for it.
  void serve(const JobSource& source);
  /// Until the last of them has ended, workers that are free take jobs from `meanwhile`.
  std::vector<Outcome> runAll(const std::vector<Job>& jobs, const JobSource& meanwhile = {});

  [[nodiscard]] std::size_t size() const { return workers_.size(); }
  /// Those that have ended. Any thread may ask.
  [[nodiscard]] std::size_t runs() const { return runs_; }
  /// Once they have started, for what they all know.
  [[nodiscard]] Worker& anyWorker() const { return *workers_.front(); }

 private:
  const Subject& subject_;
  Limits& limits_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::atomic<std::size_t> runs_ = 0;
};

}  // namespace probate::harness
