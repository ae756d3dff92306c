#include "check/smt/bounded_search.h"

#include <fmt/core.h>

#include <deque>

#include "base/text.h"
#include "check/smt/encoding.h"
#include "check/smt/questions.h"

namespace probate {
namespace {

class Unrolling {
 public:
  Unrolling(Session& session, const System& system)
      : session_(session), context_(session.context()), system_(system), solver_(session.newSolver()) {
    solver_.add(states_.emplace_back(context_, system, "@0").is(Interpreter(system).state()));
  }

  void extend() {
    SymbolicState& from = states_.back();
    const SymbolicState& to = states_.emplace_back(context_, system_, fmt::format("@{}", states_.size()));
    const SymbolicStep& step = steps_.emplace_back(system_, allCommands(system_), from, to,
                                                   fmt::format("command@{}", steps_.size()), context_);
    solver_.add(step.relation());
    solver_.add(happens(steps_.size() - 1, [](const Command&) { return 1; }));
  }

  /// A run of exactly the current depth.
  std::optional<Path> find(const Goal& goal) {
    if (goal.kind == Goal::Kind::Reach) return solve(states_.back().isTrue(system_.conditions[goal.condition]));
    if (goal.kind == Goal::Kind::Transition)
      return steps_.empty() ? std::nullopt : solve(raised(steps_.size() - 1, goal.signal));
    if (goal.condition != Goal::none) {
      if (auto run = solve(states_.back().isTrue(isAtRest(system_) && system_.conditions[goal.condition]))) return run;
    }
    const z3::expr_vector loops = fairLoops(goal);
    std::optional<Path> run = solve(anyOf(loops));
    for (unsigned length = 1; run && !run->loopStart; ++length) {
      if (solver_.get_model().eval(loops[static_cast<int>(length) - 1], true).is_true())
        run->loopStart = steps_.size() - length;
    }
    return run;
  }

  void checkRoom() {
    const std::optional<Path> run = solve(states_.back().isTrue(canOverflow(system_)));
    if (!run) return;
    Interpreter interpreter(system_);
    for (const int command : run->commands) interpreter.take(command);
    for (const int command : interpreter.enabledCommands()) interpreter.successor(command);
  }

 private:
  z3::expr happens(std::size_t step, const std::function<Expr(const Command&)>& when) {
    z3::expr_vector ways(context_);
    for (const int command : allCommands(system_)) {
      const Expr condition = when(system_.commands[command]);
      if (!condition.isFalse()) ways.push_back(steps_[step].takes(command) && states_[step].isTrue(condition));
    }
    return anyOf(ways);
  }

  z3::expr raised(std::size_t step, int signal) {
    return happens(step, [&](const Command& command) { return command.raises(signal); });
  }

  /// For each length from 1: whether that many last steps are a fair cycle that meets the goal.
  z3::expr_vector fairLoops(const Goal& goal) {
    z3::expr_vector loops(context_);
    z3::expr meetsGoal = context_.bool_val(false);
    std::vector<z3::expr> taken(system_.tasks.size(), meetsGoal);
    std::vector<z3::expr> owed;
    owed.reserve(system_.tasks.size());
    for (const Task& task : system_.tasks) owed.push_back(context_.bool_val(!task.strong));
    for (std::size_t start = steps_.size(); start-- > 0;) {
      assignTerm(meetsGoal, meetsGoal || raised(start, goal.signal));
      if (goal.condition != Goal::none)
        assignTerm(meetsGoal, meetsGoal || states_[start].isTrue(system_.conditions[goal.condition]));
      z3::expr_vector parts(context_);
      parts.push_back(meetsGoal);
      for (int task = 0; task < std::ssize(system_.tasks); ++task) {
        const z3::expr enabled = states_[start].isTrue(isEnabled(system_, task));
        assignTerm(taken[task], taken[task] || happens(start, [&](const Command& each) {
                                  return each.task == task || each.raises(system_.tasks[task].signal);
                                }));
        assignTerm(owed[task], system_.tasks[task].strong ? owed[task] || enabled : owed[task] && enabled);
        parts.push_back(z3::implies(owed[task], taken[task]));
      }
      for (std::size_t i = 0; i < system_.variables.size(); ++i)
        parts.push_back(states_[start].variables()[i] == states_.back().variables()[i]);
      loops.push_back(allOf(parts));
    }
    return loops;
  }

  std::optional<Path> solve(const z3::expr& wanted) {
    z3::expr_vector assumptions(context_);
    assumptions.push_back(context_.constant(context_.int_symbol(++questions_), context_.bool_sort()));
    solver_.add(z3::implies(assumptions[0], wanted));
    if (!session_.check(solver_, assumptions)) return std::nullopt;
    Path run;
    const z3::model model = solver_.get_model();
    for (const SymbolicStep& step : steps_) run.commands.push_back(step.commandIn(model).value());
    return run;
  }

  Session& session_;
  z3::context& context_;
  const System& system_;
  z3::solver solver_;
  std::deque<SymbolicState> states_;
  std::deque<SymbolicStep> steps_;
  int questions_ = 0;
};

}  // namespace

void searchToDepth(Session& session, const System& system, const std::vector<Goal>& goals, int depth,
                   std::vector<GoalOutcome>& outcomes) {
  Unrolling unrolling(session, system);
  for (int length = 0; length <= depth; ++length) {
    if (length > 0) unrolling.extend();
    bool open = false;
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (goals[goal].isProbe || isFound(outcomes[goal])) continue;
      if (const std::optional<Path> run = unrolling.find(goals[goal])) outcomes[goal] = RunFound{{{*run}}};
      open = open || !isFound(outcomes[goal]);
    }
    if (!open) return;
    unrolling.checkRoom();
  }
  for (GoalOutcome& outcome : outcomes) {
    if (!isFound(outcome)) outcome = NotFound{depth};
  }
}

}  // namespace probate
