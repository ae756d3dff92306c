#pragma once

#include <optional>
#include <vector>

#include "model/system/run_monitor.h"

namespace probate {

/// Tries edited versions of a run against one goal, so that shrinking cannot wander off to a different bug.
class Rerun {
 public:
  Rerun(Stepper& stepper, const Goal& goal, Limits& limits) : monitor_(stepper, {goal}), limits_(limits) {}

  /// Follows a list of commands as far as it makes sense. One that is not enabled gives way to the same action, then to
  /// whatever its task can do, and is otherwise passed over; a fair schedule finishes the run. Returns the run that
  /// came of it, if that meets the goal at a cost of at most `bound`. Throws LimitReached.
  std::optional<Path> follow(const std::vector<int>& commands, Cost bound);

  [[nodiscard]] const System& system() const { return monitor_.stepper().system(); }
  /// The steps taken so far, by which callers ration their effort.
  [[nodiscard]] std::size_t effort() const { return effort_; }

 private:
  [[nodiscard]] std::optional<int> nearestEnabled(int command) const;

  RunMonitor monitor_;
  Limits& limits_;
  std::size_t effort_ = 0;
  std::size_t effortAtPoll_ = 0;
};

}  // namespace probate
