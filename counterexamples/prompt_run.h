#pragma once

#include <functional>

#include "counterexamples/replay.h"

namespace probate {

/// Follows a trace as a real cluster would: controllers, caches and actors keep the trace's order, but the collector
/// and the namespace controller do all that they can as soon as they can. A loop is gone round twice.
class PromptRun {
 public:
  PromptRun(const Problem& problem, const Goal& goal, const std::vector<Deed>& steps,
            std::optional<std::size_t> loopStart);

  /// Lets the collector run to a rest that `fits`, and returns its commands. Of several ways it takes one that does not
  /// meet the goal, so that a goal counts only if it is met whichever way was taken. Nothing if there is no way.
  /// Throws Overflow.
  std::optional<std::vector<int>> letCollectorRun(const std::function<bool(Interpreter&)>& fits);

  /// The next command of anyone else. Nothing at the end, once the goal is met, or if the step is not possible now.
  std::optional<int> nextCommand();
  void take(int command);

  Interpreter& interpreter() { return interpreter_; }
  /// The index in the trace of the step that `nextCommand` has come to.
  [[nodiscard]] std::size_t position() const { return order_[std::min(next_, order_.size() - 1)]; }
  [[nodiscard]] bool isOnSecondRound() const { return secondRound_ && next_ >= *secondRound_; }
  [[nodiscard]] bool isStuck() const { return isStuck_; }
  /// Whether the steps taken violate the property, by the same judge as for any trace.
  [[nodiscard]] Replay judged() const;

 private:
  [[nodiscard]] bool isCollectors(int command) const;
  bool meetsGoal(Interpreter& before, int command) const;

  const Problem& problem_;
  const Goal& goal_;
  const std::vector<Deed>& steps_;
  Interpreter interpreter_;
  /// Indices of `steps_`, with the loop twice, and then one past their end.
  std::vector<std::size_t> order_;
  std::optional<std::size_t> secondRound_;
  std::size_t next_ = 0;
  std::vector<Deed> taken_;
  std::optional<std::size_t> takenLoopStart_;
  bool isMet_ = false;
  bool isStuck_ = false;
};

/// Whether the trace still violates its property if the collector acts promptly. Throws Overflow.
bool survivesPromptCollector(const Problem& problem, const Goal& goal, const std::vector<Deed>& steps,
                             std::optional<std::size_t> loopStart);

/// The problem's system with only the runs in which nobody else moves while the collector has work.
System withPromptCollector(const Problem& problem);

}  // namespace probate
