// Replays a counterexample on a real cluster, with the model in step beside it. The replay client makes the calls of
// controllers and actors. The real collector cannot be scheduled, so after each write this waits for quiescence, and
// looks for steps of the model's collector that lead to the same objects. If there are none, the replay has diverged.
// Only the deletes that are in a race are held back, by a webhook. Start at `LiveReplay::run`.

#include "cluster/replay/live_replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/replay/collector_delays.h"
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

bool hasRace(const std::vector<TraceStep>& steps) {
  return std::any_of(steps.begin(), steps.end(),
                     [](const TraceStep& step) { return infoOf(step.verb).fault == Fault::Races; });
}

/// A step of the control plane that a real one cannot be made to take.
std::string whyNotPlayable(const TraceStep& step) {
  if (step.verb == Verb::FallBehind)
    return "the story needs the collector to be behind on its events, and Probate cannot hold back its watches";
  if (step.verb == Verb::BeginPurge)
    return "the story needs the namespace controller's delete of " + step.target +
           " to wait, and a real one would then delete nothing else either";
  return "";
}

/// A custom kind stands in for it, which is true to life only while it is there.
bool canBeMissingDefinition(const Problem& problem, const std::vector<TraceStep>& steps, Name name) {
  const Catalog& catalog = problem.lowered->catalog();
  const Record& object = problem.lowered->live(name);
  const auto deletesIt = [&](const TraceStep& step) {
    return infoOf(step.verb).deletes && step.target == catalog.object(name).label;
  };
  return catalog.kindOf(name).isDefinition() &&
         (!Interpreter(problem.system()).holds(object.exists()) || !object.slots(Part::Owner).empty() ||
          std::any_of(steps.begin(), steps.end(), deletesIt));
}

class LiveReplay {
 public:
  LiveReplay(Sandbox& sandbox, const Problem& problem, const Trace& trace, const ReplayObserver& observer)
      : lowered_(*problem.lowered),
        sandbox_(sandbox),
        observer_(observer),
        needsWebhook_(hasRace(trace.steps)),
        names_(runAtStart(lowered_)),
        mapping_(lowered_, sandbox),
        keys_(realKeys(mapping_)),
        quiescence_(sandbox, keys_),
        client_(lowered_, sandbox, mapping_),
        run_(problem, problem.goals[problem.properties[0].goals[0]], trace.steps, trace.loopStart) {}

  LiveVerdict run() {
    LiveVerdict verdict;
    try {
      if (needsWebhook_) installWebhook();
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
      // The webhook can stop the real collector only after it has read the object, which may not be where the model's
      // is.
      if (isCollectorDelayed_) {
        verdict.kind = LiveVerdict::Kind::Inconclusive;
        verdict.reason = fmt::format("the real collector could not be made to wait as step {} needs", verdict.step);
      }
    } catch (const Unplayable& why) {
      verdict.reason = why.what();
    } catch (const WebhookUnavailable& why) {
      verdict.reason = fmt::format("the story's race needs a webhook that delays a delete, but {}", why.what());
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

  void installWebhook() {
    delays_.emplace(webhook_.emplace(sandbox_), sandbox_, mapping_);
    observer_.onWebhook(sandbox_.group());
    updateDelays();
  }

  void updateDelays() {
    if (!delays_) return;
    for (const Name name : mapping_.realNames()) {
      if (run_.delaysDeleteOf(name)) delays_->delay(name);
    }
    isCollectorDelayed_ = delays_->isDelayingAny();
  }

  /// A delay that has run out has let a delete through, so what the server does next says nothing about the model.
  void checkDelays(Interpreter& state) const {
    client_.checkDeletesUnderWay(state);
    if (delays_ && delays_->hasExpired()) throw Unplayable(delayRanOut());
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
    if (isControlPlanes(step.verb)) return playCollectors(step, taken, number);
    if (infoOf(step.verb).fault) taken.remark = "FAULT";
    if (step.verb == Verb::Send) taken.remark = "FAULT: Probate keeps it, and sends it when it takes effect";
    try {
      checkDelays(before);
      if (step.verb == Verb::BeginDelete) client_.beginDelete(webhook_.value(), step, before, taken);
      if (delays_ && isWrite(step.verb) && changesOwners(step.target, before))
        delays_->bringOnSecondDelete(step.target);
      if (isRead(step.verb) || isWrite(step.verb)) client_.perform(step, before, run_.interpreter(), taken);
    } catch (const Divergence&) {
      show(taken, number);
      throw;
    }
    show(taken, number);
    if (isWrite(step.verb)) settle();
  }

  bool changesOwners(Name name, Interpreter& before) {
    return mapping_.realOf(evaluate(lowered_.live(name), before)).owners !=
           mapping_.realOf(evaluate(lowered_.live(name), run_.interpreter())).owners;
  }

  /// A step of the collector that keeps its place in the trace, since its delete is in a race.
  void playCollectors(const Step& step, RunStep taken, std::size_t number) {
    const Name name = step.target;
    taken.before = taken.after = client_.latest(name);
    taken.remark = step.verb == Verb::Examine ? "nothing to do for now" : "FAULT: the webhook delays its delete";
    CollectorDelays& delays = delays_.value();
    if (step.verb == Verb::BeginCollect) delays.bringOnSecondDelete(name);
    if (step.verb != Verb::Collect && run_.delaysDeleteOf(name)) return show(taken, number);
    checkDelays(run_.interpreter());
    delays.letThrough(name);
    taken.remark = "the webhook lets its delete go on";
    show(taken, number);
    settle(step.verb == Verb::Collect ? std::map<Name, int>{{name, 1}} : std::map<Name, int>());
    updateDelays();
  }

  /// Waits for the real collector, and has the model's come to the same place. `writes` counts those that the model's
  /// has made already.
  void settle(std::map<Name, int> writes = {}) {
    observation_ = quiescence_.settle({keys_.begin(), keys_.end()});
    checkDelays(run_.interpreter());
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
  Sandbox& sandbox_;
  const ReplayObserver& observer_;
  bool needsWebhook_;
  /// Says what the steps call the objects.
  Run names_;
  ObjectMapping mapping_;
  std::vector<ObjectKey> keys_;
  QuiescenceDetector quiescence_;
  /// Before all that has requests waiting at it.
  std::optional<DelayingWebhook> webhook_;
  std::optional<CollectorDelays> delays_;
  /// Whether any of its deletes has been delayed since the cluster was last compared with the model.
  bool isCollectorDelayed_ = false;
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
  for (const TraceStep& step : steps) {
    if (std::string why = whyNotPlayable(step); !why.empty()) return why;
  }
  const Catalog& catalog = problem.lowered->catalog();
  for (const Name name : catalog.names()) {
    const KindInfo& kind = catalog.kindOf(name);
    if (canBeMissingDefinition(problem, steps, name))
      return "the sandbox keeps its own CustomResourceDefinitions, so it cannot play one that comes or goes";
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
