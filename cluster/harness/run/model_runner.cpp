// A run that is held to a model. A model starts with its objects in place and its controllers about to list them. So
// the user's objects are created first, the operators make whatever else the model starts with, and only then are they
// started for the run itself. From there on the model's actors are the user.

#include "cluster/harness/run/run_context.h"

namespace probate::harness {
namespace {

class ModelRunner : RunContext {
 public:
  using RunContext::RunContext;

  Outcome run() {
    // Without the operator, its webhooks would refuse the user's objects.
    prepare(worker_.hasWebhooks());
    recorder_.begin();
    if (!warmUp()) return std::move(outcome_);
    while (comeToRest() && goOn()) {
    }
    const std::set<std::string> violatedAtEnd =
        scheduler_.isCutShort() || follower_.isOver() ? std::set<std::string>() : conclude();
    for (std::size_t index = 0; index < worker_.operators(); ++index)
      outcome_.isGo[index] = worker_.isGo(index) || worker_.process(index) == nullptr;
    outcome_.match = follower_.result();
    outcome_.match.violatedAtEnd = violatedAtEnd;
    outcome_.match.acts = std::move(acts_);
    std::erase_if(outcome_.opportunities, [this](const Opportunity& each) {
      return job_.model->improvises && each.perturbation.until == Until::NextAction &&
             each.phase + 1 == outcome_.schedule.phases.size();
    });
    if (job_.keepsRemains) recorder_.keepRemains();
    return std::move(outcome_);
  }

 private:
  /// Returns whether the cluster has got to the model's starting state.
  bool warmUp() {
    scheduler_.warmUp([this] { return !follower_.differenceFromStart(); });
    scheduler_.begin({ActionKind::Create});
    scheduler_.runToRest();
    for (std::size_t index = 0; index < worker_.operators() && !scheduler_.isWarm(); ++index) {
      if (worker_.process(index) == nullptr) scheduler_.start(index);
    }
    if (!scheduler_.isWarm()) comeToRest();
    waitWhile([this] { return !scheduler_.isWarm(); }, [this] { return config_.fullPatience(); });
    if (scheduler_.isCutShort()) throw worker_.errorAbout(0, "has ended before the model's starting state was reached");
    outcome_.match.refusal = follower_.differenceFromStart();
    if (outcome_.match.refusal) return false;
    if (hasReacted())
      recorder_.add({.by = worker_.participantOf(0),
                     .verb = Verb::Start,
                     .remark = "the model starts here, so it is started afresh"});
    follower_.begin();
    scheduler_.endWarmUp();
    return true;
  }

  void waitFor(const std::function<bool()>& isWanting) {
    const auto isWaiting = [&] { return !scheduler_.holdsBack() && !scheduler_.hasHaltedLoop() && isWanting(); };
    outcome_.longestWait =
        std::max(outcome_.longestWait, waitWhile(isWaiting, [this] { return job_.model->patience; }));
  }

  /// At rest. Returns whether there is more to do.
  bool goOn() {
    if (scheduler_.release(Until::Rest)) return true;
    if (!scheduler_.holdsBack() && !scheduler_.hasHaltedLoop()) {
      waitFor([this] { return follower_.owesWrite(); });
      if (scheduler_.isCutShort() || scheduler_.holdsBack()) return !scheduler_.isCutShort();
      if (!scheduler_.hasHaltedLoop()) follower_.noteRest(job_.model->patience);
      if (follower_.isOver()) return false;
      for (const std::string& act : follower_.acts()) acts_[outcome_.schedule.phases.size() - 1].insert(act);
      if (scheduler_.perturbAtRest()) return true;
    }
    const std::optional<Action> action = scheduler_.nextAction();
    if (!action) return scheduler_.release(Until::NextAction);
    scheduler_.begin(*action);
    return true;
  }

  std::set<std::string> conclude() {
    const auto violated = [this] { return follower_.violatedAtEnd(scheduler_.hasHaltedLoop()); };
    waitFor([&] {
      const std::set<std::string> all = violated();
      return std::any_of(all.begin(), all.end(),
                         [this](const std::string& each) { return job_.model->awaited.contains(each); });
    });
    return follower_.isOver() ? std::set<std::string>() : violated();
  }

  Follower& follower_ = *recorder_.follower();
  std::map<std::size_t, std::set<std::string>> acts_;
};

}  // namespace

Outcome runWithModel(Worker& worker, const Job& job) { return ModelRunner(worker, job).run(); }

}  // namespace probate::harness
