// The search on sets of states. It finds all reachable states first, and a goal about one state or step is then a
// question about that set. Fair cycles come last, since they cost most. Start at `SymbolicSearch::advance`, at the end.

#include "check/symbolic/symbolic_search.h"

#include "check/symbolic/fair_runs.h"

namespace probate {

using namespace symbolic;

struct SymbolicSearch::Sets {
  Sets(const LevelledSystem& searched, Limits& limits)
      : system(searched.system),
        memory(limits),
        diagrams(limits, memory),
        rules(system, searched.levels, diagrams, memory),
        successors(diagrams, rules, memory) {}

  void requireRoom(Diagram states) {
    ValueSet reasons;
    for (const Command& command : system.commands) reasons = reasons | command.overflow.values();
    for (const int reason : reasons.values()) {
      const auto overflows = [&](const Command& each) {
        return rules.ruleOf(each.guard && equal(each.overflow, reason));
      };
      if (reason != 0 && successors.anyPasses(states, rules.setOfCommands(overflows))) throw Overflow(reason);
    }
  }

  Diagram findReachable() {
    const RuleSet steps = rules.setOfCommands([&](const Command& each) { return rules.stepOf(each); });
    const Diagram states = successors.reachable(rules.initialState(), steps);
    requireRoom(states);
    return states;
  }

  bool isMet(const Goal& goal) {
    const RuleId condition = goal.condition == Goal::none ? noRule : rules.ruleOf(system.conditions[goal.condition]);
    const auto canRaise = [&](const Command& each) { return rules.ruleOf(each.guard && each.raises(goal.signal)); };
    const bool isEverMet = successors.anyPasses(reachable, rules.setOfCommands(canRaise, condition));
    if (goal.kind != Goal::Kind::FairCycle || !isEverMet) return isEverMet;
    if (!fairRuns) fairRuns.emplace(system, diagrams, rules, successors, reachable);
    const auto raising = [&](const Command& each) {
      return each.isFault() ? noRule : rules.stepOf(each, each.raises(goal.signal));
    };
    return fairRuns->canMeet(rules.setOfCommands(raising, condition));
  }

  const System& system;
  MemoryAccount memory;
  Diagrams diagrams;
  Rules rules;
  Successors successors;
  /// Empty until it is known.
  Diagram reachable = noStates;
  std::optional<FairRuns> fairRuns;
};

SymbolicSearch::SymbolicSearch(const LevelledSystem& searched, const std::vector<Goal>& goals, Limits& limits)
    : sets_(std::make_unique<Sets>(searched, limits)), goals_(goals), isMet_(goals.size()) {
  searched.system.pool->meter = [this, &limits](std::size_t bytes) {
    sets_->memory.charge(bytes);
    limits.poll();
  };
}

SymbolicSearch::~SymbolicSearch() { sets_->system.pool->meter = nullptr; }

bool SymbolicSearch::advance(const std::vector<bool>& wanted, std::size_t work) try {
  sets_->diagrams.allowWork(work);
  if (sets_->reachable == noStates) {
    sets_->reachable = sets_->findReachable();
    states_ = sets_->diagrams.count(sets_->reachable);
  }
  for (const bool cycles : {false, true}) {
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (wanted[goal] && !isMet_[goal] && (goals_[goal].kind == Goal::Kind::FairCycle) == cycles)
        isMet_[goal] = sets_->isMet(goals_[goal]);
    }
  }
  return true;
} catch (const OutOfWork&) {
  return false;
}

}  // namespace probate
