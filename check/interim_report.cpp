#include "check/interim_report.h"

#include "check/check_variant.h"
#include "reports/results/compare_engines.h"

namespace probate {

void leaveUnchecked(VariantResult& planned, const LimitReached& limit, const Limits& limits, const std::string& when) {
  for (Result& result : planned.results) {
    if (result.verdict != Verdict::Unknown || !result.reason.empty()) continue;
    result.reason = causeOf(limit, limits) + when;
    planned.limit = limit;
  }
}

void InterimReport::begin(const CheckRequest& request, const std::vector<ModelResult>& plans, std::size_t memoryBytes) {
  const std::lock_guard lock(mutex_);
  for (const Engine engine : request.engines())
    parts_.push_back({.engine = engine, .request = request, .models = plans});
  memoryBytes_ = memoryBytes;
}

void InterimReport::note(Engine engine, std::size_t model, std::size_t variant, const VariantResult& outcome) {
  const std::lock_guard lock(mutex_);
  for (Report& part : parts_) {
    if (part.engine == engine) part.models[model].variants[variant] = outcome;
  }
}

std::optional<Report> InterimReport::stoppedBy(const LimitReached& limit) const {
  const std::lock_guard lock(mutex_);
  if (parts_.empty()) return std::nullopt;
  const Limits limits(std::nullopt, memoryBytes_, nullptr);
  std::vector<Report> parts = parts_;
  for (Report& part : parts) {
    for (ModelResult& checked : part.models) {
      for (VariantResult& outcome : checked.variants) leaveUnchecked(outcome, limit, limits, "");
    }
  }
  return compareEngines(std::move(parts));
}

}  // namespace probate
