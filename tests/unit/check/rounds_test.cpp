// Searches that grow large.

#include "check/rounds.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/check.h"
#include "reports/wording/large_searches.h"
#include "tests/support/checking.h"
#include "tests/support/generated_loops.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

/// Every model seems large to it.
SearchMethod impatient(bool callsIn) {
  return {[callsIn](const Query& query, Limits& limits) {
            if (!query.abstraction) return exhaustive().explore(query, limits);
            return searchInRounds(query, {.callsIn = callsIn, .firstStates = 8}, limits);
          },
          true, true};
}

TEST(RoundsProperty, ChangeNoVerdictOrNeed) {
  int inSets = 0;
  int byRandomRuns = 0;
  const auto compare = [&](const std::string& text, const Pick& pick) {
    const bool callsIn = pick(2) == 1;
    const Checked ours(text, {}, impatient(callsIn));
    const Checked plain(text, {}, exhaustive(false));
    for (const Result& result : ours.variants()[0].results) {
      const Result& theirs = plain.result(result.property);
      require(result.verdict == theirs.verdict, result.property + " has another verdict");
      require(callsIn || !result.decidedBy, "an engine was called in");
      require(result.needs == theirs.needs, result.property + " has other needs");
      require(callsIn || !result.counterexample || result.counterexample->faults == theirs.counterexample->faults,
              result.property + " takes other faults");
      byRandomRuns += result.decidedBy == Engine::Random ? 1 : 0;
    }
    inSets += ours.variants()[0].statesInSets > 0 ? 1 : 0;
  };
  forAllModels(50, compare, generateLoops);
  forAllModels(15, compare);
  EXPECT_GE(inSets, 20);
  EXPECT_GE(byRandomRuns, 1);
  for (const auto& generate : {generateLoopsOfPods, generateLoopsWithRelists}) {
    inSets = 0;
    forAllModels(8, compare, generate);
    EXPECT_GE(inSets, 4);
  }
}

TEST(Rounds, ARunThatNeedsEventsOutOfOrderIsNoViolation) {
  const Checked checked(R"(
    faults { lag: 1, restarts: 0, errors: 0 }
    object keys[2]: Secret "ns/key-{}"
    var crossed: bool
    controller reader {
      watches Secret
      reconcile() { if _, err := get(keys[1]); err != nil { _, err = get(keys[0]); crossed = err == nil } }
    }
    actor user { for k in keys { delete(k) } }
    always "in-order": !crossed
    possible "out-of-order": crossed)",
                        {.properties = {"in-order", "out-of-order"}}, impatient(true));
  EXPECT_GT(checked.variants()[0].statesInSets, 0);
  EXPECT_EQ(checked.result("in-order").verdict, Verdict::Holds);
  EXPECT_EQ(checked.result("out-of-order").verdict, Verdict::Violated);
}

Report checkedLoop(const std::string& lastHasOwner, CheckConfig config = {}) {
  config.request.selection.settings = {{"design", "owned"}, {"n", "20"}, {"lastHasOwner", lastHasOwner}};
  config.request.caveats = false;
  return check(Source("m.probate", readText(projectFile("bench/models/loop.probate"))), config);
}

TEST(RoundsSlow, ProveAnOperatorWithTwentyDependents) {
  const Report report = checkedLoop("true");
  const VariantResult& variant = report.models[0].variants[0];
  EXPECT_TRUE(variant.allHold());
  EXPECT_GT(variant.statesInSets, std::size_t{1} << 40U);
  EXPECT_EQ(variant.results[1].vacuity, Vacuity::NothingOwned);
  ASSERT_EQ(report.models[0].warnings.size(), 1);
  EXPECT_EQ(report.models[0].warnings[0].message, "no run reaches this line");
}

TEST(RoundsSlow, ProveTwentyDependentsOfAControllerThatPollsOrListsAgain) {
  const std::string loop = readText(projectFile("bench/models/loop.probate"));
  for (const std::string& text : {replaced(loop, "    }\n  }\n}", "    }\nreturn RequeueAfter\n  }\n}"),
                                  loop + "faults { relists: 1 }", asPods(loop)}) {
    const Checked checked(text, {{{"design", "owned"}, {"n", "20"}}, {"deletion-completes"}},
                          methodFor(Engine::Exhaustive, {}));
    EXPECT_EQ(checked.result("deletion-completes").verdict, Verdict::Holds);
    EXPECT_GT(checked.variants()[0].statesInSets, std::size_t{1} << 40U);
  }
}

