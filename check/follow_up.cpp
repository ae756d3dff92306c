#include "check/follow_up.h"

#include "base/parallel.h"
#include "check/blind_spot_search.h"
#include "check/caveats.h"

namespace probate {
namespace {

bool isProof(const Result& result) { return result.verdict == Verdict::Holds && !result.isPossible; }

/// One brief search of one variant: for the caveats of a fault, or else for blind spots.
struct FollowUpJob {
  std::size_t model = 0;
  std::size_t variant = 0;
  std::optional<Fault> fault;
  std::optional<std::set<std::string>> broken;
  std::vector<BlindSpotFound> blindSpots;
};

/// The first engine's outcome, with each property that any engine has proved.
VariantResult joinedOutcome(const std::vector<Report>& parts, const FollowUpJob& job) {
  VariantResult joined = parts[0].models[job.model].variants[job.variant];
  for (const Report& part : parts) {
    const VariantResult& own = part.models[job.model].variants[job.variant];
    joined.isCutShort = joined.isCutShort || own.isCutShort;
    for (std::size_t i = 0; i < own.results.size(); ++i) {
      if (isProof(own.results[i])) joined.results[i].verdict = Verdict::Holds;
    }
  }
  return joined;
}

void run(FollowUpJob& job, const Model& model, const VariantResult& outcome, Limits& limits) {
  std::vector<std::string> proved;
  bool isReassuring = false;
  for (const Result& result : outcome.results) {
    if (isProof(result)) proved.push_back(result.property);
    isReassuring = isReassuring || result.verdict == Verdict::Holds || result.verdict == Verdict::NotFound;
  }
  if (job.fault && !proved.empty()) job.broken = brokenBy(*job.fault, model, outcome, proved, limits);
  if (!job.fault && isReassuring) job.blindSpots = findBlindSpots(model, outcome, limits);
}

void record(FollowUpJob& job, std::vector<Report>& parts) {
  if (!job.fault) parts[0].models[job.model].variants[job.variant].blindSpots = std::move(job.blindSpots);
  if (!job.broken) return;
  for (Report& part : parts) {
    for (Result& result : part.models[job.model].variants[job.variant].results) {
      if (!isProof(result)) continue;
      result.triedBriefly.push_back(*job.fault);
      if (job.broken->contains(result.property)) result.caveats.push_back(*job.fault);
    }
  }
}

}  // namespace

void followUp(const std::vector<Model>& models, std::vector<Report>& parts, Limits& limits, int threads) {
  std::vector<FollowUpJob> jobs;
  for (std::size_t model = 0; model < models.size(); ++model) {
    const std::vector<VariantResult>& variants = parts[0].models[model].variants;
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
      jobs.push_back({model, variant});
      if (!parts[0].request.caveats) continue;
      for (const Fault fault : undecidedBudgets(models[model], variants[variant].variant))
        jobs.push_back({model, variant, fault});
    }
  }
  parallelFor(jobs.size(), threads, [&](std::size_t index) {
    FollowUpJob& job = jobs[index];
    try {
      limits.poll();
      run(job, models[job.model], joinedOutcome(parts, job), limits);
    } catch (const LimitReached&) {
      return;  // The results then do not list this fault as tried.
    }
  });
  for (FollowUpJob& job : jobs) record(job, parts);
}

}  // namespace probate
