// The engines share one lowering, so comparing them cannot find a fault in it. This compares it with the evaluator.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "model/language/model_file.h"
#include "model/system/interpreter.h"
#include "model/system/reduce.h"
#include "properties/problem.h"
#include "tests/support/checking.h"
#include "tests/support/evaluator.h"
#include "tests/support/generated_programs.h"

namespace probate::test {
namespace {

/// A lowered model, with a condition or a signal for each part of a SeenStep, since only those survive a reduction.
class WatchedProblem {
 public:
  WatchedProblem(const Model& model, Capacity capacity)
      : problem_(buildProblem(model, expandVariants(model, {})[0], declaredNames(model), capacity)) {
    std::vector<Expr>& conditions = problem_.system().conditions;
    for (std::size_t i = 0; i < model.variables.size(); ++i) {
      if (!model.variables[i].type.is(TypeTag::Int) && !model.variables[i].type.is(TypeTag::Bool)) continue;
      variables_.push_back(conditions.size());
      conditions.push_back(problem_.lowered->variables[i].scalar);
    }
    for (const Step& step : problem_.lowered->transitions.steps) {
      for (const Fact& fact : step.facts) {
        if (fact.kind == Fact::Kind::Mistake) mistakeSignals_[fact.line.number];
      }
    }
    for (auto& entry : mistakeSignals_) {
      entry.second = problem_.addFactSignal([&](const Step&, const Fact& fact) {
        return fact.kind == Fact::Kind::Mistake && fact.line.number == entry.first;
      });
    }
  }

  [[nodiscard]] std::set<SeenRun> runs(bool reduces) const {
    const System system = reduces ? reduced(problem_.system()) : problem_.system();
    Interpreter interpreter(system);
    std::set<SeenRun> found;
    explore(system, interpreter, {}, found);
    return found;
  }

 private:
  static std::vector<std::string> declaredNames(const Model& model) {
    std::vector<std::string> names;
    names.reserve(model.properties.size());
    for (const PropertyDeclaration& property : model.properties) names.push_back(property.name.text);
    return names;
  }

  void explore(const System& system, Interpreter& interpreter, const SeenRun& run, std::set<SeenRun>& found) const {
    require(run.size() < 1000, "the lowered actor does not end");
    const Valuation state = interpreter.state();
    std::vector<int> commands = interpreter.enabledCommands();
    std::erase_if(commands, [&](int command) { return stepOf(system, command).agent != 0; });
    if (commands.empty()) found.insert(run);
    for (const int command : commands) {
      interpreter.moveTo(state);
      SeenRun longer = run;
      longer.push_back(take(system, interpreter, command));
      // The evaluator does not stop between the rounds of a loop.
      if (stepOf(system, command).verb == Verb::Loop) {
        longer.back().mistakes.insert(run.back().mistakes.begin(), run.back().mistakes.end());
        longer.erase(longer.end() - 2);
      }
      explore(system, interpreter, longer, found);
    }
  }

  SeenStep take(const System& system, Interpreter& interpreter, int command) const {
    std::set<int> raised;
    for (const Signal& signal : system.commands[command].signals) {
      if (interpreter.holds(signal.when)) raised.insert(signal.id);
    }
    interpreter.take(command);
    SeenStep step;
    for (const auto& [line, signal] : mistakeSignals_) {
      if (raised.contains(signal)) step.mistakes.insert(line);
    }
    for (const std::size_t variable : variables_) step.values.push_back(interpreter.value(system.conditions[variable]));
    for (const Goal& goal : problem_.goals) {
      step.values.push_back(goal.kind == Goal::Kind::Transition
                                ? raised.contains(goal.signal)
                                : !interpreter.holds(system.conditions[goal.condition]));
    }
    return step;
  }

  [[nodiscard]] const Step& stepOf(const System& system, int command) const {
    return problem_.lowered->transitions.steps[system.commands[command].origin];
  }

  Problem problem_;
  std::vector<std::size_t> variables_;
  /// By line.
  std::map<int, int> mistakeSignals_;
};

std::string textOf(const std::set<SeenRun>& runs) {
  std::string text;
  for (const SeenRun& run : runs) {
    for (const SeenStep& step : run)
      text += fmt::format(" [{} | {}]", fmt::join(step.values, " "), fmt::join(step.mistakes, " "));
    text += "\n";
  }
  return text;
}

/// The language may refuse a program, but only for a reason that the manual gives.
bool isDocumentedRefusal(const std::string& message) {
  const std::vector<std::string> reasons = {"cannot be assigned here", "has room for", "the limit of", "is outside",
                                            "a remainder by zero"};
  return std::any_of(reasons.begin(), reasons.end(),
                     [&](const std::string& reason) { return message.find(reason) != std::string::npos; });
}

/// False if the program is refused, or has too many runs.
bool requireSameRuns(const std::string& text) {
  const Model model = modelOf(text);
  const std::optional<std::set<SeenRun>> expected = evaluateRuns(model, 64);
  if (!expected) return false;
  try {
    withEnoughRoom(model, [&](Capacity capacity) {
      const WatchedProblem problem(model, capacity);
      for (const bool reduces : {false, true}) {
        const std::set<SeenRun> runs = problem.runs(reduces);
        require(runs == *expected, fmt::format("the evaluator gives\n{}and the {} system gives\n{}", textOf(*expected),
                                               reduces ? "reduced" : "lowered", textOf(runs)));
      }
    });
  } catch (const InputError& error) {
    if (!isDocumentedRefusal(error.what())) throw;
    return false;
  }
  return true;
}

TEST(LoweringProperty, ProgramsRunAsTheEvaluatorRunsThem) {
  int programs = 0;
  int compared = 0;
  forAllModels(
      300,
      [&](const std::string& text, const Pick&) {
        ++programs;
        compared += requireSameRuns(text) ? 1 : 0;
      },
      generateProgram);
  RecordProperty("compared", compared);
  EXPECT_GE(compared * 10, programs * 8);
}

}  // namespace
}  // namespace probate::test
