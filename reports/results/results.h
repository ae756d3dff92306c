#pragma once

// Results as plain data. Every format is a function of a `Report`, and the JSON holds all of one.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/limits.h"
#include "base/version.h"
#include "counterexamples/story/story.h"
#include "counterexamples/trace/trace.h"
#include "model/tables/blind_spots.h"
#include "properties/verdict.h"
#include "reports/results/finding.h"
#include "reports/results/match.h"
#include "reports/results/model_info.h"
#include "reports/results/request.h"

namespace probate {

/// How long a run was after one stage of finding and shrinking it.
struct ShrinkStage {
  std::string name;
  std::size_t steps = 0;
  int faults = 0;
};

struct Counterexample {
  Trace trace;
  Story story;
  /// How many faults the run has, and of which kinds.
  int faults = 0;
  std::set<Fault> uses;
  /// For a generated run, its length before it was shrunk.
  std::optional<std::size_t> generatedLength;
  /// From the SMT engine: a random walk found it, and the solver did not get there in time.
  bool isFromWalk = false;
  /// From the run that the engine found to the one that is told.
  std::vector<ShrinkStage> shrinking;
  /// If the run needs the garbage collector to wait, the story of `trace.replayable`.
  std::optional<Story> replayable;
  /// The run has a read that somebody's write outdates, but another run violates the property with no such read.
  bool hasNeedlessOverlap = false;
  /// The length of a shorter run that is not told, since it has a stale read or a fault that is not needed.
  std::optional<std::size_t> shorterLength;
};

/// Why a property has nothing to check. The first two reasons are for leaks, and the others for declared properties.
enum class Vacuity { None, NothingOwned, NoOwnerGoes, SwitchedOff, PremiseUnmet };

/// Saved results hold these texts, so they must not change.
inline constexpr auto vacuityTable =
    std::to_array<Named<Vacuity>>({{Vacuity::NothingOwned, "nothing of its kinds is owned"},
                                   {Vacuity::NoOwnerGoes, "no owner ever goes"},
                                   {Vacuity::SwitchedOff, "the options switch it off"},
                                   {Vacuity::PremiseUnmet, "no run meets its premise"}});

constexpr std::string_view vacuityText(Vacuity vacuity) {
  return vacuity == Vacuity::None ? "" : rowOf(vacuityTable, vacuity).name;
}

struct Result {
  std::string property;
  Verdict verdict = Verdict::Unknown;
  bool expectedViolated = false;
  bool isPossible = false;
  std::optional<Counterexample> counterexample;
  /// The kinds of fault that the violation needs. A limit can leave some in that it could do without.
  std::vector<Fault> needs;
  bool needsAreMinimal = true;
  Vacuity vacuity = Vacuity::None;
  /// Why a verdict is unknown or ignored, or what a `possible` has not reached.
  std::string reason;
  /// From the SMT engine: a proof, in SMT-LIB, of a verdict that no run shows, and where it has been saved.
  std::string certificate;
  std::string certificatePath;
  /// Where several engines ran, each one's verdict.
  std::vector<Verdict> byEngine;
  /// Whether there was a certificate. Saved results leave out its text.
  bool isCertified = false;

  /// From `expect ... needs`.
  std::optional<std::set<Fault>> expectedNeeds;
  /// Whether the property is proved to hold without each of `needs`, and not just found to.
  bool needsAreProved = true;

  /// For a property that holds: the budgets, zero only by default, that a brief search has tried at 1, and those of
  /// them that break it.
  std::vector<Fault> triedBriefly;
  std::vector<Fault> caveats;

  /// For a declared `possible` that holds, a run that gets there.
  std::optional<Story> witness;
  /// The engine that gave the verdict, if a check with no `--engine` called in another.
  std::optional<Engine> decidedBy;
  /// For a counterexample that `probate test` has tried.
  std::optional<Confirmation> confirmation;

