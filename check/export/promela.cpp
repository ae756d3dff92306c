// A system as one Promela process: a loop whose every option is a d_step, so that SPIN stores the same states as
// Probate. Commands that exclude each other share a d_step (`lanes`), and safety properties become assertions. Start at
// `PromelaWriter::write`.

#include "check/export/promela.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/text.h"
#include "check/smt/questions.h"
#include "model/system/expr_walk.h"
#include "model/system/reduce.h"
#include "model/system/state_layout.h"
#include "properties/problem.h"

namespace probate {
namespace {

std::string comment(std::string text) {
  std::replace(text.begin(), text.end(), '*', 'x');
  return "/* " + printable(text) + " */";
}

std::string operation(Op op, const std::string& a, const std::string& b, const std::string& c) {
  const auto infix = [&](std::string_view symbol) { return fmt::format("({} {} {})", a, symbol, b); };
  switch (op) {
    case Op::And: return infix("&&");
    case Op::Or: return infix("||");
    case Op::Equal: return infix("==");
    case Op::Less: return infix("<");
    case Op::Add: return infix("+");
    case Op::Subtract: return infix("-");
    case Op::Multiply: return infix("*");
    case Op::WhileLive: return a;
    // Promela reads "!!" as a sorted send.
    case Op::Not: return fmt::format("(!{})", a);
    case Op::Choose: return fmt::format("({} -> {} : {})", a, b, c);
    case Op::Remainder: return fmt::format("({1} == 0 -> 0 : {0} % {1})", a, b);
    case Op::Variable:
    case Op::Old:
    case Op::TakenBy: break;
  }
  throw InternalError("only an operator on one state can be written in Promela");
}

/// A guard cannot use temporaries, so a part that it has twice is written out twice.
bool isTooLongToInline(Expr guard) {
  constexpr std::size_t mostParts = 5'000;
  ExprWalk<std::size_t> sizes;
  const auto sizeOf = [&](Expr part) { return part.isConstant() ? 0 : sizes[*part.node()]; };
  sizes.visit(
      guard, [](const Node&) { return std::optional<std::size_t>(); },
      [&](const Node& node) {
        return std::min(mostParts, 1 + sizeOf(node.operands[0]) + sizeOf(node.operands[1]) + sizeOf(node.operands[2]));
      });
  return sizeOf(guard) == mostParts;
}

class PromelaWriter {
 public:
  PromelaWriter(const Problem& problem, const System& system) : system_(system) {
    for (const Property& property : problem.properties) {
      const bool isSafety = !property.isPossible && problem.goals[property.goals[0]].kind != Goal::Kind::FairCycle;
      if (isSafety) safety_.emplace_back(property.name, problem.goals[property.goals[0]]);
      heading_ += comment((isSafety ? "Asserted: " : "Left out, as it is no safety property: ") + property.name) + "\n";
    }
  }

  std::string write() {
    std::string steps;
    for (const std::vector<int>& lane : lanes()) steps += laneText(lane);
    for (const auto& [name, goal] : safety_) {
      if (goal.kind == Goal::Kind::Reach)
        steps += fmt::format("  :: d_step {{ {} -> assert(false) }} {}\n", inlined(system_.conditions[goal.condition]),
                             comment(name));
    }
    const std::size_t packed = StateLayout(system_).words() * sizeof(StateWord);
    std::string text = heading_ + comment(fmt::format("Probate packs a state into {} bytes.", packed)) + "\n\n";
    std::string everything = "false";
    for (std::size_t i = 0; i < system_.variables.size(); ++i) {
      const Variable& variable = system_.variables[i];
      const std::string declared =
          variable.domain.min() < 0
              ? fmt::format("int v{}", i)
              : fmt::format("unsigned v{} : {}", i, std::bit_width(static_cast<unsigned>(variable.domain.max())));
      text += fmt::format("{} = {}; {}\n", declared, variable.initial, comment(variable.name));
      everything += fmt::format(" && v{}", i);
    }
    for (int i = 0; i < mostTemporaries_; ++i) text += fmt::format("hidden int t{};\n", i);
    steps += fmt::format("  :: {} {}\n", everything,
                         comment("Never taken. SPIN would leave unread variables out of the state."));
    return text + "\nactive proctype cluster() {\nend:\n  do\n" + steps + "  od\n}\n";
  }

 private:
  /// A d_step makes no choices, so commands share one only if no state enables two of them: those of one thread, at
  /// different positions or of one action.
  [[nodiscard]] std::vector<std::vector<int>> lanes() const {
    // SPIN refuses a d_step of more than 2,048 statements.
    constexpr std::size_t mostAssignments = 300;
    std::map<std::tuple<int, std::size_t, std::size_t>, std::vector<int>> shared;
    std::map<std::pair<int, int>, std::vector<int>> actionsAt;
    std::map<std::pair<int, std::size_t>, std::size_t> sizes;
    std::vector<std::vector<int>> result;
    for (int index = 0; index < std::ssize(system_.commands); ++index) {
      const Command& command = system_.commands[index];
      if (command.thread == noThread || isTooLongToInline(command.guard)) {
        result.push_back({index});
        continue;
      }
      std::vector<int>& actions = actionsAt[{command.thread, command.from}];
      const std::size_t lane = std::find(actions.begin(), actions.end(), command.action) - actions.begin();
      if (lane == actions.size()) actions.push_back(command.action);
      const std::size_t size = sizes[{command.thread, lane}] += command.assignments.size() + 1;
      shared[{command.thread, lane, size / mostAssignments}].push_back(index);
    }
    for (const auto& entry : shared) result.push_back(entry.second);
    return result;
  }

