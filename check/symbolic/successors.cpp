// Successors of sets of states. `image` applies one rule, level by level. `saturate` finds all reachable states: on
// each level it first lets the steps that leave this level alone run to a fixed point below it, and only then takes
// those that change it. So independent objects each go through all their states at once, and their interleavings are
// never built. Whether a step leaves a level alone is decided for each local state, and not from the command's text.

#include "check/symbolic/successors.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace probate::symbolic {

Successors::Successors(Diagrams& diagrams, Rules& rules, MemoryAccount& memory)
    : diagrams_(diagrams),
      rules_(rules),
      splits_(memory),
      images_(memory),
      afters_(memory),
      closures_(memory),
      passes_(memory),
      scratch_(rules.levels()) {}

template <typename Visit>
void Successors::forEachPart(int level, Diagram states, RuleId rule, Visit&& visit) {
  if (rule == noRule) return;
  const std::uint32_t result = image(level, states, rule);
  if (rules_.hasQuestions(rule)) {
    const Words parts = splits_[result];
    for (std::size_t i = 0; i < parts.size(); i += 2) visit(parts[i], parts[i + 1]);
  } else if (result != noStates) {
    visit(noAnswers, result);
  }
}

std::uint32_t Successors::image(int level, Diagram states, RuleId rule) {
  if (rule == trivialRule) return states;
  if (const std::uint32_t known = images_.find({states, rule}); known != ResultCache::unknown) return known;
  const Branches branches = diagrams_[states];
  diagrams_.spend(2 * branches.size());
  Scratch& own = scratch_[level];
  own.answered.clear();
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const Branch branch = branches[i];
    if (rules_.topOf(rule) > level) {
      forEachPart(level + 1, branch.rest, rule, [&](Answers answers, Diagram rest) {
        own.answered.push_back({answers, {branch.local, rest}});
      });
      continue;
    }
    const std::uint32_t move = rules_.moveOf(rule, branch.local);
    forEachPart(level + 1, branch.rest, rules_.move(move).below, [&](Answers answers, Diagram rest) {
      const Rules::Arrival arrival = rules_.arrivalOf(move, answers);
      own.answered.push_back({arrival.answers, {arrival.local, rest}});
    });
  }
  if (rules_.hasQuestions(rule)) std::sort(own.answered.begin(), own.answered.end());
  own.words.clear();
  for (auto each = own.answered.begin(); each != own.answered.end();) {
    own.words.push_back(each->first);
    own.branches.clear();
    for (; each != own.answered.end() && each->first == own.words.back(); ++each) own.branches.push_back(each->second);
    own.words.push_back(diagrams_.from(own.branches));
  }
  if (rules_.hasQuestions(rule)) return images_.add({states, rule}, splits_.intern(own.words));
  return images_.add({states, rule}, own.words.empty() ? noStates : own.words[1]);
}

/// Visits what the moves lead to on other local states.
template <typename Visit>
void Successors::forEachDeparture(int level, Branch branch, Words moves, Visit&& visit) {
  diagrams_.spend(1 + moves.size());
  for (const std::uint32_t move : moves) {
    forEachPart(level + 1, branch.rest, rules_.move(move).below, [&](Answers answers, Diagram rest) {
      const LocalState local = rules_.arrivalOf(move, answers).local;
      if (local != branch.local) visit(Branch{local, rest});
    });
  }
}

Diagram Successors::after(int level, Diagram states, RuleSet set) {
  if (states == noStates || set == noRules) return noStates;
  if (const Words members = rules_.membersOf(set); members.size() == 1) return image(level, states, members[0]);
  if (const Diagram known = afters_.find({states, set}); known != ResultCache::unknown) return known;
  const Branches branches = diagrams_[states];
  std::vector<Branch>& found = scratch_[level].ofSet;
  found.clear();
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const Rules::Plan plan = rules_.planOf(level, set, branches[i].local);
    found.push_back({branches[i].local, after(level + 1, branches[i].rest, plan.staying)});
    forEachDeparture(level, branches[i], plan.leavingMoves, [&](Branch next) { found.push_back(next); });
  }
  return afters_.add({states, set}, diagrams_.from(found));
}

Diagram Successors::saturate(int level, Diagram states, RuleSet set, Bound within) {
  if (states == noStates || states == within.states || set == noRules || rules_.membersOf(set).back() == trivialRule)
    return states;
  // A bound that no step leaves only saves work, so results are shared between all such bounds.
  const Diagram fence = within.isClosed ? anywhere : within.states;
  if (const Diagram known = closures_.find({states, set, fence}); known != ResultCache::unknown) return known;
  const auto boundOf = [&](LocalState local) {
    return Bound{within.states == anywhere ? anywhere : diagrams_[within.states].restOf(local), within.isClosed};
  };
  std::map<LocalState, Diagram> rests;
  std::set<LocalState> open;
  const Branches branches = diagrams_[states];
  for (std::size_t i = 0; i < branches.size(); ++i) {
    rests.emplace_hint(rests.end(), branches[i].local, branches[i].rest);
    open.insert(open.end(), branches[i].local);
  }
  // Local states are numbered as they are found, so going round them in order follows the code of a thread.
  for (LocalState local = 0; !open.empty();) {
    auto next = open.lower_bound(local);
    if (next == open.end()) next = open.begin();
    local = *next;
    open.erase(next);
    const Rules::Plan plan = rules_.planOf(level, set, local);
    Diagram& rest = rests[local];
    rest = saturate(level + 1, rest, plan.staying, boundOf(local));
    forEachDeparture(level, {local, rest}, plan.leavingMoves, [&](Branch arrived) {
      const Diagram bound = boundOf(arrived.local).states;
      Diagram& known = rests[arrived.local];
      if (known == bound) return;
      if (!within.isClosed) arrived.rest = diagrams_.both(arrived.rest, bound);
      const Diagram wider = diagrams_.either(known, arrived.rest);
      if (std::exchange(known, wider) != wider) open.insert(arrived.local);
    });
  }
  std::vector<Branch> all;
  all.reserve(rests.size());
  for (const auto& [local, rest] : rests) all.push_back({local, rest});
  const Diagram closure = diagrams_.from(all);
  if (closure != states) closures_.add({closure, set, fence}, closure);
  return closures_.add({states, set, fence}, closure);
}

bool Successors::anyPasses(int level, Diagram states, RuleSet set) {
  if (states == noStates || set == noRules) return false;
  if (rules_.membersOf(set).front() == trivialRule) return true;
  if (const std::uint32_t known = passes_.find({states, set}); known != ResultCache::unknown) return known != 0;
  const Branches branches = diagrams_[states];
  diagrams_.spend(branches.size());
  bool passes = false;
  for (std::size_t i = 0; i < branches.size() && !passes; ++i)
    passes = anyPasses(level + 1, branches[i].rest, rules_.planOf(level, set, branches[i].local).staying);
  return passes_.add({states, set}, passes ? 1 : 0) != 0;
}

}  // namespace probate::symbolic
