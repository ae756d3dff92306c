#include "cluster/conformance/conformance.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using Kind = Conformance::Kind;

std::vector<Recording> recordingsIn(const std::string& name) {
  return parseRecordings(Source(name, readText(projectFile("tests/recordings/" + name))));
}

TEST(Conformance, EachRecordingIsTheOnlyOutcomeUnlessItMayRace) {
  const std::string mayRace = "\n" + readText(projectFile("tests/recordings/may-race.txt")) + "\n";

  std::size_t cases = 0;
  for (const std::string file : {"designed.jsonl", "random.jsonl"}) {
    for (const Recording& recording : recordingsIn(file)) {
      ++cases;
      const Conformance outcome = conform(recording);
      const bool racy = mayRace.find("\n" + recording.name + "\n") != std::string::npos;
      EXPECT_EQ(outcome.kind, racy ? Kind::AmongOthers : Kind::Only) << recording.name << ": " << outcome.detail;
    }
  }
  EXPECT_EQ(cases, 260);
}

TEST(Conformance, GeneratedAndMendedCasesAreReachableAndAreWrittenAsTheyWereRead) {
  for (const std::string file : {"generated.jsonl", "mended.jsonl", "pods.jsonl"}) {
    std::string written;
    for (const Recording& recording : recordingsIn(file)) {
      EXPECT_THAT(conform(recording).kind, testing::AnyOf(Kind::Only, Kind::AmongOthers)) << recording.name;
      written += recordingText(recording);
    }
    EXPECT_TRUE(written == readText(projectFile("tests/recordings/" + file))) << file;
  }
}

TEST(Conformance, DeletingADefinitionHasOnlyTheRecordedOutcome) {
  for (const Recording& recording : recordingsIn("definitions.jsonl"))
    EXPECT_EQ(conform(recording).kind, Kind::Only) << recording.name;
}

TEST(Conformance, EveryOutcomeOfARaceIsReachable) {
  const std::vector<Recording> recordings = recordingsIn("racy.jsonl");
  EXPECT_EQ(recordings.size(), 22);
  for (const Recording& recording : recordings) EXPECT_EQ(conform(recording).kind, Kind::AmongOthers) << recording.name;
}

TEST(Conformance, AnyAlteredReplyOrStateIsUnreachableAtItsStep) {
  for (const Recording& original : recordingsIn("designed.jsonl")) {
    if (conform(original).kind != Kind::Only) continue;
    for (const std::size_t step : {original.steps.size() - 2, original.steps.size() - 1}) {
      Recording altered = original;
      Operation& operation = altered.steps[step];
      operation.result = operation.result == "Ok" ? "Conflict" : "Ok";
      Object& found = operation.state[altered.objects.begin()->first];
      found.finalizers.emplace_back("example.com/invented");
      found = inRecordedForm(found);
      const Conformance outcome = conform(altered);
      EXPECT_EQ(outcome.kind, Kind::Unreachable) << original.name;
      EXPECT_EQ(outcome.step, step) << original.name;
    }
  }
}

TEST(Conformance, TheOrderOfFinalizersAndOwnersAndZeroValuesMeanNothing) {
  const auto contentOf = [](const std::string& members) {
    const std::string text = R"({"name":"n","steps":[{"op":"create","id":"a","kind":"A","result":"Ok"},)"
                             R"({"op":"create","id":"b","kind":"A","result":"Ok",)" +
                             members + "}]}";
    return parseRecordings(Source("r.jsonl", text)).at(0).steps.at(1).content;
  };
  const Object plain = contentOf(R"("finalizers":["x","y"],"owners":[{"id":"a"},{"id":"b"}])");
  EXPECT_EQ(plain, contentOf(R"("finalizers":["y","x","y"],"owners":[{"id":"b"},{"id":"a"}],)"
                             R"("data":"","immutable":false,"label":"")"));
  // Two references can be to objects that have had the same id.
  EXPECT_NE(plain, contentOf(R"("finalizers":["x","y"],"owners":[{"id":"a"},{"id":"a"},{"id":"b"}])"));
}

TEST(Conformance, TheCommandNamesTheCaseAndStepAndGivesItsStatus) {
  const std::string good =
      R"({"name":"twice","steps":[{"op":"create","id":"s","kind":"Secret","namespace":"n","result":"Ok"},)"
      R"({"op":"create","id":"s","kind":"Secret","namespace":"n","result":"AlreadyExists"}]})";
  Scratch scratch;
  const auto run = [&](const std::string& text) {
    return runProbate({"conform", "--recorded", scratch.write("r.jsonl", text)});
  };
  EXPECT_EQ(run(good + "\r\n\r\n").status, 0);
  const Finished mismatch = run(replaced(good, "AlreadyExists", "Ok"));
  EXPECT_EQ(mismatch.status, 1);
  EXPECT_THAT(
      mismatch.out,
      testing::HasSubstr(
          "twice: step 2 (create s) cannot be reached: the server replied Ok, and the model replies AlreadyExists"));
  const Finished damaged = run(good + "\n" + replaced(good, "\"create\"", "\"crate\""));
  EXPECT_EQ(damaged.status, 2);
  EXPECT_THAT(damaged.err, testing::ContainsRegex("r.jsonl:2:[0-9]+: error: steps/0/op cannot be \"crate\""));
  EXPECT_EQ(run("").status, 2);
}

}  // namespace
}  // namespace probate::test
