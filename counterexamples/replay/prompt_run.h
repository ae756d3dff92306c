#pragma once

#include <functional>
#include <map>

#include "counterexamples/replay/command_index.h"
#include "counterexamples/replay/replay.h"

namespace probate {

/// Follows a trace as a real cluster would: controllers, caches and actors keep the trace's order, but the collector
/// and the namespace controller do all that they can as soon as they can. A loop is gone round twice.
///
/// The exception is an object whose delete by the collector is in a race (R1, R2). A webhook can delay that delete, so
/// until the race is over the collector's steps on it keep the trace's order too.
class PromptRun {
 public:
  PromptRun(const Problem& problem, const Goal& goal, const std::vector<TraceStep>& steps,
            std::optional<std::size_t> loopStart);

  /// Lets the collector run to a rest that `fits`, and returns its commands. Of several ways it takes one that does not
  /// meet the goal, so that a goal counts only if it is met whichever way was taken. Nothing if there is no way.
  /// Throws Overflow.
  std::optional<std::vector<int>> letCollectorRun(const std::function<bool(Interpreter&)>& fits);

  /// The next command of anyone else. Nothing at the end, once the goal is met, or if the step is not possible now.
  /// But a story that ends at rest is then played out by a fair schedule, as the collector may have changed who is
  /// woken.
  std::optional<int> nextCommand();
  void take(int command);

  Interpreter& interpreter() { return interpreter_; }
  /// The index in the trace of the step that `nextCommand` has come to.
  [[nodiscard]] std::size_t position() const { return order_[std::min(next_, order_.size() - 1)]; }
  [[nodiscard]] bool isOnSecondRound() const { return secondRound_ && next_ >= *secondRound_; }
  [[nodiscard]] bool isPastTheTrace() const { return stepsPastTheTrace_ > 0; }
  /// Whether the collector's delete of this object has to wait for its place in the trace.
  [[nodiscard]] bool delaysDeleteOf(Name name) const;
  /// The index of the step that was not possible, if one was not.
  [[nodiscard]] std::optional<std::size_t> misfit() const { return misfit_; }
  /// Whether the steps taken violate the property, by the same judge as for any trace.
  [[nodiscard]] bool meetsGoal() const;

 private:
  [[nodiscard]] bool keepsItsPlace(Verb verb, const std::string& target) const;
  [[nodiscard]] bool isPrompt(int command) const;
  /// Returns whether the step meets the goal.
  bool takeAndJudge(Interpreter& before, int command) const;
  std::optional<int> commandTowardsRest();

  const Problem& problem_;
  const Goal& goal_;
  const std::vector<TraceStep>& steps_;
  CommandIndex index_;
  Interpreter interpreter_;
  /// For trying the collector's steps. Making an interpreter takes time in proportion to the system.
  Interpreter trial_;
  /// Indices of `steps_`, with the loop twice, and then one past their end.
  std::vector<std::size_t> order_;
  std::optional<std::size_t> secondRound_;
  /// By object, the index of the step that ends the collector's last race for it.
  std::map<std::string, std::size_t> raceEnds_;
  std::size_t next_ = 0;
  std::vector<TraceStep> taken_;
  std::optional<std::size_t> takenLoopStart_;
  bool isMet_ = false;
  std::optional<std::size_t> misfit_;
  std::size_t stepsPastTheTrace_ = 0;
  /// By task.
  std::map<int, std::size_t> lastTurns_;
};

/// Whether the trace still violates its property if the collector acts promptly. Throws Overflow.
bool survivesPromptCollector(const Problem& problem, const Goal& goal, const std::vector<TraceStep>& steps,
                             std::optional<std::size_t> loopStart);

/// The problem's system with only the runs in which nobody else moves while the collector has work.
System withPromptCollector(const Problem& problem);

}  // namespace probate
