#pragma once

#include "counterexamples/story/run.h"

namespace probate {

/// What a step means in the light of the rest of its run. Other steps are named by their index.
struct StepEffects {
  const RunStep& step;
  /// Whether its target has changed, and whether in more than who manages which field.
  bool wrote = false;
  bool wroteValues = false;
  /// Whether an owner of the target was being deleted with Foreground.
  bool ownerWaits = false;
  /// Whether it is a create in such a namespace.
  bool namespaceIsTerminating = false;
  /// Somebody else's write that outdates this read before its reader acts on it.
  std::optional<std::size_t> overtakenBy;
  /// For the collector's delete, a write that came after it had decided.
  std::optional<std::size_t> ignores;
  /// Whether that delete is the second, which has no version precondition (R2).
  bool isRetry = false;
  /// Whether it was decided on for an owner that was waiting for its dependents then, and no longer is.
  bool ownerWaited = false;
  /// For a delete, the write that added a finalizer after it had found none (R1).
  std::optional<std::size_t> overtakes;
  /// For a late write, the step in which it was sent.
  std::optional<std::size_t> sentIn;
  /// For a create that is Forbidden, whether a CustomResourceDefinition is why.
  bool definitionIsTerminating = false;
  /// For a Conflict, the latest write to its target.
  std::optional<std::size_t> conflictsWith;
  /// Whether it is a read that a cause turns on, and the condition that it decides, if that is known.
  bool decides = false;
  std::string condition;
  /// Where its code turns away from what it should have done.
  std::optional<Place> turn;
  /// Its place in the story, or 0 if it is folded away.
  int number = 0;
};

std::vector<StepEffects> effectsOf(const Run& run);

inline bool isAgent(const Participant& by) { return by.role == Role::Controller || by.role == Role::Actor; }
inline bool isSameParticipant(const RunStep& a, const RunStep& b) {
  return a.by.role == b.by.role && a.by.name == b.by.name;
}
/// Whether both are of one actor, or of one controller's reconciles of one object. A late write has left them.
inline bool isSameThread(const RunStep& a, const RunStep& b) {
  return isSameParticipant(a, b) && a.request == b.request && a.isLate == b.isLate;
}

/// Whether a call came back with an error that is more than an answer, as NotFound is to a read.
bool hasFailed(const RunStep& call);

}  // namespace probate
