#include "check/exhaustive/lift.h"

#include <algorithm>
#include <set>

#include "model/system/stepper.h"

namespace probate {

std::optional<Path> lift(const Abstraction& abstraction, const Path& run, const System& system, const Goal& goal,
                         Limits& limits) {
  std::vector<int> origins;
  for (const int command : run.commands) {
    const int origin = abstraction.system.commands[command].origin;
    if (!abstraction.implied.contains(origin)) origins.push_back(origin);
  }
  struct LiftNode {
    std::vector<StateWord> state;
    /// How many of `origins` it has taken.
    std::size_t taken = 0;
    std::size_t parent = 0;
    int command = 0;
    bool raised = false;
  };
  Stepper stepper(system);
  const auto meetsGoal = [&](const LiftNode& visit) {
    if (goal.kind == Goal::Kind::Transition) return visit.raised;
    const bool atRest = std::all_of(stepper.enabled().begin(), stepper.enabled().end(),
                                    [&](int command) { return system.commands[command].isFault(); });
    return goal.condition != Goal::none && stepper.holds(goal.condition) && (atRest || goal.kind == Goal::Kind::Reach);
  };

  // Depth first, with the run's own next step before any implied one.
  constexpr std::size_t mostVisits = 20'000;
  std::vector<LiftNode> visits = {{{stepper.state().begin(), stepper.state().end()}}};
  std::set<std::pair<std::size_t, std::vector<StateWord>>> seen;
  constexpr std::size_t visitsBetweenPolls = 256;
  std::size_t expanded = 0;
  for (std::vector<std::size_t> open = {0}; !open.empty() && visits.size() < mostVisits;) {
    if (++expanded % visitsBetweenPolls == 0) limits.pollWithGrace();
    const std::size_t at = open.back();
    open.pop_back();
    stepper.moveTo(visits[at].state);
    if (meetsGoal(visits[at])) {
      Path lifted;
      for (std::size_t step = at; step != 0; step = visits[step].parent)
        lifted.commands.push_back(visits[step].command);
      std::reverse(lifted.commands.begin(), lifted.commands.end());
      return lifted;
    }
    const std::size_t taken = visits[at].taken;
    for (const bool own : {false, true}) {
      for (const int command : stepper.enabled()) {
        const int origin = system.commands[command].origin;
        if (own ? taken == origins.size() || origin != origins[taken] : !abstraction.implied.contains(origin)) continue;
        const PackedState next = stepper.successor(command);
        LiftNode visit{{next.begin(), next.end()},
                       taken + (own ? 1 : 0),
                       at,
                       command,
                       std::count(stepper.signals().begin(), stepper.signals().end(), goal.signal) > 0};
        if (!seen.emplace(visit.taken, visit.state).second && !visit.raised) continue;
        open.push_back(visits.size());
        visits.push_back(std::move(visit));
      }
    }
  }
  return std::nullopt;
}

}  // namespace probate
