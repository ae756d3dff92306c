#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "model/system/register_code.h"
#include "model/system/state_layout.h"

namespace probate {

/// Variables and the values that they must have for a guard to be true. Zeros, which rule out least, come last.
std::vector<std::pair<int, int>> requiredValues(Expr guard);

/// A variable and the value that it must have for the command to be enabled.
std::optional<std::pair<int, int>> dispatchKey(const System& system, const Command& command);

/// Runs a system quickly, on packed states. It does what the Interpreter does, and is tested against it.
class Stepper {
 public:
  explicit Stepper(const System& system);

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] std::size_t words() const { return state_.size(); }
  [[nodiscard]] PackedState state() const { return state_; }

  void reset() { moveTo(initial_); }
  void moveTo(PackedState state);

  /// In the current state, in ascending order.
  [[nodiscard]] const std::vector<int>& enabled() const { return enabled_; }
  [[nodiscard]] int value(int variable) const { return code_[variable]; }
  [[nodiscard]] bool holds(int condition) const { return code_[conditions_[condition]] != 0; }

  /// The state after an enabled command, valid until the next call. Throws Overflow.
  PackedState successor(int command);
  void take(int command);
  /// What the last `successor` or `take` raised.
  [[nodiscard]] const std::vector<int>& signals() const { return signals_; }

  /// Stops computing a signal that is no longer of interest.
  void mute(int signal);

 private:
  struct Output {
    int target;
    Register value;
  };
  struct CompiledEffect {
    RegisterCode::CodeBlock code;
    Register overflow = 0;
    std::vector<Output> assignments;
    std::vector<Output> signals;
  };
  struct Guards {
    RegisterCode::CodeBlock code;
    std::vector<Output> commands;
  };
  /// The commands that are enabled only at some value of one variable, by that value.
  struct Dispatch {
    Register variable = 0;
    std::vector<Guards> byValue;
  };

  Guards compileGuards(const std::vector<int>& commands);
  void compileEffect(int command);
  void collectEnabled(const Guards& guards);
  void examineState();

  const System& system_;
  StateLayout layout_;
  RegisterCode code_;
  Guards undispatched_;
  std::vector<Dispatch> dispatches_;
  std::vector<CompiledEffect> effects_;
  std::vector<Register> conditions_;

  std::vector<StateWord> initial_;
  std::vector<StateWord> state_;
  std::vector<StateWord> next_;
  std::vector<int> enabled_;
  std::vector<int> signals_;
};

}  // namespace probate
