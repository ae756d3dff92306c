#include "base/limits.h"

namespace probate {

void Limits::poll(std::size_t workDone) {
  work_ += workDone;
  if (whole_ != nullptr) whole_->poll(workDone);
  if (abandoned_ || (interrupted_ && interrupted_())) throw LimitReached(LimitReached::Kind::Interrupt);
  if (work_ > mostWork_ || (deadline_ && Clock::now() >= *deadline_)) throw LimitReached(LimitReached::Kind::Deadline);
}

void Limits::pollWithGrace() {
  constexpr std::chrono::milliseconds grace(500);
  // A part that is out of work or time may finish what it has begun, for as long as the whole goes on.
  if (whole_ != nullptr) return whole_->pollWithGrace();
  try {
    poll();
  } catch (const LimitReached&) {
    Clock::time_point end = Clock::time_point::max();
    if (!endOfGrace_.compare_exchange_strong(end, Clock::now() + grace) && Clock::now() >= end) throw;
  }
}

void Limits::requireRoomFor(std::size_t bytes) const {
  if (whole_ != nullptr) return whole_->requireRoomFor(bytes);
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
