#include "check/exhaustive/symmetry.h"

#include <bit>
#include <utility>

namespace probate {

Symmetry::Symmetry(const System& system, std::vector<Swap> swaps) : layout_(system), swaps_(std::move(swaps)) {
  const auto shiftOf = [this](int variable) {
    return static_cast<std::uint32_t>(std::countr_zero(layout_.bitsOf(variable)));
  };
  for (const Swap& swap : swaps_) {
    std::vector<Stretch>& stretches = stretches_.emplace_back();
    for (const auto& [lower, upper] : swap.pairs) {
      const Stretch next{static_cast<std::uint32_t>(layout_.wordOf(lower)), shiftOf(lower),
                         static_cast<std::uint32_t>(layout_.wordOf(upper)), shiftOf(upper),
                         layout_.bitsOf(lower) >> shiftOf(lower)};
      Stretch* last = stretches.empty() ? nullptr : &stretches.back();
      if (last != nullptr && last->lowerWord == next.lowerWord && last->upperWord == next.upperWord &&
          last->lowerShift < next.lowerShift &&
          next.lowerShift - last->lowerShift == next.upperShift - last->upperShift) {
        last->mask |= next.mask << (next.lowerShift - last->lowerShift);
      } else {
        stretches.push_back(next);
      }
    }
  }
}

bool Symmetry::improves(int swap, const StateWord* state) const {
  for (const Swap::Observer& observer : swaps_[swap].observers) {
    if (observer.tellsApartAt[layout_.read(state, observer.position)]) return false;
  }
  for (const Stretch& each : stretches_[swap]) {
    const StateWord lower = state[each.lowerWord] >> each.lowerShift;
    const StateWord differences = (lower ^ (state[each.upperWord] >> each.upperShift)) & each.mask;
    // The first bit that differs decides, wherever the stretches happen to end.
    if (differences != 0) return (lower & differences & -differences) != 0;
  }
  return false;
}

void Symmetry::apply(int swap, StateWord* state) const {
  for (const Stretch& each : stretches_[swap]) {
    const StateWord differences =
        ((state[each.lowerWord] >> each.lowerShift) ^ (state[each.upperWord] >> each.upperShift)) & each.mask;
    state[each.lowerWord] ^= differences << each.lowerShift;
    state[each.upperWord] ^= differences << each.upperShift;
  }
}

void Symmetry::sort(StateWord* state, std::vector<int>* made) const {
  // An insertion sort: a step changes few tenants, so a successor is nearly in order.
  for (int next = 0; next < std::ssize(swaps_); ++next) {
    for (int swap = next; swap >= 0 && improves(swap, state); --swap) {
      apply(swap, state);
      if (made != nullptr) made->push_back(swap);
    }
  }
}

}  // namespace probate
