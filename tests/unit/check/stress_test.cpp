#include "check/stress.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "reports/formats/writers.h"
#include "reports/wording/phrases.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

/// Each failed call and each restart leaves a mark.
constexpr const char* faultCounter = R"(
  faults { lag: 0, restarts: 0, errors: 0 }
  kind App
  object app: App "ns/app"
  var failures: int(0..4)
  var starts: int(0..4)
  controller c for App {
    var started: bool
    reconcile(req) {
      if !started && starts < 3 { starts = starts + 1 }
      started = true
      _, err := getLive(req)
      if err != nil && failures < 3 { failures = failures + 1 }
      return err
    }
  }
  always "few-failures": failures < 3
  always "not-both": failures < 1 || starts < 2
  always "never-starts": starts == 0)";

Report stressed(const Checked& checked, const SearchMethod& method = exhaustive(), int threads = 1) {
  Report report = checked.report();
  Limits limits;
  stress({checked.model()}, report.models, method, limits, threads);
  return report;
}

std::string fateOf(const Report& report, const std::string& property) {
  const VariantResult& variant = report.models[0].variants[0];
  return stressText(variant, variant.stress.at(property));
}

TEST(Stress, NamesTheFirstBudgetThatBreaksAProperty) {
  const Checked checked(faultCounter);
  const Report report = stressed(checked);
  EXPECT_EQ(fateOf(report, "few-failures"),
            "holds up to 3 events of cache lag, 3 restarts, 2 API errors, 3 resyncs, 3 rewinds, 3 races, 3 relists, 3 "
            "late writes, 3 "
            "collector delays, 3 shuffled lists; breaks at 3 API errors");
  EXPECT_EQ(fateOf(report, "assertions"),
            "holds up to 3 events of cache lag, 3 restarts, 3 API errors, 3 resyncs, 3 rewinds, 3 races, 3 relists, 3 "
            "late writes, 3 "
            "collector delays, 3 shuffled lists");
  EXPECT_FALSE(report.models[0].variants[0].stress.contains("never-starts"));
  EXPECT_EQ(jsonReport(stressed(checked, exhaustive(), 3)), jsonReport(report));
}

TEST(Stress, ClaimsOnlyBudgetsThatHoldTogether) {
  const Checked checked(faultCounter);
  const Report report = stressed(checked);
  EXPECT_EQ(fateOf(report, "not-both"),
            "holds up to 3 events of cache lag, 3 restarts, 3 resyncs, 3 rewinds, 3 races, 3 relists, 3 late writes, 3 "
            "collector "
            "delays, 3 shuffled lists; breaks at 1 API error together with 1 restart");
  const VariantResult& variant = report.models[0].variants[0];
  const auto verdictUnder = [&](const Budgets& budgets, const std::string& property) {
    const Selection selection{withBudgets(variant, budgets).overrides(), {property}};
    return Checked(faultCounter, selection, exhaustive(false)).result(property).verdict;
  };
  for (const auto& [property, fate] : variant.stress) {
    EXPECT_EQ(verdictUnder(fate.proved, property), Verdict::Holds) << property;
    for (const Breach& breach : fate.breaches) EXPECT_EQ(verdictUnder(breach.budgets, property), Verdict::Violated);
  }
}

TEST(Stress, ClaimsNothingThatALimitOrASkipLeftOpen) {
  const Checked checked(faultCounter);
  Report report = checked.report();
  Limits expired(Limits::Clock::now(), SIZE_MAX, nullptr);
  stress({checked.model()}, report.models, exhaustive(), expired, 1);
  EXPECT_THAT(
      fateOf(report, "few-failures"),
      testing::StartsWith("holds up to 0 events of cache lag; undecided beyond that: stopped by the time limit"));
  EXPECT_THAT(fateOf(stressed(checked, randomly({1, 5})), "assertions"),
              // The model has no step that is one of these faults, so they need no search.
              testing::StartsWith("holds up to 0 events of cache lag, 3 races, 3 relists, 3 late writes, 3 collector "
                                  "delays, 3 shuffled lists; undecided"));
  const Checked skipping(std::string(faultCounter) + "\nskip if lag > 1");
  EXPECT_THAT(fateOf(stressed(skipping), "assertions"),
              testing::AllOf(testing::StartsWith("holds up to 1 event of cache lag, 3 restarts"),
                             HasSubstr("undecided beyond that: the model skips it")));
}

TEST(Stress, AProofNamesWhatItsBudgetsDoNotReach) {
  Scratch scratch;
  const std::string model = scratch.write("m.probate", R"(
    option slow: 0, 1
    faults { lag: 1, lag Secret: 0, lag ConfigMap: slow }
    object key: Secret "ns/key"
    controller helper for Secret {
      reliable
      reconcile(req) {}
    })");
  const std::string exempt =
      "(caches of ConfigMap are at most 1 event behind; caches of Secret are never stale; no stale cache or fault for "
      "helper)";
  const auto unwrapped = [](const std::string& text) { return std::regex_replace(text, std::regex("\n +"), " "); };
  const auto reportIn = [&](const char* format) {
    return unwrapped(runProbate({"check", model, "--set", "slow=1", "--stress", "--format", format}).out);
  };
  for (const char* format : {"text", "junit", "markdown", "html"}) EXPECT_THAT(reportIn(format), HasSubstr(exempt));
  EXPECT_THAT(reportIn("json"), testing::AllOf(HasSubstr("3 shuffled lists " + exempt), HasSubstr("\"lagByKind\"")));
  EXPECT_THAT(unwrapped(runProbate({"check", model}).out),
              HasSubstr("ConfigMap are at most 0 to 1 event behind, by variant"));
}

TEST(StressSlow, ABreachIsToldAndSavedButFailsNothing) {
  Scratch scratch;
  const Finished finished = runProbate({"check", "examples/quickstart.probate", "--set", "design=finalizer-only",
                                        "--set", "lag=0", "--stress", "--save", scratch.path("traces")});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out,
              testing::AllOf(HasSubstr("no-owned-secret-survives breaks at 1 event of cache lag"), HasSubstr("STALE")));
  const std::string trace = scratch.path("traces/quickstart.finalizer-only.no-owned-secret-survives.lag-1.json");
  EXPECT_EQ(runProbate({"replay", "examples/quickstart.probate", trace}).status, 0);
}

}  // namespace
}  // namespace probate::test
