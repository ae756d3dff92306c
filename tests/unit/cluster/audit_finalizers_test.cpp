#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/auditing.h"

namespace probate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(AuditLog, AFinalizerBelongsToWhoeverAddedItUnlessTheUserSaysOtherwise) {
  const Made app = Made("App ns/app").finalizer("x/y");
  const Log log = Log().create("alice", app).startDeleting("alice", app).release("app-operator", app);
  const auto stripped = ElementsAre("error foreign-finalizer-removed App ns/app");
  EXPECT_THAT(foundIn(log), stripped);
  EXPECT_THAT(Audited({log.text()}).messageOn("app"),
              HasSubstr("--owner x/y=system:serviceaccount:kube-system:app-operator"));
  for (const char* user :
       {"app-operator", "kube-system:app-operator", "system:serviceaccount:kube-system:app-operator"})
    EXPECT_THAT(foundIn(log, {"--owner", std::string("x/y=") + user}), IsEmpty());
  EXPECT_THAT(foundIn(log, {"--owner", "x/y=operator"}), stripped);
  EXPECT_THAT(foundIn(Log().create("alice", app).update("alice", "App ns/app"), {"--owner", "x/y=app-operator"}),
              stripped);
  EXPECT_THAT(Audited({log.text()}, {"--owner", "x/z=bob"}).run.err,
              HasSubstr("no object in a log has that finalizer"));
  EXPECT_EQ(Audited({log.text()}, {"--owner", "x/y"}).run.status, 2);

  Log impersonated = Log().create("app-operator", app).update("admin", "App ns/app");
  EXPECT_THAT(foundIn(impersonated), stripped);
  EXPECT_THAT(foundIn(impersonated.set("/impersonatedUser", impersonated.events[0]["user"])), IsEmpty());
}

TEST(AuditLog, BlamesNoWriteThatCannotHaveRemovedTheFinalizer) {
  const Made app = Made("App ns/app").finalizer("x/y");
  const Log begun = Log().create("app-operator", app);
  EXPECT_THAT(foundIn(Log(begun).update("bob", "App ns/app").set("/requestURI", "/x?dryRun=All")), IsEmpty());
  EXPECT_THAT(foundIn(Log(begun).add("bob", "update", "App ns/app", 409)), IsEmpty());
  EXPECT_THAT(foundIn(Log(begun).add("bob", "get", "App ns/app", 200)), IsEmpty());
  EXPECT_THAT(foundIn(Log(begun).add("bob", "patch", "App ns/app", 200).set("/requestObject/spec/size", 1)), IsEmpty());
  EXPECT_THAT(foundIn(Log(begun)
                          .update("bob", "App ns/app")
                          .set("/responseObject/metadata/resourceVersion", "9")
                          .set("/requestObject/metadata/resourceVersion", "5")),
              ElementsAre("warning foreign-finalizer-removed App ns/app"));
  EXPECT_THAT(foundIn(Log().startDeleting("alice", app).release("bob", app)),
              ElementsAre("note finalizer-owner-unknown App"));

  EXPECT_THAT(foundIn(Log().release("bob", app)), ElementsAre("note finalizer-owner-unknown App"));

  const Made space = Made("Namespace ns").set("/spec/finalizers/0", "kubernetes");
  EXPECT_THAT(foundIn(Log()
                          .startDeleting("alice", space)
                          .release("alice", "Namespace ns")
                          .set("/objectRef/subresource", "finalize")),
              ElementsAre("error foreign-finalizer-removed Namespace ns"));
  const Made foreground = Made("App ns/app").finalizer("foregroundDeletion");
  EXPECT_THAT(foundIn(Log().startDeleting("alice", foreground).release("generic-garbage-collector", foreground)),
              IsEmpty());
  EXPECT_THAT(foundIn(Log().startDeleting("alice", foreground).release("alice", foreground)),
              ElementsAre("error foreign-finalizer-removed App ns/app"));
}

TEST(AuditLog, WhoeverAddedABuiltInFinalizerMayRemoveItButForTheCollectors) {
  const std::string own = savedDump("own-built-in-finalizer.jsonl");
  EXPECT_THAT(Audited({own}).found(), IsEmpty());
  std::vector<Json> events = eventsOf(own);
  EXPECT_THAT(Audited({linesOf({events.begin() + 2, events.end()})}).found(),
              ElementsAre("note finalizer-owner-unknown Service"));
  events.back()["impersonatedUser"]["username"] = "bob";
  const auto stripped = ElementsAre(HasSubstr("foreign-finalizer-removed"));
  EXPECT_THAT(Audited({linesOf(events)}).found(), stripped);
  const auto addsAndRemoves = [](const std::string& finalizer) {
    return foundIn(Log()
                       .create("bob", "App ns/app")
                       .update("bob", Made("App ns/app").finalizer(finalizer))
                       .update("bob", "App ns/app"));
  };
  EXPECT_THAT(addsAndRemoves("kubernetes.io/pvc-protection"), IsEmpty());
  EXPECT_THAT(addsAndRemoves("orphan"), stripped);
  const Made claim("PersistentVolumeClaim ns/disk");
  EXPECT_THAT(foundIn(Log()
                          .create("bob", Made(claim).finalizer("kubernetes.io/pvc-protection"))
                          .set("/requestObject", claim.json)
                          .update("bob", claim)),
              stripped)
      << "admission added it";
}

}  // namespace
}  // namespace probate::test
