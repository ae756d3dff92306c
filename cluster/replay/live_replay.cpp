// Replays a counterexample on a real cluster, with the model in step beside it. The replay client makes the calls of
// controllers and actors. The real collector cannot be scheduled, so after each write this waits for quiescence, and
// looks for steps of the model's collector that lead to the same objects. If there are none, the replay has diverged.
// Start at `LiveReplay::run`.

#include "cluster/replay/live_replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/replay/replay_client.h"
#include "cluster/sandbox/quiescence.h"
#include "counterexamples/replay/model_objects.h"
#include "counterexamples/replay/model_run.h"
#include "counterexamples/replay/prompt_run.h"

namespace probate {
namespace {

std::vector<ObjectKey> realKeys(const ObjectMapping& mapping) {
  std::vector<ObjectKey> keys;
  for (const Name name : mapping.realNames()) keys.push_back(mapping.realKey(name));
  return keys;
}

class LiveReplay {
 public:
  LiveReplay(Sandbox& sandbox, const Problem& problem, const Trace& trace, const ReplayObserver& observer)
      : lowered_(*problem.lowered),
        observer_(observer),
        names_(runAtStart(lowered_)),
        mapping_(lowered_, sandbox),
        keys_(realKeys(mapping_)),
        quiescence_(sandbox, keys_),
        client_(lowered_, sandbox, mapping_),
        run_(problem, problem.goals[problem.properties[0].goals[0]], trace.steps, trace.loopStart) {}

  LiveVerdict run() {
    LiveVerdict verdict;
    try {
      client_.createStartingState(run_.interpreter(), [this](const RunStep& step) { show(step, 0); });
      settle();
      while (const std::optional<int> command = run_.nextCommand()) {
        if (!run_.isPastTheTrace()) verdict.step = run_.position() + 1;
        take(*command);
      }
      judge(verdict);
    } catch (const Divergence& divergence) {
      verdict.kind = LiveVerdict::Kind::Diverged;
      verdict.reason = divergence.what();
    }
    observation_ = quiescence_.look({keys_.begin(), keys_.end()});
    Listing real{"On the server"};
    Listing modelled{"In the model"};
    for (const Name name : mapping_.realNames()) {
      const std::string object = lowered_.catalog().describe(name) + ": ";
      real.items.push_back({object + mapping_.describe(seen(name))});
      const std::string text = object + mapping_.describe(evaluate(lowered_.live(name), run_.interpreter()));
      modelled.items.push_back({text, text != real.items.back().text});
    }
    if (!real.items.empty()) verdict.states.push_back(std::move(real));
    if (verdict.kind == LiveVerdict::Kind::Diverged) verdict.states.push_back(std::move(modelled));
    verdict.steps = std::move(steps_);
    return verdict;
  }

 private:
  [[nodiscard]] std::optional<Object> seen(Name name) const {
    const auto found = observation_.find(mapping_.realKey(name));
    return found == observation_.end() ? std::nullopt : std::optional(found->second);
  }

  void show(const RunStep& step, std::size_t number) {
    steps_.push_back(step);
    observer_.onStep(tell(names_, step, static_cast<int>(number)));
  }

  void take(int command) {
    const Step& step = lowered_.transitions.steps[command];
    RunStep taken = runStepOf(lowered_, step);
    const std::size_t number = run_.isPastTheTrace() ? 0 : run_.position() + 1;
    if (run_.isOnSecondRound() && !std::exchange(hasGoneRound_, true)) observer_.onSecondRound();
    Interpreter before(lowered_.transitions.system);
    before.moveTo(run_.interpreter().state());
    run_.take(command);
    if (infoOf(step.verb).fault) taken.remark = "FAULT";
    try {
      if (isRead(step.verb) || isWrite(step.verb)) client_.perform(step, before, run_.interpreter(), taken);
    } catch (const Divergence&) {
      show(taken, number);
      throw;
    }
    show(taken, number);
    if (isWrite(step.verb)) settle();
  }

