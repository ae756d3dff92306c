#pragma once

#include "cluster/harness/model/binding.h"
#include "cluster/harness/search/worker_pool.h"

namespace probate::harness {

/// Makes the runs that one variant of a model follows, and keeps what any of them shows.
class Trials {
 public:
  enum class Patience { Brief, Full };

  /// `properties` are those that have counterexamples. `base` has what all its jobs share. Throws InputError if a test
  /// cannot follow this variant.
  Trials(WorkerPool& pool, const Model& model, Variant variant, std::vector<std::string> properties, Job base);

  [[nodiscard]] WorkerPool& pool() const { return pool_; }
  [[nodiscard]] const Model& model() const { return model_; }
  /// It is replaced when a run needs more room.
  [[nodiscard]] const Binding& binding() const { return *binding_; }
  [[nodiscard]] const Budgets& budgets() const { return base_.budgets; }

  [[nodiscard]] Job jobFor(Schedule schedule, Patience patience) const;
  /// Throws InputError if the first run does not get to the model's starting state.
  std::vector<Outcome> run(const std::vector<Job>& jobs);
  /// Each with a brief patience.
  std::vector<Outcome> run(const std::vector<Schedule>& schedules, bool improvises);

  /// The simplest run with a mismatch since the last call.
  std::optional<Outcome> takeSuspect() { return std::exchange(suspect_, std::nullopt); }
  /// If some run has seemed to violate the property, runs its schedule again with the full patience. Returns the
  /// schedule of a run that has violated it so.
  std::optional<Schedule> confirm(const std::string& property);

 private:
  void bind();
  void learnFrom(Outcome& outcome);

  WorkerPool& pool_;
  const Model& model_;
  Variant variant_;
  std::vector<std::string> properties_;
  Job base_;
  Capacity capacity_;
  std::unique_ptr<MatchSystem> system_;
  std::unique_ptr<Binding> binding_;
  /// The model says that their caches never lag.
  std::set<std::string> currentKinds_;
  bool hasStarted_ = false;
  /// A timer has not run out within the full patience, so no run waits for one.
  bool areTimersSlow_ = false;
  int widenings_ = 0;
  Duration longestWait_{};
  std::optional<Outcome> suspect_;
  std::map<std::string, Schedule> candidates_;
  std::map<std::string, Schedule> confirmed_;
  std::map<std::string, int> attempts_;
};

}  // namespace probate::harness
