#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/formats/writers.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Checked storyCase(const std::string& name, const std::vector<Setting>& settings = {}) {
  return Checked(readText(projectFile("tests/stories/" + name + ".probate")), {settings});
}

Checked galleryCase(const std::string& name, const std::vector<Setting>& settings) {
  return Checked(readText(projectFile("examples/gallery/" + name + ".probate")), {settings});
}

std::vector<CauseKind> kindsOf(const Story& story) {
  std::vector<CauseKind> kinds;
  kinds.reserve(story.causeSites.size());
  for (const CauseSite& site : story.causeSites) kinds.push_back(site.kind);
  return kinds;
}

TEST(Causes, ARaceThatIsNotNeededIsNotNamed) {
  const Checked checked = storyCase("vso-static");
  EXPECT_THAT(
      markdownReport(checked.report(), {.stories = Stories::All}),
      AllOf(Not(HasSubstr("acts on what it read")), Not(HasSubstr("RACE")), HasSubstr("turns away on line 48")));
  EXPECT_THAT(kindsOf(checked.story("destination-matches-spec")), ElementsAre(CauseKind::Fault, CauseKind::Omission));
}

TEST(Causes, ARaceThatCanGoEitherWayIsNamed) {
  const Checked checked(readText(projectFile("examples/gallery/kubermatic-merge-patch-drops-finalizer.probate")),
                        {{{"design", "reported"}}});
  EXPECT_THAT(kindsOf(checked.story("no-foreign-finalizer-removed")),
              ElementsAre(CauseKind::Overlap, CauseKind::Action));
}

TEST(Causes, ARaceThatIsOnlyAShortCutIsNotNamed) {
  const Checked checked(R"(
    faults { lag: 0, errors: 0, restarts: 0 }
    object map: ConfigMap "ns/map"
    var broken: bool
    controller maps for ConfigMap {
      reconcile(req) {
        m := try get(req)
        if update(m) == Conflict { broken = true }
      }
    }
    actor user {
      if maybe { for _ in 0..9 { get(map) }; broken = true; return }
      m := try get(map); m.data = "new"; update(m)
    }
    always "intact": !broken)");
  EXPECT_THAT(checked.told("intact"), Contains(HasSubstr("outdated by step 2")));
  EXPECT_THAT(kindsOf(checked.story("intact")), ElementsAre(CauseKind::Action));
  EXPECT_TRUE(checked.result("intact").counterexample->hasNeedlessOverlap);
}

TEST(Causes, OfTwoStaleReadsOnlyTheNeededOneIsNamed) {
  const Checked checked(readText(projectFile("examples/percona.probate")),
                        {{{"design", "no-wait"}, {"scenario", "secret-events"}}});
  const Story& story = checked.story("no-owned-secret-survives");
  EXPECT_THAT(kindsOf(story), ElementsAre(CauseKind::StaleRead, CauseKind::Action, CauseKind::Ownership));
  EXPECT_EQ(story.causeSites[0].place.line, 115);
}

TEST(Omissions, TheDecidingReadIsShown) {
  const Checked checked = storyCase("deciding-read");
  EXPECT_THAT(checked.told("deletion-completes"),
              Contains(R"(providers: get token: found, with labels["instance"] = "wave-0"; turns away on line 32)"));
  EXPECT_THAT(checked.story("deletion-completes").causes,
              ElementsAre(AllOf(HasSubstr("would take example.com/secret-in-use off Secret ci/git-token"),
                                HasSubstr("as `s.exists && s.removeFinalizer(held)` is false"),
                                HasSubstr("Provider ci/git is gone"))));
}

TEST(Omissions, AMissingTimerIsExplained) {
  EXPECT_THAT(storyCase("no-timer").story("old-key-goes").causes,
              ElementsAre("The bindings controller would delete Binding app/db-old on line 20, but its last reconcile "
                          "turns away on line 20, as `expired` is false. Nothing wakes it again: it asks for no "
                          "requeue, and the later change of expired raises no event."));
}

TEST(Omissions, AFilterThatDropsTheEventIsNamed) {
  const Checked checked(
      readText(projectFile("examples/gallery/nfd-generation-predicate-swallows-finalizer-update.probate")));
  EXPECT_THAT(checked.story("operands-created").causes,
              ElementsAre(HasSubstr("its filter on line 21 drops the change of")));
}

