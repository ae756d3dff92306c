#include "cluster/conformance.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cluster/script_system.h"
#include "language/text.h"

namespace probate {
namespace {

std::string describe(const RecordedState& state, const std::string& id) {
  if (!state.contains(id)) return "absent";
  const RecordedObject& object = state.at(id);
  std::vector<std::string> owners;
  for (const RecordedOwner& owner : object.owners) {
    owners.push_back(owner.id + (owner.controller ? " controller" : "") + (owner.blocks ? " blocking" : ""));
  }
  return fmt::format("{{{}finalizers [{}], owners [{}], data {}{}}}", object.terminating ? "Terminating, " : "",
                     join({object.finalizers.begin(), object.finalizers.end()}, ", "), join(owners, ", "),
                     quote(object.data), object.immutable ? ", immutable" : "");
}

class Follower {
 public:
  Follower(const Recording& recording, Capacity capacity)
      : recording_(recording),
        script_(recording, capacity),
        interpreter_(script_.system()),
        states_{interpreter_.state()} {}

  Conformance run() {
    Conformance result;
    for (std::size_t step = 0; step < recording_.steps.size(); ++step) {
      std::set<Valuation> atRest;
      if (!letControllersRun(atRest)) return {Conformance::Kind::TooLarge, step};
      std::set<std::string> otherOutcomes;
      states_ = recording_.steps[step].kind == Operation::Kind::Settle ? settle(step, atRest, otherOutcomes)
                                                                       : call(step, otherOutcomes);
      if (states_.empty())
        return {Conformance::Kind::Unreachable, step,
                otherOutcomes.empty() ? "the model never settles" : *otherOutcomes.begin()};
      if (!otherOutcomes.empty() && result.kind == Conformance::Kind::Only)
        result = {Conformance::Kind::AmongOthers, step, *otherOutcomes.begin()};
    }
    return result;
  }

 private:
  /// Adds every state that the control plane can reach by itself, and collects those in which it has nothing to do.
  /// False if there are too many.
  bool letControllersRun(std::set<Valuation>& atRest) {
    constexpr std::size_t mostValues = std::size_t{1} << 23;
    for (std::vector<Valuation> open(states_.begin(), states_.end()); !open.empty();) {
      interpreter_.moveTo(std::move(open.back()));
      open.pop_back();
      bool rests = true;
      for (int command = 0; command < script_.firstScriptCommand(); ++command) {
        if (!interpreter_.isEnabled(command)) continue;
        rests = false;
        if (const auto [next, added] = states_.insert(interpreter_.successor(command)); added) open.push_back(*next);
      }
      if (rests) atRest.insert(interpreter_.state());
      if (states_.size() * interpreter_.state().size() > mostValues) return false;
    }
    return true;
  }

  std::set<Valuation> call(std::size_t step, std::set<std::string>& otherOutcomes) {
    const std::string& recorded = recording_.steps[step].result;
    std::set<Valuation> next;
    for (const Valuation& state : states_) {
      interpreter_.moveTo(state);
      Valuation after = interpreter_.successor(script_.commandOf(step));
      const int code = interpreter_.value(script_.replyOf(step));
      const std::string_view reply = code == codeOf(ErrorCode::None) ? "Ok" : errorNames.at(code);
      if (reply == recorded) {
        next.insert(std::move(after));
      } else {
        otherOutcomes.insert(fmt::format("the server replied {}, and the model replies {}", recorded, reply));
      }
    }
    return next;
  }

  std::set<Valuation> settle(std::size_t step, const std::set<Valuation>& atRest,
                             std::set<std::string>& otherOutcomes) {
    const RecordedState& recorded = recording_.steps[step].settled;
    std::set<Valuation> next;
    for (const Valuation& state : atRest) {
      interpreter_.moveTo(state);
      const RecordedState modelled = script_.observe(interpreter_);
      if (modelled == recorded) next.insert(state);
      for (const auto& entry : recording_.objects) {
        const std::string real = describe(recorded, entry.first);
        const std::string ours = describe(modelled, entry.first);
        if (real != ours)
          otherOutcomes.insert(
              fmt::format("on the server {} was {}, and in the model it is {}", quote(entry.first), real, ours));
      }
    }
    return next;
  }

  const Recording& recording_;
  ScriptSystem script_;
  Interpreter interpreter_;
  /// Every state that agrees with the recording so far.
  std::set<Valuation> states_;
};

}  // namespace

Conformance conform(const Recording& recording) {
  if (!recording.beyondCore.empty()) return {.kind = Conformance::Kind::Skipped, .detail = recording.beyondCore};
  for (Capacity capacity;;) {
    try {
      return Follower(recording, capacity).run();
    } catch (const Overflow& overflow) {
      capacity = capacity.widened(overflow.reason);
    } catch (const SystemTooLarge&) {
      return {Conformance::Kind::TooLarge};
    }
  }
}

}  // namespace probate
