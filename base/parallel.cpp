#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace probate {

void parallelFor(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work,
                 const std::function<void()>& cancel) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> hasFailed = false;
  std::exception_ptr failure;
  const auto takeIndices = [&] {
    try {
      for (std::size_t index = next++; index < count && !hasFailed; index = next++) work(index);
    } catch (...) {
      if (hasFailed.exchange(true)) return;
      failure = std::current_exception();
      if (cancel) cancel();
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(threads, count)) helpers.emplace_back(takeIndices);
    takeIndices();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace probate
