#include "cluster/harness/test_session.h"

#include <fmt/core.h>

#include "base/signals.h"

namespace probate::harness {
namespace {

Subject subjectOf(TestConfig config, const TestOptions& options, std::vector<std::string> inputs) {
  completeConfig(config);
  Subject subject{config, readManifests(config)};
  inputs.insert(inputs.end(), subject.manifests.files.begin(), subject.manifests.files.end());
  options.onRead(inputs, subject.manifests.warnings);
  deferInterrupts();
  deferBrokenPipes();
  return subject;
}

}  // namespace

TestSession::TestSession(TestConfig config, const TestOptions& given, std::vector<std::string> inputs)
    : options(given),
      subject(subjectOf(std::move(config), options, std::move(inputs))),
      deadline(options.timeout ? std::optional(Clock::now() + std::chrono::duration_cast<Duration>(*options.timeout))
                               : std::nullopt),
      limits(deadline, SIZE_MAX, wasInterrupted),
      pool(subject, limits) {
  subject.programs = findControlPlanePrograms(limits);
}

std::optional<LimitReached> TestSession::supervise(const std::function<std::string()>& status,
                                                   const std::function<void()>& work) const {
  try {
    options.supervise(status, work);
    return std::nullopt;
  } catch (const LimitReached& reached) {
    return reached;
  }
}

TestResult TestSession::emptyResult(std::optional<int> fixedPort) const {
  const TestConfig& config = subject.config;
  TestResult test{.subject = {{}, Sources(Source(config.title, ""))},
                  .outcome = {.budgets = config.budgets,
                              .release = pool.size() == 0 ? 0 : pool.anyWorker().release(),
                              .runs = pool.runs()}};
  test.subject.agents = {{"user", false}};
  for (const OperatorConfig& each : config.operators) test.subject.agents.push_back({each.name, true});
  if (fixedPort && options.workers > 1) {
    test.notes.push_back(fmt::format(
        "Runs went one at a time, as the operator listens on port {}. Turn that off, or pass it {{port}}, as in "
        "--health-probe-bind-address=127.0.0.1:{{port}}.",
        *fixedPort));
  }
  return test;
}

std::string reasonOf(const LimitReached& limit) {
  return limit.kind == LimitReached::Kind::Interrupt ? "the test was interrupted" : "the time limit was reached";
}

}  // namespace probate::harness
