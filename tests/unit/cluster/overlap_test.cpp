// Conformance for calls that overlap, with no cluster.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "cluster/conformance/conformance.h"
#include "generators/scripts/script_generator.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

std::vector<Recording> overlapsIn(const std::string& name) {
  return parseRecordings(Source(name, readText(projectFile("tests/recordings/" + name))));
}

bool isReachable(const Recording& recording, const Allowances& allowances = {}) {
  const Conformance::Kind kind = conform(recording, allowances).kind;
  EXPECT_NE(kind, Conformance::Kind::TooLarge) << recording.name;
  return kind == Conformance::Kind::Only || kind == Conformance::Kind::AmongOthers;
}

Recording caseOf(const std::vector<std::string>& steps) {
  return parseRecordings(Source("r.jsonl", R"({"name":"n","steps":[)" + join(steps, ",") + "]}")).at(0);
}

/// The step, made by a client between two times.
std::string during(const std::string& step, int client, int sent, int replied) {
  return step.substr(0, step.size() - 1) + R"(,"overlap":{"client":)" + std::to_string(client) + R"(,"sent":)" +
         std::to_string(sent) + R"(,"replied":)" + std::to_string(replied) + "}}";
}

constexpr const char* createsKey = R"({"op":"create","id":"s","kind":"Secret","namespace":"n","result":"Ok"})";
constexpr const char* findsKey = R"({"op":"get","id":"s","as":"s1","result":"Ok"})";
constexpr const char* missesKey = R"({"op":"get","id":"s","as":"s2","result":"NotFound"})";
constexpr const char* protectsKey = R"({"op":"update","from":"s1","addFinalizer":"example.com/a","result":"Ok"})";
constexpr const char* deletesKey = R"({"op":"delete","id":"s","result":"Ok"})";
constexpr const char* keyIsGone = R"({"op":"settle","state":{"s":null}})";

TEST(Overlap, CallsTakeEffectInAnyOrderThatTheirTimesAllow) {
  EXPECT_TRUE(isReachable(caseOf({during(createsKey, 1, 1, 3), during(missesKey, 2, 2, 4)})));
  EXPECT_TRUE(isReachable(caseOf({during(createsKey, 1, 1, 4), during(findsKey, 2, 2, 3)})));
  EXPECT_FALSE(isReachable(caseOf({during(createsKey, 1, 1, 2), during(missesKey, 2, 3, 4)})));
  EXPECT_FALSE(isReachable(caseOf({during(findsKey, 2, 1, 2), during(createsKey, 1, 3, 4)})));
}

TEST(Overlap, ACallTakesEffectOnlyOnce) {
  EXPECT_TRUE(
      isReachable(caseOf({during(createsKey, 1, 1, 6), during(missesKey, 2, 2, 3), during(findsKey, 3, 4, 5)})));
  const Conformance outcome =
      conform(caseOf({during(createsKey, 1, 1, 6), during(findsKey, 2, 2, 3), during(missesKey, 3, 4, 5)}));
  EXPECT_EQ(outcome.kind, Conformance::Kind::Unreachable);
  EXPECT_EQ(outcome.step, 2);
}

TEST(Overlap, ADeleteOvertakesOnlyAFinalizerThatItOverlapsAndOnlyWithinItsAllowance) {
  const Recording race =
      caseOf({createsKey, findsKey, during(deletesKey, 1, 1, 4), during(protectsKey, 2, 2, 3), keyIsGone});
  EXPECT_TRUE(isReachable(race, {{Fault::Races, 1}}));
  EXPECT_FALSE(isReachable(race, {{Fault::Races, 0}}));
  EXPECT_FALSE(isReachable(
      caseOf({createsKey, findsKey, during(protectsKey, 2, 1, 2), during(deletesKey, 1, 3, 4), keyIsGone})));
}

