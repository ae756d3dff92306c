#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/language/model_file.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

TEST(Misuse, OfEachHelperAndClauseIsRefusedAtItsPlace) {
  const auto inActor = [](const std::string& code) { return "actor a { o := try get(app); " + code + " }"; };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {inActor("jsonPatch(o)"), "a copy and some operations"},
      {inActor("jsonPatch(app, remove(0))"), "takes a copy, not a name"},
      {inActor("jsonPatch(o, replace(0))"), "expected an operation of a JSON Patch"},
      {inActor("jsonPatch(o, remove(\"x/y\"))"), "expected int, found string"},
      {inActor("jsonPatch(o, remove(0)); apply(o)"), "both applied and given a JSON Patch"},
      {inActor("retryOnConflict(update(o))"), "expected a function literal"},
      {inActor("retryOnConflict(func() { })"), "expected 'error'"},
      {inActor("for i in 0..2 { retryOnConflict(func() error { break }) }"), "not inside a loop"},
      {inActor("createOrUpdate(app, func() error { })"), "takes a copy, not a name"},
      {inActor("f := func() error { }"), "only retryOnConflict, createOrUpdate, createOrPatch and defer"},
      {inActor("enqueue(app)"), "only a controller can call enqueue"},
      {inActor("o.copyTo(key)"), "expected ref App, found ref Secret"},
      {inActor("o.generation = 2"), "'generation' can only be read"},
      {"kind Vm external; object vm: Vm \"vm\"; actor a { o := try get(vm); jsonPatch(o, remove(0)) }",
       "no JSON Patch"},
      {"kind Vm external; deny Vm if true", "has no admission"},
      {"faults { lag Secret: 2 }", "cannot be above 'lag', which is 1"},
      {"faults { lag: 2, lag Secret: 3 }", "cannot be above 'lag', which is 2"},
      {"expect violated \"converges\" needs [lag, lag]", "listed twice"},
      {"possible \"p\": app.exists; expect violated \"p\" needs [lag]", "has no run"},
      {inActor("x := named(app, \"a\")"), "unknown kind 'app'"},
      {"controller c for App { reconcile(req) { enqueue(key) } }", "no controller in the process 'c' is for this kind"},
      {"controller c { reconcile(req) { } }", "expected '.'"},
      {"controller c { owns Secret; reconcile() { } }", "'owns' needs a controller that is for a kind"},
      {"controller c { watches Secret -> app; reconcile() { } }", "expected 'if'"},
      {"controller c in p { reliable; reconcile() { } }; controller d in p { reconcile() { } }",
       "in the same process is not"},
      {"always \"p\": fresh() != app.uid", "a property cannot take a fresh value"},
      {"object s: Secret \"ns/s\" { x := fresh() }", "block cannot take a fresh value"},
      {"func was(x: bool) bool { return old(x) }; actor a { delete(key) }; never \"n\": was(by(a))",
       "describes a step"},
      {"func was(x: bool) bool { return old(x) }; never \"n\": was(gone(key))", "describes a step"},
      {"deny Secret if idle", "a 'deny' rule cannot ask"},
      {"deny Secert if true", "unknown kind"},
      {"faults { lag Secret: -1 }", "a lag cannot be -1"},
      {"faults { lag Secret: 0, lag Secret: 1 }", "declared twice"},
      {"expect violated \"converges\" needs [crash]", "unknown fault budget 'crash'"},
      {"expect violated \"converges\" needs []; expect violated \"converges\" needs [lag]", "other needs"},
      {"import \"kubernetes/pod\"", "there is no library"},
      {"import \"absent.probate\"", "there is no file absent.probate"},
      {"import \"kubernetes/pods\"; kind Pod external", "predeclared"},
  };
  for (const auto& [text, says] : cases) {
    EXPECT_THAT(errorsOf("kind App; object app: App \"ns/app\"; object key: Secret \"ns/key\"\n" + text),
                testing::ContainsRegex("^m.probate:2:[0-9]+: error: [^\n]*" + says))
        << text;
  }
}

