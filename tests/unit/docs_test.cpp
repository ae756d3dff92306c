#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "language/lexer.h"
#include "language/text.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

TEST(Docs, TheGrammarListsTheReservedWords) {
  EXPECT_THAT(readText(projectFile("docs/grammar.md")), testing::HasSubstr("\n" + join(reservedWords(), " ") + "\n"));
}

TEST(Docs, TheReadmeShowsTheStoryThatTheQuickstartTells) {
  const std::string out = runProbate({"check", "examples/quickstart.probate"}).out;
  const std::size_t start = out.find("no-owned-secret-survives is violated");
  EXPECT_THAT(readText(projectFile("README.md")),
              testing::HasSubstr(out.substr(start, out.find("\nThe run has") - start)));
}

}  // namespace
}  // namespace probate::test
