#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "check/smt/certificate.h"
#include "check/smt/liveness_monitor.h"
#include "check/smt/prover.h"
#include "check/smt/sample_graph.h"
#include "model/system/goal.h"

namespace probate {

/// Decides a system's goals, and keeps what it learns for the next. Its methods throw LimitReached and Overflow.
class Decider {
 public:
  using Commands = std::vector<int>;

  /// With no walks it takes none of its own either, so that Z3 finds every step of every run. `proved` is what another
  /// has proved of the same system.
  Decider(Session& session, const System& system, Limits& limits, std::vector<Commands> walks,
          std::vector<Cube> proved = {});

  /// Gives the outcome a run, a certificate, or for a FairCycle goal a proof that covers only runs that come to rest.
  void decideWithoutCycles(const Goal& goal, GoalOutcome& outcome);
  /// Goes on from such a partial proof, which stays if the search for a whole one is given up.
  void decideCycles(const Goal& goal, GoalOutcome& outcome);
  /// Looks only for a run that ends in a fair cycle, with hints from the samples of another.
  void findCycle(const Goal& goal, Decider& guide, GoalOutcome& outcome);

  [[nodiscard]] const std::vector<Cube>& lemmas() const { return lemmas_; }
  [[nodiscard]] std::size_t samples() const { return samples_.size(); }

 private:
  Reachability decide(Expr bad);
  LivenessHints hintsFor(const Goal& goal, bool keepsAllTasks);
  bool tryHints(const Goal& goal, const LivenessHints& hints, GoalOutcome& outcome);
  const std::vector<Cube>& overflowLemmas();
  std::string certify(std::vector<Definition> forbidden, std::vector<Cube> lemmas,
                      const LivenessMonitor* monitor = nullptr);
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
  std::unique_ptr<SampleGraph> graph_;
  /// One for each cone of influence, by its commands.
  std::map<Commands, std::unique_ptr<Prover>> provers_;
  /// All that has been proved of the system.
  std::vector<Cube> lemmas_;
  std::optional<std::vector<Cube>> overflowLemmas_;
  std::optional<CertificateWriter> writer_;
  std::set<std::string> confirmed_;
};

}  // namespace probate
