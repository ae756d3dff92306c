// Proves that exchanging some variables is a symmetry, by comparing normal forms (normal_forms.h). Each command, with
// the variables exchanged, must again be a command. A thread with a command that fails this is an observer, and the
// swap is not used while that thread can still reach the command. Each goal must read the same after the exchange; only
// a probe or a witness may differ, and the swap then waits until it is met. Start at `SwapProof::run`.

#include "check/exhaustive/automorphism.h"

#include <algorithm>
#include <map>
#include <set>

#include "check/exhaustive/normal_forms.h"

namespace probate {
namespace {

class SwapProof {
 public:
  SwapProof(const System& system, const Exchange& exchange)
      : system_(system), exchange_(exchange), forms_(system, exchange.variables) {}

  std::optional<Swap> run(const std::vector<Goal>& goals) {
    if (!pairVariables()) return std::nullopt;
    for (int task = 0; task < std::ssize(system_.tasks); ++task) {
      if (!isMoved(task)) turnSignals_.insert(system_.tasks[task].signal);
    }
    std::set<FormId> present;
    for (const Command& command : system_.commands) present.insert(formOf(command, false));
    for (const Command& command : system_.commands) {
      if (present.contains(formOf(command, true))) {
        noteSignals(command);
      } else if (!addObserver(command)) {
        return std::nullopt;
      }
    }
    spreadObservers();
    for (int index = 0; index < std::ssize(goals); ++index) {
      if (isInvariant(goals[index])) continue;
      // A property that is expected to hold would keep the swap waiting for ever.
      if (!goals[index].isProbe && !goals[index].isWitness) return std::nullopt;
      swap_.waitsFor.push_back(index);
    }
    return std::move(swap_);
  }

 private:
  using FormId = NormalForms::FormId;

  [[nodiscard]] bool isMoved(int task) const {
    return std::count(exchange_.movedTasks.begin(), exchange_.movedTasks.end(), task) > 0;
  }

  bool pairVariables() {
    for (int variable = 0; variable < std::ssize(system_.variables); ++variable) {
      const int partner = exchange_.variables[variable];
      const ValueSet& domain = system_.variables[variable].domain;
      if (exchange_.variables[partner] != variable || domain.size() != system_.variables[partner].domain.size() ||
          (partner != variable && !StateLayout::storesRanks(domain)))
        return false;
      if (variable < partner) swap_.pairs.emplace_back(variable, partner);
    }
    return !swap_.pairs.empty();
  }

  FormId formOf(const Command& command, bool exchanged) {
    std::vector<FormId> effects;
    effects.reserve(command.assignments.size());
    for (const Assignment& each : command.assignments) effects.push_back(forms_.of(each, exchanged));
    std::vector<FormId> turns;
    for (const auto& [id, when] : command.signals) {
      if (turnSignals_.contains(id)) turns.push_back(forms_.ofList({id, forms_.of(when, exchanged)}));
    }
    constexpr int someMovedTask = noTask - 1;
    return forms_.ofList({isMoved(command.task) ? someMovedTask : command.task, forms_.of(command.guard, exchanged),
                          forms_.of(command.overflow, exchanged), forms_.ofSet(effects), forms_.ofSet(turns)});
  }

  void noteSignals(const Command& command) {
    const FormId plain = formOf(command, false);
    const FormId exchanged = formOf(command, true);
    for (const auto& [id, when] : command.signals) {
      raisings_[id].first.emplace(plain, forms_.of(when, false));
      raisings_[id].second.emplace(exchanged, forms_.of(when, true));
    }
  }

  /// A command with no image under the exchange does no harm once its thread can never come back to it.
  bool addObserver(const Command& command) {
    if (command.thread == noThread || !system_.threads[command.thread].is(Op::Variable)) return false;
    const int position = system_.threads[command.thread].variable();
    const auto [entry, added] = observers_.try_emplace(command.thread, Swap::Observer{position});
    if (added) {
      const auto movesIt = [&](const Command& each) {
        return each.thread != command.thread && each.assignmentTo(position) != nullptr;
      };
      if (exchange_.variables[position] != position ||
          std::any_of(system_.commands.begin(), system_.commands.end(), movesIt))
        return false;
      entry->second.tellsApartAt.resize(system_.variables[position].domain.max() + 1);
    }
    if (command.from < std::ssize(entry->second.tellsApartAt)) entry->second.tellsApartAt[command.from] = true;
    return true;
  }

  void spreadObservers() {
    for (auto& [thread, observer] : observers_) {
      std::vector<bool>& tells = observer.tellsApartAt;
      for (bool grew = true; std::exchange(grew, false);) {
        for (const Command& command : system_.commands) {
          if (command.thread != thread || std::max(command.from, command.to) >= std::ssize(tells)) continue;
          if (tells[command.to] && !tells[command.from]) grew = tells[command.from] = true;
        }
      }
      swap_.observers.push_back(observer);
    }
  }

  bool isInvariant(const Goal& goal) {
    const Expr condition = goal.condition == Goal::none ? Expr() : system_.conditions[goal.condition];
    return forms_.of(condition, false) == forms_.of(condition, true) &&
           raisings_[goal.signal].first == raisings_[goal.signal].second;
  }

  using Raisings = std::set<std::pair<FormId, FormId>>;

  const System& system_;
  const Exchange& exchange_;
  NormalForms forms_;
  Swap swap_;
  std::set<int> turnSignals_;
  std::map<int, Swap::Observer> observers_;
  /// By signal, the commands that raise it and when: as they are, and exchanged.
  std::map<int, std::pair<Raisings, Raisings>> raisings_;
};

}  // namespace

std::optional<Swap> provedSwap(const System& system, const Exchange& exchange, const std::vector<Goal>& goals) {
  return SwapProof(system, exchange).run(goals);
}

}  // namespace probate
