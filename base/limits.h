#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>
#include <optional>

namespace probate {

struct LimitReached : std::exception {
  enum class Kind { Deadline, Memory, Interrupt, Solver };

  explicit LimitReached(Kind which, bool shared = false) : kind(which), crowded(shared) {}

  Kind kind;
  /// Other searches held much of the memory, so this one may fit if it runs alone.
  bool crowded;
};

/// What stops a check, shared by all its threads. It also counts their work, for the progress line.
class Limits {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  Limits() = default;
  Limits(std::optional<Clock::time_point> deadline, std::size_t memoryBytes, std::function<bool()> interrupted)
      : deadline_(deadline), memoryBytes_(memoryBytes), interrupted_(std::move(interrupted)) {}
  /// For a part of the work. It shares the whole's memory and stops with it, but also at its own deadline, and as if at
  /// a deadline once it has done `mostWork`.
  Limits(Limits& whole, std::optional<Clock::time_point> deadline, std::size_t mostWork = unlimited)
      : whole_(&whole), deadline_(deadline), memoryBytes_(whole.memoryBytes_), mostWork_(mostWork) {}

  /// Throws LimitReached if the time is up or the user has interrupted.
  void poll(std::size_t workDone = 0);
  /// For work that only finishes what is under way, such as replaying a run that has been found. It throws only once
  /// such work has gone on for half a second beyond a limit.
  void pollWithGrace();
  /// Throws LimitReached unless this much, which no account covers, fits beside the rest.
  void requireRoomFor(std::size_t bytes) const;
  /// Makes every later poll throw, once the results are of no more use.
  void abandon() { root().abandoned_ = true; }

  [[nodiscard]] std::optional<Clock::time_point> deadline() const { return deadline_; }
  [[nodiscard]] std::size_t work() const { return work_; }
  [[nodiscard]] std::size_t memoryBytes() const { return memoryBytes_; }

 private:
  friend class MemoryAccount;

  Limits& root() { return whole_ == nullptr ? *this : whole_->root(); }

  Limits* whole_ = nullptr;
  std::optional<Clock::time_point> deadline_;
  std::size_t memoryBytes_ = unlimited;
  std::size_t mostWork_ = unlimited;
  std::function<bool()> interrupted_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<Clock::time_point> endOfGrace_ = Clock::time_point::max();
  std::atomic<std::size_t> memoryInUse_ = 0;
  std::atomic<std::size_t> work_ = 0;
};

/// One search's share of the memory limit. It is charged before it allocates.
class MemoryAccount {
 public:
  explicit MemoryAccount(Limits& limits) : limits_(limits.root()) {}
  ~MemoryAccount() { refund(held_); }
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;

  /// Throws LimitReached.
  void charge(std::size_t bytes);
  void refund(std::size_t bytes);

 private:
  Limits& limits_;
  std::atomic<std::size_t> held_ = 0;
};

}  // namespace probate
