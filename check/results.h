#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "counterexamples/story.h"
#include "counterexamples/trace.h"
#include "properties/verdict.h"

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
  /// See Proposal.
  bool isFromWalk = false;
  /// From the run that the engine found to the one that is told.
  std::vector<ShrinkStage> shrinking;
};

/// Why a leak property has nothing to check.
enum class Vacuity { None, NothingOwned, NoOwnerGoes };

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
  /// Why a verdict is unknown, or what a `possible` has not reached.
  std::string reason;
  /// From the SMT engine: a proof, in SMT-LIB, of a verdict that no run shows, and where it has been saved.
  std::string certificate;
  std::string certificatePath;
  /// Where several engines ran, each one's verdict.
  std::vector<Verdict> byEngine;

  [[nodiscard]] Standing standing() const { return standingOf(verdict, expectedViolated, isPossible); }
};

/// What the runs of a variant did, if the engine finished.
struct Coverage {
  std::set<int> linesWithCode;
  std::set<int> linesReached;
  /// By the line of its declaration and its description, whether an object that owns something ever goes.
  std::map<std::pair<int, std::string>, bool> ownerGoes;
  /// The leak properties that have objects to be about.
  std::set<std::string> leaksWithObjects;
  std::set<int> refusedControllers;
};

struct VariantResult {
  Variant variant;
  Budgets budgets;
  int release = 0;
  std::size_t states = 0;
  std::size_t runs = 0;
  std::size_t queries = 0;
  std::optional<LimitReached> limit;
  std::optional<Coverage> coverage;
  std::vector<Result> results;
};

struct Warning {
  /// Zero if it is about the whole model.
  int line = 0;
  std::string message;
};

struct ModelResult {
  const Model& model;
  /// Those that are checked, in the order of each variant's results.
  std::vector<std::string> properties;
  std::vector<Ignore> ignored;
  std::vector<VariantResult> variants;
  std::size_t skipped = 0;
  std::vector<Warning> warnings;
};

struct Report {
  std::string engine;
  /// Given for the random engine.
  std::optional<std::uint64_t> seed;
  /// The flags that select the engine and its options, for commands that the report suggests.
  std::string engineFlags;
  std::vector<ModelResult> models;
  /// Where several engines ran, each one's own report; and what they contradict each other on.
  std::vector<Report> parts;
  std::vector<std::string> contradictions;
};

/// The worst of all results.
Standing standingOf(const Report& report);

}  // namespace probate
