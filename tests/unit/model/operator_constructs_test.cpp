// What the litmus models cannot show of generated names, timers, processes, caches and Go's statements: misuse, running
// out of room, and cost.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr const char* appAndKeys = R"(kind App { spec.tags: []string }; kind Vm external; object app: App "ns/app"; )"
                                   R"(object key: Secret "ns/key"; object keys[2]: Secret "ns/k-{}" generated)"
                                   "\n";

std::string byActor(const std::string& code) { return "actor a { o := try get(app); " + code + " }"; }

std::string inProcess(const std::string& clauses) {
  return "process p { " + clauses + " }; controller c in p { reconcile() { get(key) } }";
}

TEST(Misuse, OfWhatOperatorsDoIsRefusedAtItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(object one: Secret "ns/one" generated)", "only an array of objects"},
      {R"(object none[0]: Secret "ns/n-{}" generated; actor a { create(new(none)) })", "at least one name"},
      {R"(object pair[2]: Secret "ns/p-{}"; actor a { create(new(pair)) })", "this is an array"},
      {byActor("o.olderThan(3)"), "found int"},
      {"controller c { reconcile() { return RequeueAfter(30) } }", "takes the name of a deadline"},
      {"deadline d 30", "expected 'after'"},
      {"deadline d after 3", "expected bool"},
      {"deadline d; actor a { d = true }", "only time makes a deadline pass"},
      {"process p { replicas 2 }", "no controller is in the process 'p'"},
      {inProcess("replicas 0"), "from 1 to the limit of 8 replicas"},
      {inProcess("replicas 9"), "from 1 to the limit of 8 replicas"},
      {inProcess("replicas 1; replicas 2"), "given twice"},
      {inProcess("leaderElection if 1"), "expected bool"},
      {inProcess("replica 2"), "expected a clause of the process"},
      {inProcess("cache Vm"), "has no cache"},
      {inProcess("uncached Secrets"), "unknown kind"},
      {inProcess("cache Secret; cache Secret"), "configured twice"},
      {inProcess(R"(cache Namespace in "ns")"), "cluster-scoped"},
      {inProcess("cache Secret if self.terminating"), "cannot select by this"},
      {inProcess("cache Secret if app.exists"), "selector cannot"},
      {"actor a { stop(p) }", "the name of a process"},
      {"controller c { reconcile() { stop(c) } }", "only an actor can stop"},
      {"controller c { reconcile() { assert running(c) } }", "whether a process is running"},
      {R"(controller c { reconcile() { } }; always "p": len(c.x) == 1)", "has no variable 'x'"},
      {"controller c { eventFilter key.exists; reconcile() { } }", "a predicate cannot"},
      {"func f() ref App { getLive(app); return app }; controller c for App { watches Secret -> f(); reconcile(r) { } "
       "}",
       "a mapping cannot"},
      {"controller c { reconcile() (n: int) { } }", "returns only an error"},
      {"func f() (n: int, error) { }", "expected ':'"},
      {byActor("switch 1 { case \"a\": }"), "cannot compare int with string"},
      {byActor("switch 1 { case 1: ; case 1: }"), "an earlier case has this value"},
      {byActor("switch { default: ; default: }"), "only one default"},
      {byActor("switch { case true: continue }"), "not inside a loop"},
      {byActor("switch { case true: fallthrough }"), "fallthrough"},
      {byActor("for k in keys { defer delete(k) }"), "cannot be inside a loop"},
      {byActor("defer o.exists"), "only a call can be deferred"},
      {byActor("defer func(x: int) { }(1)"), "expected '.'"},
      {byActor("o.spec.tags = append(o.spec.tags)"), "a list and what to add"},
      {byActor("o.spec.tags = append(o.spec.tags, 1)"), "expected string, found int"},
      {byActor("assert o.spec.tags == o.spec.tags"), "cannot compare"},
      {byActor("assert deepEqual(o.spec, o.status)"), "cannot compare these two"},
      {"kind Box { spec.apps: []App }", "cannot hold a copy"},
      {byActor("o.labels = \"a\""), "cannot assign string to all"},
      {byActor("delete(o.labels, \"k\")"), "removes an object, not a key"},
      {byActor("o.labels[\"k\"] = o.uid"), "expected string, found uid"},
      {byActor("o.owners = []"), "can only be read"},
      {byActor("assert o.type == \"\""), "type"},
      {byActor("patch(o, from: o, strategic: true)"), "strategic"},
      {byActor("createOrPatch(app, func() error { })"), "takes a copy, not a name"},
      {R"(ignore "converges" because "r" if app.exists)", "cannot"},
  };
  for (const auto& [text, says] : cases) {
    EXPECT_THAT(errorsOf(appAndKeys + text), testing::ContainsRegex("^m.probate:2:[0-9]+: error: [^\n]*" + says))
        << text;
  }
}

TEST(GoHabits, AreAnsweredWithTheConstructThatStandsForThem) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {byActor("o.GenerateName = \"a\""), "generated"},
      {byActor("x := o.CreationTimestamp"), "olderThan"},
      {byActor("x := time.Minute"), "deadline"},
      {byActor("x := reflect.DeepEqual(o, o)"), "deepEqual"},
      {byActor("x := o.OwnerReferences"), "o.owners"},
      {byActor("o.labels[\"k\"] = o.uid"), "string(o.uid)"},
      {"controller c { WithEventFilter true; reconcile() { } }", "eventFilter COND"},
      {"controller c { replicas 2; reconcile() { } }", "process NAME {"},
  };
  for (const auto& [text, hint] : cases) EXPECT_THAT(errorsOf(appAndKeys + text), HasSubstr(hint)) << text;
}

