// Partial evaluation of commands along a decision diagram. On each level, a rule's variables of that level are replaced
// by their values, which leaves a rule for the levels below. Equal rules have one number, so paths that leave the same
// rule share their work. An assignment may depend on lower levels: its value is then asked of the rule below, and the
// answer comes back up with each part of the result. Start at `moveOf`, and then read `evaluate`.

#include "check/symbolic/rules.h"

#include <algorithm>
#include <utility>

#include "base/diagnostic.h"

namespace probate::symbolic {
namespace {

/// In the units of Diagrams::spend.
constexpr std::size_t workOfARule = 20;

void addKey(std::vector<std::uint32_t>& key, Expr expr) {
  key.push_back(expr.isConstant() ? 0 : 1);
  key.push_back(expr.isConstant() ? expr.constant() : expr.node()->id);
}

}  // namespace

Rules::Rules(const System& system, const Levels& levels, Diagrams& diagrams, MemoryAccount& memory)
    : system_(system),
      levels_(levels),
      diagrams_(diagrams),
      memory_(memory),
      levelOf_(system.variables.size(), -1),
      indexOf_(system.variables.size()),
      answers_(memory),
      sets_(memory),
      ruleKeys_(memory),
      residueKeys_(memory),
      knownResidues_(memory),
      knownMoves_(memory),
      knownArrivals_(memory),
      plans_(memory),
      knownPlans_(memory) {
  std::size_t placed = 0;
  for (int level = 0; level < std::ssize(levels); ++level) {
    locals_.emplace_back(memory);
    for (int index = 0; index < std::ssize(levels[level]); ++index, ++placed) {
      levelOf_[levels[level][index]] = level;
      indexOf_[levels[level][index]] = index;
    }
  }
  if (placed != levelOf_.size() || std::count(levelOf_.begin(), levelOf_.end(), -1) > 0)
    throw InternalError("a variable is not on exactly one level");
  answers_.intern({});
  sets_.intern({});
  ruleKeys_.intern({});
  rules_.emplace_back();
  tops_.push_back(this->levels());
  ruleOf(1);
}

Diagram Rules::initialState() {
  Diagram state = endOfState;
  for (int level = levels(); level-- > 0;) {
    std::vector<std::uint32_t> values;
    for (const int variable : levels_[level]) values.push_back(system_.variables[variable].initial);
    Branch only{locals_[level].intern(values), state};
    state = diagrams_.from({&only, 1});
  }
  return state;
}

RuleId Rules::ruleOf(Expr guard, std::vector<Assignment> assignments) {
  std::sort(assignments.begin(), assignments.end(), [&](const Assignment& a, const Assignment& b) {
    return std::pair(levelOf_[a.variable], a.variable) < std::pair(levelOf_[b.variable], b.variable);
  });
  return intern({.guard = guard, .assignments = std::move(assignments)});
}

RuleSet Rules::setOf(std::vector<RuleId> rules) {
  std::erase(rules, noRule);
  std::sort(rules.begin(), rules.end());
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
  return sets_.intern(rules);
}

int Rules::firstLevelOf(Expr expr) {
  const auto known = [&](Expr part) { return part.isConstant() ? levels() : firstLevels_[*part.node()]; };
  firstLevels_.visit(
      expr,
      [&](const Node& node) {
        return node.op == Op::Variable ? std::optional(levelOf_[Expr(node).variable()]) : std::nullopt;
      },
      [&](const Node& node) {
        return std::min({known(node.operands[0]), known(node.operands[1]), known(node.operands[2])});
      });
  return known(expr);
}

RuleId Rules::intern(Rule rule) {
  if (rule.guard.isFalse()) return noRule;
  if (rule.guard.isTrue()) rule.guard = 1;
  std::vector<std::uint32_t> key = {static_cast<std::uint32_t>(rule.questions.size())};
  std::vector<Expr> read = rule.questions;
  read.push_back(rule.guard);
  for (const auto& [variable, value] : rule.assignments) {
    key.push_back(variable);
    read.push_back(value);
  }
  for (const Expr expr : read) addKey(key, expr);
  const RuleId id = ruleKeys_.intern(key);
  if (id < rules_.size()) return id;

  int top = rule.assignments.empty() ? levels() : levelOf_[rule.assignments[0].variable];
  for (const Expr expr : read) top = std::min(top, firstLevelOf(expr));
  const auto leaf = [&](const Node& node) -> std::optional<bool> {
    if (firstLevels_[node] > top) return true;
    if (node.op != Op::Variable) return std::nullopt;
    rule.reads.push_back(Expr(node).variable());
    return true;
  };
  seen_.forget();
  for (const Expr expr : read) seen_.visit(expr, leaf, [](const Node&) { return true; });
  tops_.push_back(top);
  rules_.push_back(std::move(rule));
  memory_.charge(2 * sizeof(Rule) + read.size() * sizeof(Assignment));
  return id;
}

Rules::Residue Rules::evaluate(const Rule& rule, int level, Words values) {
  rewriter_.forget();
  const auto filledIn = [&](Expr expr) {
    if (firstLevelOf(expr) > level) return expr;
    return rewriter_.rewrite(expr, [&](const Node& node) -> std::optional<Expr> {
      if (firstLevels_[node] > level) return Expr(node);
      if (node.op != Op::Variable) return std::nullopt;
      return static_cast<int>(values[indexOf_[Expr(node).variable()]]);
    });
  };
  Residue residue{level};
  Rule below{filledIn(rule.guard)};
  if (below.guard.isFalse()) return residue;
  const auto sourceOf = [&](Expr expr) -> Source {
    const Expr value = filledIn(expr);
    if (value.isConstant()) return {false, value.constant()};
    const auto index = std::find(below.questions.begin(), below.questions.end(), value) - below.questions.begin();
    if (index == std::ssize(below.questions)) below.questions.push_back(value);
    return {true, static_cast<int>(index)};
  };
  for (const Expr question : rule.questions) residue.answers.push_back(sourceOf(question));
  for (const auto& [variable, value] : rule.assignments) {
    if (levelOf_[variable] == level) {
      residue.values.emplace_back(variable, sourceOf(value));
    } else if (const Expr rest = filledIn(value); !rest.is(Op::Variable) || rest.variable() != variable) {
      below.assignments.push_back({variable, rest});
    }
  }
  residue.below = intern(std::move(below));
  return residue;
}

std::uint32_t Rules::residueOf(RuleId rule, LocalState local) {
  const Words values = locals_[tops_[rule]][local];
  std::vector<std::uint32_t> read;
  read.reserve(rules_[rule].reads.size());
  for (const int variable : rules_[rule].reads) read.push_back(values[indexOf_[variable]]);
  const ResultCache::Key key = {rule, residueKeys_.intern(read)};
  if (const std::uint32_t known = knownResidues_.find(key); known != ResultCache::unknown) return known;
  diagrams_.spend(workOfARule + rules_[rule].assignments.size());
  const Residue& residue = residues_.emplace_back(evaluate(rules_[rule], tops_[rule], values));
  memory_.charge(2 * sizeof(Residue) + (residue.answers.size() + residue.values.size()) * 2 * sizeof(Source));
  return knownResidues_.add(key, static_cast<std::uint32_t>(residues_.size() - 1));
}

Rules::Move Rules::newMove(RuleId rule, LocalState local) {
  Move move{local, residueOf(rule, local)};
  const Residue& residue = residues_[move.residue];
  move.below = residue.below;
  if (move.below == noRule) return move;
  const Words values = locals_[residue.level][local];
  const Rule& below = rules_[move.below];
  Expr stays = 1;
  for (const auto& [variable, source] : residue.values) {
    const Expr value = source.isAsked ? below.questions[source.value] : source.value;
    stays = stays && equal(value, static_cast<int>(values[indexOf_[variable]]));
  }
  move.mayLeave = !stays.isTrue();
  if (hasQuestions(rule) || stays.isFalse()) return move;
  move.staying =
      below.questions.empty() ? move.below : intern({.guard = below.guard && stays, .assignments = below.assignments});
  return move;
}

std::uint32_t Rules::moveOf(RuleId rule, LocalState local) {
  if (const std::uint32_t known = knownMoves_.find({rule, local}); known != ResultCache::unknown) return known;
  diagrams_.spend(workOfARule / 4);
  const Move move = newMove(rule, local);
  memory_.charge(2 * sizeof(Move));
  moves_.push_back(move);
  return knownMoves_.add({rule, local}, static_cast<std::uint32_t>(moves_.size() - 1));
}

Rules::Arrival Rules::arrivalOf(std::uint32_t index, Answers answers) {
  if (const std::uint32_t known = knownArrivals_.find({index, answers}); known != ResultCache::unknown)
    return arrivals_[known];
  const Residue& residue = residues_[moves_[index].residue];
  const auto valueOf = [&](Source source) {
    return source.isAsked ? static_cast<int>(answers_[answers][source.value]) : source.value;
  };
  const Words before = locals_[residue.level][moves_[index].from];
  std::vector<std::uint32_t> values(before.begin(), before.end());
  for (const auto& [variable, source] : residue.values) {
    if (!system_.variables[variable].domain.contains(valueOf(source)))
      throw InternalError(system_.variables[variable].name + " left its domain");
    values[indexOf_[variable]] = valueOf(source);
  }
  std::vector<std::uint32_t> own;
  own.reserve(residue.answers.size());
  for (const Source source : residue.answers) own.push_back(valueOf(source));
  memory_.charge(2 * sizeof(Arrival));
  arrivals_.push_back({locals_[residue.level].intern(values), answers_.intern(own)});
  return arrivals_[knownArrivals_.add({index, answers}, static_cast<std::uint32_t>(arrivals_.size() - 1))];
}

Rules::Plan Rules::planOf(int level, RuleSet set, LocalState local) {
  const ResultCache::Key key = {set, local, static_cast<std::uint32_t>(level)};
  std::uint32_t known = knownPlans_.find(key);
  if (known == ResultCache::unknown) {
    diagrams_.spend(sets_[set].size());
    std::vector<RuleId> staying;
    std::vector<std::uint32_t> plan = {noRules};
    for (const RuleId rule : sets_[set]) {
      if (tops_[rule] > level) {
        staying.push_back(rule);
        continue;
      }
      const std::uint32_t index = moveOf(rule, local);
      staying.push_back(moves_[index].staying);
      if (moves_[index].mayLeave) plan.push_back(index);
    }
    plan[0] = setOf(std::move(staying));
    known = knownPlans_.add(key, plans_.intern(plan));
  }
  return {plans_[known][0], plans_[known].subspan(1)};
}

}  // namespace probate::symbolic
