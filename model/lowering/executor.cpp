// Symbolic execution of one step. A path is a condition, and the variables' values as expressions over the state before
// the step. The path with the lowest instruction goes first, so the two arms of a branch meet again and are merged.
// `maybe` and `oneOf` are not symbolic: the code is run again for each combination of choices. Start at `execute`, and
// then read `Execution::follow`.

#include "model/lowering/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "base/input_limits.h"
#include "model/kubernetes/vocabulary.h"

namespace probate {
namespace {

/// The choices to make, and how many alternatives each had. Running it past its end takes first alternatives.
struct ChoiceScript {
  std::vector<int> choices;
  std::vector<const Choice*> met;

  bool advance() {
    while (!choices.empty() && choices.back() + 1 == met[choices.size() - 1]->count) choices.pop_back();
    if (choices.empty()) return false;
    ++choices.back();
    return true;
  }
};

/// One pass over the code for one script. Paths that meet again are merged, so branches do not multiply.
class Execution {
 public:
  Execution(const Program& program, const PendingUpdate& before, Rewriter& rewriter, ChoiceScript& script)
      : program_(program), before_(before), rewriter_(rewriter), script_(script) {
    script.met.clear();
  }

  void run(int start, std::vector<Exit>& exits, SharedCalls* shared) {
    open_[start] = {1};
    while (!open_.empty()) {
      auto first = open_.extract(open_.begin());
      follow(first.key(), std::move(first.mapped()));
    }
    if (shared != nullptr) share(*shared);
    for (const auto& [stop, path] : stopped_) {
      Exit exit{path.when && chosen_, stop, before_, script_.choices};
      for (const auto& entry : path.values) exit.pending.set(entry.second.variable, entry.second.value);
      for (const std::size_t fact : path.facts) exit.pending.note(facts_[fact]);
      if (!exit.when.isFalse()) exits.push_back(std::move(exit));
    }
  }

 private:
  struct Stored {
    Expr variable;
    Expr value;

    bool operator==(const Stored&) const = default;
  };
  struct SymbolicPath {
    Expr when;
    std::map<int, Stored> values;
    std::vector<std::size_t> facts;
  };

  struct LoopRound {
    int count = 0;
    SymbolicPath path;
    std::size_t choicesMet = 0;
  };

  /// Rounds that make no call belong to one step for as long as they could be counting towards an end.
  bool goesRound(int index, const SymbolicPath& path) {
    constexpr int mostRounds = 257;
    LoopRound& last = rounds_[index];
    const bool spins = last.count > 0 && (last.choicesMet < script_.met.size() ||
                                          (last.path.when == path.when && last.path.values == path.values));
    last = {last.count + 1, path, script_.met.size()};
    return !spins && last.count <= mostRounds;
  }

  /// Goes on until the path stops, or another could join it.
  void follow(int index, SymbolicPath path) {
    for (; !path.when.isFalse(); ++index) {
      if (open_.contains(index)) return merge(open_, index, std::move(path));
      if (index == std::ssize(program_.code) || std::holds_alternative<Call>(program_.code[index])) {
        return merge(stopped_, index, std::move(path));
      }
      if (const auto* repeat = std::get_if<Repeat>(&program_.code[index])) {
        if (goesRound(index, path)) return merge(open_, program_.labels[repeat->target], std::move(path));
        return merge(stopped_, index, std::move(path));
      }
      rewriter_.forget();
      perform(program_.code[index], path);
    }
  }

  void perform(const Instruction& instruction, SymbolicPath& path) {
    if (const auto* assignments = std::get_if<AssignAll>(&instruction)) {
      std::vector<Stored> results;
      for (const auto& [variable, value] : *assignments) results.push_back({variable, evaluate(value, path)});
      for (const Stored& result : results) path.values.insert_or_assign(result.variable.variable(), result);
    } else if (const auto* fresh = std::get_if<AssignFresh>(&instruction)) {
      perform(Fact{Fact::Kind::OutOfValues, fresh->isShort, codeOf(Capacity::Shortage::Uids)}, path);
      perform(AssignAll{{fresh->variable, fresh->value}}, path);
    } else if (const auto* jump = std::get_if<Jump>(&instruction)) {
      const Expr taken = evaluate(jump->when, path);
      if (!taken.isFalse()) merge(open_, program_.labels[jump->target], {path.when && taken, path.values, path.facts});
      path.when = path.when && !taken;
    } else if (const auto* require = std::get_if<Require>(&instruction)) {
      path.when = path.when && evaluate(require->condition, path);
    } else if (const auto* choice = std::get_if<Choice>(&instruction)) {
      pick(*choice, path);
    } else {
      Fact fact = std::get<Fact>(instruction);
      fact.when = path.when && evaluate(fact.when, path);
      fact.value = evaluate(fact.value, path);
      path.facts.push_back(facts_.size());
      facts_.push_back(std::move(fact));
    }
  }

