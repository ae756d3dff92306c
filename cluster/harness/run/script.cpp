#include "cluster/harness/run/script.h"

#include <fmt/core.h>

namespace probate::harness {
namespace {

struct Offer {
  Moment moment;
  PerturbationKind kind;
  Until until;
  int rank;
};

constexpr auto offerTable = [] {
  using enum Moment;
  using enum PerturbationKind;
  using enum Until;
  return std::to_array<Offer>({
      {Event, Lag, NextAction, 0},
      {Write, Delay, NextAction, 0},
      {Write, Hurry, Now, 0},
      {Event, Lag, Rest, 1},
      {Write, LoseRequest, Now, 1},
      {Write, LoseReply, Now, 1},
      {Reply, Restart, Now, 1},
      {Idle, Restart, NextAction, 1},
      {Event, Relist, NextAction, 1},
      {Write, LateWrite, NextAction, 1},
      {CollectorsEvent, CollectorLag, NextAction, 1},
      {Write, Delay, Rest, 2},
      {Reply, Hurry, Now, 2},
      {Reply, Restart, NextAction, 2},
      {Read, LoseRequest, Now, 0},
      {Read, Hurry, Now, 1},
      {Idle, Restart, Now, 2},
      {Event, Relist, Rest, 2},
      {Write, LateWrite, Rest, 2},
      {CollectorsEvent, CollectorLag, Rest, 2},
      {ControlPlanesWrite, Hurry, Now, 2},
      {ControlPlanesWrite, Delay, NextAction, 3},
      {ControlPlanesWrite, Delay, Rest, 3},
      {Reply, Delay, NextAction, 3},
      {Reply, Delay, Rest, 3},
      {Reply, Restart, Rest, 3},
      {Write, Restart, Now, 3},
      {Write, Restart, NextAction, 3},
  });
}();

}  // namespace

std::optional<Action> Script::plannedAction() const {
  return next_ < job_.schedule.phases.size() ? std::optional(job_.schedule.phases[next_].action) : std::nullopt;
}

std::optional<Action> Script::nextAction(const std::function<bool(const Action&)>& isPossible,
                                         const std::vector<std::string>& acts) const {
  // A webhook may refuse one delete until another has been done, or for ever.
  constexpr std::size_t mostClosingActions = 4;
  for (std::size_t index = next_; index < job_.schedule.phases.size(); ++index) {
    if (isPossible(job_.schedule.phases[index].action)) return job_.schedule.phases[index].action;
  }
  if (job_.model) {
    // An actor may have a loop with no end.
    constexpr std::size_t mostPhases = 16;
    const bool goesOn = job_.model->improvises && !acts.empty() && outcome_.schedule.phases.size() < mostPhases;
    return goesOn ? std::optional(Action{ActionKind::Act, acts.front()}) : std::nullopt;
  }
  for (const ActionKind kind : {ActionKind::Delete, ActionKind::RemoveFinalizer}) {
    if (closingActions_ < mostClosingActions && isPossible({kind})) return Action{kind};
  }
  return std::nullopt;
}

void Script::begin(const Action& action) {
  const std::vector<Phase>& phases = job_.schedule.phases;
  while (next_ < phases.size() && phases[next_].action != action) ++next_;
  current_ = next_ < phases.size() ? &phases[next_++] : nullptr;
  closingActions_ += current_ == nullptr ? 1 : 0;
  outcome_.schedule.phases.push_back({action});
  occurrences_.clear();
}

StepName Script::name(const std::string& step) {
  return {outcome_.schedule.phases.size() - 1, fmt::format("{} #{}", step, ++occurrences_[step])};
}

std::optional<Perturbation> Script::perturbationAt(const StepName& step) const {
  if (current_ == nullptr) return std::nullopt;
  for (const Perturbation& each : current_->perturbations) {
    if (each.step == step.name) return each;
  }
  return std::nullopt;
}

void Script::noteOpportunities(const StepName& step, Moment moment, int weight, bool userCanAct) {
  // In a loop the later rounds have nothing new.
  const int round = occurrences_[step.name.substr(0, step.name.rfind(" #"))];
  constexpr int lastRound = 6;
  if (outcome_.schedule.phases.empty() || round > lastRound) return;
  for (const Offer& offer : offerTable) {
    const Perturbation perturbation{offer.kind, step.name, offer.until};
    const bool isUseless =
        offer.kind == PerturbationKind::Hurry
            ? !userCanAct
            : offer.until == Until::NextAction && !plannedAction() && !(job_.model && job_.model->improvises);
    if (offer.moment != moment || isUseless || (perturbation.fault() && job_.budgets[*perturbation.fault()] == 0))
      continue;
    outcome_.opportunities.push_back(
        {step.phase, perturbation, offer.rank + weight + (round > 2 ? 1 : 0), outcome_.history.steps.size()});
  }
}

}  // namespace probate::harness
