#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <map>

#include "check/check_variant.h"
#include "check/smt/certificate.h"
#include "check/smt/encoding.h"
#include "check/smt/liveness_monitor.h"
#include "check/smt/questions.h"
#include "check/smt/session.h"
#include "model/language/model_file.h"
#include "model/system/reduce.h"
#include "properties/problem.h"
#include "reports/formats/writers.h"
#include "reports/results/compare_engines.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

using Successors = std::map<int, Valuation>;

Successors successorsBySolver(const System& system, const Valuation& state, const SharedUpdate& shared = {}) {
  Limits limits;
  Session session(limits);
  SymbolicState before(session.context(), system, "");
  const SymbolicState after(session.context(), system, "'");
  const SymbolicStep step(system, allCommands(system), before, after, "command", session.context(), shared);
  z3::solver solver = session.newSolver();
  solver.add(before.is(state) && step.relation() && z3::ult(step.selector(), static_cast<int>(system.commands.size())));
  Successors found;
  while (session.check(solver, z3::expr_vector(session.context()))) {
    const int command = step.commandIn(solver.get_model()).value();
    const Valuation next = after.valuesIn(solver.get_model());
    require(found.emplace(command, next).second, "a command has two successors");
    solver.add(!(step.takes(command) && after.is(next)));
  }
  return found;
}

TEST(SmtProperty, TheFormulaAndTheInterpreterGiveTheSameSuccessors) {
  std::size_t steps = 0;
  forAllModels(40, [&](const std::string& text, const Pick& pick) {
    const Model model = modelOf(text);
    const Problem problem = buildProblem(model, {}, propertyNames(model));
    const System system = reduced(problem.system());
    // Proofs meet states that no run reaches, so every variable gets any of its values.
    Valuation state;
    for (const Variable& variable : system.variables)
      state.push_back(variable.domain.values()[pick(static_cast<int>(variable.domain.size()))]);
    Interpreter interpreter(system);
    interpreter.moveTo(state);
    if (interpreter.holds(canOverflow(system))) return;
    Successors expected;
    for (const int command : interpreter.enabledCommands()) expected[command] = interpreter.successor(command);
    require(successorsBySolver(system, state) == expected, "the successors differ");
    steps += expected.size();
  });
  EXPECT_GT(steps, 50);
}

TEST(SmtProperty, TheMonitorsSharedUpdateIsWhatEachCommandDoes) {
  std::size_t steps = 0;
  forAllModels(15, [&](const std::string& text, const Pick& pick) {
    const Model model = modelOf(text);
    const Problem problem = buildProblem(model, {}, {"converges", "deletion-completes"});
    const System system = reduced(problem.system());
    const auto anyValueOf = [&](const Variable& variable) {
      return variable.domain.values()[pick(static_cast<int>(variable.domain.size()))];
    };
    LivenessHints hints{.rounds = pick(3)};
    for (int level = 0; level < 2 && !system.variables.empty(); ++level) {
      const int variable = pick(static_cast<int>(system.variables.size()));
      hints.levels.push_back({{{variable, ValueSet::of(anyValueOf(system.variables[variable]))}}});
    }
    for (int task = 0; task < std::ssize(system.tasks); ++task) {
      if (pick(2) == 0) hints.tasks.push_back(task);
    }
    const LivenessMonitor monitor = monitorFor(system, problem.goals[problem.properties[pick(2)].goals[0]], hints);
    Valuation state;
    for (const Variable& variable : monitor.system.variables) state.push_back(anyValueOf(variable));
    Interpreter interpreter(monitor.system);
    interpreter.moveTo(state);
    if (interpreter.holds(canOverflow(system))) return;
    Successors expected;
    for (const int command : interpreter.enabledCommands()) expected[command] = interpreter.successor(command);
    require(successorsBySolver(monitor.system, state, monitor.update) == expected, "the successors differ");
    steps += expected.size();
  });
  EXPECT_GT(steps, 20);
}

