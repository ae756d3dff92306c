#include "counterexamples/shrinking/shrinker.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

namespace probate::test {
namespace {

using Numbers = std::vector<int>;
using testing::ElementsAre;

/// `fails` is told how often that case has been run, this time included.
class CountedReruns : public Reruns<Numbers> {
 public:
  CountedReruns(bool isRepeatable, std::function<bool(const Numbers&, int)> fails)
      : isRepeatable_(isRepeatable), fails_(std::move(fails)) {}

  std::vector<Numbers> run(const std::vector<Numbers>& candidates, const Numbers& /*best*/) override {
    std::vector<Numbers> failures;
    for (const Numbers& candidate : candidates) {
      ++effort_;
      if (fails_(candidate, ++runs_[candidate])) failures.push_back(candidate);
    }
    return failures;
  }
  [[nodiscard]] bool isSmaller(const Numbers& a, const Numbers& b) const override { return a.size() < b.size(); }
  [[nodiscard]] bool isRepeatable() const override { return isRepeatable_; }
  [[nodiscard]] std::size_t effort() const override { return effort_; }

 private:
  bool isRepeatable_;
  std::function<bool(const Numbers&, int)> fails_;
  std::map<Numbers, int> runs_;
  std::size_t effort_ = 0;
};

bool hasThreeAndFive(const Numbers& numbers) {
  return std::count(numbers.begin(), numbers.end(), 3) > 0 && std::count(numbers.begin(), numbers.end(), 5) > 0;
}

Numbers shrunkBy(CountedReruns& reruns, std::size_t mostEffort = 1000) {
  Shrinker<Numbers> shrinker(reruns, {1, 2, 3, 4, 5, 6}, mostEffort);
  shrinker.descend([](const Numbers& best) {
    std::vector<Numbers> candidates(best.size(), best);
    for (std::size_t i = 0; i < best.size(); ++i)
      candidates[i].erase(candidates[i].begin() + static_cast<std::ptrdiff_t>(i));
    return candidates;
  });
  return shrinker.best();
}

TEST(Shrinker, RunsARepeatableCaseOnce) {
  CountedReruns reruns(true, [](const Numbers& numbers, int) { return hasThreeAndFive(numbers); });
  EXPECT_THAT(shrunkBy(reruns), ElementsAre(3, 5));
  EXPECT_EQ(reruns.effort(), 6 + 5 + 4 + 3 + 2);
}

TEST(Shrinker, DoesNotKeepAFailureThatNeverRecurs) {
  CountedReruns reruns(false, [](const Numbers& numbers, int runs) { return hasThreeAndFive(numbers) || runs == 1; });
  EXPECT_THAT(shrunkBy(reruns), ElementsAre(3, 5));
}

TEST(Shrinker, DoesNotGiveUpAtOnePassByChance) {
  CountedReruns reruns(false, [](const Numbers& numbers, int runs) { return hasThreeAndFive(numbers) && runs > 1; });
  EXPECT_THAT(shrunkBy(reruns), ElementsAre(3, 5));
}

TEST(Shrinker, BeginsNoRunOnceItsEffortIsSpent) {
  CountedReruns reruns(true, [](const Numbers& numbers, int) { return hasThreeAndFive(numbers); });
  EXPECT_THAT(shrunkBy(reruns, 7), ElementsAre(3, 4, 5, 6));
  EXPECT_EQ(reruns.effort(), 6 + 5);
}

}  // namespace
}  // namespace probate::test
