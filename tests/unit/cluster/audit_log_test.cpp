#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "cluster/audit/log/causal_order.h"
#include "tests/support/auditing.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

auto isTrueOfTheLog() {
  return ElementsAre("error recreated-secret Secret payments/invoices-credentials",
                     "error foreign-finalizer-removed Database payments/ledger",
                     "warning object-is-being-deleted Secret payments/gateway-key");
}

std::vector<int> storyLines(const Json& finding) {
  std::vector<int> lines;
  for (const Json& step : finding["story"]) lines.push_back(step["line"]);
  return lines;
}

TEST(AuditLog, TellsTheSamplesThreeStories) {
  const Audited audit({sample("audit.jsonl")});
  EXPECT_EQ(audit.run.status, 1);
  EXPECT_THAT(audit.found(), isTrueOfTheLog());
  EXPECT_THAT(storyLines(audit.on("ledger")), ElementsAre(4, 6, 7, 8));
  EXPECT_THAT(storyLines(audit.on("invoices-credentials")), ElementsAre(16, 18, 20, 22, 24));
  EXPECT_THAT(storyLines(audit.on("gateway-key")), ElementsAre(27, 28, 29, 31, 32));
  EXPECT_EQ(audit.on("ledger")["rule"], "no-foreign-finalizer-removed");
  EXPECT_EQ(audit.on("ledger")["story"][2]["by"], "alice (impersonated by admin)");
  EXPECT_EQ(audit.on("ledger")["story"][1]["time"], "2026-12-25T10:10:10.828Z");
}

TEST(AuditLog, TheOrderOfLinesAndFilesDoesNotMatter) {
  std::vector<Json> events = eventsOf(sample("audit.jsonl"));
  std::mt19937 random(1);
  for (int round = 0; round < 5; ++round) {
    std::shuffle(events.begin(), events.end(), random);
    EXPECT_THAT(Audited({linesOf(events)}).found(), isTrueOfTheLog());
  }
  const Audited overlapping(
      {linesOf({events.begin() + 10, events.end()}), linesOf({events.begin(), events.end() - 5})});
  EXPECT_THAT(overlapping.found(), isTrueOfTheLog());
  EXPECT_EQ(overlapping.on("gateway-key")["story"].size(), 5);
}

TEST(AuditLog, AReplyThatIsSlowToBeLoggedStillTakesEffectInItsPlace) {
  const std::vector<Json> inOrder = eventsOf(sample("audit.jsonl"));
  for (std::size_t slow = 0; slow + 2 < inOrder.size(); ++slow) {
    std::vector<Json> events = inOrder;
    if (events[slow]["verb"] == "get") continue;
    events[slow]["stageTimestamp"] = events[slow + 2]["stageTimestamp"];
    std::rotate(events.begin() + slow, events.begin() + slow + 1, events.begin() + slow + 3);
    const Audited audit({linesOf(events)});
    EXPECT_THAT(audit.found(), isTrueOfTheLog()) << "line " << slow + 1;
    const Json story = audit.on("ledger")["story"];
    EXPECT_THAT(story[0]["text"].get<std::string>(), HasSubstr("adds"));
    EXPECT_THAT(story[1]["text"].get<std::string>(), HasSubstr("removes"));
  }
}

TEST(AuditLog, NeedsNeitherTheOwnersDeleteNorResourceVersions) {
  std::vector<Json> events = eventsOf(sample("audit.jsonl"));
  EXPECT_EQ(Audited({linesOf({events.begin() + 17, events.end()})}).on("invoices-credentials")["severity"], "error");
  for (Json& event : events) event["responseObject"]["metadata"].erase("resourceVersion");
  EXPECT_THAT(Audited({linesOf(events)}).found(), isTrueOfTheLog());
}

TEST(AuditLog, OnlyACompletedRequestCounts) {
  std::vector<Json> both;
  std::vector<Json> received;
  for (const Json& event : eventsOf(sample("audit.jsonl"))) {
    Json early = event;
    early["stage"] = "RequestReceived";
    early.erase("responseObject");
    early.erase("responseStatus");
    both.insert(both.end(), {early, event});
    received.push_back(early);
  }
  EXPECT_THAT(Audited({linesOf(both)}).found(), isTrueOfTheLog());
  EXPECT_THAT(Audited({linesOf(received)}).found(), ElementsAre("note no-writes-logged"));
}

