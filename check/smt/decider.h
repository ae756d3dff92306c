#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "check/smt/certificate.h"
#include "check/smt/prover.h"
#include "model/system/goal.h"

namespace probate {

/// Decides a system's goals, and keeps what it learns for the next. Its methods throw LimitReached and Overflow.
class Decider {
 public:
  using Commands = std::vector<int>;

  /// With no walks it takes none of its own either, so that Z3 finds every step of every run.
  Decider(Session& session, const System& system, Limits& limits, std::vector<Commands> walks);

  /// Gives the outcome a run, a certificate, or for a FairCycle goal a proof that covers only runs that come to rest.
  void decideWithoutCycles(const Goal& goal, GoalOutcome& outcome);
  /// Goes on from such a partial proof, which stays if the search for a whole one is given up.
  void decideCycles(const Goal& goal, GoalOutcome& outcome);

  [[nodiscard]] std::size_t samples() const { return samples_.size(); }

 private:
  Reachability decide(Expr bad);
  const std::vector<Cube>& overflowLemmas();
  std::string certify(const System& system, std::vector<Definition> forbidden, std::vector<Cube> lemmas);
  bool accept(const Goal& goal, Commands commands, GoalOutcome& outcome);
  [[nodiscard]] int raisingCommandAfter(const Commands& commands, int signal) const;
  [[nodiscard]] Expr conditionOf(const Goal& goal) const;
  [[nodiscard]] Definition violationAtRest(const Goal& goal) const;

  Session& session_;
  const System& system_;
  Limits& limits_;
  Stepper stepper_;
  /// The walks, and the runs that Z3 has found since.
  std::vector<Commands> runs_;
  Prover::Exploring exploring_;
  Samples samples_;
  /// One for each cone of influence, by its commands.
  std::map<Commands, std::unique_ptr<Prover>> provers_;
  /// All that has been proved of the system.
  std::vector<Cube> lemmas_;
  std::optional<std::vector<Cube>> overflowLemmas_;
  std::optional<CertificateWriter> writer_;
};

}  // namespace probate
