#include "tests/support/generated_models.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace probate::test {
namespace {

int numberFromEnvironment(const char* name) {
  const char* text = secure_getenv(name);
  return text == nullptr ? 1 : std::stoi(text);
}

class ModelWriter {
 public:
  ModelWriter(const Pick& pick, bool configured) : pick_(pick), configured_(configured) {}

  std::string write() {
    line(oneOf({"kubernetes \"1.34\"", "kubernetes \"1.33\""}));
    line("faults { " +
         oneOf({"lag: 0, restarts: 0, errors: 0", "lag: 1, restarts: 0, errors: 0", "lag: 1, restarts: 1, errors: 0",
                "lag: 1, restarts: 0, errors: 1", "lag: 2, restarts: 0, errors: 0", "lag: 0, restarts: 1, errors: 1",
                "lag: 1, restarts: 0, errors: 0, rewinds: 1", "lag: 1, restarts: 0, errors: 0, resyncs: 1",
                "lag: 2, restarts: 1, errors: 0, lag App: 0", "lag: 0, restarts: 0, errors: 0, races: 2",
                "lag: 1, restarts: 0, errors: 0, relists: 1", "lag: 0, restarts: 1, errors: 1, lateWrites: 1",
                "lag: 0, restarts: 0, errors: 0, collectorLag: 1", "lag: 1, restarts: 0, errors: 0, shuffles: 1"}) +
         " }");
    line("kind App { spec.on: bool; status.ready: bool }");
    line("object app: App \"ns/app\" " +
         oneOf({"", "{ self.addFinalizer(\"x/mine\") }", "{ self.addFinalizer(\"x/theirs\") }"}));
    line(oneOf({"", "", "", "object other: App \"ns/other\"", "object space: Namespace \"ns\""}));
    line("object key: Secret \"ns/key\" " +
         oneOf({"absent belongsTo app", "absent", "{ self.setController(app) }", "{ self.addOwner(app) }"}));
    line("var flag: bool\nvar level: int(0..3)");
    if (configured_) process();
    controller();
    line(oneOf({"", "", "", "", secondController("in apps"), secondController(""),
                "controller sweeper in apps { reconcile() { get(key); enqueue(app) } }",
                "controller steady { reliable; watches Secret; reconcile() { _, err := get(key); flag = err == nil } }",
                "deny Secret if event == Deleted && flag"}));
    line("actor user {");
    for (int count = 1 + pick_(3); count > 0; --count) line(actorStatement());
    line("}");
    line("always \"invariant\": " + condition() + " || " + condition());
    line("eventually \"settles\": " + condition());
    line("possible \"happens\": " + condition() + " && " + condition());
    line("never \"step\": " +
         oneOf({"created(key) && app.terminating", "gone(key) && by(gc)", "deleted(app) && key.exists",
                "old(flag) && !flag", "by(apps) && old(key.data) != key.data",
                "by(apps) && !app.exists && !key.exists"}));
    return text_;
  }

