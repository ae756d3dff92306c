#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "counterexamples/trace/trace.h"
#include "model/system/interpreter.h"
#include "properties/problem.h"

namespace probate {

/// What a step is, apart from its choices.
TraceStep traceStepOf(const LoweredModel& lowered, const Step& step);

/// The choices that an enabled command makes in the interpreter's state.
std::vector<int> choicesOf(const Step& step, Interpreter& interpreter);

/// The one of the `enabled` commands that is this step.
std::optional<int> commandFor(const LoweredModel& lowered, const TraceStep& traceStep, const std::vector<int>& enabled,
                              Interpreter& interpreter, bool anyChoices = false);

/// Puts a run of `searched`, a reduction of the problem's system, into words. Throws InternalError if it is not a run.
std::vector<TraceStep> traceStepsOf(const Problem& problem, const System& searched, const Path& run);

}  // namespace probate
