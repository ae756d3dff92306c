#pragma once

// A finite transition system of guarded commands. It is all that an engine sees: nothing here knows Kubernetes.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/system/expr.h"
#include "model/system/qualified_name.h"

namespace probate {

inline constexpr int noThread = -1;
inline constexpr int noTask = -1;

struct Variable {
  std::string name;
  ValueSet domain;
  int initial = 0;
  /// The thread whose local it is. Locals start at zero.
  int thread = noThread;
  /// A story shows it, so a loop has to bring it back even if nothing reads it.
  bool shown = false;
  /// A state with more of it can do all that one with less can, as with what is left of a fault budget.
  bool isBudget = false;
  Subject subject;

  [[nodiscard]] QualifiedName qualifiedName() const { return {name, subject}; }
};

inline Variable variableNamed(QualifiedName name, const ValueSet& domain, int thread = noThread) {
  return {.name = std::move(name.text), .domain = domain, .thread = thread, .subject = std::move(name.subject)};
}

struct Assignment {
  int variable = 0;
  Expr value;
};

/// Something that a step does, if `when` was true before it.
struct Signal {
  int id = 0;
  Expr when;
};

/// A set of commands that a fair run does not put off for ever.
struct Task {
  std::string name;
  /// A strong task is owed a turn if it is enabled again and again; a weak one only if it stays enabled.
  bool strong = false;
  /// Raised by commands of other tasks that count as a turn of this one too.
  int signal = 0;
  /// In an abstraction: it is never owed a turn.
  bool isUnconstrained = false;
  Subject subject;
};

struct Command {
  Expr guard;
  /// Made all at once, from the state before.
  std::vector<Assignment> assignments;
  std::vector<Signal> signals;
  /// Non-zero if the encoding has no room for the result.
  Expr overflow;
  /// Faults belong to no task.
  int task = noTask;
  /// Shared by commands that are the same action and differ only in where a thread comes from or goes on to.
  int action = 0;
  /// A thread's command moves its position from `from` to `to`.
  int thread = noThread;
  int from = 0;
  int to = 0;
  /// Its index in the system as it was lowered, which a reduced system keeps.
  int origin = 0;
  /// Of a fault: it only begins something, and matters if other steps come before that ends. No verdict depends on
  /// this.
  bool opensGap = false;

  [[nodiscard]] bool isFault() const { return task == noTask; }
  /// The condition under which it raises the signal.
  [[nodiscard]] Expr raises(int signal) const {
    Expr any;
    for (const Signal& each : signals) {
      if (each.id == signal) any = any || each.when;
    }
    return any;
  }
  /// Null if it leaves the variable alone.
  [[nodiscard]] const Assignment* assignmentTo(int variable) const {
    for (const Assignment& each : assignments) {
      if (each.variable == variable) return &each;
    }
    return nullptr;
  }
};

struct System {
  std::shared_ptr<ExprPool> pool = std::make_shared<ExprPool>();
  std::vector<Variable> variables;
  std::vector<Command> commands;
  std::vector<Task> tasks;
  /// Each thread's position variable.
  std::vector<Expr> threads;
  /// What properties ask about states.
  std::vector<Expr> conditions;
  int signalCount = 0;
  /// If given, a search need not look at runs with more faults.
  std::optional<int> mostFaults;
  /// Whether a search may skip a state if it has met the same one with larger budgets.
  bool prefersBudgets = false;

  Expr addVariable(Variable added) {
    variables.push_back(std::move(added));
    return variable(static_cast<int>(variables.size()) - 1);
  }

  [[nodiscard]] Expr variable(int index) const { return pool->intern(Op::Variable, {index}, variables[index].domain); }

  int addTask(QualifiedName name, bool strong = false) {
    tasks.push_back(
        {.name = std::move(name.text), .strong = strong, .signal = signalCount++, .subject = std::move(name.subject)});
    return static_cast<int>(tasks.size()) - 1;
  }
};

/// A command's `overflow` was not zero. The system has to be lowered again with more room.
struct Overflow : std::exception {
  explicit Overflow(int value) : reason(value) {}
  int reason;
};

/// Calls `visit` on a reference to each expression of a command but its guard.
template <typename CommandType, typename Visit>
void forEachEffect(CommandType& command, Visit&& visit) {
  for (auto& assignment : command.assignments) visit(assignment.value);
  for (auto& signal : command.signals) visit(signal.when);
  visit(command.overflow);
}

}  // namespace probate
