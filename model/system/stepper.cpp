#include "model/system/stepper.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace probate {

std::vector<std::pair<int, int>> requiredValues(Expr guard) {
  std::vector<std::pair<int, int>> set;
  std::vector<std::pair<int, int>> clear;
  for (const Expr conjunct : conjunctsOf(guard)) {
    if (conjunct.is(Op::Variable)) set.emplace_back(conjunct.variable(), 1);
    if (conjunct.is(Op::Not) && conjunct.operand(0).is(Op::Variable))
      clear.emplace_back(conjunct.operand(0).variable(), 0);
    if (conjunct.is(Op::Equal) && conjunct.operand(0).is(Op::Variable) && conjunct.operand(1).isConstant())
      (conjunct.operand(1).isFalse() ? clear : set)
          .emplace_back(conjunct.operand(0).variable(), conjunct.operand(1).constant());
  }
  set.insert(set.end(), clear.begin(), clear.end());
  return set;
}

std::optional<std::pair<int, int>> dispatchKey(const System& system, const Command& command) {
  if (command.thread != noThread && system.threads[command.thread].is(Op::Variable)) {
    return std::pair(system.threads[command.thread].variable(), command.from);
  }
  constexpr int largestKey = 1024;
  for (const auto& [variable, value] : requiredValues(command.guard)) {
    const ValueSet& domain = system.variables[variable].domain;
    if (domain.min() >= 0 && domain.max() < largestKey) return std::pair(variable, value);
  }
  return std::nullopt;
}

Stepper::Stepper(const System& system)
    : system_(system), layout_(system), code_(system), effects_(system.commands.size()), initial_(layout_.words()) {
  std::map<int, std::vector<std::vector<int>>> keyed;
  std::vector<int> others;
  for (int command = 0; command < std::ssize(system.commands); ++command) {
    compileEffect(command);
    if (const auto key = dispatchKey(system, system.commands[command])) {
      std::vector<std::vector<int>>& byValue = keyed[key->first];
      byValue.resize(std::max<std::size_t>(byValue.size(), key->second + 1));
      byValue[key->second].push_back(command);
    } else {
      others.push_back(command);
    }
  }
  for (const auto& [variable, byValue] : keyed) {
    dispatches_.push_back({static_cast<Register>(variable)});
    for (const std::vector<int>& commands : byValue) dispatches_.back().byValue.push_back(compileGuards(commands));
  }
  undispatched_ = compileGuards(others);
  for (const Expr condition : system.conditions) conditions_.push_back(code_.compile(condition));
  undispatched_.code = code_.endBlock();

  for (std::size_t i = 0; i < system.variables.size(); ++i)
    layout_.write(initial_.data(), i, system.variables[i].initial);
  reset();
}

Stepper::Guards Stepper::compileGuards(const std::vector<int>& commands) {
  Guards guards;
  code_.beginBlock();
  for (const int command : commands)
    guards.commands.push_back({command, code_.compile(system_.commands[command].guard)});
  guards.code = code_.endBlock();
  return guards;
}

void Stepper::compileEffect(int command) {
  const Command& source = system_.commands[command];
  CompiledEffect& effect = effects_[command];
  code_.beginBlock();
  effect.overflow = code_.compile(source.overflow);
  for (const auto& [variable, value] : source.assignments)
    effect.assignments.push_back({variable, code_.compile(value)});
  for (const auto& [id, when] : source.signals) effect.signals.push_back({id, code_.compile(when)});
  effect.code = code_.endBlock();
}

void Stepper::mute(int signal) {
  for (CompiledEffect& effect : effects_)
    std::erase_if(effect.signals, [&](const Output& output) { return output.target == signal; });
}

void Stepper::moveTo(PackedState state) {
  state_.assign(state.begin(), state.end());
  for (std::size_t i = 0; i < system_.variables.size(); ++i) code_[i] = layout_.read(state_.data(), i);
  examineState();
}

void Stepper::collectEnabled(const Guards& guards) {
  code_.run(guards.code);
  for (const auto& [command, guard] : guards.commands) {
    if (code_[guard] != 0) enabled_.push_back(command);
  }
}

void Stepper::examineState() {
  enabled_.clear();
  collectEnabled(undispatched_);
  for (const Dispatch& dispatch : dispatches_) {
    const auto value = static_cast<std::size_t>(code_[dispatch.variable]);
    if (value < dispatch.byValue.size()) collectEnabled(dispatch.byValue[value]);
  }
  std::sort(enabled_.begin(), enabled_.end());
}

PackedState Stepper::successor(int command) {
  const CompiledEffect& effect = effects_[command];
  code_.run(effect.code);
  if (code_[effect.overflow] != 0) throw Overflow(code_[effect.overflow]);
  next_ = state_;
  for (const auto& [variable, value] : effect.assignments) {
    if (code_[value] != code_[variable]) layout_.write(next_.data(), variable, code_[value]);
  }
  signals_.clear();
  for (const auto& [id, when] : effect.signals) {
    if (code_[when] != 0) signals_.push_back(id);
  }
  return next_;
}

void Stepper::take(int command) {
  successor(command);
  state_.swap(next_);
  for (const Output& output : effects_[command].assignments)
    code_[output.target] = layout_.read(state_.data(), output.target);
  examineState();
}

}  // namespace probate
