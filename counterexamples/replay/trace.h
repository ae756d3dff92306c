#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/system/interpreter.h"
#include "properties/problem.h"

namespace probate {

/// A step in the model's own words. It has no line or command number, so it outlasts edits that leave the run possible.
struct TraceStep {
  std::string by;
  Verb verb = Verb::Start;
  std::string request;
  /// An object, or the kind of a list.
  std::string target;
  Loss loss = Loss::None;
  /// The alternative that each `maybe` and `oneOf` takes, from 0.
  std::vector<int> choices;

  bool operator==(const TraceStep&) const = default;
};

/// A counterexample as it is saved.
struct Trace {
  std::string model;
  std::string property;
  std::vector<std::pair<std::string, Literal>> options;
  /// The constants and budgets that differ from the model's.
  std::vector<Setting> overrides;
  std::vector<TraceStep> steps;
  std::optional<std::size_t> loopStart;
};

/// What a step is, apart from its choices.
TraceStep traceStepOf(const LoweredModel& lowered, const Step& step);

/// The choices that an enabled command makes in the interpreter's state.
std::vector<int> choicesOf(const Step& step, Interpreter& interpreter);

/// The enabled command that is this step.
std::optional<int> commandFor(const LoweredModel& lowered, const TraceStep& traceStep, Interpreter& interpreter,
                              bool anyChoices = false);

/// "get password", "reconcile db".
std::string actionOf(const TraceStep& traceStep);

/// Puts a run of `searched`, a reduction of the problem's system, into words. Throws InternalError if it is not a run.
std::vector<TraceStep> traceStepsOf(const Problem& problem, const System& searched, const Run& run);

}  // namespace probate
