#include "check/attempt.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "counterexamples/replay/prompt_run.h"
#include "counterexamples/shrinking/minimise.h"
#include "model/system/reduce.h"
#include "properties/vacuity.h"

namespace probate {
namespace {

std::optional<Fault> faultOf(const TraceStep& traceStep) {
  if (traceStep.loss != Loss::None) return Fault::Errors;
  if (traceStep.verb == Verb::Restart) return Fault::Restarts;
  if (traceStep.verb == Verb::Rewind) return Fault::Rewinds;
  if (traceStep.verb == Verb::Resync) return Fault::Resyncs;
  return std::nullopt;
}

bool isReplayable(const Problem& problem, const Goal& goal, const Trace& trace) {
  try {
    return survivesPromptCollector(problem, goal, trace.steps, trace.loopStart);
  } catch (const Overflow&) {
    return false;
  } catch (const SystemTooLarge&) {
    return false;
  }
}

class Judge {
 public:
  Judge(const Problem& problem, const System& searched, const Exploration& exploration, Limits& limits)
      : problem_(problem), searched_(searched), exploration_(exploration), limits_(limits) {}

  Result resultOf(const Property& property) {
    Result result{.property = property.name, .isPossible = property.isPossible};
    if (std::all_of(property.goals.begin(), property.goals.end(), [&](int goal) { return found(goal); })) {
      result.verdict = property.isPossible ? Verdict::Holds : Verdict::Violated;
      for (const int goal : property.goals) confirm(property, goal, result);
      return result;
    }
    // One goal that is out of reach decides a `possible`, and any other property has only one.
    bool proved = exploration_.exhausted;
    for (const int goal : property.goals) {
      const GoalResult& finding = exploration_.findings[goal];
      if (!finding.partialProof.empty()) result.reason = finding.partialProof;
      proved = proved || finding.isExcluded;
      if (finding.certificate.empty()) continue;
      proved = true;
      result.certificate = finding.certificate;
    }
    if (proved) {
      result.verdict = property.isPossible ? Verdict::Violated : Verdict::Holds;
    } else if (!exploration_.limit || !result.reason.empty()) {
      result.verdict = Verdict::NotFound;
    }
    if (result.verdict == Verdict::Unknown) return result;
    if (property.isPossible && (proved || result.reason.empty())) result.reason = unreachedText(property, proved);
    // Only an engine that has tried every probe can say that one is never met.
    const auto probes = problem_.ownershipProbes.find(property.name);
    if (probes != problem_.ownershipProbes.end() && (exploration_.finished || probes->second.empty()))
      result.vacuity = vacuityOf(probes->second);
    return result;
  }

  /// For a property's only goal. Nothing if the run is fair only because others had to wait for the collector.
  std::optional<Counterexample> promptCounterexample(const Property& property) {
    if (!found(0)) return std::nullopt;
    return counterexampleFor(property, problem_.goals[property.goals[0]], 0).first;
  }

  [[nodiscard]] Coverage coverage() const {
    const LoweredModel& lowered = *problem_.lowered;
    Coverage coverage{lowered.codeLines, lowered.design.inlinedLines};
    for (const auto& [line, goal] : problem_.lineProbes) {
      if (found(goal)) coverage.linesReached.insert(line);
    }
    for (const auto& entry : problem_.ownershipProbes) {
      for (const OwnershipProbe& probe : entry.second) {
        if (found(probe.owns))
          coverage.ownerGoes[{lowered.catalog().object(probe.owner).line, lowered.catalog().describe(probe.owner)}] =
              found(probe.goes);
      }
    }
    for (const Property& property : problem_.properties) {
      if (!leakCandidates(lowered.catalog(), property.builtIn).empty()) coverage.leaksWithObjects.insert(property.name);
    }
    coverage.refusedControllers = lowered.refusedControllers;
    return coverage;
  }

 private:
  [[nodiscard]] bool found(int goal) const { return exploration_.findings[goal].found; }

  void confirm(const Property& property, int goal, Result& result) {
    auto [counterexample, reason] = counterexampleFor(property, problem_.goals[goal], goal);
    if (!reason.empty())
      throw InternalError(fmt::format("the engine's run for {} fails its replay: {}", quote(property.name), reason));
    result.counterexample = std::move(counterexample);
  }

