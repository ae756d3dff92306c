// Calls that overlap, and stories with rare faults, on the control plane that `scripts/test --live` starts.

#include "generators/scripts/recording.h"
#include "tests/support/cluster_live.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

TEST_F(ClusterLive, ConcurrentSequencesAgreeWithTheModel) {
  const std::string asked = fromEnvironment("PROBATE_LIVE_RUNS");
  const Finished run = runProbate({"conform", "--kubeconfig", kubeconfig, "--concurrent",
                                   asked.empty() ? "1000" : asked, "--mismatches", scratch.path("m")});
  expectEnd(run, 0, " 0 unreachable, 0 skipped.");
  EXPECT_THAT(run.err, HasSubstr("Registered the validating webhook"));
}

TEST_F(ClusterLive, WithNoRacesTheDeleteThatOvertakesAFinalizerIsFoundAndShrunk) {
  const std::string saved = scratch.path("m.jsonl");
  const Finished run = runProbate({"conform", "--kubeconfig", kubeconfig, "--concurrent", "1", "--seed", "21", "--set",
                                   "races=0", "--mismatches", saved});
  expectEnd(run, 1, "which races=0 rules out");
  EXPECT_THAT(run.out, testing::ContainsRegex("was absent, and in the model it is .Terminating"));
  // A create, a get, the delete and the write, and two settles.
  EXPECT_LE(parseRecordings(Source("m.jsonl", readText(saved))).at(0).steps.size(), 6);
  EXPECT_EQ(runProbate({"conform", "--recorded", saved}).status, 0);
}

TEST_F(ClusterLive, ADeleteThatOvertakesAFinalizerLeaksTheSecretAndItsWebhookIsNeverKept) {
  const Finished run =
      replay("tests/litmus/delete-race.probate", "no-owned-secret-survives", {"how=plain", "racing=1"}, {"--keep"});
  const std::string sandbox = sandboxOf(run);
  ApiClient client(loadKubeconfig(kubeconfig));
  EXPECT_TRUE(client.get("/api/v1/namespaces/probate-" + sandbox + "-shop/secrets/orders-password").ok());
  EXPECT_THAT(run.err, HasSubstr("Registered the validating webhook " + sandbox + ".probate.test"));
  const std::string webhooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
  EXPECT_EQ(client.get(webhooks + "/" + sandbox + ".probate.test").reason, "NotFound");
  EXPECT_EQ(runProbate({"conform", "--kubeconfig", kubeconfig, "--clean", sandbox}).status, 0);
  expectEnd(run, 0, "\nreproduced: ");
}

TEST_F(ClusterLive, TheCollectorsSecondDeleteOvertakesAnAdoption) {
  expectEnd(
      replay("tests/litmus/collector-second-delete.probate", "adopted-then-collected", {"relabels=true", "racing=1"}),
      0, "\nreproduced: ");
}

TEST_F(ClusterLive, TheCollectorsDeleteOvertakesTheCancellingOfForeground) {
  expectEnd(replay("tests/litmus/collector-cancelled-foreground.probate", "collected-after-the-cancel", {"racing=1"}),
            0, "\nreproduced: ");
}

TEST_F(ClusterLive, TheCollectorsSecondDeleteOvertakesAFinalizer) {
  expectEnd(replay("tests/litmus/delete-race-control-plane.probate", "gone-with-its-finalizer",
                   {"deleter=collector", "release=1.34", "racing=2"}),
            0, "\nreproduced: ");
}

TEST_F(ClusterLive, ALateWriteIsSentWhenItLands) {
  const Finished run = replay("tests/litmus/late-write.probate", "no-owned-secret-survives", {"cause=crash", "late=1"});
  expectEnd(run, 0, "\nreproduced: ");
  EXPECT_THAT(run.out, HasSubstr("LATE: Ok"));
}

TEST_F(ClusterLive, ARelistThatLosesEventsIsReproduced) {
  expectEnd(replay("tests/litmus/relist-loses-events.probate", "password-is-there", {"relisting=1", "behind=1"}), 0,
            "\nreproduced: ");
}

TEST_F(ClusterLive, AShuffledListIsReproduced) {
  expectEnd(replay("tests/litmus/list-order.probate", "never-reversed", {"live=false", "shuffling=1"}), 0,
            "\nreproduced: ");
}

TEST_F(ClusterLive, APodThatGoesAtOnceIsFirstStoredAsTerminating) {
  const Finished run =
      replay("tests/litmus/pod-delete-events.probate", "cache-never-between", {"behind=1"}, {"--keep"});
  const std::string sandbox = sandboxOf(run);
  std::smatch version;
  ASSERT_TRUE(std::regex_search(run.out, version, std::regex("resourceVersion ([0-9]+)"))) << run.out << run.err;
  const std::vector<Json> states =
      ApiClient(loadKubeconfig(kubeconfig))
          .changesSince("/api/v1/namespaces/probate-" + sandbox + "-shop/pods", "pod", version[1]);
  EXPECT_EQ(runProbate({"conform", "--kubeconfig", kubeconfig, "--clean", sandbox}).status, 0);
  expectEnd(run, 0, "\nreproduced: ");
  ASSERT_EQ(states.size(), 2);
  EXPECT_NE(textAt(states[0], {"metadata", "deletionTimestamp"}), "");
  EXPECT_EQ(textAt(states[0], {"metadata", "generation"}), "2");
  EXPECT_TRUE(states[1].is_null());
}

}  // namespace
}  // namespace probate::test
