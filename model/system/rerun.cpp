#include "model/system/rerun.h"

namespace probate {

std::optional<int> Rerun::nearestEnabled(int command) const {
  const Command& wanted = system().commands[command];
  std::optional<int> sameTask;
  for (const int candidate : monitor_.stepper().enabled()) {
    if (system().commands[candidate].action == wanted.action) return candidate;
    if (!sameTask && !wanted.isFault() && system().commands[candidate].task == wanted.task) sameTask = candidate;
  }
  return sameTask;
}

std::optional<Path> Rerun::follow(const std::vector<int>& commands, Cost bound) {
  constexpr std::size_t stepsBetweenPolls = 2048;
  if (effort_ >= effortAtPoll_ + stepsBetweenPolls) {
    effortAtPoll_ = effort_;
    limits_.poll();
  }
  monitor_.restart();
  int faults = 0;
  for (auto next = commands.begin(); next != commands.end() && monitor_.goalsMet().empty(); ++next) {
    if (const std::optional<int> command = nearestEnabled(*next)) {
      faults += system().commands[*command].isFault() ? 1 : 0;
      monitor_.take(*command);
    }
  }
  // A run with fewer faults is better even if it is longer.
  const std::size_t longest = faults < bound.first ? 2 * bound.second + 50 : bound.second;
  while (monitor_.goalsMet().empty() && !monitor_.atRest() && monitor_.commands().size() < longest) {
    monitor_.take(monitor_.fairestCommand(0));
  }
  effort_ += monitor_.commands().size() + 1;
  if (monitor_.goalsMet().empty() || monitor_.costTo(0) > bound) return std::nullopt;
  return monitor_.runTo(0);
}

}  // namespace probate