  /// Waits for the real collector, and has the model's come to the same place.
  void settle() {
    observation_ = quiescence_.settle({keys_.begin(), keys_.end()});
    const std::vector<Name> names = mapping_.realNames();
    const auto isWhereServerIs = [&](Interpreter& state) {
      return std::all_of(names.begin(), names.end(),
                         [&](Name name) { return mapping_.matches(evaluate(lowered_.live(name), state), seen(name)); });
    };
    const std::optional<std::vector<int>> commands = run_.letCollectorRun(isWhereServerIs);
    if (!commands) {
      for (const int command : run_.letCollectorRun([](Interpreter&) { return true; }).value_or(std::vector<int>()))
        run_.take(command);
      throw Divergence("once the collector is done, the server holds what the model does not allow");
    }
    std::map<Name, int> writes;
    for (const int command : *commands) {
      const Name name = lowered_.transitions.steps[command].target;
      const Record before = evaluate(lowered_.live(name), run_.interpreter());
      run_.take(command);
      if (before != evaluate(lowered_.live(name), run_.interpreter())) ++writes[name];
    }
    for (const auto& [name, count] : writes) {
      show({.by = {"gc", Role::Collector},
            .verb = seen(name) ? Verb::ObservedChange : Verb::Collect,
            .target = keyOf(lowered_.catalog(), name),
            .before = client_.latest(name),
            .after = seen(name),
            .remark = "on the server it is now " + mapping_.describe(seen(name))},
           0);
      client_.noteCollectorWrites(name, count, seen(name));
    }
  }

  /// Each state of the run that the judge sees at rest has been compared with the server's.
  void judge(LiveVerdict& verdict) {
    verdict.kind = run_.meetsGoal() ? LiveVerdict::Kind::Reproduced : LiveVerdict::Kind::Inconclusive;
    if (verdict.kind == LiveVerdict::Kind::Reproduced) return;
    verdict.reason = fmt::format("{} needs the collector to wait, or to take its steps in another order",
                                 run_.misfit() ? fmt::format("step {}", *run_.misfit() + 1) : "the violation");
  }

  const LoweredModel& lowered_;
  const ReplayObserver& observer_;
  /// Says what the steps call the objects.
  Run names_;
  ObjectMapping mapping_;
  std::vector<ObjectKey> keys_;
  QuiescenceDetector quiescence_;
  ReplayClient client_;
  PromptRun run_;
  Observation observation_;
  std::vector<RunStep> steps_;
  bool hasGoneRound_ = false;
};

}  // namespace

std::string LiveVerdict::text(const std::string& violation) const {
  switch (kind) {
    case Kind::Diverged: return fmt::format("diverged at step {}: {}", step, reason);
    case Kind::Inconclusive: return "inconclusive: " + reason;
    case Kind::Reproduced: break;
  }
  return "reproduced: " + violation;
}

std::string whyNotReplayable(const Problem& problem, const std::vector<TraceStep>& steps) {
  if (!problem.lowered->design.model.denials.empty()) return "the real server does not have the model's 'deny' rules";
  const Catalog& catalog = problem.lowered->catalog();
  for (const Name name : catalog.names()) {
    const KindInfo& kind = catalog.kindOf(name);
    const auto undergoes = [&](Verb verb) {
      return std::any_of(steps.begin(), steps.end(), [&](const TraceStep& traceStep) {
        return traceStep.verb == verb && traceStep.target == catalog.object(name).label;
      });
    };
    const auto isStatus = [&](int field) { return catalog.fields[field].isStatus(); };
    if (kind.isCore() && (undergoes(Verb::UpdateStatus) || undergoes(Verb::PatchStatus) ||
                          std::any_of(kind.fields.begin(), kind.fields.end(), isStatus)))
      return fmt::format("a real {} has no status of the model's own", kind.name);
    if (kind.isOptedInto && (undergoes(Verb::Update) || undergoes(Verb::Apply)))
      return fmt::format("a real {} has more in it than the model knows, so it can be patched but not replaced",
                         kind.name);
    if (kind.name == "Pod" && !kind.isOptedInto && catalog.namespaceOf(name) != 0)
      return "a custom kind stands in for Pod, and a real namespace would not delete it first";
  }
  return "";
}

LiveVerdict replayLive(Sandbox& sandbox, const Problem& problem, const Trace& trace, const ReplayObserver& observer) {
  return LiveReplay(sandbox, problem, trace, observer).run();
}

}  // namespace probate
