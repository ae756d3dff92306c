#pragma once

// `probate test`: runs operators' real binaries under schedules, and reports which built-in properties they violate.

#include <functional>

#include "cluster/harness/input/schedule_file.h"
#include "cluster/harness/input/test_config.h"
#include "reports/results/results.h"

namespace probate::harness {

struct TestOptions {
  /// The seed, the runs, the shard and the properties.
  CheckRequest request;
  std::optional<std::chrono::duration<double>> timeout;
  std::size_t workers = 1;
  /// For checking a model.
  std::size_t memoryBytes = SIZE_MAX;
  /// In place of a search.
  std::optional<SavedSchedule> replay;
  /// With a model, and likewise: the schedules of a test that had none.
  std::vector<Schedule> earlierRuns;
  bool keepsRemains = false;
  /// Whether the results are to say what the operators do, for `probate init`. That takes a run for each write.
  bool observes = false;
  /// Is given the files that the test reads and their warnings, before anything is started.
  std::function<void(const std::vector<std::string>&, const std::vector<Diagnostic>&)> onRead;
  /// Runs the work, and may ask for a line about its progress from another thread.
  std::function<void(const std::function<std::string()>&, const std::function<void()>&)> supervise;
};

struct TestOutput {
  Report report;
  /// By the name of a file, its text: a trace of each violation, and with `keepsRemains` what its run left.
  std::map<std::string, std::string> traces;
  std::map<std::string, std::string> remains;
};

/// Throws InputError. Whatever it starts has ended when it returns.
TestOutput testOperators(TestConfig config, const TestOptions& options);
/// The same for a test that has a model. It checks the model too.
TestOutput testAgainstModel(TestConfig config, const TestOptions& options);

}  // namespace probate::harness
