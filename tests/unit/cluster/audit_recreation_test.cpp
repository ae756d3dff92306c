#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/auditing.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(AuditLog, AGroupThatEndsInK8sIoNeedNotBeBuiltIn) {
  EXPECT_THAT(Audited({savedDump("gateway-api.jsonl")}).found(),
              ElementsAre("error recreated-secret Secret shop2/tls"));
}

TEST(AuditLog, ARecreatedSecretMustAlsoSurvive) {
  const Made app = Made("App ns/app").finalizer("x/y");
  const Made key = Made("Secret ns/key").ownedBy(app);
  const Made again = Made("Secret ns/key").uid("again");
  const Log born = Log().create("app-operator", app).create("app-operator", key);
  const Log deleting = Log(born).startDeleting("alice", app).remove("app-operator", key);
  const Log leaked = Log(deleting).create("sync-operator", again).release("app-operator", app);
  const auto survives = ElementsAre("error recreated-secret Secret ns/key");
  EXPECT_THAT(foundIn(leaked), survives);
  EXPECT_THAT(foundIn(Log(leaked).remove("sync-operator", again)), IsEmpty());
  EXPECT_THAT(foundIn(Log(leaked).wait(3600).remove("alice", again)),
              ElementsAre("warning recreated-secret Secret ns/key"));
  const Made held = Made(again).finalizer("x/z").terminating();
  EXPECT_THAT(foundIn(Log(leaked).startDeleting("alice", held).wait(3600).add("alice", "get", held, 200)),
              ElementsAre("warning recreated-secret Secret ns/key"));
  EXPECT_THAT(foundIn(Log(leaked).update("sync-operator", Made(again).ownedBy("App ns/heir"))), IsEmpty());
  const Log emptying = Log(leaked).startDeleting("alice", Made("Namespace ns").set("/spec/finalizers/0", "kubernetes"));
  EXPECT_THAT(foundIn(emptying), IsEmpty());
  EXPECT_THAT(foundIn(Log(emptying).update("sync-operator", again)), IsEmpty());
  EXPECT_THAT(foundIn(Log(leaked)
                          .add("alice", "deletecollection", again, 200)
                          .set("/objectRef/name", "")
                          .set("/responseObject", {{"items", {again.json}}})),
              IsEmpty());
  EXPECT_THAT(foundIn(Log(leaked)
                          .add("alice", "deletecollection", again, 200)
                          .set("/objectRef/name", "")
                          .set("/responseObject", {{"kind", "PartialObjectMetadataList"}})),
              survives);
  EXPECT_THAT(foundIn(Log(leaked).wait(3600).remove("alice", "Namespace ns")),
              ElementsAre("warning recreated-secret Secret ns/key"));
  EXPECT_THAT(foundIn(Log(deleting).create("sync-operator", again)),
              ElementsAre("note log-ends-too-soon Secret ns/key"));
  // A rotation before the deletion is none of this.
  EXPECT_THAT(
      foundIn(
          Log(born).remove("bob", key).create("bob", again).startDeleting("alice", app).release("app-operator", app)),
      IsEmpty());

  const Log swept =
      Log(born).add("bob", "deletecollection", app, 200).set("/objectRef/name", "").set("/responseObject", nullptr);
  EXPECT_THAT(foundIn(Log(swept)
                          .update("bob", app)
                          .remove("bob", key)
                          .create("bob", again)
                          .startDeleting("alice", app)
                          .release("app-operator", app)),
              ElementsAre("note log-level-too-low"));

  const Log gone = Log(deleting).release("app-operator", app);
  EXPECT_THAT(foundIn(Log(gone).create("app-operator", again)), survives);
  EXPECT_THAT(foundIn(Log(gone).create("alice", again)), IsEmpty());
  EXPECT_THAT(foundIn(Log(gone).wait(600).create("app-operator", again)), IsEmpty());
  EXPECT_THAT(foundIn(Log(gone).create("alice", Made(app).uid("new")).create("app-operator", again)), IsEmpty());

  EXPECT_THAT(foundIn(Log(gone).create("app-operator", again).create("alice", Made(app).uid("new"))), IsEmpty());

  const Log owned = Log(deleting).create("app-operator", Made(again).ownedBy(app)).release("app-operator", app);
  EXPECT_THAT(foundIn(Log(owned).remove("generic-garbage-collector", again)), IsEmpty());
  EXPECT_THAT(foundIn(Log(owned).wait(300).add("alice", "get", Made(again).ownedBy(app), 200)), survives);
}

