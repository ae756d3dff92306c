#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/formats/writers.h"
#include "tests/support/auditing.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string samplesAs(const std::string& format) {
  return runProbate({"audit", "examples/cluster-samples/shop.yaml", "examples/cluster-samples/audit.jsonl", "--format",
                     format})
      .out;
}

TEST(AuditReport, FailsAtTheChosenSeverity) {
  const std::string warns = listOf({Made("Secret ns/key").label("managed-by", "app-operator")});
  EXPECT_EQ(Audited({warns}).run.status, 0);
  EXPECT_EQ(Audited({warns}, {"--fail-on", "warning"}).run.status, 1);
  EXPECT_EQ(Audited({warns}, {"--fail-on", "note"}).run.status, 1);
  EXPECT_EQ(Audited({listOf({"Secret ns/key"})}, {"--fail-on", "note"}).run.status, 0);
  EXPECT_EQ(Audited({warns}, {"--fail-on", "fatal"}).run.status, 2);
}

TEST(AuditReport, EveryFormatHasTheFindingsTheTreeAndTheStories) {
  for (const char* format : {"text", "junit", "markdown", "html"}) {
    EXPECT_THAT(samplesAs(format),
                AllOf(HasSubstr("deletion-completes"), HasSubstr("└─ Secret shop/legacy-credentials"),
                      HasSubstr("10:10:14.436Z"), HasSubstr("created again, with no owner")));
  }
  EXPECT_THAT(samplesAs("text"),
              HasSubstr("Read 17 objects and 42 audit events from 2 files, and found 6 errors and 2 warnings."));
  EXPECT_THAT(samplesAs("junit"), HasSubstr(R"(tests="8" failures="6" errors="0" skipped="2")"));
  EXPECT_EQ(Json::parse(samplesAs("json"))["format"], 1);
  const Json results = Json::parse(samplesAs("sarif"))["runs"][0]["results"];
  ASSERT_EQ(results.size(), 8);
  EXPECT_EQ(results[0]["ruleId"], "no-owned-secret-survives");
  EXPECT_EQ(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 20);
  EXPECT_EQ(results[0]["codeFlows"][0]["threadFlows"][0]["locations"].size(), 5);
}

TEST(AuditReport, AClustersTextStaysText) {
  const std::string nasty = "<script>[a](b)```\x1b[31m\n| @all";
  const Made app = Made("App ns/" + nasty).finalizer(nasty, nasty);
  Scratch scratch;
  const std::string file =
      scratch.write("in", Log().create(nasty, app).release("bob", app).text() + listOf({Made(app).terminating()}));
  const auto reportAs = [&](const char* format) { return runProbate({"audit", file, "--format", format}).out; };
  for (const char* format : {"text", "json", "junit", "sarif", "markdown", "html"})
    EXPECT_THAT(reportAs(format), Not(HasSubstr("\x1b")));
  EXPECT_THAT(reportAs("html"), AllOf(HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script>"))));
  EXPECT_EQ(runProgram({"xmllint", "--noout", scratch.write("out.xml", reportAs("junit"))}).status, 0);
  EXPECT_THAT(runProgram({"cmark-gfm", "--unsafe", "-e", "table", scratch.write("out.md", reportAs("markdown"))}).out,
              AllOf(HasSubstr("<table>"), Not(HasSubstr("<script>")), Not(HasSubstr("<a "))));
}

TEST(AuditReport, MarkdownFitsACommentAndNoOutputReplacesAnInput) {
  std::vector<Made> objects;
  objects.reserve(500);
  for (int i = 0; i < 500; ++i) objects.push_back(Made("App ns/" + std::to_string(i)).ownedBy("App ns/gone"));
  Scratch scratch;
  const std::string file = scratch.write("in", listOf(objects));
  const std::string markdown = runProbate({"audit", file, "--format", "markdown"}).out;
  EXPECT_LE(markdown.size(), commentBytes);
  EXPECT_THAT(markdown, AllOf(HasSubstr("500 errors"), HasSubstr("Left out to fit")));
  EXPECT_EQ(runProbate({"audit", file, "--output", file}).status, 2);
  EXPECT_EQ(runProbate({"audit", file, "--output", scratch.path("out")}).status, 1);
  EXPECT_THAT(readText(scratch.path("out")), HasSubstr("500 errors"));
}

}  // namespace
}  // namespace probate::test
