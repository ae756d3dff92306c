#pragma once

// The whole of `probate check`, as one call.

#include <chrono>
#include <functional>
#include <limits>

#include "reports/results/results.h"

namespace probate {

class InterimReport;

struct CheckConfig {
  /// What is checked. The rest says only how, and changes no result unless a limit is reached.
  CheckRequest request;
  int threads = 1;
  std::optional<std::chrono::duration<double>> timeout;
  std::size_t memoryBytes = std::numeric_limits<std::size_t>::max();
  bool reduce = true;

  /// Polled from every thread. Once it is true, the check ends and reports what is decided.
  std::function<bool()> isInterrupted;
  /// Called when the models are known to be valid, before the long work starts.
  std::function<void(const std::vector<ModelResult>& plans)> onPlanned;
  /// If given, it is kept up to date from then on.
  InterimReport* interim = nullptr;
  /// Called to do each long piece of `work`. Until that returns, any thread may ask for its `status`.
  std::function<void(const std::function<std::string()>& status, const std::function<void()>& work)> supervise =
      [](const auto& /*status*/, const auto& work) { work(); };
};

/// Compiles and checks models. Imports are read from the folder that each one's path names. Throws InputError, and
/// LimitReached if a shard is stopped before it knows which variants are its own.
Report check(const std::vector<Source>& sources, const CheckConfig& config = {});

inline Report check(const Source& source, const CheckConfig& config = {}) { return check(std::vector{source}, config); }

}  // namespace probate
