#include "counterexamples/replay/command_index.h"

#include <algorithm>

namespace probate {

CommandIndex::CommandIndex(const System& system) : system_(system) {
  for (int command = 0; command < std::ssize(system.commands); ++command) {
    const Command& each = system.commands[command];
    const auto fixesPosition = [&](Expr part) {
      return part.is(Op::Equal) && part.operand(0) == system.threads[each.thread] && part.operand(0).is(Op::Variable) &&
             part.operand(1).isConstant();
    };
    const std::vector<Expr> parts = each.thread == noThread ? std::vector<Expr>() : conjunctsOf(each.guard);
    const auto key = std::find_if(parts.begin(), parts.end(), fixesPosition);
    (key == parts.end() ? others_ : keyed_[key->operand(0).variable()][key->operand(1).constant()]).push_back(command);
  }
}

std::vector<int> CommandIndex::enabledIn(Interpreter& interpreter) const {
  system_.pool->account();
  std::vector<int> commands = others_;
  for (const auto& [variable, byValue] : keyed_) {
    if (const auto found = byValue.find(interpreter.state()[variable]); found != byValue.end())
      commands.insert(commands.end(), found->second.begin(), found->second.end());
  }
  std::erase_if(commands, [&](int command) { return !interpreter.isEnabled(command); });
  std::sort(commands.begin(), commands.end());
  return commands;
}

}  // namespace probate
