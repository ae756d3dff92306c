#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "check/smt/samples.h"
#include "check/smt/step_solver.h"

namespace probate {

struct Reachability {
  /// A run to one of the states that were asked about.
  std::optional<std::vector<int>> run;
  /// If there is none: lemmas that together are inductive, and exclude them all. They may include the assumed ones.
  std::vector<Cube> invariant;
};

/// Builds an inductive invariant from the property backwards, as IC3 does, but lets the samples generalise.
///
/// Whenever Z3 finds states that step into a lemma, they become a lemma too, widened as far as no sample contradicts.
/// That takes one query where IC3 takes dozens, and needs no frames. If the states include a sample, the step is real:
/// it gives a new sample, which refutes the lemmas that were too bold. So the samples grow towards a bug if there is
/// one.
class Prover {
 public:
  /// Whether a step that Z3 finds from a sample is followed up with random walks and a search of its neighbours.
  enum class Exploring { BySolver, WithWalks };

  /// `commands` are those that can affect the states that will be asked about.
  Prover(Session& session, const System& system, const std::vector<int>& commands, Samples& samples,
         Exploring exploring, const SharedUpdate& shared = {});

  /// Takes these as true of every state, with no proof of its own. Each call must only add to those of the last.
  void assume(const std::vector<Cube>& proved);
  /// Lemmas are kept from one call to the next.
  Reachability decide(Expr bad);

 private:
  struct Lemma {
    Cube cube;
    StepSolver::Switch on;
    bool alive = true;
    /// Once it is known that no step leads into it: the lemmas that this rests on.
    std::optional<std::vector<std::size_t>> support;
  };

  void add(const Cube& cube);
  void learnFrom(Samples::Id sample, int command);
  void retireRefuted();
  /// Retires the lemmas that `isOver` picks.
  void retire(const std::function<bool(Lemma&)>& isOver);
  /// The lemmas that the last answer of no rests on.
  std::vector<std::size_t> lastSupport();
  /// Follows the supports from `roots`. Returns a lemma that has none yet, or else collects them all.
  std::optional<std::size_t> firstUnsupported(const std::vector<std::size_t>& roots, std::vector<Cube>& closure) const;
  [[nodiscard]] bool allAlive(const std::vector<std::size_t>& lemmas) const;

  Samples& samples_;
  Exploring exploring_;
  /// No lemma that is alive excludes one of the first so many samples.
  std::size_t samplesSeen_ = 0;
  StepSolver solver_;
  std::vector<Cube> assumed_;
  /// The first stands for all that are assumed.
  std::vector<Lemma> lemmas_;
  /// The lemmas that are alive, and their switches.
  std::vector<std::size_t> alive_;
  StepSolver::Switches switches_;
};

}  // namespace probate
