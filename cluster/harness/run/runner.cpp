// What happens between the rests of a run with no model: the user's next action, and the verdict at the end.

#include "cluster/harness/run/runner.h"

#include "cluster/harness/run/run_context.h"

namespace probate::harness {
namespace {

using namespace std::chrono_literals;

class Runner : RunContext {
 public:
  using RunContext::RunContext;

  Outcome run() {
    prepare(true);
    if (job_.idleTime) return runIdle();
    recorder_.begin();
    scheduler_.begin(job_.schedule.phases.at(0).action);
    runToEnd();
    if (const std::optional<Action> action = actionOnStrandedFinalizer()) {
      scheduler_.begin(*action);
      runToEnd();
    }
    if (!job_.pace) requireKinds();
    for (const Watch& watch : worker_.gate().watches()) outcome_.watched[watch.client()].insert(watch.kind());
    if (job_.keepsRemains) recorder_.keepRemains();
    if (job_.probesRestart && outcome_.failureOf(BuiltInProperty::DeletionCompletes) != nullptr) probeRestart();
    return std::move(outcome_);
  }

 private:
  Outcome runIdle() {
    waitWhile([] { return true; }, [this] { return *job_.idleTime; });
    if (!job_.pace) requireKinds();
    for (const auto& [key, object] : worker_.store().objects())
      outcome_.pace.ownObjects.insert(stableName(key, object));
    return std::move(outcome_);
  }

  void runToEnd() {
    while (comeToRest() && goOn()) {
    }
    if (!scheduler_.isCutShort()) conclude();
  }

  /// A finalizer that an operator leaves on a setup object does its harm only once somebody deletes that.
  [[nodiscard]] std::optional<Action> actionOnStrandedFinalizer() const {
    if (scheduler_.isCutShort() || !outcome_.failures.empty() || user_.hasObjects() ||
        worker_.config().without.contains(ActionKind::DeleteNamespace))
      return std::nullopt;
    for (const auto& [key, atStart] : outcome_.history.atStart) {
      Action action{ActionKind::DeleteNamespace, key.kind.isCore("Namespace") ? key.name : key.space};
      if (finalizersOf(worker_.store().find(key)).size() > finalizersOf(atStart).size() && !action.target.empty() &&
          !user_.writesFor(action, {}).empty())
        return action;
    }
    return std::nullopt;
  }

  [[nodiscard]] Duration patienceFor(BuiltInProperty property) const {
    return job_.patience.contains(property) ? job_.patience.at(property) : Duration();
  }

  /// An operator that makes things in stages, with a RequeueAfter between them, seems to rest before it has finished.
  void awaitCreation() {
    const auto made = [this] { return recorder_.judge().made(); };
    if (job_.pace && !job_.lingers) {
      waitWhile([&] { return made().size() < job_.pace->made; }, [this] { return job_.pace->pause * 3 / 2; });
      return;
    }
    outcome_.pace.pause = waitWhile(
        [this] { return !scheduler_.hasHaltedLoop(); },
        [this] { return hasReacted() && !job_.lingers ? config_.fullPatience() / 4 : config_.fullPatience(); });
    outcome_.pace.made = made().size();
    for (const ObjectKey& key : made()) outcome_.dependents.push_back(stableName(key, worker_.store().find(key)));
  }

  /// At rest. Returns whether there is more to do.
  bool goOn() {
    if (scheduler_.release(Until::Rest)) return true;
    const bool isFree = !scheduler_.holdsBack();
    if (isFree && outcome_.schedule.phases.size() == 1) awaitCreation();
    if (job_.lingers && script_.currentAction().kind == ActionKind::Edit)
      waitWhile([this] { return !scheduler_.hasHaltedLoop(); }, [this] { return config_.fullPatience(); });
    if (isFree && !user_.isThirdPartyHolding() && script_.plannedAction() == Action{ActionKind::Create}) {
      waitWhile([this] { return user_.hasObjects() && scheduler_.nextAction() != script_.plannedAction(); },
                [this] { return patienceFor(BuiltInProperty::DeletionCompletes); });
    }
    if (scheduler_.isCutShort()) return false;
    if (!scheduler_.nextAction()) return scheduler_.release(Until::NextAction);
    // That would take what has leaked with it.
    if (isFree && scheduler_.nextAction()->kind == ActionKind::DeleteNamespace && !user_.hasObjects()) conclude();
    if (scheduler_.isCutShort() || (isFree && scheduler_.perturbAtRest())) return true;
    if (const std::optional<Action> action = scheduler_.nextAction()) scheduler_.begin(*action);
    return true;
  }

  /// What is stuck in a loop that the scheduler has halted is the loop's fault.
  [[nodiscard]] std::vector<Failure> failuresAtRest() const {
    const bool canTell = !scheduler_.hasHaltedLoop() && !user_.isThirdPartyHolding();
    return canTell ? recorder_.judge().atRest(!user_.hasObjects()) : std::vector<Failure>();
  }

  void conclude() {
    const auto patience = [this] {
      Duration longest{};
      for (const Failure& failure : failuresAtRest()) longest = std::max(longest, patienceFor(failure.property));
      return longest;
    };
    const Duration wait = waitWhile([this] { return !failuresAtRest().empty(); }, patience);
    outcome_.longestWait = std::max(outcome_.longestWait, wait);
    if (scheduler_.isCutShort()) return;
    const bool hasDeleted = !scheduler_.hasHaltedLoop() && user_.writesFor({ActionKind::Delete}, {}).empty();
    for (const BuiltInProperty property : testedProperties()) {
      const bool isAboutLeaks = infoOf(property).isAboutLeaks;
      const bool needsDeletion = isAboutLeaks || property == BuiltInProperty::DeletionCompletes;
      if ((hasDeleted || !needsDeletion) && !(isAboutLeaks && user_.hasObjects())) outcome_.judged.insert(property);
    }
    for (Failure& failure : failuresAtRest()) {
      failure.waited = patience();
      if (failure.waited > 0s && failure.property == BuiltInProperty::DeletionCompletes)
        failure.output = recorder_.lastErrors();
      recorder_.fail(std::move(failure));
    }
  }

  /// The steps that this takes are no part of the run.
  void probeRestart() {
    const Outcome before = outcome_;
    for (std::size_t index = 0; index < worker_.operators(); ++index) {
      worker_.kill(index);
      scheduler_.start(index);
    }
    const auto isStuck = [&] {
      const Stored culprit =
          worker_.store().find(before.failureOf(BuiltInProperty::DeletionCompletes)->culprits.front());
      return isBeingDeleted(culprit);
    };
    comeToRest();
    waitWhile(isStuck, [this] { return patienceFor(BuiltInProperty::DeletionCompletes); });
    outcome_ = before;
    outcome_.isClearedByRestart = !isStuck();
  }
};

}  // namespace

Outcome runJob(Worker& worker, const Job& job) {
  return job.model ? runWithModel(worker, job) : Runner(worker, job).run();
}

}  // namespace probate::harness