TEST(Overlap, TimesThatNoClientCouldHaveSeenAreRefused) {
  const auto refusalOf = [](const std::vector<std::string>& steps) -> std::string {
    try {
      caseOf(steps);
    } catch (const InputError& error) {
      return error.what();
    }
    return "no error";
  };
  EXPECT_THAT(refusalOf({during(createsKey, 1, 2, 2)}), HasSubstr("overlap/replied"));
  EXPECT_THAT(refusalOf({during(createsKey, 1, 2, 3), during(findsKey, 2, 1, 4)}), HasSubstr("should be later"));
  EXPECT_THAT(refusalOf({during(createsKey, 1, 1, 3), during(findsKey, 1, 2, 4)}), HasSubstr("same client"));
  EXPECT_THAT(refusalOf({createsKey, during(findsKey, 1, 1, 3), during(protectsKey, 2, 2, 4)}), HasSubstr("saved as"));
  EXPECT_THAT(refusalOf({createsKey, during(keyIsGone, 1, 1, 2)}), HasSubstr("for a settle"));
}

TEST(Overlap, RealCasesAreReachableAndAreWrittenAsTheyWereRead) {
  std::string written;
  for (const Recording& recording : overlapsIn("concurrent.jsonl")) {
    EXPECT_TRUE(isReachable(recording)) << recording.name;
    EXPECT_EQ(isReachable(recording, {{Fault::Races, 0}}), recording.name.starts_with("seed-")) << recording.name;
    written += recordingText(recording);
  }
  EXPECT_TRUE(written == readText(projectFile("tests/recordings/concurrent.jsonl")));
}

// When the rules gain this gap, it comes off the list in docs/kubernetes.md, and the generator need not avoid it.
TEST(Overlap, TheGapInRemovingALastFinalizerIsLeftOut) {
  for (const Recording& recording : overlapsIn("left-out/last-finalizer.jsonl"))
    EXPECT_FALSE(isReachable(recording)) << recording.name;
}

TEST(Overlap, AMismatchIsToldWithItsStepsAndTheFaultThatItNeeds) {
  const Finished run = runProbate({"conform", "--recorded", "tests/recordings/concurrent.jsonl", "--set", "races=0"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, testing::ContainsRegex("4. client 1: delete a.*: Ok, delayed during step 5\n"
                                              "  5. client 2: .*adding the finalizer.*: Ok\n  6. settle\n"
                                              "  It needs a delete that overtakes a write, which races=0 rules out"));
  for (const std::string setting : {"race=0", "races=-1", "restarts=1"})
    EXPECT_EQ(runProbate({"conform", "--recorded", "tests/recordings/concurrent.jsonl", "--set", setting}).status, 2);
}

TEST(Overlap, EveryRoundOfAShorterScriptEndsInASettle) {
  std::size_t rounds = 0;
  for (const Recording& script : generateConcurrentScripts(1, 5)) {
    for (const Recording& shorter : shorterScripts(script)) {
      for (std::size_t step = 0; step < shorter.steps.size(); step = shorter.endOfRound(step)) {
        if (!shorter.steps[step].isInRound()) continue;
        ++rounds;
        ASSERT_TRUE(shorter.steps.at(shorter.endOfRound(step)).isSettle()) << script.name;
      }
    }
  }
  EXPECT_GT(rounds, 0);
}

// The kubeconfig does not exist, so these are said before any cluster is touched.
TEST(Overlap, AStoryThatARealControlPlaneCannotBeMadeToPlayIsRefusedWithTheReason) {
  const auto replayOf = [](const std::string& name, const std::string& property, std::vector<std::string> settings) {
    const std::string model = "tests/litmus/" + name + ".probate";
    const Scratch traces;
    settings.insert(settings.begin(), {"check", model, "--property", property, "--save", traces.path("")});
    runProbate(settings);
    const Finished run = runProbate({"replay", model, std::filesystem::directory_iterator(traces.path(""))->path(),
                                     "--kubeconfig", traces.path("none")});
    EXPECT_EQ(run.status, 3) << run.out << run.err;
    return run.out;
  };
  EXPECT_THAT(replayOf("collector-lag", "orphan-deleted", {}), HasSubstr("behind on its events"));
  EXPECT_THAT(replayOf("definition-deletion", "deletion-completes", {}), HasSubstr("CustomResourceDefinitions"));
  EXPECT_THAT(replayOf("delete-race-control-plane", "gone-with-its-finalizer", {"--set", "deleter=namespace"}),
              HasSubstr("the namespace controller's delete of policy"));
}

}  // namespace
}  // namespace probate::test
