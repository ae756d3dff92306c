// Following made-up runs on a model, with no control plane.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "cluster/harness/model/model_follower.h"
#include "model/lowering/variants.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

/// The body of the reconcile goes where the mark is.
constexpr const char* followedModel = R"(
kind App { spec.size: int(0..3); spec.key: ref Secret; status.ready: bool }
object app: App "shop/web" { self.spec.size = 1 }
object key: Secret "shop/key" absent
controller apps for App {
  owns Secret
  reconcile(req) {
    a, err := get(req)
    if err != nil { return ignoreNotFound(err) }
    BODY
  }
}
)";

constexpr const char* createsKey = R"(if _, err := get(key); err != NotFound || a.terminating { return nil }
    s := new(key)
    s.setController(a)
    return create(s))";

/// One operator, whose run starts with the App that the model has.
class FollowedRun {
 public:
  explicit FollowedRun(const std::string& body, const std::string& more = "")
      : model_(modelOf(replaced(followedModel, "BODY", body) + more)),
        system_(model_, expandVariants(model_, {}).front(), {}, {}) {
    const Json schema = Json::parse(R"({"metadata": {}, "spec": {"group": "example.com", "names": {"kind": "App"},
      "versions": [{"schema": {"openAPIV3Schema": {"properties": {"spec": {"properties": {"size": {}, "key": {}}},
                                                                  "status": {"properties": {"conditions": {}}}}}}}]}})");
    manifests_ = {.definitions = {{schema}}, .applied = {{app()}}, .space = "probate"};
    binding_.emplace(system_, config_, manifests_, [](const std::string& kind) {
      if (kind == "App") return std::vector<harness::Resource>{{{kind, "example.com"}, "example.com/v1", "apps", true}};
      return std::vector<harness::Resource>(kind == "Secret" ? 1 : 0, {{kind}, "v1", "secrets", true});
    });
    follower_ = harness::followerOf(*binding_, history_);
    history_.atStart[harness::keyOf(app())] = stored_[harness::keyOf(app())] = std::make_shared<const Json>(app());
    if (!follower_->differenceFromStart()) follower_->begin();
  }

  static Json app(const std::string& changes = "{}") {
    Json object = Json::parse(R"({"apiVersion": "example.com/v1", "kind": "App", "spec": {"size": 1},
                                  "metadata": {"namespace": "probate", "name": "web", "uid": "a1"}})");
    object.merge_patch(Json::parse(changes));
    return object;
  }

  static Json key(const std::string& changes = "{}") {
    Json object =
        Json::parse(R"({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "probate", "name": "key",
      "uid": "k1", "ownerReferences": [{"apiVersion": "example.com/v1", "kind": "App", "name": "web", "uid": "a1",
                                        "controller": true, "blockOwnerDeletion": true}]}})");
    object.merge_patch(Json::parse(changes));
    return object;
  }

  void add(const harness::Step& step) {
    history_.steps.push_back(step);
    follower_->follow();
  }

  /// The object is what the write stores, or with `removes` what it removes.
  void write(const std::string& by, Verb verb, const Json& object, bool removes = false,
             harness::Precondition precondition = harness::Precondition::Version) {
    const ObjectKey target = harness::keyOf(object);
    harness::Step step{.by = {by, by == "gc" ? Role::Collector : Role::Actor},
                       .verb = verb,
                       .target = target,
                       .before = stored_[target],
                       .revision = std::ssize(history_.steps) + 1,
                       .precondition = precondition};
    step.after = stored_[target] = removes ? nullptr : std::make_shared<const Json>(object);
    if (by == "manager") {
      step.by.role = Role::Controller;
      step.operatorIndex = 0;
    }
    add(step);
  }

  /// Why the run is no run of the model if it comes to rest here, or "".
  std::string verdict() {
    follower_->noteRest({});
    const harness::Match match = follower_->result();
    return match.mismatch ? match.mismatch->summary + " " + match.mismatch->reason : match.departure;
  }

  harness::Follower* operator->() { return follower_.get(); }

 private:
  Model model_;
  harness::MatchSystem system_;
  harness::TestConfig config_{.operators = {{"manager"}}};
  harness::Manifests manifests_;
  std::optional<harness::Binding> binding_;
  harness::History history_;
  std::map<ObjectKey, harness::Stored> stored_;
  std::unique_ptr<harness::Follower> follower_;
};

