#include "base/limits.h"

namespace probate {

void Limits::poll(std::size_t workDone) {
  work_ += workDone;
  if (abandoned_ || (interrupted_ && interrupted_())) throw LimitReached(LimitReached::Kind::Interrupt);
  if (deadline_ && Clock::now() >= *deadline_) throw LimitReached(LimitReached::Kind::Deadline);
}

void Limits::pollWithGrace() {
  constexpr std::chrono::milliseconds grace(500);
  try {
    poll();
  } catch (const LimitReached&) {
    Clock::time_point end = Clock::time_point::max();
    if (!endOfGrace_.compare_exchange_strong(end, Clock::now() + grace) && Clock::now() >= end) throw;
  }
}

void Limits::requireRoomFor(std::size_t bytes) const {
  if (memoryInUse_ + bytes > memoryBytes_) throw LimitReached(LimitReached::Kind::Memory, true);
}

void MemoryAccount::charge(std::size_t bytes) {
  const std::size_t inUse = limits_.memoryInUse_ += bytes;
  if (inUse > limits_.memoryBytes_) {
    limits_.memoryInUse_ -= bytes;
    throw LimitReached(LimitReached::Kind::Memory, held_ + bytes <= limits_.memoryBytes_);
  }
  held_ += bytes;
}

void MemoryAccount::refund(std::size_t bytes) {
  held_ -= bytes;
  limits_.memoryInUse_ -= bytes;
}

}  // namespace probate