TEST(AuditLog, ALevelThatIsTooLowIsNoPass) {
  std::vector<Json> events = eventsOf(sample("audit.jsonl"));
  for (Json& event : events) {
    event["level"] = "Metadata";
    event.erase("requestObject");
    event.erase("responseObject");
  }
  const Audited audit({linesOf(events)});
  EXPECT_THAT(audit.found(),
              ElementsAre("warning object-is-being-deleted Secret payments/gateway-key",
                          "warning recreated-secret Secret payments/invoices-credentials", "note log-level-too-low"));
  EXPECT_THAT(audit.messageOn(""),
              AllOf(HasSubstr("no-foreign-finalizer-removed could not be checked"), HasSubstr("RequestResponse")));
  EXPECT_THAT(Audited({Log().remove("alice", "App ns/app").text()}).run.err, HasSubstr("no Secret is written"));
  EXPECT_EQ(Audited({linesOf({events.front()})}, {"--fail-on", "note"}).run.status, 1);
}

/// Requests for a few related objects in no sensible order, as a log with gaps and mixed levels may seem to have.
Log arbitraryLog(unsigned seed) {
  std::mt19937 random(seed);
  const auto oneIn = [&](unsigned count) { return random() % count == 0; };
  const auto anyOf = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const Texts users = {"alice", "a-operator", "b-operator", "generic-garbage-collector"};
  const Texts verbs = {"create", "create", "create", "update", "patch", "get", "delete", "delete", "deletecollection"};
  const Made app("App ns/app");
  const std::vector<Made> objects = {app, app, "Secret ns/app-key", "Secret ns/key", "Secret ns/key", "Namespace ns"};
  Log log;
  int newestName = 0;
  for (int i = 0; i < 80; ++i) {
    const std::string verb = anyOf(verbs);
    if (verb == "create") ++newestName;
    Made object = oneIn(2) ? generated(newestName) : anyOf(objects);
    if (oneIn(4)) object.uid("another " + std::to_string(i / 10));
    if (oneIn(3)) object.ownedBy(app);
    if (oneIn(2)) object.finalizer("example.com/a");
    if (oneIn(verb == "delete" ? 2 : 8)) object.terminating();
    log.wait(oneIn(20) ? 200 : 0);
    if (oneIn(8)) {
      log.add(anyOf(users), verb, object, verb == "create" ? 409 : 404);
      if (oneIn(2)) log.set("/responseStatus/message", "object is being deleted");
    } else if (verb == "delete" && oneIn(2)) {
      log.remove(anyOf(users), object);
    } else {
      log.add(anyOf(users), verb, object, verb == "create" ? 201 : 200);
    }
    if (verb == "deletecollection" || oneIn(20)) log.set("/objectRef/name", "");
    if (oneIn(5)) log.events.back().erase("responseObject");
  }
  return log;
}

TEST(AuditLogSlow, AnyRunOfRequestsGetsAVerdict) {
  std::set<std::string> causes;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Audited audit({arbitraryLog(seed).text()});
    ASSERT_LE(audit.run.status, 1) << "seed " << seed << ": " << audit.run.err;
    for (const Json& finding : Json::parse(audit.run.out)["findings"].get<std::vector<Json>>())
      causes.insert(finding["cause"].get<std::string>());
  }
  EXPECT_THAT(causes, testing::IsSupersetOf({"foreign-finalizer-removed", "recreated-secret", "object-is-being-deleted",
                                             "delete-create-loop", "log-level-too-low"}));
}

TEST(AuditLogSlow, ALeakIsKeptInMindAcrossMoreThanTheWindowHolds) {
  const std::string later = "2027-01-01T00:00:00Z";
  const std::string pair = Log()
                               .create("alice", "ConfigMap ns/@")
                               .set("/stageTimestamp", later)
                               .remove("alice", "ConfigMap ns/@")
                               .set("/stageTimestamp", later)
                               .text();
  std::string filler;
  for (std::size_t i = 0; i < 2 * audit::CausalOrder::heldRequests; ++i) {
    for (const char c : pair) filler += c == '@' ? std::to_string(i) : std::string(1, c);
  }
  const std::string log = sample("audit.jsonl");
  Texts found = Audited({log + filler + log}).found();
  EXPECT_EQ(found.back(), "note lines-out-of-order");
  found.pop_back();
  EXPECT_THAT(found, isTrueOfTheLog());
}

}  // namespace
}  // namespace probate::test
