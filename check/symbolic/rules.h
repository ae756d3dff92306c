#pragma once

#include <deque>
#include <vector>

#include "check/symbolic/diagrams.h"
#include "model/system/expr_walk.h"
#include "model/system/levels.h"

namespace probate::symbolic {

/// What is left of a command once the variables of some upper levels have been given their values.
using RuleId = std::uint32_t;
using RuleSet = std::uint32_t;
/// The values of the questions of a rule. An assignment whose value depends on lower levels becomes such a question.
using Answers = std::uint32_t;

inline constexpr RuleId noRule = 0;
/// It is always possible, and changes nothing.
inline constexpr RuleId trivialRule = 1;
inline constexpr RuleSet noRules = 0;
inline constexpr Answers noAnswers = 0;

/// Commands, evaluated one level at a time and only for the local states that come up. So no transition relation is
/// ever built. Methods throw LimitReached, OutOfWork and SystemTooLarge.
class Rules {
 public:
  /// What a rule does from one local state.
  struct Move {
    LocalState from = 0;
    /// Which of `residues_` gives the new values.
    std::uint32_t residue = 0;
    RuleId below = noRule;
    /// `below`, restricted to where the move leaves this level as it is.
    RuleId staying = noRule;
    bool mayLeave = false;
  };
  struct Arrival {
    LocalState local;
    Answers answers;
  };
  /// What a set of rules does from one local state.
  struct Plan {
    RuleSet staying;
    Words leavingMoves;
  };

  Rules(const System& system, const Levels& levels, Diagrams& diagrams, MemoryAccount& memory);

  [[nodiscard]] int levels() const { return static_cast<int>(levels_.size()); }
  Diagram initialState();

  RuleId ruleOf(Expr guard, std::vector<Assignment> assignments = {});
  /// The command, where `when` is true and the state has room for its result.
  RuleId stepOf(const Command& command, Expr when = 1) {
    return when.isFalse() ? noRule : ruleOf(command.guard && when && !nonZero(command.overflow), command.assignments);
  }
  /// The set of `also`, and of what `ruleFor` gives for each of the system's commands.
  template <typename RuleFor>
  RuleSet setOfCommands(RuleFor&& ruleFor, RuleId also = noRule) {
    std::vector<RuleId> all = {also};
    for (const Command& command : system_.commands) all.push_back(ruleFor(command));
    return setOf(std::move(all));
  }
  RuleSet setOf(std::vector<RuleId> rules);
  [[nodiscard]] Words membersOf(RuleSet set) const { return sets_[set]; }
  [[nodiscard]] bool hasQuestions(RuleId rule) const { return !rules_[rule].questions.empty(); }
  /// The first level that it reads or writes.
  [[nodiscard]] int topOf(RuleId rule) const { return tops_[rule]; }

  /// For a rule on its top level.
  std::uint32_t moveOf(RuleId rule, LocalState local);
  [[nodiscard]] const Move& move(std::uint32_t index) const { return moves_[index]; }
  /// Where a move leads, given the answers of its rule for the levels below.
  Arrival arrivalOf(std::uint32_t index, Answers answers);
  Plan planOf(int level, RuleSet set, LocalState local);

 private:
  struct Rule {
    Expr guard;
    std::vector<Expr> questions;
    /// In the order of their levels.
    std::vector<Assignment> assignments;
    /// The variables of its top level that it reads.
    std::vector<int> reads;
  };
  /// A constant, or else the index of a question of the rule below.
  struct Source {
    bool isAsked = false;
    int value = 0;
  };
  /// A rule with the values that it reads on its top level filled in.
  struct Residue {
    int level = 0;
    RuleId below = noRule;
    std::vector<Source> answers;
    std::vector<std::pair<int, Source>> values;
  };

  RuleId intern(Rule rule);
  int firstLevelOf(Expr expr);
  std::uint32_t residueOf(RuleId rule, LocalState local);
  Residue evaluate(const Rule& rule, int level, Words values);
  Move newMove(RuleId rule, LocalState local);

  const System& system_;
  const Levels& levels_;
  Diagrams& diagrams_;
  MemoryAccount& memory_;
  /// For each variable, its level and its index there.
  std::vector<int> levelOf_;
  std::vector<int> indexOf_;
  /// For each level, the values of its local states.
  std::deque<SequenceTable> locals_;
  SequenceTable answers_;
  SequenceTable sets_;
  SequenceTable ruleKeys_;
  std::deque<Rule> rules_;
  std::vector<int> tops_;
  SequenceTable residueKeys_;
  std::deque<Residue> residues_;
  ResultCache knownResidues_;
  std::vector<Move> moves_;
  ResultCache knownMoves_;
  std::vector<Arrival> arrivals_;
  ResultCache knownArrivals_;
  SequenceTable plans_;
  ResultCache knownPlans_;
  ExprWalk<int> firstLevels_;
  ExprWalk<bool> seen_;
  Rewriter rewriter_;
};

}  // namespace probate::symbolic