 private:
  /// It waits for the Secret by polling, so it depends on its cache being treated fairly.
  static std::string secondController(const std::string& process) {
    return "controller poller for App " + process + R"( {
      reconcile(req) {
        if _, err := get(req); err != nil { return nil }
        if _, err := get(key); err == nil { return Requeue }
      }
    })";
  }

  void process() {
    line("process apps { " +
         oneOf({"", "replicas 2; leaderElection", "stopped", "readsOwnWrites", "uncached Secret", "cache in \"ns\"",
                "cache Secret if self.data != \"edited\"", "cache App if !self.spec.on"}) +
         " }");
    line("deadline expiry " + oneOf({"after flag", "after app.terminating"}));
    line("func ifCached(name: ref App) []ref App { a := try get(name); return a.spec.on ? [] : [name] }");
  }

  void controller() {
    line("controller apps for App {\nfinalizers \"x/mine\"\nvar seen: uid");
    line(oneOf({"", "owns Secret", "watches Secret -> app", "watches Secret -> app if event == Deleted",
                "filter generationChanged"}));
    if (configured_)
      line(oneOf({"", "owns Secret metadata", "eventFilter generationChanged", "watches Secret -> ifCached(app)"}));
    line("workers " + oneOf({"1", "2"}));
    line("reconcile(req) {");
    line(oneOf({"a, err := get(req)\nif err != nil { return ignoreNotFound(err) }",
                "a, err := getLive(req)\nif err != nil { return nil }"}));
    for (int count = 1 + pick_(3); count > 0; --count) {
      const std::string guard = oneOf({"true", "a.terminating", "!a.terminating", "a.spec.on", "!a.status.ready",
                                       "flag", "maybe", "seen != a.uid"});
      line("if " + guard + " {\n" + controllerStatement() + "\n}");
    }
    line("}\n}");
  }

  std::string controllerStatement() {
    if (configured_ && pick_(2) == 1) {
      return oneOf({"return RequeueAfter", "return RequeueAfter(expiry)", "if expiry { delete(key) }",
                    "if s, err := getMetadata(key); err == nil { delete(s, lock: true) }", "defer delete(key)",
                    "s := new(key)\ntry createOrPatch(s, func() error { return s.setController(a) })",
                    "if s, err := get(key); err == nil && s.olderThan(a) { delete(s) }"});
    }
    return oneOf({"s := new(key)\ns.setController(a)\nif err := create(s); err != AlreadyExists { return err }",
                  "if _, err := get(key); err == NotFound { try create(new(key)) }",
                  "try ignoreNotFound(delete(key))",
                  "if s, err := get(key); err == nil { delete(s, uid: s.uid) }",
                  "for s in try list(Secret) { delete(s, lock: true) }",
                  "if a.removeFinalizer(\"x/mine\") { try update(a) }",
                  "before := a.deepCopy()\na.addFinalizer(\"x/mine\")\npatch(a, from: before)",
                  "before := a.deepCopy()\na.clearFinalizers()\ntry patch(a, from: before, lock: true)",
                  "a.status.ready = a.spec.on\ntry ignoreNotFound(updateStatus(a))",
                  "s := new(key)\ns.data = \"applied\"\ns.addOwner(a, block: true)\napply(s)",
                  "seen = a.uid\nflag = !flag",
                  "level = level + 1",
                  "assert flag",
                  "return Requeue",
                  "await flag",
                  "return Terminal",
                  "seen = fresh()",
                  "if a.terminating { enqueue(req) }",
                  "if _, err := get(key); err != NotFound { return Requeue }",
                  "for each in try list(App) { flag = each.ref == req; break }"});
  }

  std::string actorStatement() {
    if (configured_ && pick_(3) == 2)
      return oneOf({"start(apps)", "stop(apps)", "stop(apps)\ndelete(app)\nstart(apps)", "await expiry && idle"});
    return oneOf({"delete(app)", "delete(app, policy: Foreground)", "delete(app, policy: Orphan)",
                  "delete(oneOf(app, key))", "create(new(app))", "await idle", "await key.exists", "flag = maybe",
                  "if a, err := get(app); err == nil { a.spec.on = !a.spec.on; update(a) }",
                  "if s, err := get(key); err == nil { s.data = \"edited\"; s.clearOwners(); update(s) }",
                  "for maybe { delete(key) }", "for n in Namespace { delete(n) }", "delete(key)\nflag = idle",
                  "await !idle"});
  }

  std::string condition() {
    return oneOf({"app.exists", "!key.exists", "key.exists", "!app.terminating", "idle", "flag", "!flag", "level < 2",
                  "app.status.ready == app.spec.on", "key.ownedBy(app)"});
  }

  std::string oneOf(const std::vector<std::string>& choices) {
    return choices[pick_(static_cast<int>(choices.size()))];
  }
  void line(const std::string& text) { text_ += text + "\n"; }

  const Pick& pick_;
  /// It has a `process` declaration, timers and a deadline.
  bool configured_;
  std::string text_;
};

}  // namespace

