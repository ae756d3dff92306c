#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/auditing.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Log recreations(int rounds, int pause) {
  Log log;
  for (int round = 0; round <= rounds; ++round) {
    const Made key = Made("Secret ns/key").uid(std::to_string(round));
    log.create("app-operator", key).wait(pause).remove("generic-garbage-collector", key);
  }
  return log;
}

Log writes(int count, int values, int pause, const std::string& field = "/spec/size",
           const Made& object = "App ns/app") {
  Log log;
  for (int i = 0; i < count; ++i)
    log.update(i % 2 == 0 ? "a-operator" : "b-operator", Made(object).set(field, i % values)).wait(pause);
  return log;
}

TEST(AuditLog, ALoopMayTakeANewNameEachRound) {
  const auto replacing = [](int rounds, int pause, const std::string& creator = "a-operator",
                            const std::string& deleter = "b-operator") {
    Log log = Log().create(creator, generated(0));
    for (int i = 0; i < rounds; ++i) log.wait(pause).remove(deleter, generated(i)).create(creator, generated(i + 1));
    return log;
  };
  const auto loops = ElementsAre("warning delete-create-loop Pod ns/web-*");
  EXPECT_THAT(foundIn(replacing(4, 30)), loops);
  EXPECT_THAT(foundIn(replacing(4, 30, "system:kube-controller-manager")), loops);
  EXPECT_THAT(foundIn(replacing(3, 30)), IsEmpty());
  EXPECT_THAT(foundIn(replacing(9, 200)), IsEmpty());
  EXPECT_THAT(foundIn(replacing(9, 1, "system:kube-controller-manager", "system:node:a")), IsEmpty());
  EXPECT_THAT(Audited({replacing(9, 1).text()}).messageOn("web-*"),
              AllOf(HasSubstr("9 times"), HasSubstr("still runs"), HasSubstr("a new name each time")));
  EXPECT_THAT(Audited({replacing(9, 1).wait(900).create("a-operator", generated(99)).text()}).messageOn("web-*"),
              HasSubstr("Then the loop stops"));

  Log createdFirst;
  Log ofManyOwners;
  Log drained;
  Log graceful;
  for (int i = 0; i < 9; ++i) {
    graceful.create("a-operator", generated(i))
        .startDeleting("b-operator", generated(i).set("/metadata/deletionGracePeriodSeconds", 30));
    createdFirst.create("a-operator", generated(i + 1)).remove("a-operator", generated(i));
    const Made pod = generated(i, "App ns/app-" + std::to_string(i));
    ofManyOwners.create("a-operator", pod).remove("a-operator", pod);
    drained.create("a-operator", generated(i));
  }
  for (int i = 0; i < 9; ++i) drained.remove("alice", generated(8 - i)).create("a-operator", generated(i + 9));
  EXPECT_THAT(foundIn(createdFirst), loops);
  EXPECT_THAT(foundIn(ofManyOwners), IsEmpty());
  EXPECT_THAT(foundIn(drained), IsEmpty());
  EXPECT_THAT(foundIn(graceful), loops) << "each is replaced while it is still Terminating";

  Log nameless = replacing(9, 1);
  for (Json& event : nameless.events) {
    event.erase("responseObject");
    if (event["verb"] == "create") event["objectRef"].erase("name");
  }
  EXPECT_THAT(foundIn(nameless), ElementsAre("note log-level-too-low"));
}

TEST(AuditLog, ALoopIsManyRoundsWithShortGaps) {
  EXPECT_THAT(foundIn(recreations(4, 1)), ElementsAre("error delete-create-loop Secret ns/key"));
  EXPECT_THAT(foundIn(recreations(5, 1).wait(900).create("alice", "App ns/later")),
              ElementsAre("warning delete-create-loop Secret ns/key"));
  EXPECT_THAT(foundIn(recreations(3, 1)), IsEmpty());
  EXPECT_THAT(foundIn(recreations(10, 600)), IsEmpty());

  const auto loops = ElementsAre("error write-loop App ns/app");
  EXPECT_THAT(foundIn(writes(12, 2, 30)), loops);
  EXPECT_THAT(foundIn(writes(60, 2, 0)), loops);
  EXPECT_THAT(foundIn(writes(25, 99, 1)), loops);
  EXPECT_THAT(foundIn(writes(25, 99, 1, "/status/progress")), ElementsAre("warning write-loop App ns/app"));
  EXPECT_THAT(foundIn(writes(12, 99, 0)), IsEmpty());
  EXPECT_THAT(foundIn(writes(60, 99, 30)), IsEmpty());
  EXPECT_THAT(
      foundIn(writes(
          60, 99, 1, "/data/n",
          Made("ConfigMap ns/lock").set("/metadata/annotations/control-plane.alpha.kubernetes.io~1leader", "me"))),
      IsEmpty());
  Log idle = writes(60, 1, 0);
  for (Json& event : idle.events) event["responseObject"]["metadata"]["resourceVersion"] = "7";
  EXPECT_THAT(foundIn(idle), IsEmpty()) << "a write that changes nothing";

  EXPECT_THAT(foundIn(writes(12, 1, 15)), loops) << "each write undoes one to /scale";
  EXPECT_THAT(foundIn(writes(25, 99, 0).wait(100).create("alice", "App ns/later")), IsEmpty());

  EXPECT_THAT(foundIn(writes(12, 2, 1).remove("alice", "App ns/app")), ElementsAre("warning write-loop App ns/app"));
  Log scaling = writes(12, 2, 1);
  for (Json& event : scaling.events) event["objectRef"]["subresource"] = "scale";
  EXPECT_THAT(foundIn(scaling), loops);
  Log later = recreations(8, 1).wait(600).create("alice", "Secret ns/key");
  for (int i = 0; i < 12; ++i) later.update("a-operator", Made("Secret ns/key").set("/data/n", i % 2));
  EXPECT_THAT(foundIn(later),
              ElementsAre("error write-loop Secret ns/key", "warning delete-create-loop Secret ns/key"));

  Log answering;
  Made ordered("App ns/app");
  for (int i = 0; i < 12; ++i)
    answering.update("alice", ordered.set("/spec/size", i)).update("a-operator", ordered.set("/status/size", i));
  EXPECT_THAT(foundIn(answering), IsEmpty());

  Log obeying;
  Log evicting;
  Made app("App ns/app");
  for (int i = 0; i < 8; ++i) {
    obeying.update("alice", app.set("/spec/size", i)).update("a-operator", app.set("/status/phase", "Updating"));
    obeying.update("a-operator", app.set("/status/phase", "Ready")).wait(60);
    const Made pod = Made("Pod ns/pod").uid(std::to_string(i));
    evicting.create("a-operator", pod).create("b-operator", pod).set("/objectRef/subresource", "eviction");
  }
  EXPECT_THAT(foundIn(obeying), IsEmpty());
  EXPECT_THAT(foundIn(evicting), ElementsAre("error delete-create-loop Pod ns/pod"));

  const Json finding = Audited({writes(60, 2, 0).text()}).on("app");
  EXPECT_EQ(finding["rule"], "converges");
  EXPECT_THAT(finding["message"].get<std::string>(),
              AllOf(HasSubstr("spec changed back and forth"), HasSubstr("a-operator and b-operator")));
  EXPECT_EQ(finding["story"].size(), 7);
}

}  // namespace
}  // namespace probate::test
