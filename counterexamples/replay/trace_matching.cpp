#include "counterexamples/replay/trace_matching.h"

#include <fmt/core.h>

namespace probate {

TraceStep traceStepOf(const LoweredModel& lowered, const Step& step) {
  const Catalog& catalog = lowered.catalog();
  TraceStep traceStep{.by = "gc", .verb = step.verb, .loss = step.loss, .isLate = step.isLate};
  if (step.agent >= 0) traceStep.by = lowered.agents[step.agent].name;
  if (step.agent == clockAgent) traceStep.by = lowered.design.model.variables[step.deadline].name.text;
  if (step.agent == noAgent) traceStep.by = lowered.processes[step.process].name;
  if (step.request != 0) traceStep.request = catalog.object(step.request).label;
  if (step.target != 0) traceStep.target = catalog.object(step.target).label;
  if (step.kind != anyKind) traceStep.target = catalog.kinds[step.kind].name;
  return traceStep;
}

std::vector<int> choicesOf(const Step& step, Interpreter& interpreter) {
  std::vector<int> choices;
  for (const Fact& fact : step.facts) {
    if (fact.kind == Fact::Kind::Chose && interpreter.holds(fact.when))
      choices.push_back(interpreter.value(fact.value));
  }
  return choices;
}

std::optional<int> commandFor(const LoweredModel& lowered, const TraceStep& traceStep, const std::vector<int>& enabled,
                              Interpreter& interpreter, bool anyChoices) {
  for (const int command : enabled) {
    const Step& step = lowered.transitions.steps[command];
    if (step.verb != traceStep.verb) continue;
    TraceStep candidate = traceStepOf(lowered, step);
    candidate.choices = anyChoices ? traceStep.choices : choicesOf(step, interpreter);
    if (candidate == traceStep) return command;
  }
  return std::nullopt;
}

std::vector<TraceStep> traceStepsOf(const Problem& problem, const System& searched, const Path& run) {
  Interpreter interpreter(problem.system());
  std::vector<TraceStep> traceSteps;
  for (const int command : run.commands) {
    problem.system().pool->account();
    const int origin = searched.commands[command].origin;
    const Step& step = problem.lowered->transitions.steps[origin];
    if (!interpreter.isEnabled(origin))
      throw InternalError(fmt::format("step {} of an engine's run is not possible", traceSteps.size() + 1));
    traceSteps.push_back(traceStepOf(*problem.lowered, step));
    traceSteps.back().choices = choicesOf(step, interpreter);
    interpreter.take(origin);
  }
  return traceSteps;
}

}  // namespace probate
