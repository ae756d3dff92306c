#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/check.h"
#include "check/check_variant.h"
#include "check/interim_report.h"
#include "model/lowering/variants.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

/// The text many times over, with @ as the round and # as the next.
std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int round = 0; round < times; ++round) {
    for (const char c : text)
      result += c == '@' || c == '#' ? std::to_string(round + (c == '#' ? 1 : 0)) : std::string(1, c);
  }
  return result;
}

TEST(Limits, RefuseWhatIsTooLargeOrTooDeep) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"const c = " + repeated("(", 5000) + "1" + repeated(")", 5000), "200 levels"},
      {"const c = 1" + repeated(" + 1", 5000), "200 levels"},
      {"const c = " + repeated("!", 5000) + "true", "200 levels"},
      {"actor a { " + repeated("if true { ", 5000), "200 levels"},
      {repeated("func f@() { f#() }\n", 100) + "func f100() { }", "32 levels"},
      {"const c0 = 1\n" + repeated("const c# = c@\n", 3000) + "faults { lag: c3000 }", "600 levels"},
      {"object many[300]: Secret \"ns/s{}\"", "256 objects"},
      {repeated("option o@: 1, 2\n", 40), "4,096 variants"},
      {"const c = 99999999999", "limit of 1000000000"},
      {"const c = 100000 * 100000; skip if c > 0", "limit of 1000000000"},
      {"actor a { for i in 0..100000 { } }", "limit of 1024"},
      {"actor a { for i in 0..1000 { for j in 0..1000 { } } }", "500000 expressions"},
      {"func g0() { }\n" + repeated("func g#() { g@(); g@() }\n", 30) + "actor a { g30() }", "500000 expressions"},
      {"var v: bool; actor a { for i in 0..40 { v = maybe } }", "4096 combinations"},
      {"faults { lag: 17 }", "limit of 16"},
  };
  for (const auto& [text, says] : cases) {
    EXPECT_THAT(errorsOf("object s: Secret \"ns/s\"\n" + text),
                testing::ContainsRegex("^m.probate:[0-9]+:[0-9]+: error: .*" + says))
        << text.substr(0, 60);
  }
}

constexpr const char* endlessModel = R"(
  object note: ConfigMap "ns/note"
  var x: int(0..1000000); var y: int(0..1000000)
  actor counter { for { await true; if maybe { x = (x + 1) % 1000000 } else { y = (y + 1) % 1000000 } } }
  always "soon": x < 3
  always "sound": x >= 0 || y > 5
  eventually "settles": y >= 0)";

VariantResult checkUnder(Limits& limits, const SearchMethod& method) {
  return checkVariant(modelOf(endlessModel), {}, {"soon", "sound", "settles"}, method, limits);
}

TEST(Limits, KeepTheVerdictsReachedAndLeaveTheRestUnknown) {
  Limits littleMemory(std::nullopt, std::size_t{1} << 20, nullptr);
  const VariantResult outcome = checkUnder(littleMemory, exhaustive());
  EXPECT_EQ(outcome.results[0].verdict, Verdict::Violated);
  EXPECT_EQ(outcome.results[1].verdict, Verdict::Unknown);
  EXPECT_EQ(outcome.results[2].verdict, Verdict::Unknown);
  EXPECT_THAT(outcome.results[1].reason, testing::ContainsRegex("memory limit of 1 MiB.* after [0-9,]+ states"));
}

TEST(Limits, StopALargeModelWhileItIsLowered) {
  const Model model = modelOf(readText(projectFile("bench/models/tenants.probate")));
  Limits littleMemory(std::nullopt, std::size_t{8} << 20, nullptr);
  const VariantResult outcome =
      checkVariant(model, expandVariants(model, {{"n", "100"}})[0], {"converges"}, exhaustive(), littleMemory);
  EXPECT_THAT(outcome.results[0].reason, testing::EndsWith("8 MiB (--memory) before it began"));
}

