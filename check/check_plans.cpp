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

  void run(const SearchMethod& method, Limits& limits) {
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
  parallelFor(jobs.size(), threads, [&](std::size_t index) {
    jobs[index].run(method, limits);
    jobs[index].announce();
    ++done;
  });
  for (Job& job : jobs) {
    if (threads > 1 && jobs.size() > 1 && job.mayFitAlone()) {
      const VariantResult crowded = job.outcome;
      job.run(method, limits);
      if (openResults(job.outcome) >= openResults(crowded)) job.outcome = crowded;
      job.announce();
    }
    if (job.failure) std::rethrow_exception(job.failure);
  }
  for (ModelResult& plan : plans) plan.warnings = vacuityWarnings(plan);
}

}  // namespace probate