TEST(SmtProperty, ArithmeticIsTheInterpretersForEverySignAndWidth) {
  forAllCases(120, [](const Pick& pick) {
    System system;
    const auto operand = [&](const std::string& name) {
      const int low = pick(3) == 0 ? 0 : -pick(130);
      const int high = 1 + pick(130);
      return system.addVariable({name, ValueSet::between(low, high), low + pick(high - low + 1)});
    };
    const Expr x = operand("x");
    const Expr y = operand("y");
    const Op op = std::vector{Op::Add, Op::Subtract, Op::Multiply, Op::Remainder, Op::Less, Op::Equal}[pick(6)];
    const Expr result = make(op, x, pick(3) == 0 ? Expr(pick(9) - 4) : y);
    system.addVariable({"result", result.values() | ValueSet::boolean()});
    system.commands.push_back({.guard = 1, .assignments = {{2, result}}});
    Interpreter interpreter(system);
    require(successorsBySolver(system, interpreter.state()) == Successors{{0, interpreter.successor(0)}},
            "the results differ");
  });
}

TEST(SmtProperty, TheSolverAgreesWithTheExhaustiveEngine) {
  int proofs = 0;
  forAllModels(12, [&](const std::string& text, const Pick&) {
    const Checked searched(text);
    const Checked solved(text, {}, withSmt({.walks = 100}));
    for (const Result& expected : searched.variants()[0].results) {
      const Result& result = solved.result(expected.property);
      require(result.verdict == expected.verdict, expected.property + " is " + std::string(nameOf(result.verdict)));
      require(result.needs == expected.needs, expected.property + " has other needs");
      proofs += result.certificate.empty() ? 0 : 1;
    }
  });
  EXPECT_GT(proofs, 40);
}

std::string answerOf(const std::string& solver, const std::string& script) {
  Scratch scratch;
  return runProgram({solver, scratch.write("script.smt2", script)}).out;
}

TEST(Certificate, IsConfirmedByTheStockSolversAndRefusedWithoutANeededLemma) {
  const Checked checked(readText(projectFile("examples/quickstart.probate")),
                        {{{"design", "owner-reference"}}, {"no-owned-secret-survives"}}, withSmt());
  const std::string& certificate = checked.result("no-owned-secret-survives").certificate;
  EXPECT_THAT(certificate, HasSubstr("password.exists"));
  EXPECT_EQ(answerOf("z3", certificate), "unsat\n");
  EXPECT_EQ(answerOf("cvc5", certificate), "unsat\n");
  Limits limits;
  std::string weakened;
  for (std::size_t end = 0; weakened.empty() && (end = certificate.find("; lemma\n", end + 1)) != std::string::npos;) {
    const std::string without = certificate.substr(0, certificate.rfind('\n', end) + 1) + certificate.substr(end);
    if (!confirms(without, limits)) weakened = without;
  }
  EXPECT_EQ(answerOf("z3", weakened), "sat\n");
  EXPECT_FALSE(confirms(certificate.substr(0, certificate.size() / 2), limits));
}

TEST(Certificate, OfTheFixIsRefusedForTheBug) {
  // Both variants have the same variables, so the lemmas are judged and not just unreadable.
  const std::string text = R"(
    option design: "fix", "bug"
    object key: Secret "ns/key" absent
    var used: bool
    actor producer { create(new(key)) }
    actor consumer { await key.exists || design == "bug"; used = true }
    always "in-order": used implies key.exists)";
  const std::string proof = Checked(text, {{}, {"in-order"}}, withSmt()).result("in-order").certificate;
  const Model model = modelOf(text);
  const Problem problem = buildProblem(model, expandVariants(model, {})[1], {"in-order"});
  const System bug = reduced(problem.system());
  const std::string transplanted =
      systemText(bug, {{"goal", "", bug.conditions[0]}, {"overflow", "", canOverflow(bug)}}) +
      proof.substr(proof.find("\n; The proof"));
  Limits limits;
  EXPECT_TRUE(confirms(proof, limits));
  EXPECT_FALSE(confirms(transplanted, limits));
  EXPECT_EQ(answerOf("z3", transplanted), "sat\n");
}

