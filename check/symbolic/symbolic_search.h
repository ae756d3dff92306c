#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/system/goal.h"
#include "model/system/levels.h"

namespace probate {

/// Decides goals on sets of states, without visiting each. It gives no runs. It can be stopped, and then go on.
class SymbolicSearch {
 public:
  /// It keeps references to all its arguments.
  SymbolicSearch(const LevelledSystem& searched, const std::vector<Goal>& goals, Limits& limits);
  SymbolicSearch(const SymbolicSearch&) = delete;
  SymbolicSearch& operator=(const SymbolicSearch&) = delete;
  ~SymbolicSearch();

  /// Works on the goals that are `wanted`, and returns whether it has decided them all within that much work. Throws
  /// LimitReached, Overflow and SystemTooLarge, after which only the answers so far may be used.
  bool advance(const std::vector<bool>& wanted, std::size_t work);

  /// Whether some run meets the goal, once that is known.
  [[nodiscard]] std::optional<bool> isMet(std::size_t goal) const { return isMet_[goal]; }
  /// How many states can be reached, once that is known.
  [[nodiscard]] std::optional<double> states() const { return states_; }

 private:
  struct Sets;

  std::unique_ptr<Sets> sets_;
  const std::vector<Goal>& goals_;
  std::vector<std::optional<bool>> isMet_;
  std::optional<double> states_;
};

}  // namespace probate
