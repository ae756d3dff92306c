#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "base/limits.h"
#include "cli/commands.h"

namespace probate {

struct LimitArguments {
  std::optional<double> timeoutSeconds;
  std::optional<std::size_t> memoryMebibytes;
};

/// `--timeout` and `--memory`, which it returns. The help texts suit a command that has no partial result.
std::pair<CLI::Option*, CLI::Option*> addLimits(CLI::App& command, LimitArguments& limits);

/// Ends the process at a limit, or at a deferred interrupt, for as long as it lives. That covers what cannot poll: a
/// read from a pipe, a call into Z3, or memory that no account knows of. It must be made before any other thread.
class Watchdog {
 public:
  using LastResort = std::function<ExitStatus(const LimitReached&)>;

  explicit Watchdog(const LimitArguments& limits);

  [[nodiscard]] std::optional<std::chrono::duration<double>> timeLeft() const;

  /// From now on the work minds the limits itself, so it is given some slack. If it overruns that too, `lastResort` is
  /// called from another thread, and the process ends with its status.
  void giveSlack(LastResort lastResort);

 private:
  void watch(const std::stop_token& stop);
  std::optional<LimitReached::Kind> overrun();

  LimitArguments limits_;
  Limits::Clock::time_point start_ = Limits::Clock::now();
  std::size_t residentAtStart_;
  std::optional<Limits::Clock::time_point> askedToStop_;
  std::mutex mutex_;
  LastResort lastResort_;
  std::jthread thread_;
};

}  // namespace probate
