#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/auditing.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Audited auditOf(const std::vector<Made>& objects) { return Audited({listOf(objects)}); }

Made waiting(const std::string& title) { return Made(title).terminating().finalizer("foregroundDeletion"); }

TEST(AuditSnapshot, FindsExactlyWhatIsTrueOfTheSamples) {
  for (const char* name : {"shop.yaml", "shop.json", "shop-managed-fields.yaml", "shop-managed-fields.json"}) {
    const Audited audit({sample(name)});
    EXPECT_EQ(audit.run.status, 1);
    EXPECT_THAT(audit.found(true), ElementsAre("error no-owned-secret-survives Secret shop/billing-credentials",
                                               "error deletion-completes Database shop/legacy",
                                               "error no-owned-secret-survives Secret shop/reviews-credentials",
                                               "error no-owned-secret-survives Secret shop/search-credentials",
                                               "warning no-owned-secret-survives Secret shop/carts-credentials"));
    // What the real collector went on to do.
    for (const char* secret : {"billing-credentials", "reviews-credentials", "search-credentials"})
      EXPECT_THAT(audit.messageOn(secret), HasSubstr("collector will delete it."));
    EXPECT_THAT(audit.messageOn("carts-credentials"),
                AllOf(HasSubstr("seems to have leaked"), HasSubstr("will leave it")));
    EXPECT_THAT(audit.messageOn("legacy"),
                AllOf(HasSubstr("backup.example.com/final-snapshot"), HasSubstr("nothing to do")));
    EXPECT_EQ(audit.on("search-credentials")["cause"], "replaced-owner");
  }
  EXPECT_THAT(Audited({sample("shop-shared.yaml")}).found(), IsEmpty());
}

TEST(AuditSnapshot, TakesAllFilesAsOneCluster) {
  const Audited audit({sample("shop.yaml"), sample("shop-shared.yaml"), sample("shop-managed-fields.json")});
  EXPECT_EQ(audit.found().size(), 5);
  EXPECT_EQ(audit.on("billing-credentials")["rule"], "valid-owner-references");
  EXPECT_THAT(audit.messageOn("billing-credentials"),
              AllOf(HasSubstr("shop-shared/billing"), HasSubstr("will delete it")));
  EXPECT_THAT(audit.messageOn("legacy"), HasSubstr("added by backup-operator"));

  const std::string earlier =
      listOf({Made("App ns/a").terminating().finalizer("x/y").set("/metadata/resourceVersion", "9")});
  const std::string later = listOf({Made("App ns/a").uid("new").set("/metadata/resourceVersion", "10")});
  EXPECT_THAT(Audited({earlier, later}).found(), IsEmpty());
  EXPECT_THAT(Audited({later, earlier}).found(), IsEmpty());
}

TEST(AuditSnapshot, NeverCallsAnOwnerGoneThatTheInputCouldNotHaveHeld) {
  const std::string secrets = sample("shop-secrets-only.yaml");
  const Audited alone({secrets});
  EXPECT_EQ(alone.run.status, 0);
  EXPECT_THAT(alone.found(),
              ElementsAre("warning ownerless-secret Secret shop/carts-credentials",
                          "note owner-out-of-sight Database shop", "note owner-out-of-sight Tenant shop"));
  EXPECT_EQ(alone.on("")["command"], "kubectl get database.db.example.com -n shop -o yaml");

  const std::string key = listOf({Made("Secret ns/key").ownedBy("App ns/gone")});
  const std::string page =
      R"({"kind": "List", "metadata": {"continue": "x"}, "items": [)" + Made("App ns/a").json.dump() + "]}";
  const std::string twoSpaces = listOf({"App one/a", "App two/a"});
  for (const std::string& others : {twoSpaces, Made("App ns/a").json.dump(), listOf({"App other/a"}), page,
                                    listOf({Made("App ns/a").set("/apiVersion", "other.org/v1")})}) {
    EXPECT_THAT(Audited({key, others}).found(), ElementsAre("note owner-out-of-sight App ns")) << others;
  }
  const auto dangles = ElementsAre("error dangling-owner Secret ns/key");
  EXPECT_THAT(Audited({key, listOf({"App ns/a"})}).found(), dangles);
  EXPECT_THAT(Audited({key}, {"--complete", "apps"}).found(), dangles);
  EXPECT_THAT(Audited({key}, {"--complete", "ape"}).run.err, HasSubstr("no owner reference names that kind"));
  const Made orphaned = Made("Secret ns/key").ownedBy("App ns/gone");
  for (const std::string& joined : {linesOf({Made("App ns/a").json, orphaned.json}), listOf({"App other/a", orphaned})})
    EXPECT_THAT(Audited({joined}).found(), ElementsAre("note owner-out-of-sight App ns")) << joined;
  const Audited everywhere({listOf({"Secret a/a", Made("Secret ns/key").ownedBy("App ns/gone")}), twoSpaces});
  EXPECT_THAT(everywhere.found(), dangles);
  EXPECT_THAT(everywhere.messageOn("key"),
              AllOf(HasSubstr("for all that there are"), HasSubstr("kubectl get app.example.com gone -n ns")));
  EXPECT_THAT(Audited({key, Made("App ns/gone").uid("new").json.dump()}).found(),
              ElementsAre("error replaced-owner Secret ns/key"));
}

