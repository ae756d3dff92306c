#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/formats/writers.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Vacuity vacuityOf(const std::string& property, const SearchMethod& method) {
  const Checked checked(R"(
    option mode: "off", "on"
    const isOn = mode == "on"
    func enabled() bool { return isOn }
    object key: Secret "ns/key" absent
    object spare: Secret "ns/spare" absent
    var count: int(0..3)
    func isSafe() bool { return count == 2 implies key.exists }
    actor user { create(new(key)); count = 1; delete(key); if count == 0 { count = 2 } }
    )" + property,
                        {{{"mode", "off"}}, {"p"}}, method);
  EXPECT_EQ(checked.result("p").verdict, Verdict::Holds) << property;
  return checked.result("p").vacuity;
}

TEST(Vacuity, OfADeclaredPropertyIsFoundByEveryEngineThatProves) {
  const std::vector<std::pair<std::string, Vacuity>> cases = {
      {R"(never "p": isOn && created(key))", Vacuity::SwitchedOff},
      {R"(never "p": any(s in Secret, created(s) && enabled()))", Vacuity::SwitchedOff},
      {R"(eventually "p": mode == "on" implies key.exists)", Vacuity::SwitchedOff},
      {R"(always "p": !key.exists || mode == "off")", Vacuity::SwitchedOff},
      {R"(always "p": count == 2 implies key.exists)", Vacuity::PremiseUnmet},
      {R"(always "p": !spare.exists || key.exists)", Vacuity::PremiseUnmet},
      {R"(always "p": isOn || (key.exists implies (count == 2 implies spare.exists)))", Vacuity::PremiseUnmet},
      {R"(eventually "p": all(s in Secret, s.terminating implies count == 0))", Vacuity::PremiseUnmet},
      {R"(always "p": !any(s in Secret, s.terminating && !key.exists))", Vacuity::PremiseUnmet},
      {R"(always "p": isSafe())", Vacuity::PremiseUnmet},
      {R"(never "p": count == 2 && !key.exists)", Vacuity::PremiseUnmet},
      {R"(never "p": deleted(key) && old(count == 2))", Vacuity::PremiseUnmet},
      {R"(never "p": !isOn && deleted(key) && spare.exists)", Vacuity::PremiseUnmet},
      {R"(never "p": any(s in Secret, old(s.terminating) && !s.exists))", Vacuity::PremiseUnmet},
      {R"(never "p": deleted(spare) && old(count == 1))", Vacuity::None},
      {R"(never "p": created(key) && key.terminating)", Vacuity::None},
      {R"(never "p": by(user) && count == 2)", Vacuity::None},
      {R"(never "p": count == 2 && key.exists)", Vacuity::None},
      {R"(never "p": (count == 2 && !key.exists) || created(spare))", Vacuity::None},
      {R"(always "p": count == 1 implies !spare.exists)", Vacuity::None},
      {R"(always "p": (count == 2 implies key.exists) && !spare.exists)", Vacuity::None},
      {R"(always "p": !key.hasFinalizer("a.io/f"))", Vacuity::None},
      {R"(never "p": !isOn && created(spare))", Vacuity::None}};
  for (const auto& [property, vacuity] : cases) {
    EXPECT_EQ(vacuityOf(property, exhaustive()), vacuity) << property;
    EXPECT_EQ(vacuityOf(property, withSmt({.walks = 10})), vacuity) << property;
  }
}

TEST(Vacuity, IsNotCalledAProofAndTheConditionIsShown) {
  const Checked checked(readText(projectFile("examples/percona.probate")),
                        {{{"design", "reported"}, {"scenario", "just-created"}}, {"secret-recreated"}});
  EXPECT_THAT(htmlReport(checked.report(), {}),
              testing::AllOf(Not(HasSubstr("Proved for every run")), HasSubstr("the options switch it off"),
                             HasSubstr("Checked as: <code>!justCreated &amp;&amp; any(")));
}

TEST(Vacuity, OfLeaksIsWarnedOfOnlyWhereSomethingCouldLeak) {
  for (const std::string model : {"tests/stories/deciding-read", "tests/stories/denial",
                                  "examples/gallery/nfd-generation-predicate-swallows-finalizer-update"})
    EXPECT_THAT(Checked(readText(projectFile(model + ".probate"))).warnings(), testing::IsEmpty()) << model;
  const std::string forgetful = replaced(readText(projectFile("examples/quickstart.probate")), " belongsTo db", "");
  EXPECT_THAT(Checked(forgetful, {{{"design", "finalizer-only"}}}).warnings(),
              testing::Contains(HasSubstr("no-owned-secret-survives is vacuous")));
}

TEST(Vacuity, AModelThatForgetsToDeleteTheOwnerIsWarned) {
  const auto warningsOf = [](const std::string& tie, const std::string& adoption, const std::string& property) {
    return Checked(R"(
      kind App
      object app: App "ns/app"
      object key: Secret "ns/key" absent )" +
                   tie + R"(
      controller apps for App {
        reconcile(req) { a := try get(req); s := new(key); s.data = a.name; )" +
                   adoption + R"( if err := create(s); err != AlreadyExists { return err } }
      }
      )" + property)
        .warnings();
  };
  const auto ownerStays = testing::Contains(HasSubstr("App ns/app is an owner that never goes"));
  const std::string adopts = "s.setController(a);";
  EXPECT_THAT(warningsOf("", adopts, ""), ownerStays);
  EXPECT_THAT(warningsOf("belongsTo app", "", R"(eventually "made": key.exists)"), ownerStays);
  EXPECT_THAT(warningsOf("", "", ""), testing::Contains(HasSubstr("no-owned-secret-survives is vacuous")));
  EXPECT_THAT(warningsOf("", adopts, R"(eventually "goes": !app.exists implies !key.exists)"),
              testing::Contains(HasSubstr("goes is vacuous: no run of any variant meets its premise")));
  EXPECT_THAT(warningsOf("", adopts, R"(eventually "made": key.exists)"), testing::IsEmpty());
}

TEST(Witness, OfAPossibleIsToldByEveryEngine) {
  for (const SearchMethod& method : {exhaustive(), randomly({1, 100}), withSmt({.walks = 10})}) {
    const Checked checked(readText(projectFile("examples/quickstart.probate")), {{}, {"password-is-issued"}}, method);
    const Story& story = checked.result("password-is-issued").witness.value();
    EXPECT_EQ(story.steps.back().action, "create password");
    EXPECT_LE(story.steps.size(), 6);
  }
}

}  // namespace
}  // namespace probate::test