std::string verdictAfter(const std::string& body, Verb verb, const Json& object) {
  FollowedRun run(body);
  run.write("manager", verb, object);
  return run.verdict();
}

TEST(Follower, AWriteMustHaveWhatTheModelDeclaresAndMayHaveMore) {
  const auto created = [](const std::string& changes) {
    return verdictAfter(createsKey, Verb::Create, FollowedRun::key(changes));
  };
  EXPECT_EQ(created(R"({"data": {"a": "Yg=="}, "metadata": {"labels": {"a": "b"}, "finalizers": ["a/b"]}})"), "");
  EXPECT_THAT(created(R"({"metadata": {"ownerReferences": null}})"), HasSubstr("the owner reference to app is set"));
  Json unblocked = FollowedRun::key();
  unblocked["metadata"]["ownerReferences"][0].erase("blockOwnerDeletion");
  EXPECT_THAT(created(unblocked.dump()), HasSubstr("blockOwnerDeletion false) on the server"));
  Json dangling = FollowedRun::key();
  dangling["metadata"]["ownerReferences"][0]["uid"] = "a0";
  EXPECT_THAT(created(dangling.dump()), HasSubstr("to a UID that is gone"));
}

TEST(Follower, AWriteThatTheModelMustMakeIsMissed) {
  EXPECT_THAT(FollowedRun(createsKey).verdict(), HasSubstr("The model must create Secret probate/key"));
  EXPECT_THAT(verdictAfter(createsKey, Verb::Create, FollowedRun::key(R"({"metadata": {"name": "other"}})")),
              HasSubstr("The run has Secret probate/other, which the model does not declare"));
  EXPECT_EQ(FollowedRun(std::string("if maybe { return nil }\n") + createsKey).verdict(), "");
  EXPECT_EQ(FollowedRun("return Requeue").verdict(), "");
  // Polling does not excuse the other controller.
  EXPECT_THAT(FollowedRun(createsKey, "controller poller { reconcile() { return Requeue } }").verdict(),
              HasSubstr("must create"));
}

TEST(Follower, FieldsAreComparedWithoutTellingTheirValues) {
  const std::string sets = "a.spec.size = 2\n a.spec.key = key\n return update(a)";
  EXPECT_EQ(verdictAfter(sets, Verb::Update, FollowedRun::app(R"({"spec": {"size": 2, "key": {"name": "key"}}})")), "");
  EXPECT_THAT(verdictAfter(sets, Verb::Update, FollowedRun::app(R"({"spec": {"size": 77, "key": "key"}})")),
              HasSubstr("afterwards spec.size is 2 in the model, and something else on the server."));
  const Json ready = FollowedRun::app(R"({"status": {"conditions": [{"type": "Ready", "status": "True"}]}})");
  EXPECT_EQ(verdictAfter("a.status.ready = true\n return updateStatus(a)", Verb::UpdateStatus, ready), "");
  EXPECT_THAT(verdictAfter("return nil", Verb::UpdateStatus, ready), HasSubstr("The model has no such call."));
  const std::string data =
      replaced(createsKey, "return create(s)", R"(s.data = a.spec.size == 1 ? "one" : "two"; return create(s))");
  const std::string edit = "actor admin { a := try get(app); a.spec.size = 2; update(a) }";
  for (const auto& [value, isAccepted] : {std::pair("b25l", true), {"dHdv", false}, {"cmFuZG9t", true}}) {
    FollowedRun run(data, edit);
    run.write("manager", Verb::Create, FollowedRun::key(Json{{"data", {{"password", value}}}}.dump()));
    EXPECT_EQ(run.verdict().empty(), isAccepted) << value;
  }
}

