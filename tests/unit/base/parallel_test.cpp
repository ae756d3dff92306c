#include "base/parallel.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <latch>
#include <stdexcept>
#include <vector>

namespace probate::test {
namespace {

TEST(ParallelFor, CallsEachIndexOnce) {
  for (const std::size_t threads : {1, 3, 200}) {
    std::vector<int> calls(100);
    parallelFor(calls.size(), threads, [&](std::size_t index) { ++calls[index]; });
    EXPECT_THAT(calls, testing::Each(1));
  }
}

TEST(ParallelFor, CancelsWhatIsUnderWayAndThrowsTheFirstFailure) {
  std::latch begun(1);
  std::latch cancelled(1);
  std::vector<int> calls(4);
  const auto work = [&](std::size_t index) {
    ++calls[index];
    if (index == 0) {
      begun.wait();
      throw std::invalid_argument("the cause");
    }
    begun.count_down();
    cancelled.wait();
    throw std::runtime_error("cancelled");
  };
  EXPECT_THROW(parallelFor(calls.size(), 2, work, [&] { cancelled.count_down(); }), std::invalid_argument);
  EXPECT_THAT(calls, testing::ElementsAre(1, 1, 0, 0));
}

}  // namespace
}  // namespace probate::test
