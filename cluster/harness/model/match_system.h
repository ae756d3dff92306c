#pragma once

// A variant of a model, lowered for following real runs. A fault is taken only where the real run has had one, so the
// system has no limit on them. It also has two steps that no model has, for what happens outside the model: a write
// that changes nothing that the model declares, and an event for an object that it does not have.

#include <functional>
#include <memory>

#include "model/system/stepper.h"
#include "properties/problem.h"

namespace probate::harness {

/// What the real run must have shown for the model to take a command.
enum class Permit { Always, AtRest, LostRequest, LostReply, Restart, Send, Expire, OtherWrite, OtherEvent };

/// Who takes a command. Kubernetes has the control plane and the controllers of Probate's libraries.
enum class Party { Controller, Actor, Kubernetes, Process };

struct CommandRole {
  const probate::Step& step;
  Permit permit = Permit::Always;
  Party party = Party::Process;
  /// A reliable controller can stand for one of Kubernetes' own.
  bool isReliable = false;
};

/// The stored objects in one state, as constants.
using Records = std::function<Record(Name)>;

class MatchSystem {
 public:
  /// A state has one bit for each goal.
  static constexpr std::size_t mostGoals = 32;

  struct Cache {
    int process = 0;
    int kind = 0;
    /// Whether it has events to take.
    int condition = 0;
  };

  /// `properties` are those whose violations are of interest. Throws InputError if the model has something that a test
  /// cannot bring about, and SystemTooLarge.
  MatchSystem(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
              Capacity capacity);

  [[nodiscard]] const LoweredModel& lowered() const { return *problem_.lowered; }
  [[nodiscard]] const Catalog& catalog() const { return lowered().catalog(); }
  [[nodiscard]] const Sources& sources() const { return model_.sources; }
  [[nodiscard]] const System& system() const { return system_; }
  /// In the initial state.
  [[nodiscard]] const Stepper& stepper() const { return *stepper_; }
  [[nodiscard]] const std::vector<CommandRole>& roles() const { return roles_; }
  [[nodiscard]] const std::vector<Cache>& caches() const { return caches_; }
  [[nodiscard]] bool isReliable(int process) const { return reliableProcesses_.contains(process); }

  [[nodiscard]] std::size_t goals() const { return problem_.properties.size(); }
  [[nodiscard]] const Goal& goal(std::size_t index) const {
    return problem_.goals[problem_.properties[index].goals[0]];
  }
  [[nodiscard]] const std::string& propertyOf(std::size_t goal) const { return problem_.properties[goal].name; }
  /// A write raises these if it has such a precondition.
  [[nodiscard]] int uidSignal() const { return uidSignal_; }
  [[nodiscard]] int versionSignal() const { return versionSignal_; }
  /// A step raises this if only a timer or a deadline brings it about.
  [[nodiscard]] int timerSignal() const { return timerSignal_; }

  /// Each value is a variable, or a constant if it is always the same.
  [[nodiscard]] const Record& stored(Name name) const { return stored_[name - 1]; }
  /// The state must outlive the result.
  [[nodiscard]] Records recordsIn(PackedState state) const;
  /// Whether the stored objects differ in anything that a real run shows.
  [[nodiscard]] bool differVisibly(PackedState a, PackedState b) const;

  /// "delete password".
  [[nodiscard]] std::string callOf(const probate::Step& step) const;
  /// The writes of the model's own controllers, one command for each line and call.
  [[nodiscard]] std::vector<const probate::Step*> calls() const;

 private:
  void addOutsideSteps() const;
  void addObservations();
  void assignRoles(const Model& original);
  void refuseActorsVariables() const;

  Model model_;
  Problem problem_;
  std::size_t ownCommands_;
  System system_;
  std::unique_ptr<StateLayout> layout_;
  std::unique_ptr<Stepper> stepper_;
  std::vector<CommandRole> roles_;
  std::vector<Record> stored_;
  std::vector<StateWord> visibleBits_;
  std::vector<Cache> caches_;
  std::set<int> reliableProcesses_;
  int uidSignal_ = 0;
  int versionSignal_ = 0;
  int timerSignal_ = 0;
};

}  // namespace probate::harness
