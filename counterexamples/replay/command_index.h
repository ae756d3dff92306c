#pragma once

#include <map>
#include <vector>

#include "model/system/interpreter.h"

namespace probate {

/// Finds the enabled commands without evaluating every guard, which would make the replay of a long thread quadratic.
/// It goes by the guards alone, so it trusts nothing more than the interpreter does.
class CommandIndex {
 public:
  explicit CommandIndex(const System& system);

  /// In order, in the interpreter's state. Each call counts as work on the system, so its meter may throw.
  std::vector<int> enabledIn(Interpreter& interpreter) const;

 private:
  const System& system_;
  /// By a variable and the value that their guards require of it.
  std::map<int, std::map<int, std::vector<int>>> keyed_;
  std::vector<int> others_;
};

}  // namespace probate
