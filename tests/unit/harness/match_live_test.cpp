// `probate test --model` on the sample operators. bench/harness has the rest of them, with many more runs.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json_input.h"
#include "base/text.h"
#include "tests/support/cluster_live.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

class MatchHarnessLive : public ClusterLive {
 protected:
  [[nodiscard]] Finished runMatch(const std::string& file, const std::vector<std::string>& flags) const {
    std::vector<std::string> command = {"test", file, "--patience", "2", "--threads", "1", "--format", "json"};
    command.insert(command.end(), flags.begin(), flags.end());
    return runProbate(command, {.environment = {"PATH=" + fromEnvironment("PATH"), "TMPDIR=" + scratch.path("")}});
  }

  static Json firstResultOf(const Finished& run) {
    return run.out.empty() ? Json(run.err) : Json::parse(run.out)["results"].at(0);
  }

  /// Each design matches its own variant, and each counterexample is confirmed.
  void expectBothToMatch(const std::string& sample, int runs) const {
    const Finished run = runMatch("examples/operators/" + sample + "/match.yaml", {"--runs", std::to_string(runs)});
    ASSERT_EQ(run.status, 0) << run.out << run.err;
    const Json results = Json::parse(run.out)["results"];
    for (const Json& match : {results.at(0), results.at(1)}) {
      EXPECT_EQ(match["verdict"], "not-found");
      EXPECT_EQ(match["matchedRuns"], runs);
    }
    int confirmed = 0;
    for (const Json& result : results) {
      if (result["verdict"] != "violated") continue;
      EXPECT_EQ(result["confirmed"], true) << result["confirmation"];
      ++confirmed;
    }
    EXPECT_GT(confirmed, 0);
  }
};

TEST_F(MatchHarnessLive, StaleCache) { expectBothToMatch("quickstart", 12); }
TEST_F(MatchHarnessLive, RestartPodsAndANamespace) { expectBothToMatch("cnpg", 6); }
TEST_F(MatchHarnessLive, AnEditAndAWebhook) { expectBothToMatch("pushsecret", 8); }

TEST_F(MatchHarnessLive, AMismatchHasBothLinesAndIsARegressionTest) {
  const std::vector<std::string> model = {"--model", "examples/quickstart.probate", "--set", "design=owner-reference",
                                          "--save",  scratch.path("saved")};
  const Finished bug = runMatch("examples/operators/quickstart/bug.yaml", model);
  EXPECT_EQ(bug.status, 1);
  EXPECT_THAT(firstResultOf(bug)["sideBySide"].dump(), HasSubstr("r.Create(ctx, password)  |  return create(s)"));
  const Finished fix =
      runMatch("examples/operators/quickstart/fix.yaml",
               {model[0], model[1], "--runs", "1", "--replay", scratch.path("saved/model-matches-operator.json")});
  EXPECT_EQ(fix.status, 0) << fix.out << fix.err;
}

TEST_F(MatchHarnessLive, ACounterexampleIsNotConfirmedOnTheFix) {
  const Finished run = runMatch("examples/operators/quickstart/fix.yaml",
                                {"--model", "examples/quickstart.probate", "--set", "design=finalizer-only"});
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_EQ(Json::parse(run.out)["results"].at(1)["confirmed"], false);
}

TEST_F(MatchHarnessLive, FiveSmallEditsAreEachCaught) {
  const std::map<std::string, std::string> reasons = {
      {"swapped-writes", "The model's next write here is to patch cluster"},
      {"dropped-lock", "with an optimistic lock"},
      {"swallowed-error", "The model cannot patch Cluster prod"},
      {"missed-updates", "The model must "},
      {"all-finalizers-removed", "the object is Terminating in the model, and gone"}};
  // An option that the model does not use chooses the program, so that one control plane serves them all.
  const std::string model = scratch.write(
      "edits.probate",
      readText(projectFile("examples/gallery/kubermatic-merge-patch-drops-finalizer.probate")) +
          R"(option edit: "all-finalizers-removed", "dropped-lock", "missed-updates", "swallowed-error", "swapped-writes")");
  const std::string sample = projectFile("examples/operators/kubermatic");
  const Json test = {
      {"model", model},
      {"crds", sample + "/crds.yaml"},
      {"apply", sample + "/cluster.yaml"},
      {"command", {"sh", "-c", "exec \"$0\" --design=all-locked", sample + "/../bin/kubermatic-{edit}"}}};
  const Finished run = runMatch(scratch.write("edits.json", test.dump()),
                                {"--set", "design=all-locked", "--property", "model-matches-operator", "--runs", "200",
                                 "--set", "lag=0", "--set", "restarts=0"});
  ASSERT_EQ(run.status, 1) << run.out << run.err;
  const Json results = Json::parse(run.out)["results"];
  ASSERT_EQ(results.size(), reasons.size());
  for (const Json& result : results) {
    ASSERT_EQ(result["verdict"], "violated") << result;
    EXPECT_THAT(result["trace"]["summary"].get<std::string>() + result["trace"]["causes"][0].get<std::string>(),
                HasSubstr(reasons.at(result["options"]["edit"])));
  }
}

TEST_F(MatchHarnessLive, ADraftAcceptsItsOperator) {
  const std::string test = "examples/operators/rabbitmq-user/fix.yaml";
  const Finished runs = runMatch(test, {"--runs", "12"});
  const std::string saved = scratch.write("runs.json", runs.out);
  const Finished draft = runProbate({"init", "--from", saved});
  ASSERT_THAT(draft.out, HasSubstr("// main.go:")) << runs.err << draft.err;
  const std::string model = scratch.write("draft.probate", draft.out);
  const Finished same = runMatch(test, {"--model", model, "--set", "fullUser=true", "--replay", saved});
  EXPECT_EQ(same.status, 0) << same.out << same.err;
  EXPECT_THAT(runs.out, HasSubstr(R"("action": "delete-orphan")"));
  EXPECT_EQ(firstResultOf(same)["matchedRuns"], Json::parse(runs.out)["test"]["observed"]["runs"].size());
  const Finished others = runMatch(test, {"--model", model, "--runs", "16", "--property", "model-matches-operator"});
  EXPECT_EQ(others.status, 0) << others.out << others.err;
  EXPECT_EQ(firstResultOf(others)["matchedRuns"], 16);
}

TEST_F(MatchHarnessLive, AModelOfOtherObjectsIsNoMatch) {
  const std::string quickstart = readText(projectFile("examples/quickstart.probate"));
  const Finished other =
      runMatch("examples/operators/quickstart/fix.yaml",
               {"--model", scratch.write("other.probate", replaced(quickstart, "\"shop/orders\"", "\"shop/sales\""))});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr("'db' matches nothing real"));
  const std::string vacuous =
      replaced(replaced(quickstart, "orders-password", "other"), "return create(s)", "if maybe { return create(s) }");
  const Finished run = runMatch(
      "examples/operators/quickstart/fix.yaml",
      {"--model", scratch.write("vacuous.probate", vacuous), "--set", "design=owner-reference", "--runs", "1"});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(firstResultOf(run).dump(), HasSubstr("'password' (Secret probate/other), and no real run had that"));
}

}  // namespace
}  // namespace probate::test
