#include "tests/support/generated_loops.h"

#include <regex>
#include <vector>

#include "tests/support/checking.h"

namespace probate::test {

std::string asPods(const std::string& text) {
  const std::string labelled = std::regex_replace(text, std::regex(R"(\.data\b)"), R"(.labels["data"])");
  return "import \"kubernetes/pods\"\n" + std::regex_replace(labelled, std::regex("Secret"), "Pod");
}

std::string generateLoops(const Pick& pick) {
  const auto oneOf = [&](const std::vector<std::string>& choices) {
    return choices[pick(static_cast<int>(choices.size()))] + "\n";
  };
  const auto statement = [&] {
    return oneOf({"if !a.terminating { for k in keys { s := new(k); s.setController(a); create(s) } }",
                  "if !a.terminating { for k in keys { if _, err := get(k); err == NotFound { try create(new(k)) } } }",
                  "if a.terminating { for s in try list(Secret) { try ignoreNotFound(delete(s)) } }",
                  "if a.terminating { for k in keys { if _, err := get(k); err == nil { return Requeue } } }",
                  "if a.terminating && a.removeFinalizer(\"x/mine\") { try update(a) }",
                  "if a.terminating && a.removeFinalizer(\"x/mine\") { try update(a) }",
                  "if _, err := get(keys[1]); err != nil { if _, err := get(keys[0]); err == nil { flag = true } }",
                  "if s, err := get(keys[0]); err == nil { s.data = \"set\"; try update(s) }",
                  "for k in keys { if _, err := get(k); err == nil { delete(k) } }", "return Requeue",
                  "return RequeueAfter"});
  };
  std::string text = oneOf(
      {"const n = 2\nfaults { lag: 1, restarts: 0, errors: 0 }",
       "const n = 2\nfaults { lag: 1, restarts: 1, errors: 0 }",
       "const n = 2\nfaults { lag: 1, restarts: 0, errors: 1 }",
       "const n = 2\nfaults { lag: 2, restarts: 0, errors: 0, lag App: 0 }",
       "const n = 3\nfaults { lag: 1, restarts: 0, errors: 0, lag App: 0 }",
       "const n = 2\nfaults { lag: 1, restarts: 0, errors: 0, lag App: 0, " +
           oneOf({"resyncs: 1 }", "rewinds: 1 }", "relists: 1 }", "races: 1 }", "shuffles: 1 }", "collectorLag: 1 }"}),
       "const n = 2\nfaults { lag: 1, restarts: 0, errors: 1, lag App: 0, lateWrites: 1 }"});
  text += "kind App\nvar flag: bool\nobject app: App \"ns/app\" { self.addFinalizer(\"x/mine\") }\n";
  text += "object keys[n]: Secret \"ns/key-{}\" " + oneOf({"absent belongsTo app", "{ self.setController(app) }",
                                                           "{ self.setController(app) }", "belongsTo app"});
  const std::string process = oneOf({"", "", "", "", "", "", "replicas 2; leaderElection", "readsOwnWrites", "stopped",
                                     "cache Secret if self.data != \"edited\""});
  text += "process apps { " + process + "}\n";
  text += "func ifCached(name: ref App) []ref App { s := try get(keys[0]); return s.data == \"set\" ? [] : [name] }\n";
  text += "func ifLive(name: ref App) []ref App { a := try get(name); return a.terminating ? [] : [name] }\n";
  text += "controller apps for App {\nfinalizers \"x/mine\"\n" +
          oneOf({"owns Secret", "", "watches Secret -> app", "watches Secret -> app if event == Deleted", "owns Secret",
                 "owns Secret metadata", "watches Secret -> ifCached(app)", "watches Secret -> ifLive(app)"});
  text += "reconcile(req) {\na, err := get(req)\nif err != nil { return nil }\n";
  for (int count = 1 + pick(2); count > 0; --count) text += statement();
  text += "}\n}\n";
  // With more names than workers, a controller that polls one name depends on strong fairness to get to the others.
  const std::string poller =
      "controller poller for Secret in apps { reconcile(req) {\n"
      "if _, err := get(req); err == nil { return Requeue }\nflag = req == keys[1] } }";
  text += oneOf({"", "", "", poller,
                 "controller watcher { watches Secret; reconcile() { _, err := get(keys[0]); flag = err != nil } }"});
  // A second write to a name makes a cache take the events ahead of the first.
  const std::string editAll = "for k in keys { s := new(k); s.data = \"edited\"; apply(s) }";
  text += process == "stopped\n" ? "actor user {\nstart(apps)\n" : "actor user {\n";
  for (int count = 1 + pick(2); count > 0; --count) {
    text += oneOf({"delete(app)", "for k in keys { delete(k) }", "delete(app, policy: Foreground)", "delete(keys[1])",
                   "await idle", "delete(keys[0])\nflag = idle", editAll + "\ndelete(keys[1])",
                   editAll + "\nfor k in keys { delete(k) }\ndelete(app)"});
  }
  const auto condition = [&] {
    return oneOf(
        {"!flag", "flag", "idle", "!app.exists", "all(k in keys, !k.exists)", "keys[0].exists == keys[1].exists"});
  };
  text += "}\nalways \"invariant\": app.terminating || " + condition();
  text += "eventually \"settles\": " + condition();
  text += "possible \"happens\": !keys[0].exists && " + condition();
  return text + "never \"step\": " +
         oneOf({"false", "gone(app) && keys[1].exists", "any(k in keys, created(k) && !app.exists)",
                "gone(keys[1]) && keys[0].exists"});
}

std::string generateLoopsOfPods(const Pick& pick) {
  return asPods(std::regex_replace(generateLoops(pick), std::regex("Secret metadata"), "Secret"));
}

std::string generateLoopsWithRelists(const Pick& pick) {
  const std::string text = generateLoops(pick);
  return text.find("relists") == std::string::npos ? replaced(text, "faults {", "faults { relists: 1,") : text;
}

std::string generateLoopsWithNames(const Pick& pick) {
  const std::string kind = pick(2) == 0 ? "Secret" : "ConfigMap";
  return generateLoops(pick) + "object tokens[2]: " + kind + R"( "ns/token-{}" generated
    actor issuer { t := new(tokens); create(t); delete(t); delete(keys[1]); create(new(tokens)) })";
}

}  // namespace probate::test
