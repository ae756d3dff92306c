// What happens between the rests of a run: starting the operators, waiting for those that are slow, the user's next
// action, and the verdict at the end.

#include "cluster/harness/run/runner.h"

#include <fmt/core.h>

#include "cluster/harness/run/scheduler.h"

namespace probate::harness {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds startUpLimit(30);

class Runner {
 public:
  Runner(Worker& worker, const Job& job)
      : worker_(worker),
        config_(worker.config()),
        job_(job),
        recorder_(worker, job, outcome_),
        script_(job, outcome_),
        user_(worker.manifests(), worker.api(), worker.store()),
        scheduler_(worker, job, outcome_, recorder_, script_, user_) {
    outcome_.schedule.isControlPlaneFirst = job.schedule.isControlPlaneFirst;
    outcome_.pace.watches.resize(worker.operators());
  }

  Outcome run() {
    prepare();
    if (job_.idleTime) return runIdle();
    recorder_.begin();
    scheduler_.begin(job_.schedule.phases.at(0).action);
    runToEnd();
    if (const std::optional<Action> action = actionOnStrandedFinalizer()) {
      scheduler_.begin(*action);
      runToEnd();
    }
    if (!job_.pace) requireKinds();
    if (job_.keepsRemains) recorder_.keepRemains();
    if (job_.probesRestart && outcome_.failureOf(BuiltInProperty::DeletionCompletes) != nullptr) probeRestart();
    return std::move(outcome_);
  }

 private:
  Outcome runIdle() {
    waitWhile([] { return true; }, [this] { return *job_.idleTime; });
    for (const auto& [key, object] : worker_.store().objects())
      outcome_.pace.ownObjects.insert(stableName(key, object));
    return std::move(outcome_);
  }

  /// A controller that waits for a kind never starts, while the others in its program may.
  void requireKinds() {
    for (std::size_t index = 0; index < worker_.operators(); ++index) {
      const std::string output = worker_.process(index) == nullptr ? "" : worker_.process(index)->output();
      const auto says = [&](std::string_view words) { return output.find(words) != std::string::npos; };
      if (says("if kind is a CRD, it should be installed") ||
          (!hasReacted() && (says("no matches for kind") || says("not find the requested resource"))))
        throw worker_.errorAbout(index, "waits for a kind that the API server does not have",
                                 "give its CRD with --crds");
    }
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
      const Action action{ActionKind::DeleteNamespace, key.kind.isCore("Namespace") ? key.name : key.space};
      if (finalizersOf(worker_.store().find(key)).size() > finalizersOf(atStart).size() && !action.target.empty() &&
          !user_.writesFor(action, {}).empty())
        return action;
    }
    return std::nullopt;
  }

  void prepare() {
    worker_.gate().holdReads(worker_.operators(), false);
    if (!worker_.reset()) {
      scheduler_.runToRest();
      worker_.createSetup();
      scheduler_.runToRest();
      worker_.store().mark();
    }
    for (std::size_t index = 0; index < worker_.operators(); ++index) scheduler_.start(index);
    comeToRest();
    waitWhile([this] { return !worker_.isCollectorWatching(); }, [] { return 40s; });
    for (std::size_t index = 0; index < worker_.operators(); ++index) outcome_.isGo.push_back(worker_.isGo(index));
    worker_.gate().holdReads(worker_.operators(), true);
    if (job_.pace) return;
    outcome_.fixedPort = worker_.fixedPort();
    outcome_.hasLeaseInNamespace = worker_.store().hasLeaseIn(worker_.manifests().space);
  }

  /// Until a client sends something, or for a moment. Polling goes on, at a pace that spares the processor.
  void pause() {
    const bool polls = scheduler_.resumePolling();
    const std::size_t traffic = worker_.loop().traffic();
    worker_.loop().runUntil([&] { return !polls && worker_.loop().traffic() != traffic; }, 20ms);
  }

  /// The first run takes an operator to have started once it has had the same watches for a second.
  bool hasStarted(std::size_t index, Clock::time_point since) {
    const std::size_t watches = worker_.gate().watchesOf(index);
    const bool isOverdue = Clock::now() - since > startUpLimit;
    if (!worker_.gate().lastContact(index)) {
      if (!isOverdue) return false;
      throw worker_.errorAbout(index, fmt::format("has not connected to the API server in {} s", startUpLimit.count()),
                               "it must use KUBECONFIG; for a flag that takes the path, write {kubeconfig}");
    }
    if (worker_.hasWebhooks() && scheduler_.starting().size() == 1 && !worker_.servesWebhooks()) {
      if (!isOverdue || recorder_.hasBegun()) return isOverdue;
      throw worker_.errorAbout(index, "does not serve the webhooks that the manifests configure",
                               "it must listen on port 9443 or on {webhookPort}; or leave the webhooks out");
    }
    if (job_.pace) return watches >= job_.pace->watches[index] || isOverdue;
    if (std::exchange(outcome_.pace.watches[index], watches) != watches) lastNewWatch_ = Clock::now();
    return (watches > 0 && Clock::now() - lastNewWatch_ > 1s) || Clock::now() - since > startUpLimit / 3;
  }

  /// Returns whether the run goes on.
  bool comeToRest() {
    std::map<std::size_t, Clock::time_point>& starting = scheduler_.starting();
    for (scheduler_.runToRest(); !starting.empty() && !scheduler_.isCutShort(); scheduler_.runToRest()) {
      for (const auto& [index, since] : std::map(starting)) {
        if (!hasStarted(index, since)) continue;
        starting.erase(index);
        worker_.gate().holdReads(index, true);
      }
      if (!starting.empty()) pause();
    }
    return !scheduler_.isCutShort();
  }

  /// Lets the run go on by itself, until there has been no progress for so long. Returns the longest time after which
  /// there was some.
  Duration waitWhile(const std::function<bool()>& isWanting, const std::function<Duration()>& patience) {
    constexpr int mostPauses = 10;
    const Clock::time_point start = Clock::now();
    Duration longest{};
    for (Clock::time_point since = start; !scheduler_.isCutShort() && isWanting();) {
      if (Clock::now() - since >= patience() || Clock::now() - start >= mostPauses * patience()) break;
      pause();
      const Clock::time_point before = Clock::now();
      comeToRest();
      if (scheduler_.lastProgress() < before) continue;
      longest = std::max(longest, before - since);
      since = Clock::now();
    }
    return longest;
  }

  [[nodiscard]] Duration patienceFor(BuiltInProperty property) const {
    return job_.patience.contains(property) ? job_.patience.at(property) : Duration();
  }

  [[nodiscard]] bool hasReacted() const {
    return std::any_of(recorder_.steps().begin(), recorder_.steps().end(),
                       [](const Step& step) { return step.operatorIndex && step.revision != 0; });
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

  Worker& worker_;
  const TestConfig& config_;
  const Job& job_;
  Outcome outcome_;
  Recorder recorder_;
  Script script_;
  User user_;
  Scheduler scheduler_;
  Clock::time_point lastNewWatch_ = Clock::now();
};

}  // namespace

Outcome runJob(Worker& worker, const Job& job) { return Runner(worker, job).run(); }

}  // namespace probate::harness
