// Adds to a violation what only the model can tell: which reads it needs, what the code omits, and who waits.

#include "counterexamples/replay/explanation.h"

#include <algorithm>

#include "counterexamples/replay/code_paths.h"
#include "counterexamples/replay/code_text.h"
#include "counterexamples/replay/denials.h"
#include "counterexamples/replay/guards.h"
#include "counterexamples/replay/model_objects.h"
#include "counterexamples/replay/model_run.h"
#include "counterexamples/replay/needed_timing.h"
#include "counterexamples/replay/omissions.h"
#include "counterexamples/replay/trial_run.h"
#include "counterexamples/story/cause_text.h"

namespace probate {
namespace {

/// The actors that are at an `await` when the run ends, and take no step in its loop.
std::vector<Wait> waitsIn(const LoweredModel& lowered, const Path& path) {
  const std::size_t loopStart = path.loopStart.value_or(path.commands.size());
  Interpreter state(lowered.transitions.system);
  bool isEverIdle = path.commands.empty() && state.holds(lowered.idle);
  for (std::size_t taken = 1; taken <= path.commands.size(); ++taken) {
    lowered.transitions.system.pool->account();
    state.take(path.commands[taken - 1]);
    isEverIdle = isEverIdle || (taken >= loopStart && state.holds(lowered.idle));
  }
  std::vector<Wait> waits;
  for (const auto& [index, passes] : passesOf(lowered, path)) {
    const Thread& thread = threadAt(lowered, index);
    const Pass& pass = passes.back();
    if (lowered.agents[thread.agent].queue || pass.end || pass.points.empty() || pass.points.back().step >= loopStart)
      continue;
    const std::vector<Instruction>& code = thread.program.code;
    const int last = pass.points.back().instruction;
    const Fact* statement = factOf(code[last], Fact::Kind::Reached);
    const auto* call = last + 1 < std::ssize(code) ? std::get_if<Call>(&code[last + 1]) : nullptr;
    if (statement == nullptr || call == nullptr || call->verb != Verb::Await) continue;
    const Sources& sources = lowered.design.model.sources;
    const std::string condition = conditionTextAt(sources, statement->line, statement->subject);
    const std::vector<Expr> ofIdle = conjunctsOf(lowered.idle);
    const auto require = std::find_if(code.begin() + last, code.end(),
                                      [](const Instruction& each) { return std::holds_alternative<Require>(each); });
    const std::vector<Expr> awaited = conjunctsOf(std::get<Require>(*require).condition);
    const bool needsIdle = std::all_of(ofIdle.begin(), ofIdle.end(),
                                       [&](Expr part) { return std::count(awaited.begin(), awaited.end(), part) > 0; });
    waits.push_back({lowered.agents[thread.agent].declaration.name.text, sources.placeOf(statement->line), condition,
                     needsIdle && !isEverIdle});
  }
  return waits;
}

/// Whether a condition turns false in a step that changes nothing that it names, which only `idle` allows.
bool fallsIdle(const Run& run, const Violation& violation) {
  if (violation.witness != Violation::Witness::State || violation.builtIn || violation.blindSpot || run.steps.empty())
    return false;
  const RunStep& last = run.steps.back();
  return (last.assignments.empty() || last.by.role == Role::Clock) &&
         (last.before == last.after || !violation.objectsRead.contains(*last.target));
}

void explainLasting(const Problem& problem, const Property& property, const Path& path, const Run& run,
                    Violation& violation) {
  LoweredModel& lowered = *problem.lowered;
  const bool isForEver = violation.witness == Violation::Witness::RestOrCycle;
  if (isForEver) violation.waits = waitsIn(lowered, path);
  if (property.blindSpot) return;
  Interpreter state(problem.system());
  for (std::size_t index = 0; index < violation.stepsBefore; ++index) {
    problem.system().pool->account();
    const bool wasTrue = property.declaration != nullptr && state.holds(property.condition);
    state.take(path.commands[index]);
    if (wasTrue && !state.holds(property.condition)) violation.falseSince = index;
  }
  if (violation.comesAndGoes || !(isForEver || state.holds(lowered.idle))) return;
  const std::vector<Remedy> remedies = remediesIn(problem, property, state);
  for (const Remedy& remedy : remedies) {
    if (property.declaration != nullptr && remedy.object != 0)
      violation.blamed.insert(keyOf(lowered.catalog(), remedy.object));
  }
  violation.omissions = deniedToControlPlane(lowered, state);
  // Only a deletion waits for other objects than those that the property names.
  std::erase_if(violation.omissions, [&](const Omission& denied) {
    return property.builtIn != BuiltInProperty::DeletionCompletes && !violation.blamed.contains(denied.object) &&
           std::count(violation.culprits.begin(), violation.culprits.end(), denied.object) == 0;
  });
  const bool isDenied = !violation.omissions.empty();
  for (Omission& omission : omissionsOf(lowered, path, run, remedies, state)) {
    const bool saysLittle =
        omission.reason == Omission::Reason::NoCode && omission.act != Omission::Act::RemoveFinalizer;
    if (!(isDenied && saysLittle)) violation.omissions.push_back(std::move(omission));
  }
}

}  // namespace

Story storyOf(const Problem& problem, const Property& property, const Replay& replay) {
  const Run run = runOf(*problem.lowered, replay);
  Violation violation = violationOf(problem, property, replay);
  if (property.isPossible) {
    violation.neededTiming.emplace();
    return tellWitness(run, violation);
  }
  const Goal& goal = problem.goals[property.goals[0]];
  try {
    violation.neededTiming = neededTiming(problem, goal, replay.run, run);
    if (goal.kind == Goal::Kind::FairCycle || fallsIdle(run, violation))
      explainLasting(problem, property, replay.run, run, violation);
    if (goal.kind != Goal::Kind::FairCycle && property.declaration != nullptr)
      violation.guards = guardsOfLastStep(*problem.lowered, replay.run, run);
  } catch (const LimitReached&) {
    // The violation stands, with the causes that its steps show by themselves.
  }
  return tell(run, violation);
}

std::string whereActorWaits(const Problem& problem, const Goal& finishes, const std::string& actor) try {
  TrialRun trial(problem, finishes);
  trial.finish();
  const Path path = trial.path();
  if (!path.loopStart && !trial.isAtRest()) return "";
  for (const Wait& wait : waitsIn(*problem.lowered, path)) {
    if (wait.actor == actor)
      return waitText(runOf(*problem.lowered, {path}), wait, path.loopStart.value_or(path.commands.size()));
  }
  return "";
} catch (const Overflow&) {
  return "";
} catch (const LimitReached&) {
  return "";
}

}  // namespace probate
