#include "check/check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/formats/writers.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

TEST(Check, IsOneCallThatGivesWhatTheCommandDoes) {
  const std::string path = "examples/quickstart.probate";
  const Report report =
      check(Source(path, readText(projectFile(path))), {.request = {.selection = {{{"errors", "0"}}}}});
  EXPECT_EQ(jsonReport(report), runProbate({"check", path, "--set", "errors=0", "--format", "json"}).out);
  EXPECT_THROW(check(Source(path, "kind")), InputError);
}

TEST(Check, LeavesUnknownWhatItIsInterruptedIn) {
  for (const Engine engine : keysIn(engineTable)) {
    int plans = 0;
    const Report report = check(Source("m.probate", readText(projectFile("examples/quickstart.probate"))),
                                {.request = {.engine = engine},
                                 .isInterrupted = [] { return true; },
                                 .onPlanned = [&](const auto&) { ++plans; }});
    EXPECT_EQ(plans, 1);
    for (const Result& result : report.models[0].variants[0].results) EXPECT_EQ(result.verdict, Verdict::Unknown);
  }
}

}  // namespace
}  // namespace probate::test