TEST(Follower, AWriteMustHaveTheModelsLock) {
  for (const char* call : {"update(a)", "patch(a, from: before, lock: true)", "patch(a, from: before)"}) {
    FollowedRun run(std::string("before := a.deepCopy()\n a.spec.size = 2\n return ") + call);
    run.write("manager", Verb::Patch, FollowedRun::app(R"({"spec": {"size": 2}})"), false, harness::Precondition::None);
    EXPECT_EQ(run.verdict().find("with an optimistic lock") == std::string::npos,
              call == std::string("patch(a, from: before)"));
  }
}

TEST(Follower, ACacheIsStaleOnlyIfTheRealOneWas) {
  for (const bool isMissed : {false, true}) {
    FollowedRun run(createsKey, "actor admin { delete(app, policy: Foreground) }");
    run.write("manager", Verb::Create, FollowedRun::key());
    ASSERT_EQ(run.verdict(), "");
    const Json waiting =
        FollowedRun::app(R"({"metadata": {"deletionTimestamp": "now", "finalizers": ["foregroundDeletion"]}})");
    run.write("admin", Verb::Delete, waiting);
    if (isMissed) run.add({.by = {"manager"}, .verb = Verb::Miss, .target = harness::keyOf(waiting)});
    run.write("gc", Verb::Collect, FollowedRun::key(), true);
    run.write("manager", Verb::Create, FollowedRun::key(R"({"metadata": {"uid": "k2"}})"));
    // A reconcile that has read the App before its delete may also get there, but only once.
    run.write("gc", Verb::Collect, FollowedRun::key(R"({"metadata": {"uid": "k2"}})"), true);
    run.write("manager", Verb::Create, FollowedRun::key(R"({"metadata": {"uid": "k3"}})"));
    EXPECT_EQ(run->isOver(), !isMissed);
  }
}

TEST(Follower, ACallFailsOnlyIfARealOneHas) {
  for (const bool fails : {false, true}) {
    FollowedRun run("create(new(key))");
    if (fails) {
      run.add({.by = {"manager", Role::Controller},
               .verb = Verb::Create,
               .target = harness::keyOf(FollowedRun::key()),
               .operatorIndex = 0,
               .reply = ErrorCode::Unavailable,
               .loss = Loss::Request});
    }
    EXPECT_EQ(run.verdict().empty(), fails);
  }
}

TEST(Follower, AWriteThatOnlyATimerBringsAboutIsToldApart) {
  for (const std::string result : {"Requeue", "RequeueAfter"}) {
    FollowedRun run("if hasWaited { return create(new(key)) }\n hasWaited = true\n return " + result,
                    "var hasWaited: bool");
    EXPECT_THAT(run.verdict(), HasSubstr("must create"));
    EXPECT_EQ(run->result().mismatch.value().awaitsTimer, result == "RequeueAfter");
  }
}

TEST(Follower, AUidInALabelMustBeThatObjects) {
  const std::string labels = "s := new(key)\n s.labels[\"owner\"] = string(a.uid)\n create(s)";
  for (const std::string uid : {"a1", "a2"}) {
    const Json changes = {{"metadata", {{"ownerReferences", nullptr}, {"labels", {{"owner", uid}}}}}};
    EXPECT_EQ(verdictAfter(labels, Verb::Create, FollowedRun::key(changes.dump())).empty(), uid == "a1");
  }
}

TEST(Follower, ACacheWithASelectorDoesNotSeeTheRest) {
  const std::string body =
      "if _, err := get(key); err == NotFound && create(new(key)) == AlreadyExists { delete(key) }";
  for (const std::string clause : {R"(cache Secret if self.labels["mine"] != "")", ""}) {
    FollowedRun run(body + "\n return Requeue", "process apps { " + clause + " }");
    run.write("manager", Verb::Create, FollowedRun::key(R"({"metadata": {"ownerReferences": null}})"));
    run.add({.by = {"manager", Role::Controller}, .verb = Verb::Restart});
    EXPECT_EQ(run->owesWrite(), !clause.empty());
  }
}

