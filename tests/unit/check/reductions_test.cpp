#include <gtest/gtest.h>

#include "check/exhaustive/automorphism.h"
#include "check/exhaustive/exhaustive.h"
#include "model/language/model_file.h"
#include "properties/problem.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"

namespace probate::test {
namespace {

void requireSameResults(const std::string& text, const Selection& selection = {}) {
  const Checked reduced(text, selection, exhaustive(true, 2));
  const Checked plain(text, selection, exhaustive(false));
  for (const Result& ours : reduced.variants()[0].results) {
    const Result& theirs = plain.result(ours.property);
    require(ours.verdict == theirs.verdict, ours.property + " has another verdict");
    require(ours.needs == theirs.needs, ours.property + " has other needs");
    if (!ours.counterexample) continue;
    require(ours.counterexample->faults == theirs.counterexample->faults, ours.property + " takes other faults");
    // An unreduced loop can take several rounds to bring back values that nothing reads.
    require(ours.counterexample->trace.loopStart || theirs.counterexample->trace.loopStart ||
                ours.counterexample->shrinking.at(0).steps == theirs.counterexample->shrinking.at(0).steps,
            ours.property + " takes other steps");
  }
  if (reduced.variants()[0].coverage && plain.variants()[0].coverage)
    require(reduced.warnings() == plain.warnings(), "the warnings differ");
}

/// All properties together, and then one alone: a property that watches steps turns reductions off for the others.
void requireSameResultsAloneToo(const std::string& text, const Pick& pick) {
  requireSameResults(text);
  const std::vector<std::string> names = propertyNames(modelOf(text));
  requireSameResults(text, {.properties = {names[pick(static_cast<int>(names.size()))]}});
}

std::vector<Swap> swapsOf(const std::string& text, const std::vector<Setting>& settings = {}) {
  const Model model = modelOf(text);
  const Problem problem = buildProblem(model, expandVariants(model, settings)[0], propertyNames(model));
  const Abstraction abstraction = problem.abstraction();
  std::vector<Swap> swaps;
  for (const Exchange& exchange : abstraction.exchanges) {
    if (std::optional<Swap> swap = provedSwap(abstraction.system, exchange, problem.goals)) swaps.push_back(*swap);
  }
  return swaps;
}

TEST(ReductionsProperty, ChangeNoVerdictNeedsOrWarning) { forAllModels(60, requireSameResultsAloneToo); }

TEST(ReductionsProperty, NorDoesSymmetry) {
  int symmetric = 0;
  forAllModels(
      30,
      [&](const std::string& text, const Pick& pick) {
        requireSameResultsAloneToo(text, pick);
        symmetric += swapsOf(text).empty() ? 0 : 1;
      },
      generateTenants);
  EXPECT_GE(symmetric, 5);
}

TEST(Symmetry, IsProvedOnlyWhereNothingTellsTenantsApart) {
  const std::string tenants = readText(projectFile("bench/models/tenants.probate"));
  const auto count = [](const std::string& text) { return swapsOf(text, {{"design", "fix"}, {"n", "3"}}).size(); };
  EXPECT_EQ(count(tenants), 2);
  EXPECT_EQ(count(tenants + "always \"first\": clusters[0].exists || !passwords[0].exists"), 1);
  EXPECT_EQ(count(replaced(tenants, "if design == \"fix\" {", "if req.index != 2 {")), 1);
  EXPECT_EQ(count(replaced(tenants, "for c in clusters { delete(c) }", "for { for c in clusters { delete(c) } }")), 2)
      << "proved, but for no position of the actor";
  const std::vector<Swap> looping =
      swapsOf(replaced(tenants, "for c in clusters { delete(c) }", "for { for c in clusters { delete(c) } }"));
  const std::vector<bool>& tellsApart = looping.at(0).observers.at(0).tellsApartAt;
  EXPECT_TRUE(tellsApart.at(2) && tellsApart.at(3));
}

TEST(Symmetry, DoesNotDependOnHowThingsAreSpelled) {
  const std::string tenants = readText(projectFile("bench/models/tenants.probate"));
  const std::vector<Setting> settings = {{"design", "fix"}, {"n", "3"}};
  // This finalizer is in the names of all tenants' variables, and reads like one tenant.
  EXPECT_EQ(swapsOf(replaced(tenants, "example.com/cleanup", "example.com/clusters[0]"), settings).size(), 2);
}

TEST(Abstraction, ProvesThePerconaFixInATenthOfThePlainStates) {
  const std::string text = readText(projectFile("examples/percona.probate"));
  const Selection fix{{{"design", "fix"}, {"scenario", "running-backup"}, {"restarts", "1"}, {"errors", "1"}}};
  const SearchMethod oneByOne{[](const Query& query, Limits& limits) {
                                return searchExhaustively(query.system, query.abstraction(), query.goals, limits);
                              },
                              true, true};
  const Checked reduced(text, fix, oneByOne);
  const Checked plain(text, fix, exhaustive(false));
  EXPECT_EQ(standingOf(reduced.report()), Standing::AsExpected);
  EXPECT_EQ(standingOf(plain.report()), Standing::AsExpected);
  EXPECT_LE(reduced.variants()[0].states * 10, plain.variants()[0].states);
  EXPECT_LE(reduced.variants()[0].states, 17'760);
}

TEST(Abstraction, ASpuriousCounterexampleIsNoViolation) {
  // In the abstraction the caches need never catch up while the clock runs, so `idle` seems to stay false.
  const Checked checked(R"(
    faults { lag: 1, restarts: 0, errors: 0 }
    kind App
    object app: App "ns/app"
    object key: Secret "ns/key"
    controller apps for App { reconcile(req) { get(key) } }
    actor user { delete(key) }
    actor clock { for { get(app) } }
    actor auditor {
      if !app.exists {
        delete(key)
      }
    }
    eventually "calm": idle)",
                        {.properties = {"calm"}});
  EXPECT_EQ(checked.result("calm").verdict, Verdict::Holds);
  EXPECT_EQ(checked.warnings(), std::vector<std::string>{"11: no run reaches this line"});
}

}  // namespace
}  // namespace probate::test
