#pragma once

#include <vector>

#include "model/system/state_layout.h"

namespace probate {

/// Variables that can trade values without a change in what happens next.
struct Swap {
  /// A thread that can still tell them apart from some of its positions, such as an actor that takes them in turn.
  struct Observer {
    int position = 0;
    std::vector<bool> tellsApartAt;
  };

  /// Values go by their rank in each variable's domain.
  std::vector<std::pair<int, int>> pairs;
  std::vector<Observer> observers;
  /// The goals that tell them apart. They must be met before the swap is used.
  std::vector<int> waitsFor;
};

/// Puts a state in order, so that most states which differ only by swaps become one.
class Symmetry {
 public:
  Symmetry(const System& system, std::vector<Swap> swaps);

  [[nodiscard]] const std::vector<Swap>& swaps() const { return swaps_; }
  /// Adds the swaps that it makes to `made`, if that is given.
  void sort(StateWord* state, std::vector<int>* made = nullptr) const;
  void apply(int swap, StateWord* state) const;

 private:
  /// Some pairs whose bits are equally far apart. `mask` is shifted down.
  struct Stretch {
    std::uint32_t lowerWord;
    std::uint32_t lowerShift;
    std::uint32_t upperWord;
    std::uint32_t upperShift;
    StateWord mask;
  };

  [[nodiscard]] bool improves(int swap, const StateWord* state) const;

  StateLayout layout_;
  std::vector<Swap> swaps_;
  std::vector<std::vector<Stretch>> stretches_;
};

}  // namespace probate
