// SPIN is an outside check of the search: it must count the same states, and fail the same assertions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/export/promela.h"
#include "model/language/model_file.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

void compareWithSpin(const std::string& text, const std::vector<Setting>& settings = {}) {
  // A property that cannot be violated keeps the search from stopping early.
  const Checked checked(text + "\nalways \"whole\": true\n", {settings}, exhaustive(false));
  const VariantResult& ours = checked.variants().at(0);
  Scratch scratch;
  scratch.write("m.pml", exportPromela(checked.model(), ours.variant, propertyNames(checked.model())));
  const Finished spin =
      runProgram({"sh", "-c",
                  "cd \"$0\" && spin -a m.pml && gcc -w -DSAFETY -DNOREDUCE -o pan pan.c && ./pan -c0 -n -w18 -m200000",
                  scratch.path("")},
                 {.environment = {"PATH=/usr/local/bin:/usr/bin:/bin"}});
  require(spin.out.find(" " + std::to_string(ours.states) + " states, stored") != std::string::npos,
          "SPIN does not count " + std::to_string(ours.states) + " states:\n" + spin.out + spin.err);
  bool unsafe = false;
  for (const std::string property : {"no-foreign-finalizer-removed", "valid-owner-references", "assertions"}) {
    unsafe = unsafe || checked.result(property).verdict == Verdict::Violated;
  }
  for (const PropertyDeclaration& property : checked.model().properties) {
    const bool isSafety = property.form == PropertyForm::Always || property.form == PropertyForm::Never;
    unsafe = unsafe || (isSafety && checked.result(property.name.text).verdict == Verdict::Violated);
  }
  require(unsafe == (spin.out.find("errors: 0") == std::string::npos), "SPIN has another verdict:\n" + spin.out);
}

TEST(SpinSlow, CountsTheSameStatesInTheExamples) {
  const auto compare = [](const std::string& name, const std::vector<Setting>& settings) {
    EXPECT_NO_THROW(compareWithSpin(readText(projectFile("examples/" + name + ".probate")), settings)) << name;
  };
  compare("quickstart", {{"design", "owner-reference"}});
  compare("percona", {{"design", "reported"}, {"scenario", "secret-events"}, {"restarts", "0"}, {"errors", "0"}});
  // With faults it needs more UIDs than an export has.
  compare("kubeblocks", {{"design", "pr"}, {"scenario", "two-workers"}, {"restarts", "0"}, {"errors", "0"}});
  compare("cozystack", {{"design", "app-accumulate"},
                        {"release", "1.34"},
                        {"start", "empty"},
                        {"lag", "0"},
                        {"restarts", "0"},
                        {"errors", "0"}});
}

TEST(SpinSlow, CountsTheSameStatesWithEachRarerFault) {
  const auto compare = [](const std::string& name, const std::vector<Setting>& settings) {
    EXPECT_NO_THROW(compareWithSpin(readText(projectFile("tests/litmus/" + name + ".probate")), settings)) << name;
  };
  compare("delete-race", {{"how", "plain"}, {"racing", "1"}});
  compare("relist-loses-events", {{"relisting", "1"}, {"behind", "1"}});
  compare("late-write", {{"cause", "error"}, {"late", "1"}});
  compare("collector-lag", {{"how", "Orphan"}, {"waits", "false"}, {"lagging", "1"}});
  compare("list-order", {{"live", "false"}, {"shuffling", "1"}});
}

TEST(SpinSlow, CountsTheSameStatesInGeneratedModels) {
  forAllModels(6, [](const std::string& text, const Pick&) { compareWithSpin(text); });
}

}  // namespace
}  // namespace probate::test
