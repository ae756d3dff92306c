#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/language/model_file.h"
#include "properties/problem.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Four lines, so that what follows is on line 5.
constexpr std::string_view preamble = R"(option design: "leaky", "tidy"
kind Database { spec.size: int(0..3); status.ready: bool }
object db: Database "ns/db"
object password: Secret "ns/password"
)";

struct Mistake {
  std::string text;
  /// Where the caret should point: the last occurrence of this.
  std::string at;
  std::string says;
};

void expectRefused(const std::string& before, const std::vector<Mistake>& mistakes, const std::string& after) {
  for (const Mistake& mistake : mistakes) {
    const std::string line = before + mistake.text;
    const std::string errors = errorsOf((std::string(preamble) += line) += after + "\n");
    EXPECT_THAT(errors, StartsWith("m.probate:5:" + std::to_string(line.rfind(mistake.at) + 1) + ": error: ")) << line;
    EXPECT_THAT(errors, HasSubstr(mistake.says)) << line;
  }
}

void expectRefusedInReconcile(const std::vector<Mistake>& mistakes) {
  expectRefused("controller c for Database { reconcile(req) { d, err := get(req); ", mistakes, " } }");
}

TEST(Diagnostics, ShowThePlaceTheLineACaretAndAHint) {
  EXPECT_EQ(errorsOf(std::string(preamble) + "actor admin {\n\t/* é */ delete(pasword)\n}\n"),
            "m.probate:6:17: error: unknown name 'pasword'\n"
            "    6 |  /* é */ delete(pasword)\n"
            "      |                 ^~~~~~~\n"
            "  hint: did you mean 'password'?\n");
}

TEST(Diagnostics, ReportEachDeclarationsFirstErrorAndNoEchoOfIt) {
  const std::string errors =
      errorsOf(std::string(preamble) + "const a = missing\nconst b = a + 1\nactor x { assert 1 }\n");
  EXPECT_THAT(errors, HasSubstr("m.probate:5:11: error: unknown name 'missing'"));
  EXPECT_THAT(errors, HasSubstr("m.probate:7:18: error: expected bool, found int"));
  EXPECT_THAT(errors, testing::Not(HasSubstr("m.probate:6:")));
}

TEST(Diagnostics, SayWhatToWriteInPlaceOfAGoHabit) {
  expectRefusedInReconcile({
      {"get(ctx, req)", "ctx", "there is no context"},
      {"update(&d)", "&", "leave out the '&'"},
      {"return ctrl.Result{}, nil", "ctrl", "returns only an error"},
      {"return nil, nil", "return", "returns only an error"},
      {"r.Update(d)", "r.", "calls need no client"},
      {"if apierrors.IsNotFound(err) { return nil }", "apierrors", "err == NotFound"},
      {"if d.DeletionTimestamp != nil { return nil }", "Deletion", "write o.terminating"},
      {"d.Spec.Size = 1", "Spec", "did you mean 'spec.size'?"},
      {"d.AddFinalizer(\"a/b\")", "Add", "did you mean 'addFinalizer'?"},
      {"for _, s := range Secret { delete(s) }", "_", "for x in LIST"},
      {"n := 0; n++", "++", "x = x + 1"},
      {"s := Secret{}", "{}", "new(name)"},
      {"switch design { get(db) }", "get", "'case' or 'default'"},
      {"if err { return err }", "err {", "err != nil"},
      {"s := get(password)", "s :=", "o := try get(name)"},
  });
  expectRefused("",
                {{"func f(d Database) { }", "Database", "a colon comes before the type"},
                 {"func f(d: *Database) { }", "*", "leave out the '*'"},
                 {"controller c for Database { reconcile(ctx, req) { } }", ",", "there is no context"}},
                "");
}

TEST(Diagnostics, KeepAControllerToWhatItHasRead) {
  expectRefusedInReconcile({
      {"if password.exists { return nil }", "password", "a controller knows only what it has read"},
      {"s := new(password); s.setController(db)", "db", "cannot read the live state of 'db'"},
      {"await idle", "idle", "a controller cannot ask whether the cluster is idle"},
      {"e := d", "d", "which Go would alias"},
      {"db.addFinalizer(\"a/b\")", "db", "cannot be changed through its name"},
      {"for err != nil { err = nil }", "for", "must contain a call or an await"},
      {"x := d.exists ? update(d) : nil", "update", "a branch of '?:' cannot call update"},
      {"await update(d) == nil", "update", "the condition of an await cannot call update"},
      {"patch(d)", "patch", "from: before"},
      {"delete(d, polcy: Orphan)", "polcy", "did you mean 'policy'?"},
      {"delete(req, lock: true)", "true", "deletes by name"},
      {"update(req)", "req", "takes a copy, not a name"},
      {"d.terminating = true", "terminating", "can only be read"},
      {"if d == db { return nil }", "==", "cannot compare"},
      {"if lag > 0 { return nil }", "lag", "only 'expect' and 'skip'"},
      {"if d == nil { return nil }", "==", "a failed read gives an empty copy"},
      {"fresh = 1", "fresh", "write := to define"},
      {"break", "break", "not inside a loop"},
  });
  expectRefused("",
                {{"controller c for Database { reconcile(req) { f() } }; func f() bool { return db.exists }", "db",
                  "through the call of 'f'"},
                 {"var kept: Secret; actor a { update(kept) }", "kept", "others may assign to it meanwhile"},
                 {"func ok() bool { assert db.exists; return true }; actor a { await ok() }", "assert",
                  "the condition of an await cannot assert"},
                 {"func same(s: Secret) Secret { return s }; actor a { x := new(password); y := same(x) }", "x)",
                  "Go would alias"}},
                "");
}