TEST(RoundsSlow, RandomRunsFindTheLastDependentWithoutAnOwnerUnlessAnEngineIsNamed) {
  const Report plain = checkedLoop("false");
  const Result& leak = plain.models[0].variants[0].results[0];
  ASSERT_EQ(leak.verdict, Verdict::Violated);
  EXPECT_THAT(leak.counterexample->story.summary, HasSubstr("orders-19"));
  EXPECT_EQ(leak.counterexample->faults, 0);
  EXPECT_TRUE(leak.needs.empty());
  EXPECT_EQ(calledInText(plain.models[0]), "The search grew large, so random runs decided no-owned-secret-survives.");

  const Report named =
      checkedLoop("false", {.request = {.isEngineNamed = true}, .memoryBytes = std::size_t{40} << 20U});
  EXPECT_EQ(named.models[0].variants[0].results[0].verdict, Verdict::Unknown);
  EXPECT_THAT(adviceOnLimits(named, named.models[0]),
              HasSubstr("leave out --engine, so that random runs and Z3 can help; raise --memory; check less with "
                        "--set lag=0"));
}

TEST(RoundsSlow, Z3ProvesLivenessOnTheAbstractionAndSaysSo) {
  const Checked checked(readText(projectFile("bench/models/loop.probate")),
                        {{{"design", "owned"}, {"n", "4"}}, {"converges"}}, methodFor(Engine::Smt, {}));
  EXPECT_EQ(checked.result("converges").verdict, Verdict::Holds);
  EXPECT_THAT(checked.result("converges").certificate, testing::StartsWith("; The system below is an abstraction"));
}

TEST(RoundsSlow, Z3OnTheAbstractionChangesNoVerdict) {
  int onAbstraction = 0;
  forAllModels(
      5,
      [&](const std::string& text, const Pick& /*pick*/) {
        const Selection some{.properties = {"invariant", "settles", "step"}};
        const Checked ours(text, some, methodFor(Engine::Smt, {.runs = 200}));
        const Checked plain(text, some, exhaustive(false));
        for (const Result& result : ours.variants()[0].results) {
          require(result.verdict == plain.result(result.property).verdict, result.property + " has another verdict");
          onAbstraction += result.certificate.starts_with("; The system below") ? 1 : 0;
        }
      },
      generateLoops);
  EXPECT_GE(onAbstraction, 1);
}

constexpr const char* counters = R"(
  object note: ConfigMap "ns/note"
  option large: true, false
  var x: int(0..1000000); var y: int(0..1000000); var stopped: bool
  actor counter {
    for large && (x > 0 || maybe) { await true; if maybe { x = (x + 1) % 1000000 } else { y = (y + 1) % 1000000 } }
    stopped = true
  }
  always "goes-on": !stopped || x == 0)";

TEST(RoundsSlow, Z3ProvesWhatNeitherSearchCan) {
  const Checked checked(counters, {{{"large", "true"}}, {"goes-on"}}, impatient(true));
  EXPECT_EQ(checked.result("goes-on").verdict, Verdict::Holds);
  EXPECT_EQ(checked.result("goes-on").decidedBy, Engine::Smt);
  EXPECT_TRUE(checked.result("goes-on").isCertified);
}

TEST(RoundsSlow, AnEndlessVariantLeavesTheNextItsShareOfTheTime) {
  const Report report =
      check(Source("m.probate", counters),
            {.request = {.selection = {{}, {"goes-on"}}, .isEngineNamed = true}, .timeout = std::chrono::seconds(2)});
  EXPECT_EQ(report.models[0].variants[0].results[0].verdict, Verdict::Unknown);
  EXPECT_EQ(report.models[0].variants[1].results[0].verdict, Verdict::Holds);
}

}  // namespace
}  // namespace probate::test
