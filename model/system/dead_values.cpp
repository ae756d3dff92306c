// Live-variable analysis, backwards to a fixed point. Guards, signals, overflows and conditions read variables, and an
// assignment reads its value only if its target is needed afterwards. A thread's locals are tracked for each position;
// other variables either matter or do not. Start at `withoutDeadValues`, at the end.

#include <map>
#include <set>
#include <utility>

#include "model/system/expr_walk.h"
#include "model/system/reduce.h"

namespace probate {
namespace {

/// Which variables matter at all, and which locals at each position of their thread.
class Liveness {
 public:
  explicit Liveness(const System& system) : system_(system), matters_(system.variables.size()) {
    for (const Command& command : system.commands) {
      if (command.thread == noThread) continue;
      live_[{command.thread, command.from}];
      live_[{command.thread, command.to}];
    }
    for (std::size_t i = 0; i < matters_.size(); ++i) matters_[i] = system.variables[i].shown;
    for (const Expr condition : system.conditions) read(condition, Command{});
    while (std::exchange(grew_, false)) {
      for (auto command = system.commands.rbegin(); command != system.commands.rend(); ++command) takeIn(*command);
      for (const auto& [dependent, needed] : entailed_) {
        forEachPosition(needed, [this, dependent = dependent, needed = needed](std::set<int>& live) {
          if (live.contains(dependent)) makeLive(live, needed);
        });
      }
    }
  }

  [[nodiscard]] bool matters(int variable) const { return matters_[variable]; }
  [[nodiscard]] const std::set<int>& liveAt(int thread, int position) const { return live_.at({thread, position}); }

  [[nodiscard]] bool isNeededAfter(const Command& command, int variable) const {
    return isOwn(command, variable) ? liveAt(command.thread, command.to).contains(variable) : matters(variable);
  }

 private:
  [[nodiscard]] int threadOf(int variable) const { return system_.variables[variable].thread; }
  [[nodiscard]] bool isOwn(const Command& command, int variable) const {
    return command.thread != noThread && threadOf(variable) == command.thread;
  }

  void takeIn(const Command& command) {
    system_.pool->account();
    visited_.forget();
    read(command.guard, command);
    read(command.overflow, command);
    for (const Signal& signal : command.signals) read(signal.when, command);
    std::set<int> assigned;
    for (const auto& [variable, value] : command.assignments) {
      assigned.insert(variable);
      if (!isNeededAfter(command, variable)) continue;
      if (isOwn(command, variable) || threadOf(variable) == noThread) {
        read(value, command);
      } else if (foreignReadsSeen_.emplace(&command, variable).second) {
        visited_.forget();
        read(value, command, variable);
        visited_.forget();
      }
    }
    if (command.thread == noThread) return;
    for (const int variable : liveAt(command.thread, command.to)) {
      if (!assigned.contains(variable)) makeLive(live_[{command.thread, command.from}], variable);
    }
  }

  /// `foreignTarget` is another thread's local that the value is assigned to. That thread's locals are then needed
  /// only where the target is.
  void read(Expr expr, const Command& command, int foreignTarget = -1) {
    const auto leaf = [&](const Node& node) -> std::optional<bool> {
      if (node.op == Op::WhileLive) return true;
      if (node.op != Op::Variable) return std::nullopt;
      const int variable = Expr(node).variable();
      if (!matters_[variable]) grew_ = matters_[variable] = true;
      if (isOwn(command, variable)) {
        makeLive(live_[{command.thread, command.from}], variable);
      } else if (foreignTarget >= 0 && threadOf(foreignTarget) == threadOf(variable)) {
        grew_ = entailed_.emplace(foreignTarget, variable).second || grew_;
      } else {
        forEachPosition(variable, [&](std::set<int>& live) { makeLive(live, variable); });
      }
      return true;
    };
    visited_.visit(expr, leaf, [](const Node&) { return true; });
  }

  template <typename Visit>
  void forEachPosition(int variable, Visit&& visit) {
    const int thread = threadOf(variable);
    for (auto entry = live_.lower_bound({thread, 0}); entry != live_.end() && entry->first.first == thread; ++entry) {
      visit(entry->second);
    }
  }

  void makeLive(std::set<int>& live, int variable) { grew_ = live.insert(variable).second || grew_; }

  const System& system_;
  std::vector<bool> matters_;
  std::map<std::pair<int, int>, std::set<int>> live_;
  std::set<std::pair<int, int>> entailed_;
  std::set<std::pair<const Command*, int>> foreignReadsSeen_;
  ExprWalk<bool> visited_;
  bool grew_ = true;
};

}  // namespace

System withoutDeadValues(System system) {
  const Liveness liveness(system);
  Rewriter rewriter;
  for (Command& command : system.commands) {
    std::erase_if(command.assignments,
                  [&](const Assignment& assignment) { return !liveness.isNeededAfter(command, assignment.variable); });
    const auto dropDead = [&](Expr& expr) {
      expr = rewriter.substitute(expr, [&](Expr read) { return liveness.matters(read.variable()) ? read : 0; });
    };
    dropDead(command.guard);
    forEachEffect(command, dropDead);
    if (command.thread == noThread) continue;
    for (const int variable : liveness.liveAt(command.thread, command.from)) {
      if (!liveness.isNeededAfter(command, variable)) command.assignments.push_back({variable, 0});
    }
  }
  return system;
}

}  // namespace probate