TEST(Diagnostics, RefuseWhatAVariableOfTheModelCannotHold) {
  expectRefused(
      "object other: Secret \"ns/other\"; var kept: Secret; var all: []Secret; var ns: []int(0..9); func first(l: "
      "[]Secret) Secret { for s in l { return "
      "s } }; "
      "func two() (Secret, Secret) { s := new(password); return s, s }; func both() []Secret { a, b := two(); return "
      "[a, b] }; "
      "func empty() bool { all = [] }; actor a { l, _ := list(Secret); ",
      {{"kept = first(l)", "kept", "as 'l' may point to the same copy"},
       {"var s: Secret; kept, s = two()", "kept", "one copy may get two names"},
       {"var s: Secret; s, kept = two()", "kept", "as 's' may point to the same copy"},
       {"all = both()", "all", "one copy may get two names"},
       {"kept, kept.data = new(password), \"x\"", "kept,", "changes a copy that it holds"},
       {"any(s in all, empty())", "all = []", "while 's' points to a copy"},
       {"any(s in all, update(s) == nil)", "all", "others may assign to it meanwhile"},
       {"ns = 0..9", "ns", "has room for 8 items, and this list can have 9"}},
      " }");
}

TEST(Diagnostics, RefuseWrongDeclarations) {
  expectRefused(
      "",
      {
          {"contoller c for Database { }", "contoller", "did you mean 'controller'?"},
          {"const db = 1", "db", "declared twice"},
          {"const a = b; const b = 1", "b;", "used before it is declared"},
          {"func f() { f() }", "f()", "cannot be recursive"},
          {"skip if design == \"tdy\"", "\"tdy", "did you mean 'tidy'?"},
          {"skip if design in [\"leaky\", \"other\"]", "\"other", "option 'design' cannot be \"other\""},
          {"expect violated \"converge\"", "\"converge", "did you mean 'converges'?"},
          {"always \"converges\": true", "\"converges", "is predeclared"},
          {"faults { lagg: 1 }", "lagg", "did you mean 'lag'?"},
          {"faults { lag: -1 }", "1", "must be from 0"},
          {"kubernetes \"2.0\"", "\"2.0", "unknown Kubernetes release"},
          {"object s: Secrett \"ns/s\"", "Secrett", "did you mean 'Secret'?"},
          {"object s: Secret \"s\"", "\"s\"", "is namespaced"},
          {"object s: Namespace \"a/b\"", "\"a/b", "is cluster-scoped"},
          {"object s: Secret \"ns/password\"", "\"ns/", "are both Secret ns/password"},
          {"object s[2]: Secret \"ns/s\"", "\"ns/", "put {} in an array's name"},
          {"object s: Secret \"ns/s\" { self.addFinalizer(\"plain\") }", "s: ", "would refuse 's' as Invalid"},
          {"object s: Secret \"ns/s\" { if maybe { } }", "maybe", "one starting state"},
          {"object s: Secret \"ns/s\" { self.addOwner(t) }; object t: Secret \"ns/t\" absent", "object s",
           "has no UID"},
          {"var n: int(0..3) = 3", "3", "a range excludes its end"},
          {"var n: int", "int", "needs a range"},
          {"never \"n\": idle", "idle", "a 'never' property cannot"},
          {"always \"a\": deleted(db)", "deleted", "only a 'never' property can"},
          {"never \"n\": old(db).exists", "db", "old(db.exists)"},
          {"never \"n\": any(v in [by(gc)], old(v))", "old", "describes a step"},
          {"var u: uid = \"a\"", "\"a", "expected uid, found string"},
          {"const none = \"\"; var u: uid = none", "none", "expected uid, found string"},
          {"const blank = new(password); actor a { blank.clearOwners() }", "blank", "not a copy of your own"},
          {"never \"n\": by(admn); actor admin { }", "admn", "did you mean 'admin'?"},
          {"always \"a\": Secret[1].exists", "[", "index 1 is outside 'Secret'"},
          {"func f() bool { x := true; return x }; always \"a\": f()", "f() bool",
           "does more than return an expression"},
          {"var v: bool; controller c for Database { filter v; reconcile(req) { } }", "v;", "reads only the event"},
          {"controller c for Database { watches Secret -> password; reconcile(req) { } }", "password",
           "expected a ref Database"},
          {"kind Bucket external; controller c for Bucket { reconcile(req) { } }", "Bucket", "cannot be watched"},
          {"actor a { get(db)", "{", "never closed"},
          {"const s = \"open", "\"", "not closed"},
      },
      "");
}

