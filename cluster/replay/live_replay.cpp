#include "cluster/replay/live_replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/replay/replay_client.h"
#include "counterexamples/replay/prompt_run.h"
#include "counterexamples/story/object_text.h"

namespace probate {
namespace {

std::vector<Address> realAddresses(const ObjectMapping& mapping) {
  std::vector<Address> addresses;
  for (const Name name : mapping.realNames()) addresses.push_back(mapping.address(name));
  return addresses;
}

class LiveReplay {
 public:
  LiveReplay(Sandbox& sandbox, const Problem& problem, const Trace& trace,
             const std::function<void(const LiveEvent&)>& tell)
      : lowered_(*problem.lowered),

        tell_(tell),
        mapping_(lowered_, sandbox),
        addresses_(realAddresses(mapping_)),
        quiescence_(sandbox, addresses_),
        client_(lowered_, sandbox, mapping_),
        run_(problem, problem.goals[problem.properties[0].goals[0]], trace.steps, trace.loopStart) {}

  LiveVerdict run() {
    LiveVerdict verdict;
    try {
      client_.createStartingState(run_.interpreter(), tell_);
      settle();
      while (const std::optional<int> command = run_.nextCommand()) {
        if (!run_.isPlayingOut()) verdict.step = run_.position() + 1;
        play(*command);
      }
      judge(verdict);
    } catch (const Divergence& divergence) {
      verdict.kind = LiveVerdict::Kind::Diverged;
      verdict.reason = divergence.what();
    }
    observation_ = quiescence_.look({addresses_.begin(), addresses_.end()});
    for (const Name name : mapping_.realNames()) {
      verdict.objects.push_back({lowered_.catalog().describe(name), mapping_.describe(seen(name)),
                                 mapping_.describe(evaluate(lowered_.live(name), run_.interpreter()))});
    }
    return verdict;
  }

 private:
  [[nodiscard]] std::optional<SandboxObject> seen(Name name) const {
    const auto found = observation_.find(mapping_.address(name));
    return found == observation_.end() ? std::nullopt : std::optional(found->second);
  }

  void play(int command) {
    const Step& step = lowered_.transitions.steps[command];
    const TraceStep traceStep = traceStepOf(lowered_, step);
    LiveEvent event{run_.isPlayingOut() ? 0 : run_.position() + 1, traceStep.by, actionOf(traceStep)};
    if (run_.isOnSecondRound() && !std::exchange(hasGoneRound_, true)) tell_({.outcome = "Round the loop again."});
    Interpreter before(lowered_.transitions.system);
    before.moveTo(run_.interpreter().state());
    run_.take(command);
    if (step.verb >= Verb::Restart) event.outcome = "FAULT";
    try {
      if (isRead(step.verb) || isWrite(step.verb)) client_.perform(step, before, run_.interpreter(), event);
    } catch (const Divergence&) {
      tell_(event);
      throw;
    }
    tell_(event);
    if (isWrite(step.verb)) settle();
  }

  /// Waits for the real collector, and has the model's come to the same place.
  void settle() {
    observation_ = quiescence_.settle({addresses_.begin(), addresses_.end()});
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
      client_.noteCollectorWrites(name, count, seen(name));
      tell_({0, "gc", (seen(name) ? "change " : "delete ") + lowered_.catalog().object(name).label, "",
             "on the server it is now " + mapping_.describe(seen(name))});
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

  const std::function<void(const LiveEvent&)>& tell_;
  ObjectMapping mapping_;
  std::vector<Address> addresses_;
  QuiescenceDetector quiescence_;
  ReplayClient client_;
  PromptRun run_;
  Observation observation_;
  bool hasGoneRound_ = false;
};

}  // namespace

std::string whyUnplayable(const Problem& problem, const std::vector<TraceStep>& steps) {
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

LiveVerdict replayLive(Sandbox& sandbox, const Problem& problem, const Trace& trace,
                       const std::function<void(const LiveEvent&)>& tell) {
  return LiveReplay(sandbox, problem, trace, tell).run();
}

}  // namespace probate