TEST(Certificate, IsSavedAndNamedByTheReport) {
  Scratch scratch;
  const std::string model = scratch.write("odd.probate",
                                          "object and: Secret \"ns/a\" { self.labels[\"|\\\\\\n\u00E9\"] = \"x\" }\n"
                                          "var initial: bool\nactor a { delete(and); initial = true }\n"
                                          "always \"two\\nlines\": initial implies !and.exists");
  const Finished finished =
      runProbate({"check", model, "--engine", "smt", "--save", scratch.path("proofs"), "--format", "json"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  const nlohmann::json certificate = nlohmann::json::parse(finished.out)["results"].back()["certificate"];
  EXPECT_EQ(certificate["command"], "z3 " + certificate["file"].get<std::string>());
  for (const std::string solver : {"z3", "cvc5"}) EXPECT_EQ(runProgram({solver, certificate["file"]}).out, "unsat\n");
  EXPECT_THAT(runProbate({"check", model, "--engine", "smt", "--save", scratch.path("proofs")}).out,
              HasSubstr("  z3 " + scratch.path("proofs/odd.")));
}

TEST(Smt, FindsABugThatNoWalkMeets) {
  const Checked checked(R"(
    object note: ConfigMap "ns/note"
    var luck: int(0..40)
    actor gambler { for luck < 39 { get(note); luck = oneOf(0, 1, 2, 3) == luck % 4 ? luck + 1 : 0 } }
    always "unlucky": luck < 25)",
                        {{}, {"unlucky"}}, withSmt());
  EXPECT_EQ(checked.result("unlucky").verdict, Verdict::Violated);
  EXPECT_EQ(checked.story("unlucky").steps.size(), 26);
}

TEST(Smt, ABoundedSearchFindsShortRunsAndLassosAndProvesNothing) {
  const std::string text = readText(projectFile("tests/litmus/converges.probate"));
  const Checked deepEnough(text, {{{"habit", "failing"}}}, withSmt({.depth = 8}));
  EXPECT_TRUE(deepEnough.story("converges").loopStart.has_value());
  EXPECT_EQ(deepEnough.result("assertions").verdict, Verdict::NotFound);
  const Result shallow = Checked(text, {{{"habit", "failing"}}}, withSmt({.depth = 3})).result("converges");
  EXPECT_EQ(shallow.verdict, Verdict::NotFound);
  EXPECT_EQ(shallow.standing(), Standing::Open);
  EXPECT_THAT(shallow.reason, HasSubstr("depth 3"));
}

TEST(SmtProperty, ABoundedSearchFindsARunExactlyIfOneIsShortEnough) {
  constexpr std::size_t depth = 7;
  forAllModels(8, [&](const std::string& text, const Pick&) {
    const Selection healthy{{{"lag", "0"}, {"restarts", "0"}, {"errors", "0"}, {"rewinds", "0"}, {"resyncs", "0"}}};
    const Checked searched(text, healthy);
    const Checked bounded(text, healthy, withSmt({.depth = depth}));
    for (const Result& expected : searched.variants()[0].results) {
      const bool shortEnough = expected.counterexample && expected.counterexample->trace.steps.size() <= depth;
      require(bounded.result(expected.property).counterexample.has_value() == shortEnough, expected.property);
    }
  });
}

// Its finalizers come while the object is live, and go afterwards.
TEST(SmtSlow, WritesThatGoOneWayInEachPhaseAreProvedToEndInFewCalls) {
  const Checked checked(readText(projectFile("examples/gallery/kubermatic-merge-patch-drops-finalizer.probate")),
                        {{{"design", "all-locked"}}, {"converges"}}, withSmt());
  EXPECT_EQ(checked.result("converges").verdict, Verdict::Holds);
  EXPECT_THAT(checked.result("converges").certificate, HasSubstr("monitor.levelsBroken"));
  EXPECT_LT(checked.variants()[0].queries, 500);
}

TEST(Smt, AProofOfRunsAtRestAloneIsNoHolds) {
  const Checked checked(R"(
    object note: ConfigMap "ns/note"
    var ticks: int(0..1000)
    actor clock { for ticks < 999 { get(note); ticks = ticks + 1 } }
    eventually "done": ticks == 999)",
                        {{}, {"done"}}, withSmt({.walks = 2}));
  EXPECT_EQ(checked.result("done").verdict, Verdict::NotFound);
  EXPECT_EQ(checked.result("done").certificate, "");
  EXPECT_THAT(textReport(checked.report(), {}), HasSubstr("proved only for runs that come to rest"));
}