TEST(AuditSnapshot, ReportsInvalidReferences) {
  const Made app("App ns/app");
  const Audited audit = auditOf({app, Made("Tenant wide").ownedBy(app),
                                 Made("Secret ns/misnamed").ownedBy(Made("App ns/x").uid("uid of App ns/app")),
                                 Made("Secret ns/partial").ownedBy(Made(app).uid("")),
                                 Made("Secret ns/two")
                                     .ownedBy(app)
                                     .ownedBy("Tenant wide")
                                     .set("/metadata/ownerReferences/0/controller", true)
                                     .set("/metadata/ownerReferences/1/controller", true)});
  EXPECT_THAT(audit.found(),
              ElementsAre("error namespaced-owner Tenant wide", "error misnamed-owner Secret ns/misnamed",
                          "error incomplete-reference Secret ns/partial", "error two-controllers Secret ns/two"));
  EXPECT_THAT(audit.messageOn("wide"), HasSubstr("will never delete it"));
  EXPECT_THAT(audit.messageOn("misnamed"), HasSubstr("will delete it"));

  const Made key = Made("Secret ns/key").ownedBy(app);
  EXPECT_THAT(auditOf({app, Made(key).set("/metadata/ownerReferences/0/kind", "app")}).found(), IsEmpty());
  EXPECT_THAT(auditOf({app, Made(key).set("/metadata/ownerReferences/0/apiVersion", "v1")}).messageOn("key"),
              HasSubstr("will never delete it"));
}

TEST(AuditSnapshot, SaysWhatTheCollectorWillDo) {
  const Audited audit = auditOf(
      {"App ns/app", Made("App ns/held").ownedBy("App ns/gone").finalizer("x/y", "op"),
       Made("App ns/parent").ownedBy("App ns/gone"), Made("Secret ns/child").ownedBy("App ns/parent"),
       Made("Secret ns/shared").ownedBy("App ns/gone").ownedBy("App ns/app"),
       Made("Secret ns/unsure").ownedBy("App ns/gone").ownedBy("Other ns/x"),
       Made("App ns/orphaning").terminating().finalizer("orphan"), Made("Secret ns/kept").ownedBy("App ns/orphaning")});
  EXPECT_THAT(
      audit.found(true),
      ElementsAre("error no-owned-object-survives App ns/held", "error no-owned-object-survives App ns/parent",
                  "warning deletion-completes App ns/orphaning", "warning no-dangling-reference Secret ns/shared",
                  "warning no-dangling-reference Secret ns/unsure", "note not-checked Other ns"));
  EXPECT_THAT(audit.messageOn("held"), HasSubstr("will delete it. It will then wait for finalizer x/y (added by op)."));
  EXPECT_THAT(audit.messageOn("parent"), HasSubstr("will delete it and Secret ns/child."));
  EXPECT_THAT(audit.messageOn("shared"), HasSubstr("will keep it, and drop its reference to App gone."));
  EXPECT_THAT(audit.messageOn("unsure"), HasSubstr("If Other x exists"));
  EXPECT_THAT(audit.messageOn("orphaning"),
              HasSubstr("will orphan its dependents, and remove orphan. It will be gone then."));
}

