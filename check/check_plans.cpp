#include "check/check_plans.h"

#include "base/parallel.h"
#include "check/check_variant.h"
#include "check/interim_report.h"
#include "reports/results/vacuity_warnings.h"

namespace probate {
namespace {

/// Unknown verdicts, and then needs that a limit cut short.
std::pair<int, int> openResults(const VariantResult& outcome) {
  std::pair<int, int> open;
  for (const Result& result : outcome.results) {
    open.first += result.verdict == Verdict::Unknown ? 1 : 0;
    open.second += result.needsAreMinimal ? 0 : 1;
  }
  return open;
}

struct Job {
  const Model& model;
  const ModelResult& plan;
  VariantResult& outcome;
  std::function<void()> announce;
  std::exception_ptr failure;

  /// How long its last try was allowed, if that was less than all the time that was left and has run out.
  std::optional<Limits::Clock::duration> spentShare;

  /// It gets one of so many shares of the time that is left, or twice what was too little before.
  void run(const SearchMethod& method, Limits& whole, double shares = 1) {
    std::optional<Limits::Clock::time_point> deadline;
    const Limits::Clock::time_point start = Limits::Clock::now();
    if (whole.deadline() && shares > 1) {
      const auto share = std::chrono::duration_cast<Limits::Clock::duration>((*whole.deadline() - start) / shares);
      deadline = start + std::max(share, 2 * spentShare.value_or(Limits::Clock::duration()));
    }
    Limits limits(whole, deadline);
    runWithin(method, limits);
    const Limits::Clock::time_point end = Limits::Clock::now();
    const bool isCut =
        deadline && end >= *deadline && end < *whole.deadline() && openResults(outcome) > std::pair(0, 0);
    spentShare = isCut ? std::optional(*deadline - start) : std::nullopt;
  }

  /// Keeps the outcome that decides more.
  void runAgain(const SearchMethod& method, Limits& whole, double shares = 1) {
    const VariantResult earlier = outcome;
    run(method, whole, shares);
    if (openResults(outcome) > openResults(earlier) ||
        (outcome.limit && outcome.states < earlier.states && openResults(outcome) == openResults(earlier)))
      outcome = earlier;
    announce();
  }

  void runWithin(const SearchMethod& method, Limits& limits) {
    try {
      // Even finding that there is no time takes a while, and there can be thousands of variants.
      limits.poll();
      outcome = checkVariant(model, outcome.variant, plan.properties, method, limits);
    } catch (const LimitReached& limit) {
      leaveUnchecked(outcome, limit, limits, " before it began");
    } catch (...) {
      failure = std::current_exception();
      limits.abandon();
    }
  }

  [[nodiscard]] bool mayFitAlone() const {
    return outcome.limit ? outcome.limit->crowded : openResults(outcome).second > 0;
  }
};

std::vector<Job*> jobsWithSpentShares(std::vector<Job>& jobs) {
  std::vector<Job*> cut;
  for (Job& job : jobs) {
    if (job.spentShare && !job.failure) cut.push_back(&job);
  }
  return cut;
}

}  // namespace

void checkPlans(const std::vector<Model>& models, std::vector<ModelResult>& plans, const SearchMethod& method,
                Limits& limits, int threads, std::atomic<std::size_t>& done, const OnOutcome& onOutcome) {
  std::vector<Job> jobs;
  for (std::size_t model = 0; model < plans.size(); ++model) {
    for (std::size_t variant = 0; variant < plans[model].variants.size(); ++variant) {
      VariantResult& outcome = plans[model].variants[variant];
      jobs.push_back({models[model], plans[model], outcome, [&onOutcome, &outcome, model, variant] {
                        if (onOutcome) onOutcome(model, variant, outcome);
                      }});
    }
  }
  const auto sharesAt = [threads](std::size_t index, std::size_t count) {
    return static_cast<double>(count - index) / threads;
  };
  parallelFor(jobs.size(), threads, [&](std::size_t index) {
    jobs[index].run(method, limits, sharesAt(index, jobs.size()));
    jobs[index].announce();
    ++done;
  });
  // What the quick variants have left over goes to those whose share was too short.
  for (std::vector<Job*> cut; !(cut = jobsWithSpentShares(jobs)).empty();) {
    parallelFor(cut.size(), threads,
                [&](std::size_t index) { cut[index]->runAgain(method, limits, sharesAt(index, cut.size())); });
  }
  for (Job& job : jobs) {
    if (threads > 1 && jobs.size() > 1 && job.mayFitAlone()) job.runAgain(method, limits);
    if (job.failure) std::rethrow_exception(job.failure);
  }
  for (ModelResult& plan : plans) plan.warnings = vacuityWarnings(plan);
}

}  // namespace probate
