// Turns an engine's outcome for each goal into a verdict on each property. A run that an engine found is shrunk,
// replayed on the unreduced system and only then told as a story. Without a run, the kind of outcome decides between a
// proof, a bounded search and no answer. Start at resultOf().

#include "check/judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"
#include "counterexamples/replay/explanation.h"
#include "counterexamples/shrinking/minimise.h"

namespace probate {
namespace {

/// How far an outcome that is short of a proof goes, or "".
std::string extentOf(const GoalOutcome& outcome) {
  return std::visit(
      Overloaded{[](const NotFound& none) {
                   return none.depth ? fmt::format("a bounded search to depth {} found no such run", *none.depth) : "";
                 },
                 [](const ProvedAtRest&) {
                   return std::string("it is proved only for runs that come to rest, and not for fair cycles");
                 },
                 [](const StoppedByLimit&) { return std::string(); }, [](const Proved&) { return std::string(); },
                 [](const RunFound&) { return std::string(); }},
      outcome);
}

std::string scarcityText(const LoweredModel& lowered, std::size_t index) {
  const Scarcity& scarcity = lowered.scarcities[index];
  return fmt::format("a run needs {} on {}; {}", scarcity.need, lowered.design.model.sources.lineText(scarcity.line),
                     scarcity.advice);
}

bool isShown(const Property& property) {
  return !property.isPossible ||
         (property.declaration != nullptr && property.declaration->form == PropertyForm::Possible);
}

/// Whether a controller or, unless `byController`, an actor has code that takes such a step.
template <typename Matches>
bool hasCode(const LoweredModel& lowered, bool byController, Matches&& matches) {
  return std::any_of(lowered.transitions.steps.begin(), lowered.transitions.steps.end(), [&](const Step& step) {
    return step.agent >= 0 && (!byController || lowered.agents[step.agent].queue) && matches(step);
  });
}

bool declaresRequirement(const Model& model) {
  return std::any_of(model.properties.begin(), model.properties.end(),
                     [](const PropertyDeclaration& each) { return each.form != PropertyForm::Possible; });
}

/// A model that makes nothing is not about leaks. Nor is one that asks a question of its own and deletes nothing else.
bool couldLeak(const LoweredModel& lowered, Name name) {
  const Model& model = lowered.design.model;
  return hasCode(lowered, true,
                 [&](const Step& step) {
                   return step.target == name && (step.verb == Verb::Create || step.verb == Verb::Apply);
                 }) &&
         ((!declaresRequirement(model) && model.expectations.empty()) ||
          hasCode(lowered, false, [&](const Step& step) { return step.target != name && step.verb == Verb::Delete; }));
}

/// Nor is one that asks a question of its own, has no `belongsTo`, and has no code that deletes the owner.
bool isMeantToStay(const LoweredModel& lowered, Name owner) {
  return lowered.intendedOwners.empty() && declaresRequirement(lowered.design.model) &&
         !hasCode(lowered, false, [&](const Step& step) { return step.target == owner && step.verb == Verb::Delete; });
}

}  // namespace

Result Judge::resultOf(const Property& property) {
  Result result{.property = property.name, .isPossible = property.isPossible};
  for (const int goal : property.goals) {
    if (const auto other = exploration_.decidedBy.find(goal); other != exploration_.decidedBy.end())
      result.decidedBy = keyNamed(engineTable, other->second);
  }
  if (!std::all_of(property.goals.begin(), property.goals.end(), [&](int goal) { return found(goal); })) {
    judgeWithoutRun(property, result);
    return result;
  }
  result.verdict = property.isPossible ? Verdict::Holds : Verdict::Violated;
  for (const int goal : property.goals) {
    auto [counterexample, reason] =
        counterexampleFor(property, problem_.goals[goal], std::get<RunFound>(exploration_.outcomes[goal]));
    if (!reason.empty())
      throw InternalError(fmt::format("the engine's run for {} fails its replay: {}", quote(property.name), reason));
    if (!property.isPossible) {
      result.counterexample = std::move(counterexample);
    } else if (counterexample) {
      result.witness = std::move(counterexample->story);
      if (property.isSwitchedOff) result.vacuity = Vacuity::SwitchedOff;
    }
  }
  return result;
}

// One goal that is out of reach decides a `possible`, and any other property has only one.
void Judge::judgeWithoutRun(const Property& property, Result& result) const {
  bool proved = false;
  bool stopped = false;
  for (const int goal : property.goals) {
    const GoalOutcome& outcome = exploration_.outcomes[goal];
    if (const auto* proof = std::get_if<Proved>(&outcome)) {
      proved = true;
      result.certificate = proof->certificate;
    }
    stopped = stopped || std::holds_alternative<StoppedByLimit>(outcome);
    if (result.reason.empty()) result.reason = extentOf(outcome);
  }
  // Nothing is known of what follows once a run has run out of something.
  for (std::size_t index = 0; index < problem_.scarcityGoals.size() && (proved || !stopped); ++index) {
    const GoalOutcome& outcome = exploration_.outcomes[problem_.scarcityGoals[index]];
    if (std::holds_alternative<Proved>(outcome)) continue;
    proved = false;
    result.certificate.clear();
    stopped = !std::holds_alternative<NotFound>(outcome);
    if (isFound(outcome) || result.reason.empty())
      result.reason = isFound(outcome) ? scarcityText(*problem_.lowered, index) : extentOf(outcome);
  }
  if (proved) {
    result.verdict = property.isPossible ? Verdict::Violated : Verdict::Holds;
  } else {
    result.verdict = stopped ? Verdict::Unknown : Verdict::NotFound;
  }
  if (result.verdict == Verdict::Unknown) return result.decidedBy.reset();

  if (property.isPossible && (proved || result.reason.empty())) result.reason = unreachedText(property, proved);
  // Only an engine that has tried every probe can say that one is never met.
  const auto probes = problem_.ownershipProbes.find(property.name);
  if (probes != problem_.ownershipProbes.end() && (exploration_.finished || probes->second.empty()))
    result.vacuity = vacuityOf(probes->second);
  if (property.isSwitchedOff) result.vacuity = Vacuity::SwitchedOff;
  if (proved && property.premise && std::holds_alternative<Proved>(exploration_.outcomes[*property.premise]))
    result.vacuity = Vacuity::PremiseUnmet;
}

std::optional<Counterexample> Judge::soleCounterexample(const Property& property) {
  if (!found(0)) return std::nullopt;
  return counterexampleFor(property, problem_.goals[property.goals[0]], std::get<RunFound>(exploration_.outcomes[0]))
      .first;
}

Coverage Judge::coverage() const {
  const LoweredModel& lowered = *problem_.lowered;
  Coverage coverage{lowered.codeLines, lowered.design.inlinedLines};
  for (const auto& [line, goal] : problem_.lineProbes) {
    if (found(goal)) coverage.linesReached.insert(line);
  }
  for (const auto& entry : problem_.ownershipProbes) {
    for (const OwnershipProbe& probe : entry.second) {
      if (found(probe.owns) && (found(probe.goes) || !isMeantToStay(lowered, probe.owner)))
        coverage.ownerGoes[{lowered.catalog().object(probe.owner).line, lowered.catalog().describe(probe.owner)}] =
            found(probe.goes);
    }
  }
  for (const Property& property : problem_.properties) {
    const std::vector<Name> names = leakCandidates(lowered.catalog(), property.builtIn);
    if (std::any_of(names.begin(), names.end(), [&](Name name) { return couldLeak(lowered, name); }))
      coverage.leaksWithObjects.insert(property.name);
  }
  coverage.refusedControllers = lowered.refusedControllers;
  const Catalog& catalog = lowered.catalog();
  std::set<Name> matched;
  for (int kind = 0; kind < std::ssize(catalog.kinds); ++kind) matched.insert(catalog.definitionOf(kind));
  for (const Name name : catalog.names()) {
    if (catalog.kindOf(name).isDefinition() && !matched.contains(name))
      coverage.unmatchedDefinitions.insert(catalog.object(name).line);
  }
  return coverage;
}

/// An outcome's best run as a counterexample, unless nobody is shown it; or why it fails its replay.
std::pair<std::optional<Counterexample>, std::string> Judge::counterexampleFor(const Property& property,
                                                                               const Goal& goal,
                                                                               const RunFound& outcome) {
  const auto [proposal, proposed] = bestProposal(goal, outcome, isShown(property));
  std::vector<TraceStep> steps = traceStepsOf(problem_, searched_, proposal.run);
  const Replay replayed = replay(problem_, goal, steps, proposal.run.loopStart);
  if (!replayed.meetsGoal) return {std::nullopt, replayed.reason};
  if (!isShown(property)) return {};
  Counterexample told = counterexampleOf(problem_, property, replayed, std::move(steps));
  if (proposal.generated) {
    told.generatedLength = proposal.generated->second;
    told.shrinking.push_back({"generated", proposal.generated->second, proposal.generated->first});
  }
  told.shrinking.push_back({proposal.generated ? "shrunk" : "found", proposed.second, proposed.first});
  if (proposed != Cost{told.faults, told.trace.steps.size()})
    told.shrinking.push_back({"minimised", told.trace.steps.size(), told.faults});
  told.isFromWalk = proposal.isFromWalk;
  return {std::move(told), ""};
}

/// The cheapest run after minimising, and what it cost before.
std::pair<Proposal, Cost> Judge::bestProposal(const Goal& goal, const RunFound& outcome, bool isShown) {
  std::optional<std::pair<Proposal, Cost>> best;
  for (Proposal proposal : outcome.proposals) {
    const Cost proposed = costOf(searched_, proposal.run);
    // Only a witness that was met by chance wanders.
    const bool isLong = goal.isWitness ? isShown && (proposal.generated || proposal.isFromWalk)
                                       : !proposal.isShortest || exploration_.limit;
    if (isLong) {
      if (!stepper_) stepper_.emplace(searched_);
      // After a limit there is still time for a brief pass, which takes out the needless faults of an early find.
      Limits none;
      PathReruns reruns(*stepper_, goal, exploration_.limit ? none : limits_);
      proposal.run = minimise(reruns, proposal.run, exploration_.limit ? Effort::Brief : Effort::Full);
    }
    if (!best || costOf(searched_, proposal.run) < costOf(searched_, best->first.run)) best = {proposal, proposed};
  }
  return best.value();
}

std::string Judge::unreachedText(const Property& property, bool proved) const {
  const std::string_view runs = proved ? "run" : "generated run";
  if (!property.builtIn) return fmt::format("No {} makes `{}` true.", runs, property.declaration->spelling);
  std::vector<std::string> stuck;
  std::string wait;
  auto goal = property.goals.begin();
  for (const Agent& agent : problem_.lowered->agents) {
    if (agent.queue) continue;
    const GoalOutcome& outcome = exploration_.outcomes[*goal++];
    if (proved ? !std::holds_alternative<Proved>(outcome) : isFound(outcome)) continue;
    stuck.push_back(fmt::format("{} ({})", agent.declaration.name.text,
                                problem_.lowered->design.model.sources.lineText(agent.declaration.name.where.line)));
    if (wait.empty()) wait = whereActorWaits(problem_, problem_.goals[*std::prev(goal)], agent.declaration.name.text);
  }
  return fmt::format("No {} takes the actor {} to its end: it waits or loops for ever.{}", runs, enumerate(stuck, "or"),
                     wait.empty() ? "" : " In one run without faults, t" + wait.substr(1));
}

Vacuity Judge::vacuityOf(const std::vector<OwnershipProbe>& probes) const {
  Vacuity vacuity = Vacuity::NothingOwned;
  for (const OwnershipProbe& probe : probes) {
    if (found(probe.owns) && found(probe.goes)) return Vacuity::None;
    if (found(probe.owns)) vacuity = Vacuity::NoOwnerGoes;
  }
  return vacuity;
}

Counterexample counterexampleOf(const Problem& problem, const Property& property, const Replay& replay,
                                std::vector<TraceStep> steps) {
  const Design& design = problem.lowered->design;
  steps.resize(replay.run.commands.size());
  Counterexample result{{design.model.sources.path(), property.name, design.variant.options, design.variant.overrides(),
                         std::move(steps), replay.run.loopStart},
                        storyOf(problem, property, replay)};
  for (const TraceStep& step : result.trace.steps) {
    if (const std::optional<Fault> fault = faultOf(step.verb, step.loss)) {
      ++result.faults;
      result.uses.insert(*fault);
    }
  }
  return result;
}

}  // namespace probate