TEST(AuditSnapshot, TheForecastChangesWithTheModelsRules) {
  Scratch scratch;
  const std::string file = scratch.write(
      "dump",
      listOf({waiting("App ns/app"), Made("Secret ns/key").ownedBy("App ns/app").terminating().finalizer("x/y")}));
  EXPECT_THAT(runProbate({"audit", file, "--format", "json"}).out,
              testing::Not(HasSubstr("remove foregroundDeletion")));
  EXPECT_THAT(
      runProgram({PROBATE_BROKEN_PROGRAM, "audit", file, "--format", "json"}, {.environment = {"BROKEN_RULE=G9"}}).out,
      HasSubstr("remove foregroundDeletion"));
}

TEST(AuditSnapshot, FollowsAChainToItsRootCause) {
  const Audited audit = auditOf({waiting("App ns/app"), waiting("Set ns/set").ownedBy("App ns/app"),
                                 Made("Pod ns/pod").ownedBy("Set ns/set").terminating().finalizer("mesh/drain", "mesh"),
                                 Made("Secret ns/loose").ownedBy("App ns/app", false).finalizer("x/y")});
  EXPECT_THAT(audit.messageOn("app"), HasSubstr("It waits for Set ns/set, which waits for Pod ns/pod, which is held by "
                                                "finalizer mesh/drain (added by mesh). The"));
  EXPECT_THAT(
      audit.on("app")["tree"].get<Texts>(),
      ElementsAre("App ns/app  [Terminating, foregroundDeletion]", "├─ Set ns/set  [Terminating, foregroundDeletion]",
                  "│  └─ Pod ns/pod  [Terminating, mesh/drain]  <- root cause",
                  "└─ Secret ns/loose  [to be collected, x/y]"));
}

TEST(AuditSnapshot, TellsADeletionUnderWayFromOneThatIsStuck) {
  const Made app = waiting("App ns/app");
  const Made key = Made("Secret ns/key").ownedBy(app);
  EXPECT_THAT(auditOf({app, key}).found(), ElementsAre("warning deletion-under-way App ns/app"));
  EXPECT_THAT(auditOf({app, Made(key).finalizer("x/y")}).messageOn("app"),
              HasSubstr("which will be held by finalizer x/y"));
  // The collector takes the reference off an object that has another owner.
  EXPECT_THAT(auditOf({app, "App ns/other", Made(key).finalizer("x/y").ownedBy("App ns/other")}).found(),
              ElementsAre("warning deletion-under-way App ns/app"));
  EXPECT_THAT(auditOf({app, waiting("Set ns/set").ownedBy(app)}).found(),
              ElementsAre("error blocker-out-of-sight App ns/app", "error blocker-out-of-sight Set ns/set"));
  EXPECT_THAT(auditOf({app, Made("Secret ns/key").ownedBy(app, false)}).messageOn("app"),
              HasSubstr("will delete Secret ns/key. It will remove foregroundDeletion once no dependent blocks."));
  EXPECT_THAT(auditOf({app, Made("App ns/b").terminating().finalizer("orphan"), Made(key).ownedBy("App ns/b")})
                  .messageOn("app"),
              HasSubstr("may also end up otherwise"));
  // It also breaks a circle that it has not yet come round.
  EXPECT_THAT(auditOf({Made(app).ownedBy("App ns/b"), Made("App ns/b").ownedBy(app)}).found(),
              ElementsAre("warning deletion-under-way App ns/app"));
  EXPECT_THAT(auditOf({Made(app).ownedBy("App ns/b"), waiting("App ns/b").ownedBy(app)}).found(),
              ElementsAre("error circular-wait App ns/app", "error circular-wait App ns/b"));

  const Made pod = Made("Pod ns/pod").terminating().set("/metadata/deletionGracePeriodSeconds", 30);
  EXPECT_THAT(auditOf({pod}).found(), ElementsAre("warning deletion-under-way Pod ns/pod"));
  EXPECT_THAT(
      auditOf({pod, Made("App ns/new").set("/metadata/creationTimestamp", "2026-01-01T12:00:00+01:00")}).found(),
      ElementsAre("error held Pod ns/pod"));
}

