#pragma once

#include "cluster/harness/run/worker.h"
#include "cluster/harness/search/worker_pool.h"
#include "cluster/harness/test_operator.h"

namespace probate::harness {

/// What every test begins with: its manifests, its limits, and workers that have yet to be started.
struct TestSession {
  /// `inputs` are more files that the test reads. Throws InputError.
  TestSession(TestConfig config, const TestOptions& given, std::vector<std::string> inputs = {});

  /// Runs the work, and returns the limit that has ended it, if one has.
  [[nodiscard]] std::optional<LimitReached> supervise(const std::function<std::string()>& status,
                                                      const std::function<void()>& work) const;
  /// With no results yet.
  [[nodiscard]] TestResult emptyResult(std::optional<int> fixedPort) const;

  const TestOptions& options;
  Subject subject;
  std::optional<Clock::time_point> deadline;
  Limits limits;
  WorkerPool pool;
};

/// "the test was interrupted".
std::string reasonOf(const LimitReached& limit);

}  // namespace probate::harness
