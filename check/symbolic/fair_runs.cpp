// Fair cycles on sets of states, in the manner of Emerson and Lei but with successors only. For each thing that a run
// has to do again and again, the candidates are narrowed to those that can come after it. That never removes a state of
// rest, or a cycle that does all of them. Once nothing more is removed, a strongly connected component that no other
// leads to does all of them within itself. So the candidates run out exactly if there is no such run. Start at
// `canMeet`.

#include "check/symbolic/fair_runs.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "model/system/stepper.h"

namespace probate::symbolic {
namespace {

bool raisesVariable(const Command& command, int variable) {
  const Assignment* assigned = command.assignmentTo(variable);
  const auto required = requiredValues(command.guard);
  return assigned != nullptr && std::any_of(required.begin(), required.end(), [&](const std::pair<int, int>& each) {
           return each.first == variable && assigned->value.values().min() > each.second;
         });
}

/// A variable that rises in all the steps that leave their thread where it is, so that those alone make no cycle.
std::optional<int> risingInPlace(const std::vector<const Command*>& commands) {
  std::vector<const Command*> inPlace;
  std::copy_if(commands.begin(), commands.end(), std::back_inserter(inPlace),
               [](const Command* each) { return each->from == each->to; });
  if (inPlace.empty()) return std::nullopt;
  for (const auto& required : requiredValues(inPlace[0]->guard)) {
    const auto raisesIt = [&](const Command* each) { return raisesVariable(*each, required.first); };
    if (std::all_of(inPlace.begin(), inPlace.end(), raisesIt)) return required.first;
  }
  return std::nullopt;
}

/// Positions of which every cycle of these steps has one.
std::set<int> cutPoints(const std::vector<const Command*>& commands) {
  std::map<int, std::set<int>> next;
  for (const Command* command : commands) next[command->from].insert(command->to);
  std::set<int> cuts;
  std::map<int, bool> isOnPath;
  for (const auto& root : next) {
    if (!isOnPath.try_emplace(root.first, true).second) continue;
    for (std::vector<std::pair<int, std::set<int>>> path = {root}; !path.empty();) {
      if (path.back().second.empty()) {
        isOnPath[path.back().first] = false;
        path.pop_back();
        continue;
      }
      const int to = path.back().second.extract(path.back().second.begin()).value();
      const auto [entry, isNew] = isOnPath.try_emplace(to, true);
      if (isNew) {
        path.emplace_back(to, next.contains(to) ? next.at(to) : std::set<int>());
      } else if (entry->second) {
        cuts.insert(to);
      }
    }
  }
  return cuts;
}

}  // namespace

/// Each step that is no fault, where `when(command)` is true; and staying in a state in which `orState` is.
template <typename When>
RuleSet FairRuns::fairSteps(When&& when, Expr orState) {
  return rules_.setOfCommands(
      [&](const Command& each) { return each.isFault() ? noRule : rules_.stepOf(each, when(each)); },
      rules_.ruleOf(orState));
}

FairRuns::FairRuns(const System& system, Diagrams& diagrams, Rules& rules, Successors& successors, Diagram reachable)
    : system_(system),
      diagrams_(diagrams),
      rules_(rules),
      successors_(successors),
      steps_(fairSteps([](const Command&) { return 1; })) {
  addFairness();
  fair_ = narrowed({withoutFaultBudgets(reachable), true}, fairness_);
}

/// Tasks of upper levels come first. They tend to drive the others, and narrowing by them costs least.
void FairRuns::addFairness() {
  std::vector<std::vector<const Command*>> byTask(system_.tasks.size());
  for (const Command& command : system_.commands) {
    if (!command.isFault()) byTask[command.task].push_back(&command);
  }
  std::multimap<int, Recurrence> byLevel;
  Expr isAtRest = 1;
  for (int task = 0; task < std::ssize(system_.tasks); ++task) {
    Expr enabled;
    int level = rules_.levels();
    for (const Command* command : byTask[task]) {
      enabled = enabled || command->guard;
      const auto key = dispatchKey(system_, *command);
      level =
          std::min(level, rules_.topOf(rules_.ruleOf(key ? nonZero(system_.variable(key->first)) : command->guard)));
    }
    isAtRest = isAtRest && !enabled;
    if (byTask[task].empty() || system_.tasks[task].isUnconstrained) continue;
    const auto isTurn = [&](const Command& each) {
      return each.task == task || each.raises(system_.tasks[task].signal);
    };
    const std::optional<RuleSet> rounds = roundsOf(task, byTask[task], enabled);
    if (rounds) byLevel.insert({level, {*rounds}});
    byLevel.insert({rounds ? rules_.levels() : level, {fairSteps(isTurn, !enabled)}});
    if (system_.tasks[task].strong)
      byLevel.insert({rules_.levels() + 1, {fairSteps(isTurn), rules_.setOf({rules_.ruleOf(enabled)})}});
  }
  for (const auto& entry : byLevel) fairness_.push_back(entry.second);
  // Otherwise a state on no cycle would pass for one of rest, if only unconstrained tasks were possible in it.
  fairness_.push_back({fairSteps([](const Command&) { return 1; }, isAtRest)});
}

/// A thread that gets its turns for ever goes round a cycle of its positions, unless something else moves it. That
/// follows from fairness, but it rules out a whole reconcile at once where a turn rules out one step.
std::optional<RuleSet> FairRuns::roundsOf(int task, const std::vector<const Command*>& own, Expr enabled) {
  const int thread = own[0]->thread;
  if (thread == noThread || !system_.threads[thread].is(Op::Variable) ||
      !std::all_of(own.begin(), own.end(), [&](const Command* each) { return each->thread == thread; }) ||
      std::all_of(own.begin(), own.end(), [&](const Command* each) { return each->from == own[0]->from; }))
    return std::nullopt;
  const std::optional<int> rising = risingInPlace(own);
  const auto countsUp = [&](const Command* each) { return rising && each->from == each->to; };
  std::vector<const Command*> others = own;
  std::erase_if(others, countsUp);
  const std::set<int> cuts = cutPoints(others);
  const auto endsRound = [&](const Command& each) -> Expr {
    if (each.task == task) return !countsUp(&each) && cuts.contains(each.to);
    const bool interferes = each.assignmentTo(system_.threads[thread].variable()) != nullptr ||
                            (rising && each.assignmentTo(*rising) != nullptr);
    return interferes || each.raises(system_.tasks[task].signal);
  };
  return fairSteps(endsRound, !enabled);
}

/// What only faults read and write makes no difference to a cycle, so states that differ in nothing else become one.
Diagram FairRuns::withoutFaultBudgets(Diagram states) {
  std::vector<bool> matters(system_.variables.size());
  ExprWalk<bool> seen;
  const auto read = [&](Expr expr) { forEachVariable(expr, seen, [&](int variable) { matters[variable] = true; }); };
  for (const Expr condition : system_.conditions) read(condition);
  for (const Command& command : system_.commands) {
    if (command.isFault()) continue;
    read(command.guard);
    forEachEffect(command, read);
    for (const Assignment& each : command.assignments) matters[each.variable] = true;
  }
  std::vector<Assignment> reset;
  for (int variable = 0; variable < std::ssize(matters); ++variable) {
    if (!matters[variable]) reset.push_back({variable, system_.variables[variable].initial});
  }
  return successors_.after(states, rules_.setOf({rules_.ruleOf(1, std::move(reset))}));
}

FairRuns::Candidates FairRuns::narrowed(Candidates candidates, const Recurrence& needed) {
  Diagram met = successors_.after(candidates.states, needed.rules);
  if (!candidates.isClosed) met = diagrams_.both(met, candidates.states);
  const Diagram later = successors_.reachable(met, steps_, candidates);
  if (!needed.onlyIf) return {later, candidates.isClosed};
  const Diagram excused = diagrams_.without(candidates.states, successors_.after(candidates.states, *needed.onlyIf));
  const Diagram kept = diagrams_.either(later, excused);
  return {kept, candidates.isClosed && (kept == candidates.states || kept == later)};
}

/// It narrows as far as the first few allow before it takes in more of them.
FairRuns::Candidates FairRuns::narrowed(Candidates candidates, const std::vector<Recurrence>& needed) {
  for (std::size_t count = 0; count < needed.size();) {
    std::size_t unchanged = count;
    count = std::min(std::max<std::size_t>(2, 2 * count), needed.size());
    for (std::size_t next = unchanged; unchanged < count && candidates.states != noStates; ++next) {
      const Candidates fewer = narrowed(candidates, needed[next % count]);
      unchanged = std::exchange(candidates, fewer).states == fewer.states ? unchanged + 1 : 0;
    }
  }
  return candidates;
}

bool FairRuns::canMeet(RuleSet goal) {
  std::vector<Recurrence> needed = {{goal}};
  needed.insert(needed.end(), fairness_.begin(), fairness_.end());
  return narrowed(fair_, needed).states != noStates;
}

}  // namespace probate::symbolic