void forAllCases(int cases, const std::function<void(const Pick&)>& property) {
  rc::detail::TestParams parameters;
  parameters.seed = numberFromEnvironment("PROBATE_TEST_SEED");
  parameters.maxSuccess = cases * numberFromEnvironment("PROBATE_TEST_SCALE");
  const Pick pick = [](int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); };
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result =
      rc::detail::checkProperty(rc::detail::toProperty([&] { property(pick); }), {}, parameters, silent);
  if (const auto* failure =
          result.is<rc::detail::FailureResult>() ? &result.get<rc::detail::FailureResult>() : nullptr) {
    ADD_FAILURE() << failure->description;
  }
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>());
}

void require(bool holds, const std::string& problem) {
  if (!holds) throw std::runtime_error(problem);
}

std::string generateModel(const Pick& pick) { return ModelWriter(pick, false).write(); }

std::string generateConfiguredModel(const Pick& pick) { return ModelWriter(pick, true).write(); }

std::string generateTenants(const Pick& pick) {
  const auto oneOf = [&](const std::vector<std::string>& choices) {
    return choices[pick(static_cast<int>(choices.size()))] + "\n";
  };
  const auto statement = [&] {
    return oneOf({"if !a.terminating { if _, err := get(key); err == NotFound { try create(new(key)) } }",
                  "if !a.terminating { s := new(key); s.setController(a); create(s) }",
                  "if a.terminating { try ignoreNotFound(delete(key)) }",
                  "if _, err := get(key); a.terminating && err == nil { delete(key); return Requeue }",
                  "if a.terminating && a.removeFinalizer(\"x/mine\") { try update(a) }",
                  "if a.terminating && a.removeFinalizer(\"x/mine\") { try update(a) }", "last = a.uid",
                  "if req.index == 0 && a.terminating { return nil }", "if a.terminating { delete(keys[0]) }"});
  };
  std::string text = oneOf({"const n = 2\nfaults { lag: 1, restarts: 1, errors: 0 }",
                            "const n = 2\nfaults { lag: 1, restarts: 0, errors: 1 }",
                            "const n = 3\nfaults { lag: 0, restarts: 0, errors: 0 }"});
  text += "kind App\nvar last: uid\n";
  text += "object apps[n]: App \"t{}/app\" { self.addFinalizer(\"x/mine\") }\n";
  text += "object keys[n]: Secret \"t{}/key\" " +
          oneOf({"absent belongsTo apps[index]", "absent", "{ self.setController(apps[index]) }"});
  text += "controller c for App {\nfinalizers \"x/mine\"\n" + oneOf({"", "owns Secret"});
  text += oneOf({"", "", "workers 2"}) +
          "reconcile(req) {\nkey := keys[req.index]\na, err := get(req)\nif err != nil { return nil }\n";
  for (int count = 1 + pick(3); count > 0; --count) text += statement();
  text += "}\n}\nactor user {\n" + oneOf({"", "await idle"});
  text += oneOf({"for a in apps { delete(a) }", "for a in apps { delete(a, policy: Foreground) }", "delete(apps[1])"});
  text += "}\npossible \"happens\": " +
          oneOf({"all(a in apps, !a.exists)", "!apps[1].exists && keys[0].exists", "any(k in keys, !k.exists)"});
  text += "always \"invariant\": " + oneOf({"true", "any(k in keys, k.exists)", "apps[0].exists || !keys[1].exists",
                                            "any(a in apps, a.exists) || all(k in keys, !k.exists)"});
  return text + "never \"step\": " +
         oneOf({"false", "any(a in apps, gone(a) && keys[a.index].exists)", "gone(apps[1]) && apps[0].exists"});
}

void forAllModels(int cases, const std::function<void(const std::string& text, const Pick&)>& property,
                  const std::function<std::string(const Pick&)>& generate) {
  forAllCases(cases, [&](const Pick& pick) {
    const std::string text = generate(pick);
    try {
      property(text, pick);
    } catch (const std::exception& error) {
      throw std::runtime_error(error.what() + ("\nin the model\n" + text));
    }
  });
}

void forAllModels(int cases, const std::function<void(const std::string& text, const Pick&)>& property) {
  forAllModels(cases, property, generateModel);
  forAllModels(cases / 3, property, generateConfiguredModel);
}

}  // namespace probate::test
