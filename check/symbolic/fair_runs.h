#pragma once

#include <optional>
#include <vector>

#include "check/symbolic/successors.h"

namespace probate::symbolic {

/// Decides whether a run can come to rest, or go round a fair cycle, in a certain way. Methods throw as those of Rules
/// do.
class FairRuns {
 public:
  FairRuns(const System& system, Diagrams& diagrams, Rules& rules, Successors& successors, Diagram reachable);

  /// Whether it can do so with a state that passes one of these rules, or a step by one of them. None may be a fault.
  bool canMeet(RuleSet goal);

 private:
  using Candidates = Successors::Bound;

  /// Something that a fair run does again and again: it takes a step by one of the rules, or passes one.
  struct Recurrence {
    RuleSet rules = noRules;
    /// If given, only a run that passes these again and again has to.
    std::optional<RuleSet> onlyIf;
  };

  template <typename When>
  RuleSet fairSteps(When&& when, Expr orState = 0);
  void addFairness();
  [[nodiscard]] std::optional<RuleSet> roundsOf(int task, const std::vector<const Command*>& own, Expr enabled);
  Diagram withoutFaultBudgets(Diagram states);
  Candidates narrowed(Candidates candidates, const Recurrence& needed);
  Candidates narrowed(Candidates candidates, const std::vector<Recurrence>& needed);

  const System& system_;
  Diagrams& diagrams_;
  Rules& rules_;
  Successors& successors_;
  RuleSet steps_;
  std::vector<Recurrence> fairness_;
  /// They include all states of rest, and all fair cycles.
  Candidates fair_{};
};

}  // namespace probate::symbolic
