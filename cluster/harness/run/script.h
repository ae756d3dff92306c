#pragma once

#include "cluster/harness/run/job.h"

namespace probate::harness {

/// The sorts of step at which a run can be perturbed.
enum class Moment { Read, Write, Reply, Event, CollectorsEvent, ControlPlanesWrite, Idle };

/// Follows a schedule through a run: names the steps, says which are perturbed, and notes which could have been.
class Script {
 public:
  Script(const Job& job, Outcome& outcome) : job_(job), outcome_(outcome) {}

  /// The first of the remaining actions that `isPossible`. After the schedule's come those that end every run,
  /// or with a model those of its actors' `acts`.
  [[nodiscard]] std::optional<Action> nextAction(const std::function<bool(const Action&)>& isPossible,
                                                 const std::vector<std::string>& acts) const;
  /// The action that is next if it ever becomes possible.
  [[nodiscard]] std::optional<Action> plannedAction() const;
  /// Begins the phase of an action that `nextAction` has given.
  void begin(const Action& action);
  [[nodiscard]] const Action& currentAction() const { return outcome_.schedule.phases.back().action; }

  /// The steps of this phase so far do not count.
  void numberAfresh() { occurrences_.clear(); }
  /// Gives the step its number in this phase.
  StepName name(const std::string& step);
  [[nodiscard]] std::optional<Perturbation> perturbationAt(const StepName& step) const;
  void noteTaken(const Perturbation& perturbation) {
    outcome_.schedule.phases.back().perturbations.push_back(perturbation);
  }

  /// `weight` is that of the step.
  void noteOpportunities(const StepName& step, Moment moment, int weight, bool userCanAct);

 private:
  const Job& job_;
  Outcome& outcome_;
  /// Of the job's phases.
  std::size_t next_ = 0;
  const Phase* current_ = nullptr;
  std::size_t closingActions_ = 0;
  std::map<std::string, int> occurrences_;
};

}  // namespace probate::harness