TEST(Imports, ErrorsAndStoriesNameTheFileThatTheyAreIn) {
  Scratch scratch;
  const std::string model =
      scratch.write("m.probate", "import \"a.probate\"\nobject key: Secret \"ns/key\"\nactor user { check() }");
  const auto runWith = [&](const std::string& imported) {
    scratch.write("a.probate", imported);
    return runProbate({"check", model});
  };
  EXPECT_THAT(runWith("\r\nfunc check() { get(kye) }").err, HasSubstr("a.probate:2:20: error: unknown name 'kye'"));
  EXPECT_THAT(runWith("func check() {").err, HasSubstr("a.probate:1:14: error: this '{' is never closed"));
  EXPECT_THAT(runWith("func check() { }\nconst key = 1").err,
              testing::ContainsRegex("m.probate:2:8: error: 'key' is declared twice(.|\n)*line 2 of .*a.probate"));
  EXPECT_THAT(
      runWith("import \"./m.probate\"").err,
      testing::ContainsRegex(
          "a.probate:1:8: error: these imports form a cycle: .*m.probate imports .*a.probate imports .*m.probate"));
  EXPECT_THAT(runWith("func check() {\n  delete(key)\n  assert maybe\n}").out, HasSubstr("maybe on line 3 of"));
  const Finished violated = runWith("func check() {\n  delete(key)\n  assert key.exists\n}");
  EXPECT_THAT(violated.out, testing::AllOf(HasSubstr("a.probate:3\n"), HasSubstr("On line 3 of ")));

  // Saved results hold the imported text too.
  runProbate({"check", model, "--format", "json", "--output", scratch.path("r.json")});
  std::filesystem::remove(scratch.path("a.probate"));
  EXPECT_EQ(runProbate({"report", scratch.path("r.json")}).out, violated.out);
}

TEST(Imports, AStoryLeavesOutTheModelsOwnLongFileName) {
  EXPECT_THAT(runProbate({"check", "examples/gallery/statefulset-pod-pending-after-pvc-protection.probate"}).out,
              testing::AllOf(HasSubstr("  line 57\n"), HasSubstr("  pods:11\n")));
}

TEST(ExpectedNeeds, OtherOnesAreUnexpectedOrOpenIfTheEngineOnlyMissedARun) {
  const auto with = [](const std::string& needs) {
    return replaced(readText(projectFile("examples/quickstart.probate")), "survives\" if",
                    "survives\" needs " + needs + " if");
  };
  EXPECT_EQ(standingOf(Checked(with("[lag]")).report()), Standing::AsExpected);
  EXPECT_EQ(standingOf(Checked(with("[]")).report()), Standing::Unexpected);
  EXPECT_EQ(standingOf(Checked(with("[]"), {}, randomly({.runs = 200})).report()), Standing::Open);
  Scratch scratch;
  const std::string saved = scratch.path("r.json");
  runProbate({"check", scratch.write("m.probate", with("[errors, lag]")), "--format", "json", "--output", saved});
  const Finished reported = runProbate({"report", saved});
  EXPECT_EQ(reported.status, 1);
  EXPECT_THAT(reported.out, HasSubstr("needs [lag], but the model expects [lag, errors]"));
}

TEST(Limits, AGenerationOrAFinalizerThatTheModelCannotHoldIsNeverSilent) {
  const std::string start = "kind App { spec.on: bool }; object app: App \"ns/app\" { self.addFinalizer(\"x/y\") }\n";
  EXPECT_THAT(
      Checked(start + "actor a { for app.generation > 0 { o := try get(app); o.spec.on = !o.spec.on; update(o) } }")
          .story("assertions")
          .summary,
      HasSubstr("a generation passes the limit of 14"));
  EXPECT_THAT(Checked(start + "actor a { jsonPatch(try get(app), add(\"x/y\")) }").story("assertions").summary,
              HasSubstr("there already"));
}

}  // namespace
}  // namespace probate::test