TEST(Limits, AnInterruptStopsEachEngine) {
  for (const SearchMethod& method : {exhaustive(), randomly()}) {
    Limits interrupted(std::nullopt, std::size_t{1} << 30, [polls = 0]() mutable { return ++polls > 20; });
    const VariantResult outcome = checkUnder(interrupted, method);
    EXPECT_EQ(outcome.results[0].verdict, Verdict::Violated);
    EXPECT_FALSE(outcome.results[0].needsAreMinimal);
    EXPECT_EQ(outcome.results[1].verdict, Verdict::Unknown);
    EXPECT_THAT(outcome.results[1].reason, testing::StartsWith("interrupted after"));
  }
}

TEST(Limits, WhereverOneStrikesAVerdictIsRightOrUnknown) {
  const Model model = modelOf(readText(projectFile("examples/quickstart.probate")));
  const std::vector<std::string> properties = {"no-owned-secret-survives", "converges", "actors-finish"};
  for (const Variant& variant : expandVariants(model, {{"restarts", "0"}, {"errors", "0"}})) {
    std::size_t polls = 0;
    Limits counting(std::nullopt, std::size_t{1} << 30, [&] { return ++polls == 0; });
    const VariantResult whole = checkVariant(model, variant, properties, exhaustive(), counting);
    for (std::size_t allowed = 0; allowed < polls; allowed += 1 + allowed / 8) {
      Limits limits(std::nullopt, std::size_t{1} << 30,
                    [&, seen = std::size_t{0}]() mutable { return ++seen > allowed; });
      const VariantResult cut = checkVariant(model, variant, properties, exhaustive(), limits);
      for (std::size_t i = 0; i < properties.size(); ++i)
        EXPECT_THAT(cut.results[i].verdict, testing::AnyOf(Verdict::Unknown, whole.results[i].verdict)) << allowed;
    }
  }
}

TEST(Limits, ARunThatThereIsNoTimeToReplayIsUnknown) {
  const Model model = modelOf(R"(
    object note: ConfigMap "ns/note"
    var done: bool
    actor reader { for i in 0..600 { get(note) }; done = true }
    always "unfinished": !done)");
  bool isLate = false;
  Limits limits(std::nullopt, std::size_t{1} << 30, [&] { return isLate; });
  const SearchMethod outstaying{[&](const Query& query, Limits& own) {
    Exploration found = exhaustive().explore(query, own);
    EXPECT_TRUE(isFound(found.outcomes[0]));
    isLate = true;
    try {
      while (true) own.pollWithGrace();
    } catch (const LimitReached&) {
      return found;
    }
  }};
  const Result result = checkVariant(model, {}, {"unfinished"}, outstaying, limits).results[0];
  EXPECT_EQ(result.verdict, Verdict::Unknown);
  EXPECT_THAT(result.reason, testing::StartsWith("interrupted after"));
}

TEST(Limits, AnUnfinishedSearchForVacuityIsSaid) {
  const SearchMethod stoppedLate{[](const Query& query, Limits& limits) {
    Exploration proved = exhaustive().explore(query, limits);
    proved.finished = false;
    proved.stopAt(LimitReached(LimitReached::Kind::Deadline));
    return proved;
  }};
  const Checked checked("object s: Secret \"ns/s\"", {{}, {"no-owned-secret-survives"}}, stoppedLate);
  EXPECT_THAT(checked.warnings(), testing::ElementsAre(testing::HasSubstr("whether what holds is vacuous")));
}

TEST(Limits, TheInterimReportHasTheVariantsThatAreDone) {
  InterimReport interim;
  const LimitReached limit(LimitReached::Kind::Deadline);
  EXPECT_FALSE(interim.stoppedBy(limit));
  std::set<std::vector<Verdict>> seen;
  const auto look = [&] {
    if (const std::optional<Report> report = interim.stoppedBy(limit)) {
      const std::vector<VariantResult>& variants = report->models[0].variants;
      seen.insert({variants[0].results[0].verdict, variants[1].results[0].verdict});
    }
    return false;
  };
  check(Source("m.probate", "object s: Secret \"ns/s\"\noption on: true, false\nalways \"on\": on"),
        {.request = {.selection = {{}, {"on"}}}, .isInterrupted = look, .interim = &interim});
  look();
  EXPECT_EQ(seen, (std::set<std::vector<Verdict>>{{Verdict::Unknown, Verdict::Unknown},
                                                  {Verdict::Holds, Verdict::Unknown},
                                                  {Verdict::Holds, Verdict::Violated}}));
}

}  // namespace
}  // namespace probate::test