  /// A finding's best run as a counterexample, unless it is a witness; or why it fails its replay.
  std::pair<std::optional<Counterexample>, std::string> counterexampleFor(const Property& property, const Goal& goal,
                                                                          int finding) {
    const auto [proposal, proposed] = bestProposal(goal, exploration_.findings[finding]);
    std::vector<TraceStep> steps = traceStepsOf(problem_, searched_, proposal.run);
    const Replay replayed = replay(problem_, goal, steps, proposal.run.loopStart);
    if (!replayed.meetsGoal) return {std::nullopt, replayed.reason};
    if (property.isPossible) return {};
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
  std::pair<Proposal, Cost> bestProposal(const Goal& goal, const GoalResult& finding) {
    std::optional<std::pair<Proposal, Cost>> best;
    for (Proposal proposal : finding.proposals) {
      const Cost proposed = costOf(searched_, proposal.run);
      if (!(proposal.isShortest && !exploration_.limit) && !goal.isWitness) {
        if (!stepper_) stepper_.emplace(searched_);
        // After a limit there is still time for a brief pass, which takes out the needless faults of an early find.
        Limits none;
        Rerun rerun(*stepper_, goal, exploration_.limit ? none : limits_);
        proposal.run = minimise(rerun, proposal.run, exploration_.limit ? Effort::Brief : Effort::Full);
      }
      if (!best || costOf(searched_, proposal.run) < costOf(searched_, best->first.run)) best = {proposal, proposed};
    }
    return best.value();
  }

  [[nodiscard]] std::string unreachedText(const Property& property, bool proved) const {
    const std::string_view runs = proved ? "run" : "generated run";
    if (!property.builtIn) return fmt::format("No {} makes `{}` true.", runs, property.declaration->spelling);
    std::vector<std::string> stuck;
    auto goal = property.goals.begin();
    for (const Agent& agent : problem_.lowered->agents) {
      if (agent.queue) continue;
      const GoalResult& finding = exploration_.findings[*goal++];
      if (!finding.found && (!proved || exploration_.exhausted || finding.isExcluded || !finding.certificate.empty()))
        stuck.push_back(fmt::format("{} ({})", agent.declaration.name.text,
                                    problem_.lowered->design.model.source.lineText(agent.declaration.name.where.line)));
    }
    return fmt::format("No {} takes the actor {} to its end: it waits or loops for ever.", runs,
                       enumerate(stuck, "or"));
  }

  [[nodiscard]] Vacuity vacuityOf(const std::vector<OwnershipProbe>& probes) const {
    Vacuity vacuity = Vacuity::NothingOwned;
    for (const OwnershipProbe& probe : probes) {
      if (found(probe.owns) && found(probe.goes)) return Vacuity::None;
      if (found(probe.owns)) vacuity = Vacuity::NoOwnerGoes;
    }
    return vacuity;
  }

  const Problem& problem_;
  const System& searched_;
  const Exploration& exploration_;
  Limits& limits_;
  std::optional<Stepper> stepper_;
};

/// A real collector cannot be held back. So a story that needs it to wait gives way to one that does not, if a short
/// search finds one with no more faults.
void preferReplayable(const Problem& problem, const SearchMethod& method, Limits& limits,
                      std::vector<Result>& results) {
  constexpr std::size_t statesOfShortSearch = 500'000;
  std::optional<System> prompt;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Property& property = problem.properties[i];
    std::optional<Counterexample>& told = results[i].counterexample;
    if (!told || isReplayable(problem, problem.goals[property.goals[0]], told->trace)) continue;
    const Goal& goal = problem.goals[property.goals[0]];
    if (!prompt) prompt = reduced(withPromptCollector(problem));
    prompt->mostFaults = told->faults;
    Limits brief(std::nullopt, limits.memoryBytes(), [&] {
      limits.poll();
      return brief.work() > statesOfShortSearch;
    });
    try {
      const Exploration exploration = method.engine(*prompt, {goal}, brief);
      std::optional<Counterexample> other = Judge(problem, *prompt, exploration, brief).promptCounterexample(property);
      if (!other || other->faults > told->faults || !isReplayable(problem, goal, other->trace)) continue;
      other->shrinking = told->shrinking;
      other->shrinking.push_back({"with a prompt collector", other->trace.steps.size(), other->faults});
      told = std::move(other);
    } catch (const LimitReached&) {
      return;
    } catch (const Overflow&) {
      return;
    }
  }
}

}  // namespace

Counterexample counterexampleOf(const Problem& problem, const Property& property, const Replay& replay,
                                std::vector<TraceStep> steps) {
  const Design& design = problem.lowered->design;
  steps.resize(replay.run.commands.size());
  Counterexample result{{design.model.source.path(), property.name, namedOptions(design.model, design.variant),
                         overridesOf(design.model, design.variant), std::move(steps), replay.run.loopStart},
                        tell(problem, property, replay)};
  for (const TraceStep& traceStep : result.trace.steps) {
    if (const std::optional<Fault> fault = faultOf(traceStep)) {
      ++result.faults;
      result.uses.insert(*fault);
    }
  }
  return result;
}

VariantResult attempt(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                      const SearchMethod& method, Limits& limits, bool withCoverage) {
  const Design design = resolveDesign(model, variant);
  VariantResult outcome{variant, design.budgets, design.catalog.release};
  const auto explore = [&](Capacity capacity) {
    MemoryAccount memory(limits);
    limits.poll();
    Problem problem = buildProblem(model, variant, properties, capacity, [&](std::size_t bytes) {
      memory.charge(bytes);
      limits.poll();
    });
    if (withCoverage) addVacuityProbes(problem);
    System searched = method.reduce ? reduced(problem.system()) : narrowed(problem.system());
    if (method.reduce) searched.abstraction = [&problem] { return problem.abstraction(); };
    // From here on a limit must not cost us what has been found.
    searched.pool->meter = nullptr;
    const Exploration exploration = method.engine(searched, problem.goals, limits);
    problem.system().pool->meter = nullptr;
    outcome.states = exploration.states;
    outcome.runs = exploration.runs;
    outcome.queries = exploration.queries;
    outcome.limit = exploration.limit;
    outcome.results.clear();
    Judge judge(problem, searched, exploration, limits);
    for (const Property& property : problem.properties) outcome.results.push_back(judge.resultOf(property));
    // For a solver no search is short.
    if (!exploration.limit && exploration.queries == 0) preferReplayable(problem, method, limits, outcome.results);
    if (withCoverage && exploration.finished) outcome.coverage = judge.coverage();
  };
  try {
    withEnoughRoom(model, explore);
  } catch (const LimitReached& limit) {
    outcome.limit = limit;
    outcome.results.clear();
    for (const std::string& property : properties) outcome.results.push_back({property});
  }
  return outcome;
}

}  // namespace probate
