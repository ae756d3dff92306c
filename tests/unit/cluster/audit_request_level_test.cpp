#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/auditing.h"

namespace probate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The same requests at level Request. An update's body is what its reply was, unless it has one.
Texts foundInBodies(Log log) {
  for (Json& event : log.events) {
    event["level"] = "Request";
    if (!event.contains("requestObject") && event["verb"] != "delete") event["requestObject"] = event["responseObject"];
    event.erase("responseObject");
  }
  Texts found = Audited({log.text()}).found();
  EXPECT_EQ(std::erase(found, "note results-not-logged"), 1);
  return found;
}

TEST(AuditRequestLevel, FindsWhatTheSampleHas) {
  Log log;
  log.events = eventsOf(sample("audit.jsonl"));
  std::erase_if(log.events, [](const Json& event) { return event["verb"] == "get"; });
  EXPECT_THAT(foundInBodies(log),
              testing::UnorderedElementsAre("error recreated-secret Secret payments/invoices-credentials",
                                            HasSubstr("foreign-finalizer-removed Database payments/ledger"),
                                            "warning object-is-being-deleted Secret payments/gateway-key"));
}

TEST(AuditRequestLevel, NamesTheFinalizerAndBothWritersOfAFight) {
  Log log;
  for (int i = 0; i < 6; ++i)
    log.update("a-operator", Made("Secret ns/key").finalizer("x/y")).update("b-operator", "Secret ns/key");
  EXPECT_THAT(foundInBodies(log),
              ElementsAre("error foreign-finalizer-removed Secret ns/key", "error write-loop Secret ns/key"));
  const Made app = Made("App ns/app").finalizer("x/y");
  EXPECT_THAT(
      foundInBodies(Log().create("alice", "App ns/app").update("bob", app).update("app-operator", "App ns/app")),
      ElementsAre("warning foreign-finalizer-removed App ns/app"))
      << "a webhook may have added it to the create";
}

TEST(AuditRequestLevel, FollowsEachSortOfPatch) {
  const auto patching = [](const std::string& title, const std::string& user, const std::string& body) {
    return foundInBodies(Log()
                             .update("alice", title)
                             .update("a-operator", Made(title).finalizer("x/y"))
                             .add(user, "patch", title, 200)
                             .set("/requestObject", Json::parse(body)));
  };
  for (
      const char* body :
      {R"({"metadata": {"finalizers": null}})", R"({"metadata": {"finalizers": ["x/z"]}})",
       R"([{"op": "remove", "path": "/metadata/finalizers"}])",
       R"([{"op": "remove", "path": "/metadata/finalizers/0"}])",
       R"([{"op": "replace", "path": "/metadata/finalizers", "value": []}])",
       R"([{"op": "test", "path": "/metadata/finalizers/3", "value": "x/y"}, {"op": "remove", "path": "/metadata/finalizers/3"}])"}) {
    EXPECT_THAT(patching("App ns/app", "bob", body), ElementsAre("error foreign-finalizer-removed App ns/app")) << body;
    EXPECT_THAT(patching("App ns/app", "a-operator", body), IsEmpty()) << body;
  }
  for (const char* body : {R"({"spec": {"size": 1}})", R"({"metadata": {"finalizers": ["x/y", "x/z"]}})",
                           R"([{"op": "add", "path": "/metadata/finalizers/-", "value": "x/z"}])",
                           R"({"apiVersion": "example.com/v1", "kind": "App", "metadata": {"finalizers": ["x/z"]}})"})
    EXPECT_THAT(patching("App ns/app", "bob", body), IsEmpty()) << body;
  EXPECT_THAT(patching("Secret ns/key", "bob", R"({"metadata": {"$deleteFromPrimitiveList/finalizers": ["x/y"]}})"),
              ElementsAre("error foreign-finalizer-removed Secret ns/key"));
  // As strategic patches, these two would remove nothing.
  EXPECT_THAT(patching("Secret ns/key", "bob", R"({"metadata": {"finalizers": ["x/z"]}})"), IsEmpty());
  EXPECT_THAT(patching("Secret ns/key", "bob", R"({"metadata": {"finalizers": []}})"),
              ElementsAre("warning foreign-finalizer-removed Secret ns/key"));
}

TEST(AuditRequestLevel, ARecreatedSecretMayBeAdoptedByAPatch) {
  const Made app = Made("App ns/app").finalizer("x/y");
  const Made key = Made("Secret ns/key").ownedBy(app);
  Log log = Log()
                .create("app-operator", app)
                .create("app-operator", key)
                .startDeleting("alice", app)
                .remove("app-operator", key)
                .create("sync-operator", "Secret ns/key")
                .add("app-operator", "patch", app, 200)
                .set("/requestObject/metadata/finalizers", nullptr);
  EXPECT_THAT(foundInBodies(log), ElementsAre("error recreated-secret Secret ns/key"));
  log.add("bob", "patch", key, 200)
      .set("/requestObject/metadata/ownerReferences",
           Made("Secret ns/key").ownedBy("App ns/heir").json["metadata"]["ownerReferences"]);
  EXPECT_THAT(foundInBodies(log), IsEmpty());
}

}  // namespace
}  // namespace probate::test