  std::string laneText(const std::vector<int>& lane) {
    if (isTooLongToInline(system_.commands[lane[0]].guard)) return computedGuardText(system_.commands[lane[0]]);
    std::map<int, Expr> byPosition;
    for (const int command : lane)
      byPosition[system_.commands[command].from] =
          byPosition[system_.commands[command].from] || system_.commands[command].guard;
    std::vector<std::string> guards;
    guards.reserve(byPosition.size());
    for (const auto& entry : byPosition) guards.push_back(inlined(entry.second));
    std::string text = fmt::format("  :: d_step {{\n    {} ->\n", join(guards, " ||\n    "));
    if (lane.size() == 1) return text + "      " + effectText(system_.commands[lane[0]]) + "\n  }\n";
    text += "    if\n";
    for (const int command : lane)
      text += fmt::format("    :: {} ->\n      {}\n", inlined(system_.commands[command].guard),
                          effectText(system_.commands[command]));
    return text + "    fi\n  }\n";
  }

  /// This d_step is always taken, and changes nothing if the guard is false. So it adds no state.
  std::string computedGuardText(const Command& command) {
    beginStatements({command.guard});
    const std::string condition = textOf(command.guard);
    const std::string before = statements_.empty() ? "skip" : join(statements_, "; ");
    return fmt::format("  :: d_step {{\n    {};\n    if\n    :: {} ->\n      {}\n    :: else -> skip\n    fi\n  }}\n",
                       before, condition, effectText(command));
  }

  void beginStatements(const std::vector<Expr>& values) {
    uses_.clear();
    for (const Expr each : values) countUses(each);
    statements_.clear();
    temporaries_ = 0;
    texts_.forget();
  }

  /// Values go through temporaries, as assignments are made all at once.
  std::string effectText(const Command& command) {
    std::vector<Expr> asserted = {command.overflow};
    for (const auto& entry : safety_)
      asserted.push_back(entry.second.kind == Goal::Kind::Transition ? command.raises(entry.second.signal) : Expr());
    beginStatements(asserted);
    for (const Assignment& each : command.assignments) countUses(each.value);
    for (const Expr each : asserted) {
      if (!each.isFalse()) statements_.push_back(fmt::format("assert({} == 0)", textOf(each)));
    }
    std::vector<std::string> stores;
    for (const auto& [variable, value] : command.assignments) {
      const std::string text = textOf(value);
      stores.push_back(
          fmt::format("v{} = {}", variable, value.isConstant() || text.starts_with('t') ? text : temporary(text)));
    }
    statements_.insert(statements_.end(), stores.begin(), stores.end());
    return statements_.empty() ? "skip" : join(statements_, "; ");
  }

  void countUses(Expr root) {
    for (std::vector<Expr> open = {root}; !open.empty();) {
      const Expr next = open.back();
      open.pop_back();
      if (!next.isConstant() && ++uses_[next.node()] == 1)
        open.insert(open.end(), next.node()->operands.begin(), next.node()->operands.end());
    }
  }

  std::string temporary(const std::string& value) {
    statements_.push_back(fmt::format("t{} = {}", temporaries_, value));
    mostTemporaries_ = std::max(mostTemporaries_, temporaries_ + 1);
    return fmt::format("t{}", temporaries_++);
  }

  std::string inlined(Expr guard) {
    uses_.clear();
    texts_.forget();
    return textOf(guard);
  }

  std::string textOf(Expr expr) {
    constexpr std::size_t longest = std::size_t{1} << 20;
    const auto known = [this](Expr part) {
      return part.isConstant() ? fmt::format(fmt::runtime(part.constant() < 0 ? "({})" : "{}"), part.constant())
                               : texts_[*part.node()];
    };
    texts_.visit(
        expr,
        [](const Node& node) {
          return node.op == Op::Variable ? std::optional(fmt::format("v{}", Expr(node).variable())) : std::nullopt;
        },
        [&](const Node& node) {
          const std::string text =
              operation(node.op, known(node.operands[0]), known(node.operands[1]), known(node.operands[2]));
          if (text.size() > longest) throw SystemTooLarge();
          return uses_[&node] > 1 && node.op != Op::Not ? temporary(text) : text;
        });
    return known(expr);
  }

  const System& system_;
  std::vector<std::pair<std::string, Goal>> safety_;
  std::string heading_;
  ExprWalk<std::string> texts_;
  std::map<const Node*, int> uses_;
  std::vector<std::string> statements_;
  int temporaries_ = 0;
  int mostTemporaries_ = 0;
};

}  // namespace

std::string exportPromela(const Model& model, const Variant& variant, const std::vector<std::string>& properties) {
  std::string text;
  withEnoughRoom(model, [&](Capacity capacity) {
    const Problem problem = buildProblem(model, variant, properties, capacity);
    // SPIN has no verdict for a run that is cut short, so an assertion fails there.
    const Expr ranOut = problem.lowered->ranOut;
    for (Command& command : problem.system().commands) {
      if (const Assignment* runsOut = ranOut.isConstant() ? nullptr : command.assignmentTo(ranOut.variable()))
        command.overflow = choose(nonZero(runsOut->value), 1, command.overflow);
    }
    text = PromelaWriter(problem, narrowed(problem.system())).write();
  });
  return text;
}

}  // namespace probate
