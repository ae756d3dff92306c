#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <thread>

#include "base/limits.h"
#include "check/exhaustive/expander.h"

namespace probate {

/// Expands batches on several threads, and hands them back in order. So no result depends on how many there are.
/// It is not a `parallelFor`, because merging overlaps expansion, and each thread keeps its stepper between levels.
class ExpanderPool {
 public:
  ExpanderPool(const System& system, LabelTable& labels, int threads, MemoryAccount& memory);

  /// Calls `fill` and then `merge` on this thread for each of `count` batches, with the expansion in between.
  void run(std::size_t count, const std::function<void(std::size_t, Batch&)>& fill,
           const std::function<void(std::size_t, const Batch&)>& merge);

 private:
  struct Lot {
    Batch batch;
    bool expanded = false;
    std::exception_ptr failure;
  };

  void help(const std::stop_token& stop, Expander& expander);
  /// Takes the next batch that nobody has. The lock is held before and after.
  void expandNext(Expander& expander, std::unique_lock<std::mutex>& lock);

  const System& system_;
  LabelTable& labels_;
  MemoryAccount& memory_;
  int threads_;
  Expander own_;
  /// A ring. Batches are counted from the start of the search.
  std::vector<Lot> slots_;
  std::size_t filled_ = 0;
  std::size_t claimed_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Expander> helpersOwn_;
  std::vector<std::jthread> helpers_;
};

}  // namespace probate
