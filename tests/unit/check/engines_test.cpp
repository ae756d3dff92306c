#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "check/replay_trace.h"
#include "counterexamples/trace/trace_file.h"
#include "model/language/model_file.h"
#include "model/system/interpreter.h"
#include "model/system/reduce.h"
#include "model/system/stepper.h"
#include "properties/problem.h"
#include "reports/formats/writers.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"

namespace probate::test {
namespace {

Cost costOf(const Result& result) { return {result.counterexample->faults, result.counterexample->trace.steps.size()}; }

void forEachPair(const Checked& a, const Checked& b, const std::function<void(const Result&, const Result&)>& compare) {
  for (std::size_t variant = 0; variant < a.variants().size(); ++variant) {
    for (const Result& result : a.variants()[variant].results) compare(result, b.result(result.property, variant));
  }
}

TEST(EnginesProperty, TheStepperOnAReducedSystemFollowsTheInterpreter) {
  forAllModels(60, [](const std::string& text, const Pick& pick) {
    const Model model = modelOf(text);
    const Problem problem = buildProblem(model, {}, propertyNames(model), {.uids = 15, .references = 2});
    const System searched = reduced(problem.system());
    Interpreter plain(problem.system());
    Stepper fast(searched);
    for (int step = 0; step < 60; ++step) {
      std::vector<int> origins;
      for (const int command : fast.enabled()) origins.push_back(searched.commands[command].origin);
      require(origins == plain.enabledCommands(), "other commands are enabled");
      for (int i = 0; i < std::ssize(searched.conditions); ++i) {
        require(fast.holds(i) == plain.holds(problem.system().conditions[i]), "a condition differs");
      }
      if (origins.empty()) break;
      const int choice = pick(static_cast<int>(origins.size()));
      fast.take(fast.enabled()[choice]);
      for (int signal = 0; signal < searched.signalCount; ++signal) {
        require(plain.raises(origins[choice], signal) ==
                    (std::count(fast.signals().begin(), fast.signals().end(), signal) > 0),
                "a signal differs");
      }
      plain.take(origins[choice]);
    }
  });
}

TEST(EnginesProperty, TheRandomEngineAgreesWithTheExhaustiveOne) {
  int violations = 0;
  int found = 0;
  forAllModels(40, [&](const std::string& text, const Pick& pick) {
    const Checked sampled(text, {},
                          randomly({.seed = static_cast<std::uint64_t>(pick(1000)), .runs = 300, .depth = 80}));
    forEachPair(Checked(text), sampled, [&](const Result& proved, const Result& tested) {
      const Verdict withoutRun = proved.isPossible ? Verdict::Violated : Verdict::Holds;
      require(tested.verdict != withoutRun || proved.property == "actors-finish",
              proved.property + " is decided with no run");
      require(tested.verdict == proved.verdict || tested.verdict == Verdict::NotFound,
              proved.property + " is contradicted");
      violations += proved.counterexample ? 1 : 0;
      found += tested.counterexample ? 1 : 0;
      if (!tested.counterexample || proved.needs != tested.needs) return;
      require(costOf(proved).first <= costOf(tested).first,
              proved.property + " has a run with fewer faults than the search's");
    });
  });
  EXPECT_GT(violations, 40);
  EXPECT_GE(found, violations * 95 / 100);
}

TEST(EnginesProperty, EveryShrunkTraceStillViolatesItsOwnProperty) {
  int traces = 0;
  std::map<std::string, int> gainsByStage;
  const auto stillViolates = [&](const std::string& text, const Pick&) {
    const Checked checked(text, {}, randomly({.runs = 20}));
    for (const Result& result : checked.variants()[0].results) {
      if (!result.counterexample) continue;
      ++traces;
      const Counterexample& shrunk = *result.counterexample;
      const ShrinkStage& generated = shrunk.shrinking.at(0);
      require(generated.steps == shrunk.generatedLength.value(), "the first stage is not the generated run");
      Cost before{generated.faults, generated.steps};
      for (const ShrinkStage& stage : shrunk.shrinking) {
        const Cost after{stage.faults, stage.steps};
        require(after <= before, "the run costs more once " + stage.name);
        gainsByStage[stage.name] += after < before ? 1 : 0;
        before = after;
      }
      require(costOf(result) == before, "the trace is not that of the last stage");
      const Trace saved = parseTrace(Source("t.json", traceText(shrunk.trace, shrunk.story)));
      const TraceOutcome outcome = replayTrace(checked.model(), saved, "t.json");
      require(saved.property == result.property && outcome.counterexample, result.property + ": " + outcome.reason);
      require(outcome.counterexample->story.steps == shrunk.story.steps, "the replay tells another story");
    }
  };
  forAllModels(30, stillViolates, generateModel);
  EXPECT_GT(traces, 30);
  EXPECT_GT(gainsByStage["shrunk"], traces / 4);
  EXPECT_GT(gainsByStage["minimised"], 0);
  forAllModels(10, stillViolates, generateConfiguredModel);
}

TEST(Threads, WithinOneSearchChangeNothingInTheReport) {
  const std::string text = readText(projectFile("bench/models/tenants.probate"));
  const Selection large{{{"design", "bug"}, {"n", "3"}, {"lag", "2"}}};
  EXPECT_EQ(jsonReport(Checked(text, large, exhaustive(true, 3)).report()), jsonReport(Checked(text, large).report()));
  const Selection smaller{{{"design", "bug"}, {"n", "3"}}};
  const Checked alone(text, smaller, exhaustive(false));
  EXPECT_GT(alone.variants()[0].states, 100'000) << "too small for helpers to be started";
  EXPECT_EQ(jsonReport(Checked(text, smaller, exhaustive(false, 3)).report()), jsonReport(alone.report()));
}

TEST(RandomEngine, ASeedGivesTheSameReportOnAnyNumberOfThreads) {
  const std::string text = readText(projectFile("examples/cozystack.probate"));
  const auto reportOf = [&](std::uint64_t seed, int threads) {
    return jsonReport(Checked(text, {}, randomly({seed, 50}), threads).report());
  };
  EXPECT_EQ(reportOf(7, 1), reportOf(7, 3));
  EXPECT_NE(reportOf(7, 1), reportOf(8, 1));
}

TEST(Threads, WithinOneVariantChangeNoGeneratedRun) {
  const std::string text = readText(projectFile("examples/quickstart.probate"));
  const auto reportOf = [&](int threads) {
    return jsonReport(
        Checked(text, {}, randomly({.runs = 1001, .shard = 1, .shards = 2, .threads = threads})).report());
  };
  EXPECT_EQ(reportOf(1), reportOf(3));
}

TEST(RandomEngine, ALongRunIsNoVerdict) {
  const Checked checked(R"(
    object note: ConfigMap "ns/note"
    var ticks: int(0..5000)
    actor clock { for ticks < 4999 { get(note); ticks = ticks + 1 } }
    eventually "done": ticks == 4999)",
                        {}, randomly({.runs = 3}));
  EXPECT_EQ(checked.result("done").verdict, Verdict::NotFound);
}

TEST(RandomEngineSlow, FindsEveryViolationOfTheExamplesAndShrinksItToNearlyTheShortest) {
  for (const std::string name : {"quickstart", "percona", "kubeblocks", "cozystack"}) {
    const std::string text = readText(projectFile("examples/" + name + ".probate"));
    std::vector<double> ratios;
    forEachPair(Checked(text), Checked(text, {}, randomly({.seed = 2027})),
                [&](const Result& proved, const Result& tested) {
                  ASSERT_EQ(proved.counterexample.has_value(), tested.counterexample.has_value())
                      << name << " " << proved.property;
                  if (!proved.counterexample) return;
                  EXPECT_EQ(proved.needs, tested.needs) << name << " " << proved.property;
                  // What the search found, since the story that is told may have been traded for a replayable one.
                  const std::size_t shortest = proved.counterexample->shrinking.at(0).steps;
                  ratios.push_back(static_cast<double>(costOf(tested).second) / static_cast<double>(shortest));
                });
    std::sort(ratios.begin(), ratios.end());
    EXPECT_LE(ratios.at(ratios.size() / 2), 1.1) << name;
    EXPECT_GE(ratios.front(), 1.0) << name << ": the search's run is not the shortest";
  }
}

}  // namespace
}  // namespace probate::test
