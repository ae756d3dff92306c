#pragma once

#include <vector>

#include "check/symbolic/rules.h"

namespace probate::symbolic {

/// The states that rules lead to from a set of states. Methods throw as those of Rules do.
class Successors {
 public:
  static constexpr Diagram anywhere = ~Diagram{0};

  /// The states that runs have to stay in, and whether it is known that no step leaves them.
  struct Bound {
    Diagram states;
    bool isClosed;
  };

  Successors(Diagrams& diagrams, Rules& rules, MemoryAccount& memory);

  /// After one step by any of the rules.
  Diagram after(Diagram states, RuleSet set) { return after(0, states, set); }
  /// After any number of steps that stay `within`, which must contain the states.
  Diagram reachable(Diagram states, RuleSet set, Bound within = {anywhere, true}) {
    return saturate(0, states, set, within);
  }
  /// Whether some state passes one of the rules, which must have no assignments.
  bool anyPasses(Diagram states, RuleSet set) { return anyPasses(0, states, set); }

 private:
  /// The work of one level. No call on a level leads to another on the same one.
  struct Scratch {
    std::vector<std::pair<Answers, Branch>> answered;
    std::vector<Branch> branches;
    std::vector<Branch> ofSet;
    std::vector<std::uint32_t> words;
  };

  /// A Diagram, or for a rule with questions one of `splits_`.
  std::uint32_t image(int level, Diagram states, RuleId rule);
  template <typename Visit>
  void forEachPart(int level, Diagram states, RuleId rule, Visit&& visit);
  template <typename Visit>
  void forEachDeparture(int level, Branch branch, Words moves, Visit&& visit);
  Diagram after(int level, Diagram states, RuleSet set);
  Diagram saturate(int level, Diagram states, RuleSet set, Bound within);
  bool anyPasses(int level, Diagram states, RuleSet set);

  Diagrams& diagrams_;
  Rules& rules_;
  /// Results in parts: pairs of Answers and the Diagram of the states that give them.
  SequenceTable splits_;
  ResultCache images_;
  ResultCache afters_;
  ResultCache closures_;
  ResultCache passes_;
  std::vector<Scratch> scratch_;
};

}  // namespace probate::symbolic
