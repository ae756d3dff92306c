// Decides whether the model's rules can do what a real cluster did. A recording says neither when the control plane
// took its own steps, nor when between its request and its reply a call took effect. So this keeps the set of all
// points that agree with it so far, and goes through the replies in the order in which they came. Before each reply the
// set grows by all that the control plane and the other calls under way can do. It then keeps the points at which the
// call gives its recorded result. If none is left, the recording is unreachable. Start at `RecordingMatcher::run`.

#include "cluster/conformance/conformance.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/input_limits.h"
#include "base/text.h"
#include "cluster/conformance/script_system.h"

namespace probate {
namespace {

std::string describe(const Object& object) {
  std::vector<std::string> owners;
  owners.reserve(object.owners.size());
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

/// A state, and those of the calls under way that have taken effect in it.
struct Point {
  Valuation state;
  std::set<std::size_t> done;

  auto operator<=>(const Point&) const = default;
};

class RecordingMatcher {
 public:
  RecordingMatcher(const Recording& recording, Capacity capacity, const Allowances& allowances)
      : recording_(recording),
        script_(recording, capacity, allowances),
        interpreter_(script_.system()),
        points_{{interpreter_.state()}} {}

  Conformance run() {
    Conformance result;
    for (std::size_t first = 0; first < recording_.steps.size(); first = recording_.endOfRound(first)) {
      std::vector<std::size_t> unanswered = inOrderOfReplies(first);
      for (; !unanswered.empty(); unanswered.erase(unanswered.begin())) {
        const std::size_t step = unanswered[0];
        std::set<std::string> otherOutcomes;
        if (!advance(step, underWayBeside(step, unanswered), otherOutcomes)) return {Conformance::Kind::TooLarge, step};
        if (points_.empty())
          return {Conformance::Kind::Unreachable, step,
                  otherOutcomes.empty() ? "the model never settles" : *otherOutcomes.begin()};
        if (!otherOutcomes.empty() && result.kind == Conformance::Kind::Only)
          result = {Conformance::Kind::AmongOthers, step, *otherOutcomes.begin()};
      }
    }
    return result;
  }

 private:
  [[nodiscard]] const Overlap& timesOf(std::size_t step) const { return recording_.steps[step].overlap; }

  /// The steps of the round that begins here, or just this step.
  [[nodiscard]] std::vector<std::size_t> inOrderOfReplies(std::size_t first) const {
    std::vector<std::size_t> steps(recording_.endOfRound(first) - first);
    std::iota(steps.begin(), steps.end(), first);
    std::stable_sort(steps.begin(), steps.end(),
                     [this](std::size_t a, std::size_t b) { return timesOf(a).replied < timesOf(b).replied; });
    return steps;
  }

  [[nodiscard]] std::vector<std::size_t> underWayBeside(std::size_t step, std::vector<std::size_t> unanswered) const {
    std::erase_if(unanswered,
                  [&](std::size_t other) { return other == step || timesOf(other).sent > timesOf(step).replied; });
    return unanswered;
  }

  /// Moves the points on to just after a step has taken effect. False if there are too many on the way.
  bool advance(std::size_t step, const std::vector<std::size_t>& others, std::set<std::string>& otherOutcomes) {
    std::set<Point> reached = std::exchange(points_, {});
    std::vector<Point> open(reached.begin(), reached.end());
    const auto reach = [&](Point point) {
      if (const auto [next, isNew] = reached.insert(std::move(point)); isNew) open.push_back(*next);
    };
    while (!open.empty()) {
      Point point = std::move(open.back());
      open.pop_back();
      if (point.done.erase(step) > 0) {
        points_.insert(std::move(point));
        continue;
      }
      interpreter_.moveTo(point.state);
      bool rests = true;
      for (int command = 0; command < script_.firstScriptCommand(); ++command) {
        const bool isFault = script_.system().commands[command].isFault();
        if ((isFault && !recording_.steps[step].isInRound()) || !interpreter_.isEnabled(command)) continue;
        rests = rests && isFault;
        reach({script_.successor(interpreter_, command), point.done});
      }
      const auto begin = [&](std::size_t call) {
        const std::optional<int> command = script_.beginningOf(call);
        if (command && interpreter_.isEnabled(*command)) reach({script_.successor(interpreter_, *command), point.done});
      };
      begin(step);
      for (const std::size_t other : others) {
        if (point.done.contains(other)) continue;
        begin(other);
        // What they could have given instead is told when their own replies come.
        std::set<std::string> untold;
        if (std::optional<Valuation> after = take(other, untold)) {
          Point next{std::move(*after), point.done};
          next.done.insert(other);
          reach(std::move(next));
        }
      }
      if (rests || !recording_.steps[step].isSettle()) {
        if (std::optional<Valuation> after = take(step, otherOutcomes)) points_.insert({std::move(*after), point.done});
      }
      if (reached.size() * point.state.size() > limits::collectorValues) return false;
    }
    return true;
  }

  /// The state after a step, if taking it now gives what was recorded.
  std::optional<Valuation> take(std::size_t step, std::set<std::string>& otherOutcomes) {
    const Operation& recorded = recording_.steps[step];
    if (recorded.isSettle() || recorded.verb == Verb::List)
      return shows(recorded, otherOutcomes) ? std::optional(interpreter_.state()) : std::nullopt;
    Valuation after = interpreter_.successor(script_.commandOf(step));
    const int code = interpreter_.value(script_.replyOf(step).error);
    const std::string_view reply = code == codeOf(ErrorCode::None) ? "Ok" : nameOf(static_cast<ErrorCode>(code));
    if (reply != recorded.result) {
      otherOutcomes.insert(fmt::format("the server replied {}, and the model replies {}", recorded.result, reply));
      return std::nullopt;
    }
    const Object ours = script_.observe(script_.replyOf(step).object, interpreter_);
    if (!recorded.returned || ours == *recorded.returned) return after;
    otherOutcomes.insert(
        fmt::format("the server returned {}, and the model returns {}", describe(*recorded.returned), describe(ours)));
    return std::nullopt;
  }

  /// Whether the state shows what a settle or a list found.
  bool shows(const Operation& look, std::set<std::string>& otherOutcomes) {
    RecordedState modelled = script_.observe(interpreter_);
    std::erase_if(modelled, [&](const auto& entry) {
      return look.verb == Verb::List && (!look.lists(recording_.objects.at(entry.first)) ||
                                         (look.edit.label && look.edit.label != labelIn(entry.second)));
    });
    for (const auto& entry : recording_.objects) {
      const std::string real = describe(look.state, entry.first);
      const std::string ours = describe(modelled, entry.first);
      if (real != ours)
        otherOutcomes.insert(
            fmt::format("on the server {} was {}, and in the model it is {}", quote(entry.first), real, ours));
    }
    return modelled == look.state;
  }

  const Recording& recording_;
  ScriptSystem script_;
  Interpreter interpreter_;
  /// Every point that agrees with the recording so far.
  std::set<Point> points_;
};

}  // namespace

Conformance conform(const Recording& recording, const Allowances& allowances) {
  if (!recording.beyondCore.empty()) return {.kind = Conformance::Kind::Skipped, .detail = recording.beyondCore};
  for (Capacity capacity;;) {
    try {
      return RecordingMatcher(recording, capacity, allowances).run();
    } catch (const Overflow& overflow) {
      capacity = capacity.widened(overflow.reason);
    } catch (const SystemTooLarge&) {
      return {Conformance::Kind::TooLarge};
    }
  }
}

}  // namespace probate