  void pick(const Choice& choice, SymbolicPath& path) {
    if (script_.met.size() == script_.choices.size()) script_.choices.push_back(0);
    const int alternative = script_.choices[script_.met.size()];
    script_.met.push_back(&choice);
    // In states where the choice is never met, only the script with its first alternative counts.
    if (alternative > 0) chosen_ = chosen_ && path.when;
    if (!choice.variable.isConstant())
      path.values.insert_or_assign(choice.variable.variable(), Stored{choice.variable, alternative});
  }

  [[nodiscard]] Expr read(Expr variable, const SymbolicPath& path) const {
    const auto found = path.values.find(variable.variable());
    return found == path.values.end() ? before_.read(variable) : found->second.value;
  }

  Expr evaluate(Expr expr, const SymbolicPath& path) {
    return rewriter_.rewrite(expr, [&](const Node& node) -> std::optional<Expr> {
      if (node.op == Op::Old) return node.operands[0];
      if (node.op == Op::Variable) return read(Expr(node), path);
      return std::nullopt;
    });
  }

  void merge(std::map<int, SymbolicPath>& paths, int index, SymbolicPath path) const {
    if (path.when.isFalse()) return;
    const auto existing = paths.find(index);
    if (existing == paths.end()) {
      paths.emplace(index, std::move(path));
      return;
    }
    SymbolicPath& other = existing->second;
    for (const auto& [key, stored] : path.values)
      other.values.try_emplace(key, Stored{stored.variable, before_.read(stored.variable)});
    for (auto& [key, stored] : other.values)
      stored.value = choose(other.when, stored.value, read(stored.variable, path));
    other.when = other.when || path.when;
    std::vector<std::size_t> facts;
    std::set_union(other.facts.begin(), other.facts.end(), path.facts.begin(), path.facts.end(),
                   std::back_inserter(facts));
    other.facts = std::move(facts);
  }

  /// Makes one path of those that have stopped at shared calls.
  void share(SharedCalls& shared) {
    std::vector<int> calls;
    for (const auto& [stop, path] : stopped_) {
      const Call* call = stop < std::ssize(program_.code) ? std::get_if<Call>(&program_.code[stop]) : nullptr;
      if (call != nullptr && call->verb != Verb::Await) calls.push_back(stop);
    }
    if (std::ssize(calls) <= mostCallsApart)
      std::erase_if(calls, [&](int stop) { return !shared.numbers.contains(stop); });
    std::vector<SymbolicPath> paths;
    for (const int stop : calls) {
      const auto [entry, added] = shared.numbers.try_emplace(stop, static_cast<int>(shared.calls.size()) + 1);
      if (added) shared.calls.push_back(stop);
      paths.push_back(std::move(stopped_.extract(stop).mapped()));
      paths.back().values[program_.nextCall.variable()] = {program_.nextCall, entry->second};
    }
    if (!paths.empty()) stopped_[SharedCalls::stop] = joined(paths);
  }

  /// Unlike merging them one by one, this adds a choice only where a variable's value differs between neighbours.
  [[nodiscard]] SymbolicPath joined(const std::vector<SymbolicPath>& paths) const {
    SymbolicPath all;
    std::vector<Expr> isUpTo;
    std::set<std::size_t> facts;
    for (const SymbolicPath& path : paths) {
      all.when = isUpTo.emplace_back(all.when || path.when);
      all.values.insert(path.values.begin(), path.values.end());
      facts.insert(path.facts.begin(), path.facts.end());
    }
    all.facts.assign(facts.begin(), facts.end());
    for (auto& [key, stored] : all.values) {
      Expr later = stored.value = read(stored.variable, paths.back());
      for (std::size_t i = paths.size() - 1; i-- > 0;) {
        const Expr own = read(stored.variable, paths[i]);
        if (std::exchange(later, own) != own) stored.value = choose(isUpTo[i], own, stored.value);
      }
    }
    return all;
  }

  const Program& program_;
  const PendingUpdate& before_;
  Rewriter& rewriter_;
  ChoiceScript& script_;
  /// By the index of the next instruction.
  std::map<int, SymbolicPath> open_;
  std::map<int, SymbolicPath> stopped_;
  /// By the index of a Repeat.
  std::map<int, LoopRound> rounds_;
  std::vector<Fact> facts_;
  Expr chosen_ = 1;
};

}  // namespace

std::vector<Exit> execute(const Program& program, int start, const PendingUpdate& before, const Sources& source,
                          Rewriter& rewriter, SharedCalls* shared) {
  std::vector<Exit> exits;
  ChoiceScript script;
  do {
    Execution(program, before, rewriter, script).run(start, exits, shared);
    double combinations = 1;
    for (const Choice* choice : script.met) {
      combinations *= choice->count;
      if (combinations <= limits::choicesPerStep) continue;
      source.fail(choice->where,
                  fmt::format("one step has more than the limit of {} combinations of choices", limits::choicesPerStep),
                  "put a call or an await between some of them");
    }
    if (exits.size() > limits::unfoldedSyntax) throw SystemTooLarge();
  } while (script.advance());
  return exits;
}

}  // namespace probate
