// Decides whether the model's rules can do what a real cluster did. A recording does not say when the control plane
// took its own steps, so this keeps the set of all states that agree with it so far. Before each step the set grows by
// all that the control plane can do, and the step then keeps the states that give its recorded result. If none is left,
// the recording is unreachable. Start at `RecordingMatcher::run`.

#include "cluster/conformance/conformance.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/input_limits.h"
#include "base/text.h"
#include "cluster/conformance/script_system.h"

namespace probate {
namespace {

std::string describe(const Object& object) {
  std::vector<std::string> owners;
  for (const Owner& owner : object.owners) {
    owners.push_back(owner.key.name + (owner.isController ? " controller" : "") + (owner.blocks ? " blocking" : ""));
  }
  const std::string label = labelIn(object);
  const std::string status = textIn(object, statusField);
  return fmt::format("{{{}finalizers [{}], owners [{}], data {}{}{}{}{}}}", object.terminating ? "Terminating, " : "",
                     join(object.finalizers, ", "), join(owners, ", "), quote(textIn(object, dataField)),
                     object.fields.contains(immutableField) ? ", immutable" : "",
                     object.generation == 0 ? "" : fmt::format(", generation {}", object.generation),
                     label.empty() ? "" : ", label " + quote(label), status.empty() ? "" : ", status " + quote(status));
}

std::string describe(const RecordedState& state, const std::string& id) {
  return state.contains(id) ? describe(state.at(id)) : "absent";
}

class RecordingMatcher {
 public:
  RecordingMatcher(const Recording& recording, Capacity capacity)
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
      if (recording_.steps[step].isSettle()) {
        states_ = showing(step, atRest, otherOutcomes);
      } else if (recording_.steps[step].verb == Verb::List) {
        states_ = showing(step, states_, otherOutcomes);
      } else {
        states_ = call(step, otherOutcomes);
      }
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
      if (states_.size() * interpreter_.state().size() > limits::collectorValues) return false;
    }
    return true;
  }

  std::set<Valuation> call(std::size_t step, std::set<std::string>& otherOutcomes) {
    const Operation& recorded = recording_.steps[step];
    std::set<Valuation> next;
    for (const Valuation& state : states_) {
      interpreter_.moveTo(state);
      Valuation after = interpreter_.successor(script_.commandOf(step));
      const int code = interpreter_.value(script_.replyOf(step).error);
      const std::string_view reply = code == codeOf(ErrorCode::None) ? "Ok" : nameOf(static_cast<ErrorCode>(code));
      if (reply != recorded.result) {
        otherOutcomes.insert(fmt::format("the server replied {}, and the model replies {}", recorded.result, reply));
      } else if (const Object ours = script_.observe(script_.replyOf(step).object, interpreter_);
                 recorded.returned && ours != *recorded.returned) {
        otherOutcomes.insert(fmt::format("the server returned {}, and the model returns {}",
                                         describe(*recorded.returned), describe(ours)));
      } else {
        next.insert(std::move(after));
      }
    }
    return next;
  }

  /// Those of the states that show what a settle or a list found.
  std::set<Valuation> showing(std::size_t step, const std::set<Valuation>& candidates,
                              std::set<std::string>& otherOutcomes) {
    const Operation& look = recording_.steps[step];
    const RecordedState& recorded = look.state;
    std::set<Valuation> next;
    for (const Valuation& state : candidates) {
      interpreter_.moveTo(state);
      RecordedState modelled = script_.observe(interpreter_);
      std::erase_if(modelled, [&](const auto& entry) {
        return look.verb == Verb::List && (!look.lists(recording_.objects.at(entry.first)) ||
                                           (look.edit.label && look.edit.label != labelIn(entry.second)));
      });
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
      return RecordingMatcher(recording, capacity).run();
    } catch (const Overflow& overflow) {
      capacity = capacity.widened(overflow.reason);
    } catch (const SystemTooLarge&) {
      return {Conformance::Kind::TooLarge};
    }
  }
}

}  // namespace probate
