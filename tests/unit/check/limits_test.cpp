#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/check_variant.h"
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

}  // namespace
}  // namespace probate::test
