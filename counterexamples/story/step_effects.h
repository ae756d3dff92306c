#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "counterexamples/replay/replay.h"

namespace probate {

/// What one step of a replayed run did. Other steps are named by their index.
struct Moment {
  const Step& step;
  TraceStep traceStep;
  ErrorCode reply = ErrorCode::None;
  /// The target on the server, before and after.
  Record before;
  Record after;
  /// Whether an owner of the target was being deleted with Foreground.
  bool ownerWaits = false;
  /// Whether it is a create in such a namespace.
  bool namespaceIsTerminating = false;
  /// What a get returned, and what a list did.
  Record seen;
  std::vector<Name> listed;
  /// The writes that a read misses, that a restart loses, or that a cache now takes.
  std::vector<std::size_t> unseen;
  /// Somebody else's write that outdates this read before its reader acts on it.
  std::optional<std::size_t> overtakenBy;
  /// For the collector's delete, a write that came after it had decided.
  std::optional<std::size_t> ignores;
  /// For the start of a reconcile, the step that queued its name.
  std::optional<std::size_t> wokenBy;
  /// For a Conflict, the latest write to its target.
  std::optional<std::size_t> conflictsWith;
  std::optional<ErrorCode> returned;
  /// Such as "served = true", "maybe is false" and "the assert fails".
  std::vector<std::string> assignments;
  std::vector<std::string> choices;
  std::vector<const Fact*> mistakes;
  /// Its place in the story, or 0 if it is folded away.
  int number = 0;

  [[nodiscard]] bool wrote() const { return before != after; }
  /// Whether more changed than who manages which field.
  [[nodiscard]] bool wroteValues() const {
    return differIn(before, after, [](Slot slot) { return slot.manager == 0; }).isTrue();
  }
};

std::vector<Moment> momentsOf(const LoweredModel& lowered, const Replay& replay);

/// What came of a step, in words. The moments must have their numbers.
std::string outcomeText(const LoweredModel& lowered, const std::vector<Moment>& moments, std::size_t index);

}  // namespace probate
