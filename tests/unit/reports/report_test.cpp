#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "reports/formats/writers.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(TextReport, TellsOneStoryForEachPropertyAndEqualStoriesOnce) {
  const Checked checked(R"(
    option victim: "a", "b"; option noise: 1, 2
    object a: Secret "ns/a"; object b: Secret "ns/b"
    actor admin { delete(victim == "a" ? a : b) }
    always "both-stay": a.exists && b.exists
    never "one-goes": gone(a) || gone(b))");
  const std::string one = textReport(checked.report(), {});
  EXPECT_EQ(occurrences(one, "a is gone"), 1);
  EXPECT_EQ(occurrences(one, "b is gone"), 0);
  EXPECT_THAT(one, HasSubstr("The story is the same for a/2."));
  EXPECT_THAT(one, HasSubstr("Its story is that of both-stay"));
  EXPECT_THAT(one, HasSubstr("probate check m.probate --set victim=b --set noise=1 --property both-stay"));
  EXPECT_THAT(one, HasSubstr("Failed: 8 unexpected results"));
  EXPECT_EQ(occurrences(textReport(checked.report(), {.stories = Stories::All}), "b is gone"), 1);
}

TEST(TextReport, GivesTheBudgetsOfEveryHolds) {
  const std::string text =
      textReport(Checked(readText(projectFile("tests/litmus/lag-threshold.probate"))).report(), {});
  EXPECT_THAT(text, testing::ContainsRegex("\\(cache lag\\) +0 +1 +2 +3\n"));
  EXPECT_THAT(text, HasSubstr("proved with the cache lag that the matrix shows, no restarts and no API errors"));
}

TEST(TextReport, KeepsAModelsControlCharactersOffTheTerminal) {
  const Checked checked(
      "option o: \"\x1b[2J\"\nobject s: Secret \"ns/\x1b[31m\"\nalways \"\x1b]0;x\a\": !s.exists\n"
      "ignore \"converges\" because \"\x1b[1m\\n\"");
  const std::string text = textReport(checked.report(), {});
  EXPECT_THAT(text, HasSubstr("is violated"));
  EXPECT_EQ(text.find_first_of("\x1b\a"), std::string::npos);
}

TEST(JsonReport, HasTheMembersOfTheContract) {
  const auto report =
      nlohmann::json::parse(jsonReport(Checked(readText(projectFile("tests/litmus/fair-queue.probate"))).report()));
  EXPECT_EQ(report["format"], 1);
  ASSERT_EQ(report["results"].size(), 40);
  const nlohmann::json& holds = report["results"][0];
  EXPECT_EQ(holds["model"], "m.probate");
  EXPECT_EQ(holds["options"], (nlohmann::json{{"gate", "open"}, {"pool", 1}}));
  EXPECT_EQ(holds["engine"], "exhaustive");
  EXPECT_EQ(holds["verdict"], "holds");
  EXPECT_EQ(holds["budgets"]["lag"], 0);
  EXPECT_GT(holds["states"], 1);
  EXPECT_FALSE(holds.contains("trace"));
  const nlohmann::json& violated = report["results"][28];
  EXPECT_EQ(violated["property"], "served");
  EXPECT_EQ(violated["verdict"], "violated");
  EXPECT_EQ(violated["expected"], "violated");
  EXPECT_EQ(violated["needs"], nlohmann::json::array());
  EXPECT_LT(violated["trace"]["loopStart"], violated["trace"]["steps"].size());
  for (const nlohmann::json& step : violated["trace"]["steps"])
    EXPECT_TRUE(step["by"].is_string() && step["line"] > 0 && step["text"].is_string());
}

TEST(Vacuity, TheQuickstartDrawsNoWarning) {
  EXPECT_THAT(Checked(readText(projectFile("examples/quickstart.probate"))).warnings(), testing::IsEmpty());
}

TEST(Vacuity, WarnsOfLinesThatNoRunReachesAndOfAnOwnerThatNeverGoes) {
  const std::string text =
      replaced(readText(projectFile("examples/quickstart.probate")), "actor admin { delete(db) }", "");
  const Checked checked(text);
  EXPECT_THAT(checked.warnings(),
              ElementsAre(testing::StartsWith("8: Database shop/orders is an owner that never goes"),
                          "19: no run reaches lines 19 to 23"));
  EXPECT_EQ(checked.result("no-owned-secret-survives").vacuity, Vacuity::NoOwnerGoes);
}

TEST(Vacuity, ALineOfAnotherVariantIsNotCalledUnreached) {
  const std::string text =
      "option o: 1, 2\nobject s: Secret \"ns/s\"\nactor a {\n if o == 2 {\n  delete(s)\n }\n if o > 2 {\n  get(s)\n "
      "}\n}";
  EXPECT_THAT(Checked(text).warnings(), testing::Contains("8: no run reaches this line"));
  EXPECT_THAT(Checked(text).warnings(), testing::Not(testing::Contains(testing::StartsWith("5:"))));
  EXPECT_THAT(Checked(text, {{{"o", "1"}}}).warnings(), testing::Not(testing::Contains(HasSubstr("reaches"))));
}

TEST(Vacuity, WarnsOfAStartingOwnerThatIsRefused) {
  const Checked checked("object a: Secret \"one/a\"\nobject b: Secret \"two/b\" { self.setController(a) }");
  EXPECT_THAT(checked.warnings(), testing::Contains(testing::StartsWith("2: setController changes nothing")));
}

TEST(TextReport, NamesTheNeighbouringDesignsInWhichEverythingHolds) {
  const Checked checked(readText(projectFile("examples/quickstart.probate")));
  EXPECT_THAT(textReport(checked.report(), {}),
              HasSubstr("Every checked property holds with design = \"owner-reference\"."));
}

TEST(Vacuity, WarnsOfALeakPropertyWithNoOwnedObject) {
  const Checked checked(replaced(readText(projectFile("examples/quickstart.probate")), " belongsTo db", ""),
                        {{{"design", "finalizer-only"}}});
  EXPECT_THAT(checked.warnings(), testing::Contains(HasSubstr("no-owned-secret-survives is vacuous")));
  EXPECT_EQ(checked.result("no-owned-secret-survives").vacuity, Vacuity::NothingOwned);
}

}  // namespace
}  // namespace probate::test