TEST(AuditLog, AnOwnerGoesWithItsDefinition) {
  const auto uninstalling = [](const std::string& name) {
    const Made definition = Made("CustomResourceDefinition " + name).set("/apiVersion", "apiextensions.k8s.io/v1");
    const Made key = Made("Secret ns/key").ownedBy("App ns/app");
    return Log()
        .create("alice", "App ns/app")
        .create("app-operator", key)
        .startDeleting("alice", Made(definition).finalizer("customresourcecleanup.apiextensions.k8s.io"))
        .set("/objectRef/apiGroup", "apiextensions.k8s.io")
        .remove("generic-garbage-collector", key)
        .create("sync-operator", Made("Secret ns/key").uid("again"))
        .release("system:apiserver", definition)
        .set("/objectRef/apiGroup", "apiextensions.k8s.io");
  };
  const Audited audited({uninstalling("apps.example.com").text()});
  EXPECT_THAT(audited.found(), ElementsAre("error recreated-secret Secret ns/key"));
  const Json story = audited.on("key")["story"];
  ASSERT_EQ(story.size(), 4);
  EXPECT_THAT(story.back()["text"].get<std::string>(),
              AllOf(HasSubstr("update CustomResourceDefinition apps.example.com"), HasSubstr("so App ns/app is gone")));
  EXPECT_THAT(foundIn(uninstalling("apps.other.com")), IsEmpty());
  EXPECT_THAT(foundIn(uninstalling("parts.example.com")), IsEmpty());
}

TEST(AuditLog, KnowsAnOwnerByALabelOrThroughItsOwnOwner) {
  const Made app = Made("App ns/app").finalizer("x/y");
  const auto leak = [&](Log log, const Made& key) {
    return log.create("app-operator", key)
        .startDeleting("alice", app)
        .remove("app-operator", key)
        .create("app-operator", Made("Secret ns/key").uid("again"))
        .release("app-operator", app);
  };
  const Log born = Log().create("app-operator", app);
  const Made part = Made("Part ns/part").ownedBy(app);
  const auto survives = ElementsAre("error recreated-secret Secret ns/key");
  EXPECT_THAT(foundIn(leak(born, Made("Secret ns/key").label("instance", "app"))), survives);
  EXPECT_THAT(foundIn(leak(born, Made("Secret ns/key").label("instance", "other"))), IsEmpty());
  const Made labelled = Made("Secret ns/key").set("/metadata/labels/cluster", "app");
  EXPECT_THAT(foundIn(Log(born)
                          .create("bob", labelled)
                          .startDeleting("alice", app)
                          .remove("bob", labelled)
                          .create("bob", Made(labelled).uid("again"))
                          .release("app-operator", app)),
              ElementsAre("warning recreated-secret Secret ns/key"));
  EXPECT_THAT(foundIn(leak(Log(born).create("app-operator", part), Made("Secret ns/key").ownedBy(part))
                          .remove("generic-garbage-collector", part)),
              survives);
}

TEST(AuditLog, ASecretOlderThanTheLogIsNotPassedOver) {
  const Made app = Made("App ns/app").finalizer("x/y");
  const Made again = Made("Secret ns/key").uid("again");
  const auto deletedBy = [&](const std::string& user) {
    return foundIn(Log()
                       .startDeleting("alice", app)
                       .remove(user, "Secret ns/key")
                       .create("sync-operator", again)
                       .release("app-operator", app),
                   {"--owner", "x/y=app-operator"});
  };
  EXPECT_THAT(deletedBy("app-operator"), ElementsAre("warning recreated-secret Secret ns/key"));
  EXPECT_THAT(deletedBy("bob"), ElementsAre("note secret-owner-unknown Secret ns/key"));
  const Made key = Made("Secret ns/key").ownedBy(app);
  EXPECT_THAT(foundIn(Log().create("app-operator", key).remove("app-operator", key).create("sync-operator", again)),
              ElementsAre("note owner-not-logged App"));
}

TEST(AuditLog, EachUsersBlockedCreatesAreTheirOwn) {
  Log log = Log().startDeleting("alice", Made("Secret ns/key").finalizer("x/y"));
  for (const char* user : {"bob", "alice", "bob"})
    log.add(user, "create", "Secret ns/key", 409).set("/responseStatus/message", "object is being deleted: key");
  log.add("carol", "create", "Secret ns/key", 409).set("/responseStatus/message", "key already exists");
  EXPECT_EQ(foundIn(log).size(), 2);
  EXPECT_THAT(Audited({log.text()}).messageOn("key"),
              AllOf(HasSubstr("bob could not"), HasSubstr("2 creates"), HasSubstr("none that succeeds")));
}

}  // namespace
}  // namespace probate::test
