#include "counterexamples/replay/prompt_run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/checking.h"

namespace probate::test {
namespace {

bool isReplayable(const Checked& checked, const std::string& property) {
  const Problem problem = buildProblem(checked.model(), checked.variants()[0].variant, {property});
  const Trace& trace = checked.result(property).counterexample.value().trace;
  return survivesPromptCollector(problem, problem.goals[0], trace.steps, trace.loopStart);
}

TEST(PromptCollector, AStoryThatOutrunsItGivesWayToOneThatDoesNot) {
  const Checked checked(readText(projectFile("examples/percona.probate")),
                        {{{"design", "reported"}, {"scenario", "secret-events"}}});
  const std::vector<ShrinkStage>& history = checked.result("no-owned-secret-survives").counterexample->shrinking;
  EXPECT_EQ(history.back().name, "with a prompt collector");
  EXPECT_GT(history.back().steps, history.front().steps);
  EXPECT_TRUE(isReplayable(checked, "no-owned-secret-survives"));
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
