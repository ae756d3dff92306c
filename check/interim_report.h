#pragma once

#include <mutex>
#include <optional>

#include "reports/results/results.h"

namespace probate {

/// Gives a planned variant's unknown verdicts their reason: "stopped by the time limit (--timeout)" and `when`.
void leaveUnchecked(VariantResult& planned, const LimitReached& limit, const Limits& limits, const std::string& when);

/// A copy of what a check has decided so far, for another thread to report if the check itself cannot stop.
class InterimReport {
 public:
  void begin(const CheckRequest& request, const std::vector<ModelResult>& plans, std::size_t memoryBytes);
  void note(Engine engine, std::size_t model, std::size_t variant, const VariantResult& outcome);

  /// Nothing until it has begun.
  std::optional<Report> stoppedBy(const LimitReached& limit) const;

 private:
  mutable std::mutex mutex_;
  /// One for each engine.
  std::vector<Report> parts_;
  std::size_t memoryBytes_ = 0;
};

}  // namespace probate
