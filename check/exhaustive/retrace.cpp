#include "check/exhaustive/retrace.h"

#include <algorithm>

#include "base/diagnostic.h"

namespace probate {
namespace {

template <typename Arrives>
int commandThat(Stepper& stepper, Arrives&& arrives) {
  for (const int command : stepper.enabled()) {
    const PackedState next = stepper.successor(command);
    if (arrives(std::vector<StateWord>(next.begin(), next.end()))) return command;
  }
  throw InternalError("a stored state does not follow from its parent");
}

}  // namespace

std::vector<int> commandsAlong(const std::vector<PackedState>& path, Stepper& stepper, const Symmetry* symmetry,
                               Limits& limits) {
  constexpr std::size_t stepsBetweenPolls = 256;
  std::vector<int> commands;
  std::vector<StateWord> real(path[0].begin(), path[0].end());
  std::vector<int> swapsMade;
  for (std::size_t step = 1; step < path.size(); ++step) {
    if (step % stepsBetweenPolls == 0) limits.pollWithGrace();
    const std::vector<StateWord> stored(path[step].begin(), path[step].end());
    std::vector<StateWord> target = stored;
    if (symmetry != nullptr) {
      stepper.moveTo(path[step - 1]);
      commandThat(stepper, [&](std::vector<StateWord> next) {
        std::vector<int> swaps;
        if (next != stored) symmetry->sort(next.data(), &swaps);
        if (next == stored) swapsMade.insert(swapsMade.end(), swaps.begin(), swaps.end());
        return next == stored;
      });
      std::for_each(swapsMade.rbegin(), swapsMade.rend(), [&](int swap) { symmetry->apply(swap, target.data()); });
    }
    stepper.moveTo(real);
    commands.push_back(commandThat(stepper, [&](const std::vector<StateWord>& next) { return next == target; }));
    real = target;
  }
  stepper.moveTo(real);
  return commands;
}

}  // namespace probate
