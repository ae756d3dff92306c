#include "check/exhaustive/expander_pool.h"

#include <algorithm>

namespace probate {
namespace {

/// One thread stores the states, and it cannot keep up with more helpers than this.
constexpr int mostThreads = 4;
constexpr std::size_t slotsForEach = 8;

}  // namespace

ExpanderPool::ExpanderPool(const System& system, LabelTable& labels, int threads, MemoryAccount& memory)
    : system_(system),
      labels_(labels),
      memory_(memory),
      threads_(std::min(threads, mostThreads)),
      own_(system, labels),
      slots_(threads_ == 1 ? 1 : slotsForEach * threads_) {}

void ExpanderPool::expandNext(Expander& expander, std::unique_lock<std::mutex>& lock) {
  Lot& slot = slots_[claimed_++ % slots_.size()];
  lock.unlock();
  try {
    expander.expand(slot.batch);
  } catch (...) {
    slot.failure = std::current_exception();
  }
  lock.lock();
  slot.expanded = true;
  changed_.notify_all();
}

void ExpanderPool::help(const std::stop_token& stop, Expander& expander) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return claimed_ < filled_; })) expandNext(expander, lock);
}

void ExpanderPool::run(std::size_t count, const std::function<void(std::size_t, Batch&)>& fill,
                       const std::function<void(std::size_t, const Batch&)>& merge) {
  // A small search is over before helpers would be of use.
  while (count > slotsForEach && std::ssize(helpers_) + 1 < threads_) {
    memory_.charge(Expander::mostBytes());
    Expander& expander = helpersOwn_.emplace_back(system_, labels_);
    helpers_.emplace_back([this, &expander](const std::stop_token& stop) { help(stop, expander); });
  }
  const std::size_t first = filled_;
  for (std::size_t index = 0; index < count; ++index) {
    while (filled_ - first < std::min(count, index + slots_.size())) {
      Lot& empty = slots_[filled_ % slots_.size()];
      fill(filled_ - first, empty.batch);
      const std::lock_guard lock(mutex_);
      empty.expanded = false;
      ++filled_;
      changed_.notify_all();
    }
    Lot& slot = slots_[(first + index) % slots_.size()];
    {
      std::unique_lock lock(mutex_);
      while (!slot.expanded && claimed_ < filled_) expandNext(own_, lock);
      changed_.wait(lock, [&] { return slot.expanded; });
    }
    if (slot.failure) std::rethrow_exception(slot.failure);
    merge(index, slot.batch);
  }
}

}  // namespace probate