TEST(Diagnostics, RecogniseFilesThatAreNoModel) {
  EXPECT_THAT(errorsOf("apiVersion: v1\nkind: Secret\n"), StartsWith("m.probate:1:1: error: this looks like YAML"));
  EXPECT_THAT(errorsOf("{\"kind\": \"Secret\"}"), StartsWith("m.probate:1:1: error: this looks like JSON"));
  EXPECT_THAT(errorsOf(std::string("\x7F"
                                   "ELF\0\0\0",
                                   7)),
              StartsWith("m.probate:1: error: this is not a text file"));
  EXPECT_THAT(errorsOf("// nothing\n"), StartsWith("m.probate:1:1: error: the model declares no object"));
}

TEST(Encodings, GiveTheSameModel) {
  const std::string text = "// Caf\u00E9\nobject db: Secret \"ns/db\"\nconst s = \"\u00E9\"\n";
  std::string littleEndian;
  std::string bigEndian;
  const std::string latin1 = replaced(text, "\u00E9", "\xE9");
  for (const char byte : replaced(latin1, "\n", "\r\n")) {
    littleEndian += {byte, '\0'};
    bigEndian += {'\0', byte};
  }
  for (const std::string& bytes : {"\uFEFF" + text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
                                   "\xFF\xFE" + littleEndian, "\xFE\xFF" + bigEndian}) {
    EXPECT_EQ(modelOf(bytes).sources.main().text(), text);
  }
  EXPECT_THAT(errorsOf(littleEndian), testing::AllOf(StartsWith("m.probate:1: error: "), HasSubstr("byte order mark")));
}

TEST(Encodings, AnInvalidByteGetsAWarningAndChangesNothingElse) {
  const std::string model = R"(object db: Secret "ns/db" { self.labels["drink"] = "caf\u00E9" } // ~
always "same": db.labels["drink"] == "caf\u00E9"
always "other": db.labels["drink"] != "caf\u00E8")";
  const std::string utf8 = replaced(replaced(model, "\\u00E9", "\u00E9"), "\\u00E8", "\u00E8");
  const std::string windows = replaced(replaced(utf8, "\u00E9", "\xE9"), "\u00E8", "\xE8");
  Scratch scratch;
  for (const std::string& bytes : {replaced(utf8, "~", "\x92"), windows}) {
    const Finished finished = runProbate({"check", scratch.write("m.probate", bytes)});
    EXPECT_EQ(finished.status, 0) << finished.out;
    EXPECT_THAT(finished.err, HasSubstr("m.probate:1: warning: "));
  }
  EXPECT_THAT(modelOf(replaced(utf8, "~", "\x92")).sources.main().text(), HasSubstr("\"caf\u00E9\""));
}

TEST(ParserProperty, MutatedModelsAreAcceptedOrRefusedWithAPlace) {
  std::vector<std::string> seeds;
  for (const std::string name : {"quickstart", "kubeblocks", "cozystack"})
    seeds.push_back(readText(projectFile("examples/" + name + ".probate")));
  const std::vector<std::string> pieces = {"{",  "}",   "(",     ")", "[",  "]", "\"",   "\n",   ".",     ",",
                                           ":=", "nil", " try ", "?", "..", "-", "\xFF", " in ", "maybe", "0"};
  int accepted = 0;
  forAllCases(1000, [&](const Pick& pick) {
    std::string text = seeds[pick(3)];
    for (int edits = 1 + pick(2); edits > 0; --edits) {
      const auto somewhere = [&] { return pick(static_cast<int>(text.size())); };
      const int at = somewhere();
      const int kind = pick(3);
      if (kind == 0) text.erase(at, 1 + pick(12));
      if (kind == 1) text.insert(at, pieces[pick(static_cast<int>(pieces.size()))]);
      if (kind == 2) text.insert(at, text.substr(somewhere(), 12));
    }
    try {
      const Model model = modelOf(text);
      withEnoughRoom(model, [&](Capacity) {
        buildProblem(model, planCheck(model, {}).variants[0].variant, propertyNames(model));
      });
      ++accepted;
    } catch (const InputError& error) {
      require(error.diagnostics().at(0).where.line > 0, error.what());
    }
  });
  EXPECT_GT(accepted, 30);
}

}  // namespace
}  // namespace probate::test
