#include <gtest/gtest-spi.h>
#include <probate/gtest.h>

namespace {

using probate::Holds;
using testing::HasSubstr;
using testing::Not;

TEST(Operator, AnOwnedKeyGoesWithItsApp) {
  const probate::CheckResult result = probate::check("operator.probate", {{"--set", "design=owned"}});
  EXPECT_THAT(result, Holds("no-owned-secret-survives"));
}

TEST(Api, GivesEachVerdict) {
  const probate::CheckResult result = probate::check("operator.probate", {{"--property", "no-owned-secret-survives"}});
  EXPECT_EQ(result.status, 0);
  ASSERT_EQ(result.results.size(), 2U);
  EXPECT_EQ(result.results[0].options.at("design"), "ownerless");
  EXPECT_EQ(result.results[0].verdict, "violated");
  EXPECT_EQ(result.results[1].verdict, "holds");
  EXPECT_THAT(result, probate::IsAsExpected());
  EXPECT_THAT(result, Not(probate::Violates("no-owned-secret-survives")));
}

TEST(Api, AFailedMatchPrintsTheStory) {
  const probate::CheckResult result = probate::check("operator.probate", {{"--set", "keepOwner=false"}});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result, probate::Violates("no-owned-secret-survives"));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(result, Holds("no-owned-secret-survives")),
                          "1. user: delete app: app is gone  (operator.probate:9)");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(result, probate::IsAsExpected()), "violated, design = owned");
}

TEST(Api, GivesAnImportedLineItsOwnFileAndNumber) {
  const probate::CheckResult result = probate::check("imports.probate", {{"--property", "no-owned-secret-survives"}});
  EXPECT_THAT(result.results.at(0).story, HasSubstr("1. user: delete app: app is gone  (operator.probate:9)"));
}

TEST(Api, GivesCaveatsAndWarnings) {
  const probate::CheckResult result = probate::check("overlooked.probate", {{"--property", "kept"}});
  ASSERT_EQ(result.results.at(0).caveats.size(), 1U);
  EXPECT_EQ(result.results[0].caveats[0].budget, "races");
  EXPECT_THAT(testing::PrintToString(result.results[0]), HasSubstr("--set races=1 --property kept"));
  EXPECT_THAT(result.warnings, testing::Contains(HasSubstr("cuts the actor short")));
}

TEST(Api, OnlyAProofHolds) {
  EXPECT_THAT(probate::check("operator.probate", {{"--engine", "random", "--runs", "20"}}), Not(Holds("converges")));
  EXPECT_THAT(probate::check("operator.probate", {{"--engine", "all", "--runs", "20"}}), Holds("converges"));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(probate::check("operator.probate"), Not(Holds("converge"))),
                          "did not check \"converge\"");
}

TEST(Api, BadInputThrowsTheDiagnostic) {
  const auto throws = [](const std::string& text) {
    return testing::ThrowsMessage<probate::CheckError>(HasSubstr(text));
  };
  EXPECT_THAT([] { probate::check("missing.probate"); }, throws("missing.probate: error: cannot read"));
  EXPECT_THAT([] { probate::check("operator.probate", {{"--set", "design=x"}}); }, throws("operator.probate:1:8"));
  EXPECT_THAT([] { probate::check("operator.probate", {{"--help"}}); }, throws("printed no results"));
  EXPECT_THAT([] { probate::check("operator.probate", {{}, "./no-such-program"}); }, throws("cannot run"));
}

}  // namespace