TEST(Mistakes, WithUnnamedAndPartialCopiesViolateAssertions) {
  for (const char* code :
       {"update(new(keys))", "s := try getMetadata(key); update(s)", "s := try getMetadata(key); x := s.data",
        "o.labels[string(o.uid)] = \"v\"", "s := new(keys); try create(s); o.labels[s.name] = \"v\""}) {
    EXPECT_EQ(Checked(appAndKeys + byActor(code)).result("assertions").verdict, Verdict::Violated) << code;
  }
}

TEST(Names, ThatLaterBecameWordsOfTheLanguageStayLegal) {
  for (const std::string name :
       {"switch",       "case",       "default",     "defer",     "process",       "deadline",
        "generated",    "after",      "append",      "deepEqual", "start",         "stop",
        "running",      "cache",      "replicas",    "metadata",  "createOrPatch", "getMetadata",
        "RequeueAfter", "lostLeases", "eventFilter", "strategic"}) {
    for (std::string text : {"var @: int(0..3); actor a { @ = 1; if @ == 1 { @ = 2 }; assert @ == 2 }",
                             "actor a { @, err := get(key); @.data = \"x\"; update(@); assert key.data == \"x\" }",
                             "var n: int(0..3); func @(x: int) { n = x }; actor a { @(2); assert n == 2 }",
                             "object @: Secret \"ns/s\"; controller c for App { watches Secret -> app if self.ref == @"
                             "\nreconcile(req) { } }"}) {
      while (text.find('@') != std::string::npos) text = replaced(text, "@", name);
      EXPECT_EQ(Checked(appAndKeys + text).result("assertions").verdict, Verdict::Holds) << text;
    }
  }
}

TEST(RunningOut, OfNamesOrOfRoomInAListIsUnknownInEveryEngine) {
  const std::string properties = "\nalways \"true-so-far\": app.exists\nalways \"false\": !flag\nvar flag: bool";
  for (const char* code : {"flag = true; for i in 0..3 { create(new(keys)) }",
                           "flag = true; for { o.spec.tags = append(o.spec.tags, \"t\"); update(o) }"}) {
    for (const SearchMethod& method : {exhaustive(), exhaustive(false), randomly({.runs = 50}), withSmt()}) {
      const Checked checked(appAndKeys + byActor(code) + properties, {.properties = {"true-so-far", "false"}}, method);
      EXPECT_EQ(checked.result("true-so-far").verdict, Verdict::Unknown) << code;
      EXPECT_EQ(checked.result("false").verdict, Verdict::Violated) << code;
    }
  }
}

TEST(RunningOut, OfNamesSaysWhichArrayToEnlarge) {
  Scratch scratch;
  const Finished finished =
      runProbate({"check", scratch.write("m.probate", appAndKeys + byActor("for i in 0..3 { create(new(keys)) }"))});
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.out, HasSubstr("than the 2 of 'keys'"));
}

TEST(IgnoreIf, IsShownInEveryFormatAndSurvivesSaving) {
  Scratch scratch;
  const std::string saved = scratch.path("results.json");
  const std::string model = projectFile("tests/litmus/ignore-if.probate");
  const Finished checked = runProbate({"check", model, "--format", "json"});
  ASSERT_EQ(checked.status, 0);
  scratch.write("results.json", checked.out);
  for (const char* format : {"text", "markdown", "html", "junit", "json"}) {
    const Finished shown = runProbate({"report", saved, "--format", format});
    EXPECT_EQ(shown.status, 0) << format;
    EXPECT_THAT(shown.out, HasSubstr("an Orphan delete is meant to keep it")) << format;
  }
  const Checked direct(readText(model));
  EXPECT_EQ(direct.result("no-owned-secret-survives", 0).verdict, Verdict::Ignored);
  EXPECT_EQ(direct.result("no-owned-secret-survives", 1).verdict, Verdict::Holds);
}

TEST(Cost, OfClausesThatAreSwitchedOffIsNothing) {
  const std::string plain = readText(projectFile("examples/quickstart.probate"));
  const auto statesOf = [](const std::string& text) {
    Scratch scratch;
    const Finished finished = runProbate({"check", scratch.write("m.probate", text), "--format", "json"});
    const nlohmann::json report = nlohmann::json::parse(finished.out);
    std::vector<int> states;
    for (const nlohmann::json& result : report.at("results")) states.push_back(result.at("states"));
    return states;
  };
  const std::string process = Checked(plain).model().processes.at(0).name.text;
  EXPECT_EQ(statesOf(plain), statesOf(plain + "\nprocess " + process + R"( {
    replicas 1; leaderElection if false; stopped if false; readsOwnWrites if false; uncached Secret if false
  })"));
}

TEST(Stories, SayWhyAPatchIsInvalidAndWhoDeletedADefinition) {
  const Checked patched(readText(projectFile("examples/gallery/otterize-strategic-merge-finalizer.probate")));
  EXPECT_THAT(patched.told("assertions"), Contains(HasSubstr("the patch's list would put a finalizer back")));
  const Checked reinstalled(readText(projectFile("examples/gallery/elemental-crd-terminating-reinstall.probate")));
  EXPECT_THAT(reinstalled.story("kind-is-served").causes, Contains(HasSubstr("helm")));
}

TEST(Stories, SayWhatACacheLeavesOutAndThatALeaseIsLost) {
  const Checked filtered(readText(projectFile("examples/gallery/promoter-label-filtered-cache.probate")));
  EXPECT_THAT(filtered.told("deletion-completes"), Contains(HasSubstr("the cache on line 21 leaves out")));
  const Checked leases(readText(projectFile("tests/litmus/replicas.probate")), {{{"elects", "true"}, {"pauses", "1"}}});
  EXPECT_THAT(leases.told("assertions"), Contains(HasSubstr("lease")));
}

}  // namespace
}  // namespace probate::test
