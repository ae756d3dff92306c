#include "counterexamples/replay/prompt_run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/replay_trace.h"
#include "cluster/replay/live_replay.h"
#include "counterexamples/trace/trace_file.h"
#include "reports/formats/writers.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

bool isReplayable(const Checked& checked, const std::string& property, bool theOtherRun = false) {
  const Counterexample& found = checked.result(property).counterexample.value();
  const Trace trace = parseTrace(Source("t.json", traceText(found.trace, found.story)));
  const Problem problem =
      buildProblem(checked.model(), replayTrace(checked.model(), trace, "t.json").variant, {property});
  const TraceRun run = theOtherRun ? trace.replayable.value() : TraceRun{trace.steps, trace.loopStart};
  return survivesPromptCollector(problem, problem.goals[0], run.steps, run.loopStart);
}

TEST(PromptCollector, TheShortestStoryIsToldAndOneThatItAllowsIsOffered) {
  const std::string property = "orphan-keeps-secret";
  const Checked checked(readText(projectFile("tests/stories/eso-es.probate")),
                        {{{"design", "today"}, {"onDelete", "Delete"}, {"cascade", "orphan"}}, {property}});
  const Counterexample& found = checked.result(property).counterexample.value();
  EXPECT_LE(found.story.steps.size(), 18);
  EXPECT_THAT(found.story.causes.at(0),
              testing::StartsWith("The externalSecrets controller deletes Secret team/db on line 30."));
  EXPECT_EQ(found.replayable.value().steps.size(), 24);
  EXPECT_FALSE(isReplayable(checked, property));
  EXPECT_TRUE(isReplayable(checked, property, true));
  EXPECT_THAT(textReport(checked.report(), {.stories = Stories::One}),
              testing::HasSubstr("takes another, of 24 steps"));
}

TEST(PromptCollector, TheSolversStoryComesWithOneThatItAllowsToo) {
  const Checked checked(R"(
    kind App
    object app: App "ns/app"
    object key: Secret "ns/key" { self.setController(app) }
    object other: ConfigMap "ns/other"
    actor user {
      if maybe { delete(app); assert delete(key) == NotFound; return }
      for _ in 0..4 { get(other) }
      assert false
    })",
                        {{}, {"assertions"}}, withSmt({.walks = 100}));
  EXPECT_FALSE(isReplayable(checked, "assertions"));
  EXPECT_TRUE(isReplayable(checked, "assertions", true));
}

TEST(PromptCollector, ADenyRuleStopsAReplayOnlyIfItRefusesTheControlPlane) {
  const auto whyNot = [](const std::string& model, const std::vector<Setting>& settings) {
    const Checked checked(readText(projectFile("tests/stories/" + model + ".probate")),
                          {settings, {"deletion-completes"}});
    const Trace& trace = checked.result("deletion-completes").counterexample.value().trace;
    return whyNotReplayable(
        buildProblem(checked.model(), replayTrace(checked.model(), trace, "t").variant, {trace.property}), trace);
  };
  EXPECT_EQ(whyNot("eso-ces", {{"design", "today"}, {"scenario", "refused"}}), "");
  EXPECT_THAT(whyNot("denial", {}),
              testing::HasSubstr("the deny rule on line 4 to refuse the control plane's write to Secret shop/key"));
}

TEST(PromptCollector, AViolationThatNeedsItToWaitIsStillTold) {
  const Checked checked(R"(
    kind App
    object app: App "ns/app"
    object key: Secret "ns/key" { self.setController(app) }
    actor user { delete(app); assert delete(key) == NotFound })");
  EXPECT_THAT(checked.told("assertions"), testing::SizeIs(2));
  EXPECT_FALSE(isReplayable(checked, "assertions"));
}

}  // namespace
}  // namespace probate::test
