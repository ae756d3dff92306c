// Loops over lists that are long enough for their calls to share a position.

#include <gtest/gtest.h>

#include "properties/problem.h"
#include "tests/support/checking.h"

namespace probate::test {
namespace {

std::size_t commandsFor(int secrets) {
  const Model model = modelOf(readText(projectFile("bench/models/list.probate")));
  return buildProblem(model, expandVariants(model, {{"n", std::to_string(secrets)}})[0], {}).system().commands.size();
}

TEST(LongLists, EachFurtherItemAddsTheSameNumberOfCommands) {
  EXPECT_EQ(commandsFor(50) - commandsFor(40), commandsFor(40) - commandsFor(30));
}

TEST(LongLists, EachListedItemGetsOneRoundInOrder) {
  const Checked checked(R"(
    faults { lag: 0, restarts: 1, errors: 1 }
    object s[40]: Secret "ns/s-{}" { if index % 7 != 3 { self.labels["a"] = "b" } }
    var last: int(0..41); var skipped: int(0..41); var done: bool
    controller sweeper {
      reconcile() {
        last = 0; skipped = 0; done = false
        for x in try list(Secret, labels: {"a": "b"}) {
          assert last <= x.index
          last = x.index + 1
          if x.index % 5 == 0 { skipped = skipped + 1; continue }
          if x.index > 20 && last == 29 { break }
          try delete(x)
        }
        done = true
      }
    }
    func stays(i: int) bool { return i % 7 == 3 || i % 5 == 0 || i >= 28 }
    always "exact": done implies (skipped == 5 && last == 29 && all(x in s, x.exists == stays(x.index)))
    eventually "finishes": done
    never "out-of-turn": gone(s[27]) && s[26].exists
    always "keeps-one": s[27].exists)",
                        {.properties = {"exact", "finishes", "out-of-turn", "assertions", "keeps-one"}});
  for (const std::string property : {"exact", "finishes", "out-of-turn", "assertions"})
    EXPECT_EQ(checked.result(property).verdict, Verdict::Holds) << property;
  // The start, the list, and a delete for each of the 19 items up to there that do not stay.
  ASSERT_TRUE(checked.result("keeps-one").counterexample);
  EXPECT_EQ(checked.result("keeps-one").counterexample->trace.steps.size(), 21);
}

}  // namespace
}  // namespace probate::test
