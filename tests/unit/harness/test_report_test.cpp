#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json_input.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

std::string savedTestPath() { return projectFile("tests/results/live-1/quickstart.json"); }

Finished savedTestAs(const std::string& format) {
  Finished run = runProbate({"report", savedTestPath(), "--format", format});
  EXPECT_EQ(run.status, 1) << run.err;
  return run;
}

TEST(TestReport, SavedResultsComeBackWhole) {
  const Json again = Json::parse(savedTestAs("json").out).flatten();
  const Json saved = Json::parse(readText(savedTestPath())).flatten();
  for (const auto& member : saved.items()) EXPECT_EQ(again.value(member.key(), Json()), member.value()) << member.key();
}

TEST(TestReport, EveryFormatHasTheStoryWithItsGoLine) {
  for (const char* format : {"text", "junit", "markdown", "html", "sarif"}) {
    const std::string report = savedTestAs(format).out;
    EXPECT_THAT(report, HasSubstr("outlives Database")) << format;
    EXPECT_THAT(report, HasSubstr("main.go")) << format;
    EXPECT_THAT(report, testing::Not(testing::ContainsRegex("line(&nbsp;| )0|[Pp]roved for"))) << format;
    if (format != std::string("sarif")) {
      EXPECT_THAT(report, HasSubstr("Not tried")) << format;
    }
  }
  const Json alert = Json::parse(savedTestAs("sarif").out)["runs"][0]["results"].at(0);
  EXPECT_EQ(alert["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "examples/operators/quickstart/main.go");
}

TEST(TestReport, ItIsNotMergedWithACheckAndNeverHolds) {
  Scratch scratch;
  const std::string check = scratch.path("check.json");
  runProbate({"check", "examples/quickstart.probate", "--format", "json", "--output", check});
  EXPECT_THAT(runProbate({"report", savedTestPath(), check}).err, HasSubstr("the models differ"));
  const std::string forged = scratch.write("forged.json", replaced(readText(savedTestPath()), "not-found", "holds"));
  EXPECT_THAT(runProbate({"report", forged}).err, HasSubstr("is not that of a test"));
}

TEST(TestReport, ResultsWithAModelComeBackWhole) {
  for (const std::string name : {"match", "mismatch", "runs"}) {
    const std::string path = projectFile("tests/results/live-2/" + name + ".json");
    const Json again = Json::parse(runProbate({"report", path, "--format", "json"}).out).flatten();
    const Json saved = Json::parse(readText(path)).flatten();
    for (const auto& member : saved.items())
      EXPECT_EQ(again.value(member.key(), Json()), member.value()) << member.key();
  }
}

TEST(TestReport, EveryFormatSaysHowTheBinaryFared) {
  const auto saved = [](const std::string& name, const std::string& format) {
    return runProbate({"report", "tests/results/live-2/" + name + ".json", "--format", format}).out;
  };
  for (const char* format : {"markdown", "html"}) {
    EXPECT_THAT(saved("match", format), HasSubstr("proved for the model, and the binary matched it in 40 runs"));
    EXPECT_THAT(saved("match", format), HasSubstr("was reproduced on the binary"));
  }
  for (const char* format : {"text", "junit", "markdown", "html", "sarif"})
    EXPECT_THAT(saved("mismatch", format), HasSubstr("The model cannot create Secret")) << format;
}

TEST(TestReport, OnlyWhatATestHasObservedMakesADraft) {
  const Finished draft = runProbate({"init", "--from", "tests/results/live-2/runs.json"});
  EXPECT_EQ(errorsOf(draft.out), "");
  Scratch scratch;
  const Json saved = Json::parse(readText(projectFile("tests/results/live-2/runs.json")));
  Json reordered = {{"test", saved["test"]}};
  reordered.update(saved);
  EXPECT_EQ(runProbate({"init", "--from", scratch.write("reordered.json", reordered.dump())}).out, draft.out);
  EXPECT_THAT(draft.out,
              HasSubstr(R"(object ordersPassword: Secret "probate/orders-password" absent belongsTo orders)"));
  EXPECT_THAT(runProbate({"init", "--from", savedTestPath()}).err, HasSubstr("do not say what the operator did"));
  EXPECT_THAT(runProbate({"init", "--from", "tests/results/format-1/quickstart.json"}).err,
              HasSubstr("the results of a check"));
}

TEST(TestReport, ADraftsUserCanActOnEachOfTwelveObjects) {
  Json results = Json::parse(readText(projectFile("tests/results/live-2/runs.json")));
  Json& observed = results["test"]["observed"];
  const auto applied = std::find_if(observed["objects"].begin(), observed["objects"].end(),
                                    [](const Json& each) { return each["origin"] == "applied"; });
  Json object = *applied;
  for (int number = 0; number < 9; ++number) {
    object["name"] = "more-" + std::to_string(number);
    observed["objects"].push_back(object);
  }
  Scratch scratch;
  const Finished draft = runProbate({"init", "--from", scratch.write("runs.json", results.dump())});
  EXPECT_THAT(draft.out, testing::AllOf(HasSubstr(R"(case "release more8")"), HasSubstr("fullUser ? Orphan")));
  const Finished checked =
      runProbate({"check", scratch.write("draft.probate", draft.out), "--set", "fullUser=true", "--engine", "random",
                  "--runs", "1", "--property", "assertions", "--no-caveats"});
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
}

TEST(TestReport, ItsRunsAreReplayedOnlyOnAModel) {
  const std::vector<std::string> test = {"test", "examples/operators/quickstart/fix.yaml", "--replay"};
  EXPECT_THAT(runProbate({test[0], test[1], test[2], "tests/results/live-2/runs.json"}).err, HasSubstr("with --model"));
  EXPECT_THAT(runProbate({test[0], test[1], test[2], savedTestPath(), "--model", "examples/quickstart.probate"}).err,
              HasSubstr("do not say what the operator did"));
}

}  // namespace

}  // namespace probate::test
