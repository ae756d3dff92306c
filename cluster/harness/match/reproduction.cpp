// A counterexample cannot be played step by step, since the gate sees no cached read and cannot put off the start of a
// reconcile. So its actors' writes become the schedule's actions, and the rest is found by a best-first search: each
// run is compared with the counterexample's writes, and is perturbed where it first departs from them, preferably by a
// fault that the counterexample has. Start at `reproduce`.

#include "cluster/harness/match/reproduction.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "base/text.h"
#include "cluster/harness/model/acts.h"
#include "counterexamples/replay/trace_matching.h"
#include "model/lowering/lower.h"
#include "model/lowering/variants.h"

namespace probate::harness {
namespace {

struct Target {
  struct WantedWrite {
    std::string effect;
    bool isActors = false;
  };

  Schedule schedule{{{{ActionKind::Create}}}};
  std::vector<WantedWrite> writes;
  /// For each of its faults, the stable names of the objects that it strikes.
  std::map<Fault, std::set<std::string>> faults;
};

void noteFaults(const Binding& binding, const LoweredModel& lowered, const probate::Step& step, Interpreter& state,
                Target& target) {
  const std::optional<Fault> fault = faultOf(step.verb, step.loss);
  if (fault) target.faults[*fault];
  const bool isOfKind = step.target == 0 && step.kind != anyKind;
  for (const Name name : isOfKind ? lowered.catalog().names(step.kind) : std::vector{step.target}) {
    if (!binding.objects().contains(name)) continue;
    if (fault) target.faults[*fault].insert(stableName(binding[name].key));
    if (target.faults.contains(Fault::Lag) && usesCache(step.verb) &&
        state.holds(lowered.caches->eventsBehind(step.process, name)))
      target.faults[Fault::Lag].insert(stableName(binding[name].key));
  }
}

Target targetOf(const Trials& trials, const Result& result) {
  const Binding& binding = trials.binding();
  const Trace& trace = result.counterexample->trace;
  std::vector<Setting> settings = trace.overrides;
  for (const auto& [name, value] : trace.options) settings.push_back({name, spell(value)});
  Target target;
  withEnoughRoom(trials.model(), [&](Capacity capacity) {
    target = {};
    if (std::count(result.needs.begin(), result.needs.end(), Fault::Lag) > 0) target.faults[Fault::Lag];
    const std::unique_ptr<LoweredModel> lowered =
        lower(trials.model(), expandVariants(trials.model(), settings).front(), capacity);
    Interpreter before(lowered->transitions.system);
    Interpreter after(lowered->transitions.system);
    const Records old = [&](Name name) { return evaluate(lowered->live(name), before); };
    const Records now = [&](Name name) { return evaluate(lowered->live(name), after); };
    for (const TraceStep& each : trace.steps) {
      before.moveTo(after.state());
      const std::optional<int> command = commandFor(*lowered, each, before.enabledCommands(), before);
      if (!command) throw InternalError("a counterexample is no run of its model");
      after.moveTo(before.successor(*command));
      const probate::Step& step = lowered->transitions.steps[*command];
      noteFaults(binding, *lowered, step, before, target);
      if (!binding.objects().contains(step.target)) continue;
      const ContentChange change{contentOf(binding, step.target, old), contentOf(binding, step.target, now)};
      if (change.before == change.after) continue;
      const bool isActors = step.agent >= 0 && !lowered->agents[step.agent].queue;
      target.writes.push_back({effectText(binding, step.target, change), isActors});
      if (isActors) target.schedule.phases.push_back({{ActionKind::Act, actName(binding, step, old, now)}});
    }
  });
  return target;
}

/// How many of the target's writes the run begins with.
std::size_t progressOf(const Outcome& outcome, const Target& target) {
  const std::vector<MatchedWrite>& made = outcome.match.writes;
  std::size_t count = 0;
  while (count < std::min(made.size(), target.writes.size()) && made[count].effect == target.writes[count].effect)
    ++count;
  return count;
}

/// The lower, the likelier it is to bring the run nearer to the target.
int costOf(const Opportunity& opportunity, const Outcome& outcome, const Target& target) {
  constexpr int unlikely = 8;
  const Perturbation& perturbation = opportunity.perturbation;
  const std::vector<MatchedWrite>& made = outcome.match.writes;
  const auto progress = static_cast<int>(progressOf(outcome, target));
  const auto earlier = static_cast<int>(std::count_if(
      made.begin(), made.end(), [&](const MatchedWrite& each) { return each.step < opportunity.position; }));
  // A request's opportunities are noted once it has been served, so the write that departs is among the earlier ones.
  const bool isAtRequest = perturbation.step.find(" sees ") == std::string::npos &&
                           !perturbation.step.starts_with("reply to ") && earlier > 0 &&
                           made[earlier - 1].step + 1 == opportunity.position;
  const int distance = progress - earlier + (isAtRequest ? 1 : 0);
  if (distance < 0) return 2 * unlikely - distance;
  const auto rest = target.writes.begin() + progress;
  const bool actorIsNext = rest != target.writes.end() && rest->isActors;
  const bool actorFollows = std::any_of(rest - std::min(distance, progress), target.writes.end(),
                                        [](const Target::WantedWrite& each) { return each.isActors; });
  const int hold = perturbation.until == Until::Rest && actorFollows ? 1 : 0;
  if (const std::optional<Fault> fault = perturbation.fault()) {
    if (!target.faults.contains(*fault)) return unlikely + 2 * distance;
    const std::set<std::string>& struck = target.faults.at(*fault);
    const auto isNamed = [&](const std::string& name) {
      return perturbation.step.find(name + " #") != std::string::npos;
    };
    return (struck.empty() || std::any_of(struck.begin(), struck.end(), isNamed) ? 0 : unlikely / 2) +
           2 * outcome.schedule.uses(*fault) + distance / 2 + hold;
  }
  return 1 + 2 * distance + hold + (perturbation.kind == PerturbationKind::Hurry && !actorIsNext ? unlikely / 2 : 0);
}

}  // namespace

Confirmation confirmationBy(const Schedule& schedule) {
  std::vector<std::string> parts;
  if (schedule.isControlPlaneFirst) parts.emplace_back("Kubernetes goes first");
  for (const auto& [action, perturbations] : schedule.phases) {
    if (action.kind == ActionKind::Act) parts.push_back(action.target);
    for (const Perturbation& each : perturbations)
      parts.push_back(fmt::format("{} at \"{}\"", rowOf(perturbationTable, each.kind).name, each.step));
  }
  return {true, parts.empty() ? "The binary violates it too, in a plain run."
                              : fmt::format("The binary violates it too, with this schedule: {}.", join(parts, "; "))};
}

Confirmation reproduce(Trials& trials, const Result& result, std::size_t mostRuns) {
  const Target target = targetOf(trials, result);
  std::multimap<std::pair<int, int>, Schedule> open = {{{INT_MIN, 0}, target.schedule}};
  std::set<Schedule> known = {target.schedule};
  std::size_t runs = 0;
  std::size_t furthest = 0;
  for (; runs < mostRuns && !open.empty(); ++runs) {
    if (const std::optional<Schedule> schedule = trials.confirm(result.property)) return confirmationBy(*schedule);
    const Schedule schedule = open.extract(open.begin()).mapped();
    const Outcome outcome = std::move(trials.run({schedule}, false).front());
    const std::size_t progress = progressOf(outcome, target);
    furthest = std::max(furthest, progress);
    const int base = 3 * static_cast<int>(schedule.perturbations()) - 2 * static_cast<int>(progress);
    const auto offer = [&](const Schedule& child, int cost, int rank) {
      if (child.fits(trials.budgets()) && known.insert(child).second) open.emplace(std::pair(base + cost, rank), child);
    };
    if (outcome.hadChoice) offer({schedule.phases, true}, 1, 0);
    // The run may have ended early, or have passed over an action.
    const auto isAsPlanned = [&](const Opportunity& each) {
      return each.phase < schedule.phases.size() &&
             schedule.phases[each.phase].action == outcome.schedule.phases[each.phase].action;
    };
    for (const Opportunity& each : outcome.opportunities) {
      if (isAsPlanned(each)) offer(withPerturbation(schedule, each), costOf(each, outcome, target), each.rank);
    }
  }
  if (const std::optional<Schedule> schedule = trials.confirm(result.property)) return confirmationBy(*schedule);
  std::string text = fmt::format(
      "The binary did not violate it in {} that followed the counterexample. The nearest began with {} of its {}.",
      counted(runs, "run"), furthest, counted(target.writes.size(), "write"));
  for (const auto& entry : target.faults) {
    if (trials.budgets()[entry.first] == 0)
      text += fmt::format(" A test cannot bring about {}.", infoOf(entry.first).cause);
  }
  return {false, text};
}

}  // namespace probate::harness