TEST(Omissions, ARefusalComesWithItsRule) {
  EXPECT_THAT(
      storyCase("denial").story("deletion-completes").causes,
      ElementsAre("The namespace controller tries to delete Secret shop/key, and the deny rule on line 4 refuses that.",
                  "Namespace shop cannot go before Secret shop/key has."));
  const Checked refused = storyCase("eso-ces", {{"design", "today"}, {"scenario", "refused"}});
  EXPECT_THAT(refused.told("deletion-completes"),
              testing::IsSupersetOf(
                  {"clusterES: create es: Forbidden: the deny rule on line 32 refuses it",
                   "clusterES: patchStatus ces: no change; returns Requeue on line 101",
                   "clusterES: get ces: found, Terminating, with status.provisioned = false; turns away on line 65",
                   "namespace controller: finalize team: found empty"}));
}

TEST(Omissions, AReturnIsShownAtItsOwnLine) {
  const Checked checked(readText(projectFile("examples/percona.probate")),
                        {{{"design", "all-after"}, {"scenario", "finished-backup"}}});
  EXPECT_EQ(checked.told("converges").back(), "percona: get postgres: NotFound; returns Failed on line 76");
  EXPECT_THAT(checked.story("deletion-completes").causes,
              ElementsAre(HasSubstr("turns away on line 76, as `!podsRunning` is true")));
}

TEST(Omissions, EachWayOfKeepingAFinalizerIsToldApart) {
  const auto causeWith = [](const std::string& code, const std::string& rule = "") {
    const Checked checked(fmt::format(R"(
      object key: Secret "ns/key" {{ self.addFinalizer("a.io/f") }}
      controller keys for Secret {{
        finalizers "a.io/f"
        reconcile(req) {{ s := try get(req); if s.terminating {{ {} }} }}
      }}
      actor admin {{ delete(key) }}
      {})",
                                      code, rule),
                          {{}, {"deletion-completes"}});
    return checked.story("deletion-completes").causes.at(0);
  };
  EXPECT_THAT(causeWith("return nil"), HasSubstr("lists a.io/f as its own on line 4, but has no code to take it off"));
  EXPECT_THAT(causeWith(R"(s.removeFinalizer("a.io/f"))"), HasSubstr("but does not write that back"));
  EXPECT_THAT(causeWith(R"(s.removeFinalizer("a.io/f"); patch(s, from: s.deepCopy()))"),
              HasSubstr("its patch on line 5 changes nothing"));
  EXPECT_THAT(causeWith(R"(s.removeFinalizer("a.io/f"); update(s))",
                        "deny Secret if event == Created\ndeny Secret if event == Updated"),
              HasSubstr("the deny rule on line 9 refuses its update on line 5"));
}

TEST(Omissions, ABusyWorkerIsNotTakenForAMissingEvent) {
  const Checked checked(readText(projectFile("tests/litmus/stuck-worker.probate")));
  EXPECT_THAT(checked.story("deletion-completes").causes,
              ElementsAre(AllOf(HasSubstr("its worker never ends the reconcile of"), Not(HasSubstr("Nothing wakes")))));
}

TEST(Omissions, AnActorsWaitIsExplained) {
  const Checked checked(R"(
    object key: Secret "ns/key"
    controller poller for Secret { reconcile(req) { return Requeue } }
    actor admin {
      await idle // until all is quiet
      delete(key)
    }
    eventually "goes": !key.exists)");
  const auto wait = HasSubstr(
      "he actor admin waits on line 5 for `idle`. `idle` stays false, since the poller controller returns Requeue on "
      "line 3");
  EXPECT_THAT(checked.result("actors-finish").reason, wait);
  EXPECT_THAT(checked.story("goes").ending, wait);
}

TEST(Omissions, TheKubeletAndClaimProtectionAreThemselves) {
  const Checked checked(R"(
    import "kubernetes/pods"
    object claim: PersistentVolumeClaim "ns/data"
    object pod: Pod "ns/db" { self.spec.claim = claim; self.spec.scheduled = true }
    actor admin { delete(claim); delete(pod) }
    always "kept": claim.exists
    always "runs": pod.exists)");
  EXPECT_THAT(checked.told("kept").back(), testing::StartsWith("claim protection: patch claim"));
  EXPECT_THAT(checked.story("runs").causes, ElementsAre("The kubelet deletes Pod ns/db."));
}