TEST(AuditSnapshot, FollowsNamespacesClaimsAndDefinitions) {
  const Made space = Made("Namespace ns").terminating().set("/spec/finalizers/0", "kubernetes");
  const Made claim = Made("PersistentVolumeClaim ns/disk").terminating().finalizer("kubernetes.io/pvc-protection");
  const Made pod =
      Made("Pod ns/pod").set("/spec/nodeName", "n").set("/spec/volumes/0/persistentVolumeClaim/claimName", "disk");
  const Made held = Made("App ns/app").terminating().finalizer("x/y", "op");
  const Made definition = Made("CustomResourceDefinition apps.example.com")
                              .terminating()
                              .finalizer("customresourcecleanup.apiextensions.k8s.io")
                              .set("/spec/group", "example.com")
                              .set("/spec/names/kind", "App");
  EXPECT_THAT(auditOf({space, held}).messageOn("ns"),
              HasSubstr("waits for App ns/app, which is held by finalizer x/y (added by op)"));
  EXPECT_THAT(auditOf({definition, held}).messageOn("apps.example.com"), HasSubstr("It waits for App ns/app"));
  EXPECT_THAT(auditOf({claim, pod}).messageOn("disk"), HasSubstr("It waits for Pod ns/pod, which mounts"));
  const Made volume = Made("PersistentVolume pv")
                          .set("/apiVersion", "v1")
                          .terminating()
                          .finalizer("kubernetes.io/pv-protection")
                          .set("/spec/claimRef", {{"namespace", "ns"}, {"name", "disk"}});
  EXPECT_THAT(auditOf({volume, claim, pod}).messageOn("pv"), HasSubstr("ns/disk, which waits for Pod ns/pod"));
  EXPECT_THAT(auditOf({claim}).messageOn("disk"), HasSubstr("kubectl get pod -n ns"));
  EXPECT_THAT(auditOf({space}).messageOn("ns"), HasSubstr("kubectl api-resources"));
}

TEST(AuditSnapshot, ALongChainKeepsItsReportShort) {
  std::vector<Made> chain = {waiting("App ns/0")};
  for (int i = 1; i < 300; ++i) chain.push_back(waiting("App ns/" + std::to_string(i)).ownedBy(chain.back()));
  chain.back().finalizer("x/y");
  const Json finding = auditOf(chain).on("0");
  EXPECT_THAT(finding["message"].get<std::string>(),
              HasSubstr("through 295 more objects, for App ns/299, which is held by finalizer x/y"));
  EXPECT_LT(finding["tree"].size(), 15);
}

TEST(AuditSnapshot, GuessesOnlyAtSecretsThatAnOperatorManages) {
  const auto writtenBy = [](const std::string& manager) {
    return Made("Secret ns/" + manager).set("/metadata/managedFields/0/manager", manager);
  };
  const Audited audit =
      auditOf({writtenBy("db-operator"), writtenBy("syncer"), writtenBy("kubectl-create"), writtenBy("helm-controller"),
               writtenBy("portal"), Made("App ns/app").finalizer("x/y", "syncer"), "Secret ns/plain",
               Made("Secret ns/terraform").label("managed-by", "Terraform"),
               Made("Secret ns/release").label("managed-by", "my-operator").set("/type", "helm.sh/release.v1")});
  EXPECT_THAT(audit.found(), ElementsAre("warning ownerless-secret Secret ns/db-operator",
                                         "warning ownerless-secret Secret ns/syncer"));
}

}  // namespace
}  // namespace probate::test