TEST(Smt, AProofThatALimitCutsShortIsUnknown) {
  const Model model = modelOf(readText(projectFile("examples/quickstart.probate")));
  const Variant fixed = expandVariants(model, {})[1];
  std::set<Verdict> leak;
  std::set<Verdict> converges;
  for (std::size_t calls = 0; !converges.contains(Verdict::Holds); calls += calls / 4 + 4) {
    Limits limits(std::nullopt, std::size_t{1} << 32, [&] { return limits.work() > calls; });
    const VariantResult outcome =
        checkVariant(model, fixed, {"no-owned-secret-survives", "converges"}, withSmt({.walks = 50}), limits);
    leak.insert(outcome.results[0].verdict);
    converges.insert(outcome.results[1].verdict);
  }
  EXPECT_EQ(leak, (std::set{Verdict::Unknown, Verdict::Holds}));
  EXPECT_EQ(converges, (std::set{Verdict::Unknown, Verdict::Holds}));
}

TEST(Smt, LimitsAndCtrlCInterruptTheSolver) {
  // To decide this, Z3 has to factor a product of two large primes, or climb to them a step at a time.
  Scratch scratch;
  const std::string model = scratch.write("hard.probate", R"(
    object note: ConfigMap "ns/note"
    var x: int(0..31000); var y: int(0..31000)
    actor counter { for { await true; if maybe { x = (x + 1) % 31000 } else { y = (y + 1) % 31000 } } }
    always "hard": x * y != 30011 * 30013)");
  const std::vector<std::string> check = {"check", model, "--engine", "smt", "--property", "hard", "--runs", "1"};
  const auto with = [&](const std::vector<std::string>& more, const Launch& launch = {}) {
    std::vector<std::string> arguments = check;
    arguments.insert(arguments.end(), more.begin(), more.end());
    return runProbate(arguments, launch);
  };
  for (const auto& [finished, says] :
       {std::pair(with({"--timeout", "0.5"}), "time limit"),
        {with({"--memory", "2"}), "memory limit"},
        {with({}, {.onTerminal = true, .interruptAfter = "checking:"}), "interrupted"}}) {
    EXPECT_EQ(finished.status, 3) << says;
    EXPECT_THAT(finished.out, HasSubstr(says));
  }
}

TEST(AllEngines, StandSideBySideAndAContradictionIsNamed) {
  const Finished finished = runProbate({"check", "examples/quickstart.probate", "--engine", "all", "--runs", "300"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, testing::ContainsRegex(
                                "no-owned-secret-survives +violated / violated / violated +holds / not-found / holds"));

  const std::string text = readText(projectFile("examples/quickstart.probate"));
  const SearchMethod blind{[](const Query& query, Limits&) {
    return Exploration{std::vector<GoalOutcome>(query.goals.size(), Proved{}), true};
  }};
  const Selection leak{{}, {"no-owned-secret-survives"}};
  const Checked honest(text, leak);
  EXPECT_THAT(compareEngines({honest.report(), honest.report()}).contradictions, testing::IsEmpty());
  EXPECT_THAT(
      compareEngines({honest.report(), Checked(text, leak, blind).report()}).contradictions,
      testing::ElementsAre(HasSubstr("disagree on no-owned-secret-survives of m.probate design=finalizer-only")));
}

TEST(Export, WritesOneVariantThatTheStockSolversRead) {
  const Finished finished =
      runProbate({"export", "examples/quickstart.probate", "--to", "smtlib", "--set", "design=finalizer-only"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("\"no-owned-secret-survives\" is violated if"));
  EXPECT_EQ(answerOf("cvc5", finished.out), "sat\n");
  EXPECT_EQ(answerOf("z3", replaced(finished.out, "(and initial transition)", "(and initial goal-1)")), "unsat\n");
  const Finished several = runProbate({"export", "examples/quickstart.probate", "--to", "smtlib"});
  EXPECT_EQ(several.status, 2);
  EXPECT_THAT(several.err, HasSubstr("--set design=finalizer-only"));
}

}  // namespace
}  // namespace probate::test