  [[nodiscard]] bool hasOtherNeeds() const;
  [[nodiscard]] Standing standing() const;
};

/// What the runs of a variant did, if the engine finished.
struct Coverage {
  std::set<SourceLine> linesWithCode;
  std::set<SourceLine> linesReached;
  /// By the line of its declaration and its description, whether an object that owns something ever goes.
  std::map<std::pair<SourceLine, std::string>, bool> ownerGoes;
  /// The leak properties that have objects to be about: a controller creates one, and something else is deleted.
  std::set<std::string> leaksWithObjects;
  std::set<SourceLine> refusedControllers;
  /// The CustomResourceDefinitions whose names match no kind.
  std::set<SourceLine> unmatchedDefinitions;
};

/// A violation that appears once one budget is raised.
struct Breach {
  Fault fault = Fault::Lag;
  /// All the budgets of that check.
  Budgets budgets;
  Result result;
};

/// How a property that holds fares under larger budgets.
struct Stress {
  /// The largest under which it was proved, all at once.
  Budgets proved;
  /// In the order in which they were found.
  std::vector<Breach> breaches;
  /// The budgets at which a trial gave no verdict, and why.
  std::map<Fault, std::string> undecided;
};

struct BlindSpotFound {
  BlindSpot spot = BlindSpot::LostOwner;
  Story story;
};

struct VariantResult {
  Variant variant;
  Budgets budgets;
  int release = 0;
  Exemptions exemptions;
  std::size_t states = 0;
  std::size_t runs = 0;
  std::size_t queries = 0;
  std::optional<LimitReached> limit;
  std::optional<Coverage> coverage;
  std::vector<Result> results;
  /// By property.
  std::map<std::string, Stress> stress;
  /// Whether the engine met a mistake that ends a thread, while `assertions` was not checked.
  bool isCutShort = false;
  std::vector<BlindSpotFound> blindSpots;
  /// How many states were searched as sets, besides those visited one by one. It stops at `mostStatesInSets`.
  std::size_t statesInSets = 0;
  static constexpr std::size_t mostStatesInSets = 1'000'000'000'000'000;
  /// False if the variant has no step that could show that blind spot, so that it need not be lowered again for it.
  bool mayCancelOrphan = true;

  /// Whether some property was checked, and each one holds.
  [[nodiscard]] bool allHold() const;
  [[nodiscard]] std::size_t countOf(Verdict verdict) const;
};

/// The same variant under other budgets.
Variant withBudgets(const VariantResult& outcome, const Budgets& budgets);

/// The same variant with one such fault.
Variant withOne(const VariantResult& outcome, Fault fault);

struct IgnoredProperty {
  std::string property;
  std::string reason;
};

struct ModelResult {
  ModelInfo model;
  /// Those that are checked, in the order of each variant's results.
  std::vector<std::string> properties;
  std::vector<IgnoredProperty> ignored;
  std::vector<VariantResult> variants;
  std::size_t skipped = 0;
  std::vector<Warning> warnings;
};

/// The runs of a test of a binary.
struct TestEffort {
  std::size_t plainRuns = 0;
  /// Those with one perturbation, of as many as the plain runs have offered.
  std::size_t perturbedRuns = 0;
  std::size_t perturbations = 0;
  std::size_t generatedRuns = 0;
  /// Of a saved schedule: how many failed, the most that took the same steps, and its perturbations that never came up.
  std::size_t replays = 0;
  std::size_t failedReplays = 0;
  std::size_t alikeReplays = 0;
  std::size_t unmetPerturbations = 0;
};

/// Saved results hold these names.
inline constexpr auto effortTable = std::to_array<Named<std::size_t TestEffort::*>>({
    {&TestEffort::plainRuns, "plainRuns"},
    {&TestEffort::perturbedRuns, "perturbedRuns"},
    {&TestEffort::perturbations, "perturbations"},
    {&TestEffort::generatedRuns, "generatedRuns"},
    {&TestEffort::replays, "replays"},
    {&TestEffort::failedReplays, "failedReplays"},
    {&TestEffort::alikeReplays, "alikeReplays"},
    {&TestEffort::unmetPerturbations, "unmetPerturbations"},
});

struct TestResult {
  /// The user and the operators, and the files that stories name. Only Go files have their text, since a manifest may
  /// hold a Secret. The first is the test's own file, or else the operator's program.
  ModelInfo subject;
  /// Its runs include those of shrinking. Its release is 0 if no control plane was started.
  VariantResult outcome;
  TestEffort effort;
  /// What the user did, and did not do and why.
  std::vector<std::string> actions;
  std::vector<std::string> untriedActions;
  std::vector<std::string> notes;
  /// By property, some lines that the operator printed.
  std::map<std::string, std::vector<std::string>> outputs;
  /// With a model, one for each of its variants and so for each of the outcome's results.
  std::vector<MatchResult> matches;
  /// Without one, JSON that says what the operators were seen to do. Only `probate init` looks into it.
  std::string observed;
};

/// What results call the engine of a test.
inline constexpr std::string_view liveEngine = "live";

struct Report {
  /// Where several ran, the first.
  Engine engine = engineTable.front().key;
  CheckRequest request;
  /// Of the Probate that checked.
  std::string version = toolVersion();
  std::vector<ModelResult> models;
  /// Where several engines ran, each one's own report; and what they contradict each other on.
  std::vector<Report> parts;
  std::vector<std::string> contradictions;
  /// In place of a check's models, except that a test with a model has that too.
  std::optional<AuditResult> audit;
  std::optional<TestResult> test;

  [[nodiscard]] bool canProve() const { return infoOf(engine).proves; }
};

/// Each engine's own report.
std::vector<const Report*> enginesOf(const Report& report);

/// The worst of their results.
Standing standingOf(const VariantResult& variant);
Standing standingOf(const ModelResult& checked);
Standing standingOf(const Report& report);

}  // namespace probate