TEST(Omissions, ASwallowedErrorIsToldAtItsReturn) {
  const Checked checked(readText(projectFile("examples/kubeblocks.probate")),
                        {{{"design", "pr"}, {"scenario", "populating"}}});
  const Story& story = checked.story("restore-never-gives-up");
  EXPECT_THAT(story.causes, ElementsAre(HasSubstr("gives up: its create on line 83 fails with AlreadyExists, and it "
                                                  "returns nil on line 128, as `claim.status.populating` is true")));
  EXPECT_EQ(story.causeSites.at(0).place.line, 128);
  EXPECT_THAT(checked.story("restore-finishes").causes,
              Contains(HasSubstr("on line 96 again and again, each time after the apps controller created it")));
}

TEST(Omissions, ARefusalCountsAsARead) {
  EXPECT_THAT(galleryCase("rook-user-secret-wrong-owner", {{"design", "user-owns-no-retry"}, {"scenario", "recreate"}})
                  .story("user-has-own-keys")
                  .causes,
              Contains(HasSubstr("it returns nil on line 35, and it has no watch that tells it of the deletion")));
}

TEST(Omissions, AMissingOwnerIsToldAtTheCodeThatWouldAddIt) {
  const auto causesWith = [](const std::string& design, const std::string& start) {
    const std::vector<Setting> settings = {{"design", design}, {"release", "1.34"}, {"start", start},
                                           {"lag", "0"},       {"errors", "0"},     {"restarts", "0"}};
    return Checked(readText(projectFile("examples/cozystack.probate")), {settings, {"credentials-reclaimed"}})
        .story("credentials-reclaimed")
        .causes;
  };
  EXPECT_THAT(causesWith("per-driver-skip", "empty"),
              Contains(HasSubstr("an owner on line 46, but it turns away on line 45")));
  EXPECT_THAT(causesWith("app-accumulate", "legacy"),
              ElementsAre(HasSubstr("declared that way on line 36"), HasSubstr("an owner on line 48")));
}

TEST(Omissions, AFinalizerThatIsMissingIsAccountedFor) {
  const auto causesIn = [](const std::string& model) {
    return galleryCase(model, {{"design", "reported"}}).story("no-owned-object-survives").causes;
  };
  EXPECT_THAT(causesIn("kubermatic-merge-patch-drops-finalizer"),
              Contains(HasSubstr("networks controller took the finalizer kubermatic.io/backups off on line 30")));
  EXPECT_THAT(causesIn("capa-finalizer-saved-after-cloud-create"),
              Contains(HasSubstr("its patch on line 42 comes too late")));
}

TEST(Causes, AnOwnerIsToldAtTheLineThatSetsIt) {
  const Checked checked =
      galleryCase("ibm-csi-cluster-role-with-namespaced-owner", {{"design", "reported"}, {"scenario", "plain"}});
  EXPECT_THAT(checked.story("valid-owner-references").causes,
              ElementsAre(testing::EndsWith("having set the owners on line 50.")));
}

TEST(Causes, AHarmfulWriteComesWithTheBranchThatLetsItHappen) {
  const Checked checked =
      galleryCase("crossplane-duplicate-external-create", {{"design", "reported"}, {"trouble", "slow-cloud"}});
  EXPECT_THAT(checked.story("no-duplicate").causes,
              ElementsAre(HasSubstr("because `cloudShowsIt && any(v in items, v.id == m.externalName)` is false")));
}

TEST(Causes, ANewFinalizerOnATerminatingObjectIsRefusedWithItsReason) {
  EXPECT_THAT(galleryCase("ibm-csi-cluster-role-with-namespaced-owner", {{"design", "finalizer"}, {"scenario", "held"}})
                  .told("no-refused-finalizer"),
              Contains(HasSubstr("Invalid: it is Terminating, so it takes no new finalizer")));
}

TEST(Causes, AShorterRunWithANeedlessStaleReadIsNotPassedOverInSilence) {
  const Checked checked(R"(
    faults { errors: 0, restarts: 0 }
    object map: ConfigMap "ns/map"
    object key: Secret "ns/key" absent
    var broken: bool
    controller maps for ConfigMap {
      reconcile(req) {
        try create(new(key))
        if _, err := get(key); err == nil { for _ in 0..5 { getLive(key) } }
        broken = true
      }
    }
    always "intact": !broken)",
                        {{}, {"intact"}});
  const Result& result = checked.result("intact");
  EXPECT_THAT(result.needs, testing::IsEmpty());
  EXPECT_THAT(checked.told("intact"), Not(Contains(HasSubstr("STALE"))));
  EXPECT_EQ(result.counterexample->shorterLength, 3);
  EXPECT_THAT(textReport(checked.report(), {}), HasSubstr("A run of 3 steps shows it too"));
}

}  // namespace
}  // namespace probate::test
