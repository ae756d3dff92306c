#include "cli/watchdog.h"

#include <condition_variable>
#include <cstdlib>

#include "base/signals.h"
#include "base/streams.h"
#include "cli/failures.h"
#include "cli/machine.h"
#include "cli/options.h"

namespace probate {

std::pair<CLI::Option*, CLI::Option*> addLimits(CLI::App& command, LimitArguments& limits) {
  return {addNumber(command, "--timeout", limits.timeoutSeconds, 0.001, 1e8, "Give up after this long, with status 3")
              ->type_name("SECONDS"),
          addNumber<std::size_t>(command, "--memory", limits.memoryMebibytes, 1, 1'000'000'000,
                                 "Give up beyond this much memory, with status 3")
              ->type_name("MIB")};
}

Watchdog::Watchdog(const LimitArguments& limits) : limits_(limits), residentAtStart_(residentBytes()) {
  if (limits.timeoutSeconds) setAlarm(std::chrono::duration<double>(*limits.timeoutSeconds));
  if (limits.timeoutSeconds || limits.memoryMebibytes)
    thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

std::optional<std::chrono::duration<double>> Watchdog::timeLeft() const {
  if (!limits_.timeoutSeconds) return std::nullopt;
  return std::chrono::duration<double>(*limits_.timeoutSeconds) - (Limits::Clock::now() - start_);
}

void Watchdog::giveSlack(LastResort lastResort) {
  const std::lock_guard lock(mutex_);
  lastResort_ = std::move(lastResort);
}

std::optional<LimitReached::Kind> Watchdog::overrun() {
  constexpr std::chrono::seconds slackTime(2);
  constexpr std::size_t slackMebibytes = 128;
  if (const std::optional<std::size_t> limit = limits_.memoryMebibytes) {
    const std::size_t most = lastResort_ ? *limit + *limit / 2 + slackMebibytes : *limit;
    if (residentBytes() > residentAtStart_ + (most << 20U)) return LimitReached::Kind::Memory;
  }
  if (!isAskedToStop()) return std::nullopt;
  if (!askedToStop_) askedToStop_ = Limits::Clock::now();
  if (lastResort_ && Limits::Clock::now() < *askedToStop_ + slackTime) return std::nullopt;
  return wasInterrupted() ? LimitReached::Kind::Interrupt : LimitReached::Kind::Deadline;
}

void Watchdog::watch(const std::stop_token& stop) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(20), [&] { return stop.stop_requested(); })) {
    const std::optional<LimitReached::Kind> kind = overrun();
    if (!kind) continue;
    const ExitStatus status = reportingFailure([&] {
      if (!lastResort_) throw LimitReached(*kind);
      return lastResort_(LimitReached(*kind));
    });
    // Other threads are still at work, so no destructor may run.
    std::_Exit(static_cast<int>(status));
  }
}

}  // namespace probate