TEST(Follower, AWaitForUndeclaredDependentsIsPassedOver) {
  FollowedRun run(createsKey, "actor admin { await idle; delete(app, policy: Foreground) }");
  const std::string waits = R"({"metadata": {"deletionTimestamp": "now", "finalizers": ["foregroundDeletion"]}})";
  run.write("manager", Verb::Create, FollowedRun::key());
  ASSERT_EQ(run.verdict(), "");
  run.write("admin", Verb::Delete, FollowedRun::app(waits));
  run.write("gc", Verb::Collect, FollowedRun::key(waits));
  run.write("gc", Verb::StripOwners, FollowedRun::key(waits), true);
  EXPECT_TRUE(run->owesWrite());
  run.write("gc", Verb::StripOwners, FollowedRun::app(waits), true);
  EXPECT_EQ(run.verdict(), "");
}

TEST(Follower, ActorsAreTheUser) {
  FollowedRun run("return nil", R"(actor admin {
    await idle
    a := try get(app)
    a.spec.size = oneOf(0, 2)
    a.labels["tier"] = "gold"
    update(a)
  })");
  EXPECT_THAT(run->acts(), testing::IsEmpty());
  ASSERT_EQ(run.verdict(), "");
  ASSERT_EQ(run->acts().size(), 2);
  EXPECT_EQ(run->acts()[0], R"(admin update app (labels["tier"] is "gold", spec.size is 2))");
  const harness::HttpRequest request = run->writeFor(run->acts()[0]).value().request;
  EXPECT_THAT(request.target, testing::StartsWith("/apis/example.com/v1/namespaces/probate/apps/web"));
  EXPECT_EQ(nlohmann::json::parse(request.body),
            R"({"spec": {"size": 2}, "metadata": {"labels": {"tier": "gold"}}})"_json);
}

std::string refusalToFollow(const std::string& body, const std::string& more) {
  try {
    const std::optional<Diagnostic> difference = FollowedRun(body, more)->differenceFromStart();
    return difference ? difference->message : "";
  } catch (const InputError& error) {
    return error.diagnostics().front().message;
  }
}

TEST(Follower, WhatCannotBeObservedIsRefusedByName) {
  EXPECT_THAT(refusalToFollow("create(new(bucket))", "kind Bucket external\nobject bucket: Bucket \"b\" absent"),
              HasSubstr("'bucket' is of the external kind Bucket"));
  EXPECT_THAT(refusalToFollow("", "kind Widget\nobject widget: Widget \"shop/w\""),
              HasSubstr("the API server has no kind Widget"));
  EXPECT_THAT(refusalToFollow("", "object other: Secret \"shop/other\""), HasSubstr("'other' matches nothing real"));
  EXPECT_THAT(refusalToFollow("s := new(key)\n s.version = 1\n create(s)", "kind Secret { version: int(0..2) }"),
              HasSubstr("cannot observe 'version'"));
  EXPECT_THAT(refusalToFollow("if isOn { create(new(key)) }", "var isOn: bool\nactor admin { isOn = true }"),
              HasSubstr("the actor 'admin' sets 'isOn'"));
  EXPECT_THAT(refusalToFollow("", "process apps { replicas 2 }"), HasSubstr("the process 'apps' has several replicas"));
  EXPECT_THAT(refusalToFollow("create(new(keys))", R"(object keys[2]: Secret "shop/key-{}" generated)"),
              HasSubstr("'keys[0]' has a generated name"));
  EXPECT_EQ(refusalToFollow("isOn = true", "var isOn: bool\nactor admin { await isOn }"), "");
}

}  // namespace
}  // namespace probate::test
