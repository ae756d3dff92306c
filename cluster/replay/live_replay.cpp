#include "cluster/replay/live_replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/replay/replay_client.h"
#include "counterexamples/replay/prompt_run.h"
#include "counterexamples/story/object_text.h"

namespace probate {
namespace {

std::vector<Address> realAddresses(const Casting& casting) {
  std::vector<Address> addresses;
  for (const Name name : casting.realNames()) addresses.push_back(casting.address(name));
  return addresses;
}

class LiveReplay {
 public:
  LiveReplay(Scene& scene, const Problem& problem, const Trace& trace,
             const std::function<void(const LiveEvent&)>& tell)
      : world_(*problem.world),

        tell_(tell),
        casting_(world_, scene),
        addresses_(realAddresses(casting_)),
        settler_(scene, addresses_),
        standIn_(world_, scene, casting_),
        run_(problem, problem.goals[problem.properties[0].goals[0]], trace.steps, trace.loopStart) {}

  LiveVerdict run() {
    LiveVerdict verdict;
    try {
      standIn_.setScene(run_.interpreter(), tell_);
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
    sighting_ = settler_.look({addresses_.begin(), addresses_.end()});
    for (const Name name : casting_.realNames()) {
      verdict.objects.push_back({world_.catalog().describe(name), casting_.describe(seen(name)),
                                 casting_.describe(evaluate(world_.live(name), run_.interpreter()))});
    }
    return verdict;
  }

 private:
  [[nodiscard]] std::optional<SceneObject> seen(Name name) const {
    const auto found = sighting_.find(casting_.address(name));
    return found == sighting_.end() ? std::nullopt : std::optional(found->second);
  }

  void play(int command) {
    const Step& step = world_.transitions.steps[command];
    const Deed deed = deedOf(world_, step);
    LiveEvent event{run_.isPlayingOut() ? 0 : run_.position() + 1, deed.by, actionOf(deed)};
    if (run_.isOnSecondRound() && !std::exchange(hasGoneRound_, true)) tell_({.outcome = "Round the loop again."});
    Interpreter before(world_.transitions.system);
    before.moveTo(run_.interpreter().state());
    run_.take(command);
    if (step.verb >= Verb::Restart) event.outcome = "FAULT";
    try {
      if (isRead(step.verb) || isWrite(step.verb)) standIn_.perform(step, before, run_.interpreter(), event);
    } catch (const Divergence&) {
      tell_(event);
      throw;
    }
    tell_(event);
    if (isWrite(step.verb)) settle();
  }

  /// Waits for the real collector, and has the model's come to the same place.
  void settle() {
    sighting_ = settler_.settle({addresses_.begin(), addresses_.end()});
    const std::vector<Name> names = casting_.realNames();
    const auto isWhereServerIs = [&](Interpreter& state) {
      return std::all_of(names.begin(), names.end(),
                         [&](Name name) { return casting_.matches(evaluate(world_.live(name), state), seen(name)); });
    };
    const std::optional<std::vector<int>> commands = run_.letCollectorRun(isWhereServerIs);
    if (!commands) {
      for (const int command : run_.letCollectorRun([](Interpreter&) { return true; }).value_or(std::vector<int>()))
        run_.take(command);
      throw Divergence("once the collector is done, the server holds what the model does not allow");
    }
    std::map<Name, int> writes;
    for (const int command : *commands) {
      const Name name = world_.transitions.steps[command].target;
      const Record before = evaluate(world_.live(name), run_.interpreter());
      run_.take(command);
      if (before != evaluate(world_.live(name), run_.interpreter())) ++writes[name];
    }
    for (const auto& [name, count] : writes) {
      standIn_.noteCollectorWrites(name, count, seen(name));
      tell_({0, "gc", (seen(name) ? "change " : "delete ") + world_.catalog().object(name).label, "",
             "on the server it is now " + casting_.describe(seen(name))});
    }
  }

  /// Each state of the run that the judge sees at rest has been compared with the server's.
  void judge(LiveVerdict& verdict) {
    verdict.kind = run_.meetsGoal() ? LiveVerdict::Kind::Reproduced : LiveVerdict::Kind::Inconclusive;
    if (verdict.kind == LiveVerdict::Kind::Reproduced) return;
    verdict.reason = fmt::format("{} needs the collector to wait, or to take its steps in another order",
                                 run_.misfit() ? fmt::format("step {}", *run_.misfit() + 1) : "the violation");
  }

  const World& world_;

  const std::function<void(const LiveEvent&)>& tell_;
  Casting casting_;
  std::vector<Address> addresses_;
  Settler settler_;
  StandIn standIn_;
  PromptRun run_;
  Sighting sighting_;
  bool hasGoneRound_ = false;
};

}  // namespace

std::string whyUnplayable(const Problem& problem, const std::vector<Deed>& steps) {
  if (!problem.world->design.model.denials.empty()) return "the real server does not have the model's 'deny' rules";
  const Catalog& catalog = problem.world->catalog();
  for (const Name name : catalog.names()) {
    const KindInfo& kind = catalog.kindOf(name);
    const auto undergoes = [&](Verb verb) {
      return std::any_of(steps.begin(), steps.end(), [&](const Deed& deed) {
        return deed.verb == verb && deed.target == catalog.object(name).label;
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

LiveVerdict replayLive(Scene& scene, const Problem& problem, const Trace& trace,
                       const std::function<void(const LiveEvent&)>& tell) {
  return LiveReplay(scene, problem, trace, tell).run();
}

}  // namespace probate
