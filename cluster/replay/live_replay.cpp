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
#include "counterexamples/replay/denials.h"
#include "counterexamples/replay/explanation.h"
#include "counterexamples/replay/model_objects.h"
#include "counterexamples/replay/model_run.h"
#include "counterexamples/replay/prompt_run.h"
#include "counterexamples/story/omission_text.h"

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

/// The replay client can leave out a call that a `deny` rule refuses, but the real control plane makes its own.
std::string whyDenied(const Problem& problem, const Trace& trace) {
  if (problem.lowered->design.model.denials.empty()) return "";
  PromptRun run(problem, problem.goals[problem.properties[0].goals[0]], trace.steps, trace.loopStart);
  while (const std::optional<std::vector<int>> commands = run.letCollectorRun([](Interpreter&) { return true; })) {
    for (const int command : *commands) run.take(command);
    for (const Omission& denied : deniedToControlPlane(*problem.lowered, run.interpreter())) {
      return fmt::format(
          "the story needs {} to refuse the control plane's write to {}, and the real server has no such rule",
          rulesText(runAtStart(*problem.lowered), denied.rules), denied.object.text());
    }
    const std::optional<int> next = run.nextCommand();
    if (!next) break;
    run.take(*next);
  }
  return "";
}

Story storyOf(const Problem& problem, const Trace& trace) {
  const Property& property = problem.properties[0];
  return storyOf(problem, property, replay(problem, problem.goals[property.goals[0]], trace.steps, trace.loopStart));
}

class LiveReplay {
 public:
  LiveReplay(Sandbox& sandbox, const Problem& problem, const Trace& trace, const ReplayObserver& observer)
      : lowered_(*problem.lowered),
        sandbox_(sandbox),
        observer_(observer),
        trace_(trace),
        story_(storyOf(problem, trace)),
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
        if (!run_.isPastTheTrace()) verdict.position = positionText(run_.position());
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
        verdict.reason = "the real collector could not be made to wait as the story needs " + verdict.position;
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

  [[nodiscard]] int numberAt(std::size_t index) const {
    return index < story_.steps.size() ? story_.steps[index].number : 0;
  }

  [[nodiscard]] std::string positionText(std::size_t index) const {
    if (numberAt(index) != 0) return fmt::format("at step {}", numberAt(index));
    while (index > 0 && numberAt(index) == 0) --index;
    return numberAt(index) == 0 ? "before step 1" : fmt::format("after step {}", numberAt(index));
  }

  /// The number that the story gives a write of the control plane. A real one makes it as soon as it can, so it may
  /// come early.
  int numberOfObserved(const Step& step) {
    const TraceStep taken = traceStepOf(lowered_, step);
    for (std::size_t index = 0; index < trace_.steps.size(); ++index) {
      if (trace_.steps[index] == taken && observed_.insert(index).second) return numberAt(index);
    }
    return 0;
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

  void show(const RunStep& step, int number) {
    steps_.push_back(step);
    observer_.onStep(tell(names_, step, number));
  }

  void take(int command) {
    const Step& step = lowered_.transitions.steps[command];
    RunStep taken = runStepOf(lowered_, step);
    const int number = run_.isPastTheTrace() ? 0 : numberAt(run_.position());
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
      if (before.value(step.reply) == codeOf(ErrorCode::Forbidden)) taken.rules = rulesRefusing(lowered_, step, before);
      if (!taken.rules.empty()) {
        taken.remark =
            fmt::format("Forbidden in the model, and not sent: {} refuses it", rulesText(names_, taken.rules));
      } else if (isRead(step.verb) || isWrite(step.verb)) {
        client_.perform(step, before, run_.interpreter(), taken);
      }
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
  void playCollectors(const Step& step, RunStep taken, int number) {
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
    // One look at the server can show several writes to an object. It goes by the last.
    std::map<Name, std::pair<Participant, int>> writers;
    for (const int command : *commands) {
      const Step& step = lowered_.transitions.steps[command];
      const Name name = step.target;
      const Record before = evaluate(lowered_.live(name), run_.interpreter());
      run_.take(command);
      if (before == evaluate(lowered_.live(name), run_.interpreter())) continue;
      ++writes[name];
      writers[name] = {runStepOf(lowered_, step).by, numberOfObserved(step)};
    }
    for (const auto& [name, count] : writes) {
      const auto& [by, number] = writers.try_emplace(name, Participant{"gc", Role::Collector}, 0).first->second;
      show({.by = by,
            .verb = seen(name) ? Verb::ObservedChange : Verb::Collect,
            .target = keyOf(lowered_.catalog(), name),
            .before = client_.latest(name),
            .after = seen(name),
            .remark = "on the server it is now " + mapping_.describe(seen(name))},
           number);
      client_.noteCollectorWrites(name, count, seen(name));
    }
  }

  /// Each state of the run that the judge sees at rest has been compared with the server's.
  void judge(LiveVerdict& verdict) {
    verdict.kind = run_.meetsGoal() ? LiveVerdict::Kind::Reproduced : LiveVerdict::Kind::Inconclusive;
    if (verdict.kind == LiveVerdict::Kind::Reproduced) return;
    verdict.reason = fmt::format("{} needs the collector to wait, or to take its steps in another order",
                                 run_.misfit() ? "the story " + positionText(*run_.misfit()) : "the violation");
  }

  LoweredModel& lowered_;
  Sandbox& sandbox_;
  const ReplayObserver& observer_;
  const Trace& trace_;
  Story story_;
  /// The control plane's steps of the trace that have been shown, by their index.
  std::set<std::size_t> observed_;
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
    case Kind::Diverged: return fmt::format("diverged {}: {}", position, reason);
    case Kind::Inconclusive: return "inconclusive: " + reason;
    case Kind::Reproduced: break;
  }
  return "reproduced: " + violation;
}

std::string whyNotReplayable(const Problem& problem, const Trace& trace) {
  const std::vector<TraceStep>& steps = trace.steps;
  if (std::string why = whyDenied(problem, trace); !why.empty()) return why;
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
    const std::vector<Step>& calls = problem.lowered->transitions.steps;
    const auto isStrategic = [&](const Step& call) {
      return call.target == name && call.arguments && !call.arguments->isStrategic.isFalse();
    };
    if (!kind.isCore() && undergoes(Verb::Patch) && std::any_of(calls.begin(), calls.end(), isStrategic))
      return fmt::format("a custom kind stands in for {}, and takes no strategic merge patch", kind.name);
    if (kind.name == "Pod" && !kind.isOptedInto && catalog.namespaceOf(name) != 0)
      return "a custom kind stands in for Pod, and a real namespace would not delete it first";
  }
  return "";
}

LiveVerdict replayLive(Sandbox& sandbox, const Problem& problem, const Trace& trace, const ReplayObserver& observer) {
  return LiveReplay(sandbox, problem, trace, observer).run();
}

}  // namespace probate
