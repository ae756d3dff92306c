#pragma once

// What a violation turns on, as data. cause_text.h puts it into words.

#include "counterexamples/story/cluster_state.h"
#include "counterexamples/story/step_effects.h"

namespace probate {

/// Steps are named by their index.
struct Cause {
  CauseKind kind = CauseKind::Action;
  Place place;
  /// The step that it is about, and the one that this misses, undoes or follows from.
  std::optional<std::size_t> step;
  std::optional<std::size_t> other;
  /// The read that led there.
  std::optional<std::size_t> read;
  /// Further steps that a reader needs.
  std::vector<std::size_t> context;
  /// For Ownership and Waiting, the object, and for Waiting those that it waits for.
  std::optional<ObjectKey> object;
  std::vector<ObjectKey> awaited;
  /// They point into the violation.
  const Omission* omission = nullptr;
  const Wait* wait = nullptr;
  /// For an Action, the branches that let it happen.
  std::vector<Branch> guards;

  /// In order.
  [[nodiscard]] std::set<std::size_t> steps() const;
};

/// The most telling first: faults, then timing, then what the code does or omits. A violation of a property has at
/// least one that is none of the first two sorts. `state` is the one that shows the violation.
std::vector<Cause> causesOf(const Run& run, const Violation& violation, const std::vector<StepEffects>& steps,
                            const ClusterState& state);

}  // namespace probate
