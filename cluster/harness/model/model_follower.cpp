// Follows a real run on a model. Each write that changes something that the model declares must be a write of the
// model, and each rest a point at which the model can rest. Everything else only tells the model what it may do: a
// failed request lets a call fail, a missed event lets a cache be stale, and so on. Start at `take`.

#include "cluster/harness/model/model_follower.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "cluster/audit/data/well_known.h"
#include "cluster/harness/model/acts.h"
#include "cluster/harness/model/mismatch.h"

namespace probate::harness {
namespace {

class ModelFollower : public Follower {
 public:
  ModelFollower(const Binding& binding, const History& history)
      : binding_(binding), model_(binding.model()), history_(history), lastMet_(model_.goals()) {}

  [[nodiscard]] bool startsWithout(const ObjectKey& key) const override {
    const Name name = binding_.nameOf(key);
    const auto creates = [&](const CommandRole& role) {
      return role.party == Party::Actor && role.step.target == name &&
             (role.step.verb == Verb::Create || role.step.verb == Verb::Apply);
    };
    return name != 0 && atStart()(name).exists().isFalse() &&
           std::any_of(model_.roles().begin(), model_.roles().end(), creates);
  }

  [[nodiscard]] bool leavesUnscheduled(const ObjectKey& key) const override {
    const Name name = binding_.nameOf(key);
    if (name == 0) return false;
    return !model_.catalog().kindOf(name).isPod() ||
           model_.stored(name)[{Part::Field, model_.catalog().fieldOf(name, "spec.scheduled")}].isFalse();
  }

  std::optional<Diagnostic> differenceFromStart() override {
    follow();
    for (const auto& [name, bound] : binding_.objects()) {
      const Content own = contentOf(binding_, name, atStart());
      const Content real = contentOf(binding_, name, find(bound.key), real_);
      const std::vector<std::string> clauses = differences({{}, own}, {{}, real});
      if (clauses.empty()) continue;
      const ObjectInfo& object = model_.catalog().object(name);
      std::string problem =
          fmt::format("does not start as the real {} does: {}", bound.key.text(), join(clauses, "; "));
      std::string hint =
          "the model must start with what the setup and applied objects are, or with what the operator makes of them";
      if (own.empty()) problem = fmt::format("is absent at the start, but the test has {}", bound.key.text());
      if (real.empty())
        problem = fmt::format("matches nothing real: no manifest has {}, and the operator does not make it",
                              bound.key.text());
      if (const std::string others = undeclaredText(binding_, name, history_); real.empty() && !others.empty())
        hint = "t" + others.substr(1, others.size() - 2);
      return model_.sources().files()[object.line.file].diagnose({object.line},
                                                                 fmt::format("'{}' {}", object.label, problem), hint);
    }
    return std::nullopt;
  }

  void begin() override {
    follow();
    for (std::size_t index = 0; index < binding_.operators(); ++index) starting_.insert(index);
    attempt([this] { states_.emplace(model_); });
  }

  void follow() override {
    if (seen_ == 0) real_ = history_.atStart;
    for (; seen_ < history_.steps.size(); ++seen_) {
      const Step& step = history_.steps[seen_];
      if (step.revision != 0) noteChange(step);
      if (states_) attempt([&] { take(step); });
    }
  }

  [[nodiscard]] bool isOver() const override { return match_.mismatch || !match_.departure.empty(); }

  std::vector<std::string> acts() override {
    std::vector<std::string> names;
    for (const auto& entry : possibleActs()) names.push_back(entry.first);
    return names;
  }

  std::optional<Write> writeFor(const std::string& act) override {
    const auto found = possibleActs().find(act);
    if (found == acts_.end()) return std::nullopt;
    return actWrite(binding_, *found->second.step, model_.recordsIn(found->second.before),
                    model_.recordsIn(found->second.after), real_);
  }

  bool owesWrite() override {
    attempt([this] {
      if (std::exchange(restVersion_, states_->version()) != states_->version())
        owes_ = !states_->canRest(StateSet::Owed::Timers);
    });
    return owes_ && !isOver();
  }

  void noteRest(Duration waited) override {
    starting_.clear();
    if (owesWrite()) {
      match_.mismatch = missingWrite(binding_, *states_, history_);
      match_.mismatch->waited = waited;
      match_.mismatch->awaitsTimer = states_->canRest(StateSet::Owed::Controllers);
    }
    isAtRest_ = true;
    actsVersion_ = 0;
    attempt([this] { states_->allow([](const CommandRole& role) { return role.permit == Permit::AtRest; }, true); });
  }

  std::set<std::string> violatedAtEnd(bool loops) override {
    // A loop is halted after 25 rounds at the least.
    constexpr std::size_t lastChanges = 24;
    std::set<std::string> properties;
    attempt([&] {
      if (!loops && !states_->canRest(StateSet::Owed::Actors)) return;
      for (std::size_t goal = 0; goal < model_.goals(); ++goal) {
        const bool isInLoop = lastMet_[goal] > 0 && lastMet_[goal] + lastChanges > changes_;
        if (!match_.violated.contains(model_.propertyOf(goal)) &&
            (loops ? isInLoop : !states_->canRest(StateSet::Owed::Actors, goal)))
          properties.insert(model_.propertyOf(goal));
      }
    });
    return properties;
  }

  [[nodiscard]] Match result() const override {
    Match match = match_;
    if (!states_ || !match.departure.empty()) return match;
    for (const auto& [step, role] : states_->witness()) {
      match.writes.push_back({step, model_.callOf(role->step),
                              role->step.agent >= 0 ? model_.sources().placeOf(role->step.line) : Place(),
                              effects_.at(step)});
    }
    return match;
  }

 private:
  struct Act {
    const probate::Step* step = nullptr;
    std::vector<StateWord> before;
    std::vector<StateWord> after;
  };

  [[nodiscard]] Records atStart() const { return model_.recordsIn(model_.stepper().state()); }
  [[nodiscard]] Stored find(const ObjectKey& key) const { return real_.contains(key) ? real_.at(key) : nullptr; }

  void noteChange(const Step& step) {
    if (step.verb == Verb::Collect && hasFinalizer(step.after, audit::foregroundFinalizer) &&
        !isBeingDeleted(step.before)) {
      const auto dependsOnIt = [&](const auto& entry) {
        const std::vector<Owner> owners = referencesOf(find(entry.second.key));
        return std::any_of(owners.begin(), owners.end(),
                           [&](const Owner& each) { return each.uid == uidOf(step.after); });
      };
      if (std::none_of(binding_.objects().begin(), binding_.objects().end(), dependsOnIt))
        waiting_[uidOf(step.after)] = !finalizersOf(step.before).empty();
    }
    real_[step.target] = asInModel(step.after);
    if (!real_[step.target]) real_.erase(step.target);
  }

  /// The collector makes an object wait for its dependents, such as a Deployment for its Pods. If the model has none of
  /// those, the wait is passed over: the object goes when the wait ends, or else with the last of its own finalizers.
  [[nodiscard]] Stored asInModel(const Stored& object) const {
    const auto waiting = waiting_.find(uidOf(object));
    if (waiting == waiting_.end() || !isBeingDeleted(object)) return object;
    std::vector<std::string> finalizers = finalizersOf(object);
    std::erase(finalizers, audit::foregroundFinalizer);
    if (waiting->second && finalizers.empty()) return nullptr;
    Json shown = *object;
    shown["metadata"]["finalizers"] = finalizers;
    if (!waiting->second) shown["metadata"].erase("deletionTimestamp");
    return std::make_shared<const Json>(std::move(shown));
  }

  /// Does nothing once the run is over.
  void attempt(const std::function<void()>& work) {
    try {
      if (isOver()) return;
      work();
      noteGoals();
    } catch (const Overflow& overflow) {
      match_.shortage = overflow.reason;
      match_.departure = "the model's state had no room for so many UIDs, owner references or list items";
    } catch (const TooManyStates&) {
      match_.departure =
          fmt::format("the model could have been in more than {}", counted(StateSet::mostStates, "state"));
    }
  }

  void noteGoals() {
    if (model_.goals() == 0 || std::exchange(goalsVersion_, states_->version()) == states_->version()) return;
    const StateSet::Goals met = states_->metByAll();
    for (std::size_t goal = 0; goal < model_.goals(); ++goal) {
      if ((met >> goal & 1U) == 0) continue;
      lastMet_[goal] = lastWrite_;
      if (model_.goal(goal).kind != Goal::Kind::FairCycle) match_.violated.insert(model_.propertyOf(goal));
    }
  }

  [[nodiscard]] bool isActors(const CommandRole& role) const {
    return role.party == Party::Actor && (role.permit == Permit::Always || isAtRest_);
  }

  const std::map<std::string, Act>& possibleActs() {
    if (!states_ || isOver()) acts_.clear();
    if (!states_ || std::exchange(actsVersion_, states_->version()) == states_->version()) return acts_;
    acts_.clear();
    attempt([this] {
      states_->forEachWrite(
          [this](const CommandRole& role) { return isActors(role); },
          [&](const StateSet::Move& move) {
            const auto isKnown = [&](const auto& entry) {
              return entry.second.step == &move.role.step && !model_.differVisibly(entry.second.after, move.after);
            };
            if (std::any_of(acts_.begin(), acts_.end(), isKnown)) return;
            acts_.try_emplace(
                actName(binding_, move.role.step, model_.recordsIn(move.before), model_.recordsIn(move.after)),
                Act{&move.role.step, {move.before.begin(), move.before.end()}, {move.after.begin(), move.after.end()}});
          });
    });
    return acts_;
  }

  void take(const Step& step) {
    const std::optional<std::size_t> index = binding_.operatorNamed(step.by.name);
    if (step.verb == Verb::Miss || step.verb == Verb::Deliver || step.verb == Verb::Expire)
      return index ? takeEvent(step, *index) : void();
    if (step.verb == Verb::Restart || step.verb == Verb::Start) return takeRestart(index.value());
    if (step.verb == Verb::Crash) return takeCrash(step, index.value());
    if (step.verb == Verb::Pause) return;
    if (step.operatorIndex && !step.isLate) starting_.erase(*step.operatorIndex);
    changes_ += step.revision != 0 ? 1 : 0;
    const Name name = binding_.nameOf(step.target);
    const ContentChange change = name == 0 || step.revision == 0
                                     ? ContentChange()
                                     : ContentChange{contentOf(binding_, name, asInModel(step.before), real_),
                                                     contentOf(binding_, name, asInModel(step.after), real_)};
    change.before != change.after ? takeWrite(step, name, change) : passOver(step, name);
    isAtRest_ = false;
    // An operator that is starting lists its objects at some moment that the gate does not record.
    for (const std::size_t each : step.revision != 0 && !isOver() ? starting_ : std::set<std::size_t>())
      restart(each, false);
  }

  void takeEvent(const Step& step, std::size_t index) {
    int& missed = missed_[{index, step.target.kind.name}];
    if (step.verb == Verb::Miss) ++missed;
    if (step.verb != Verb::Miss) missed = step.verb == Verb::Expire ? 0 : std::max(missed - 1, 0);
    if (step.verb != Verb::Miss && binding_.nameOf(step.target) == 0) allowOtherEvents();
    if (step.perturbation != PerturbationKind::Relist) return;
    states_->allow(
        [&](const CommandRole& role) {
          return role.permit == Permit::Expire &&
                 model_.catalog().kinds[role.step.kind].name == step.target.kind.name &&
                 binding_.mayBeOperator(role.step.process, index);
        },
        true);
  }

  void takeRestart(std::size_t index) {
    std::erase_if(missed_, [&](const auto& entry) { return entry.first.first == index; });
    starting_.insert(index);
    restart(index, true);
  }

  void restart(std::size_t index, bool isCertain) {
    for (int process = 0; process < std::ssize(model_.lowered().processes); ++process) {
      const auto isIt = [&](const CommandRole& role) {
        return role.permit == Permit::Restart && role.step.process == process;
      };
      if (isCertain && binding_.isOperator(process, index)) {
        states_->force(isIt);
      } else if (binding_.mayBeOperator(process, index)) {
        states_->allow(isIt);
      }
    }
  }

  void takeCrash(const Step& step, std::size_t index) {
    for (std::size_t goal = 0; goal < model_.goals(); ++goal) {
      if (model_.propertyOf(goal) == infoOf(BuiltInProperty::Assertions).name && states_->requireGoal(goal)) return;
    }
    if (step.remark.value_or("").ends_with("recovers")) return allowFailure(index, 0);
    match_.mismatch = {.summary = fmt::format("{} ends, which the model cannot.", step.by.name),
                       .reason = "The model makes no mistake here that would end a controller.",
                       .steps = seen_ + 1};
  }

  void allowOtherEvents() {
    states_->allow([](const CommandRole& role) { return role.permit == Permit::OtherEvent; }, true);
  }

  /// The model may not have the call that has failed. Then its next one fails instead, or it is queued again.
  void allowFailure(std::size_t index, Name name) {
    const auto loses = [&](const CommandRole& role) {
      return role.permit == Permit::LostRequest && binding_.mayBeOperator(role.step.process, index);
    };
    if (name != 0 && states_->allow([&](const CommandRole& role) { return loses(role) && role.step.target == name; }))
      return;
    states_->allow(loses);
    allowOtherEvents();
  }

  void passOver(const Step& step, Name name) {
    const auto allowOnTarget = [&](Permit permit) {
      states_->allow([&](const CommandRole& role) { return role.permit == permit && role.step.target == name; });
    };
    if (step.verb == Verb::Send) return allowOnTarget(Permit::Send);
    if (step.revision != 0) name == 0 ? allowOtherEvents() : allowOnTarget(Permit::OtherWrite);
    const bool isAnswer = (step.reply == ErrorCode::NotFound || step.reply == ErrorCode::AlreadyExists) &&
                          (name != 0 || isRead(step.verb));
    if (step.operatorIndex && !step.isLate && step.reply != ErrorCode::None && !isAnswer)
      allowFailure(*step.operatorIndex, name);
    // A webhook is down with its operator, and the user can try again.
    if (!step.isAct || (step.reply == ErrorCode::Unavailable && !starting_.empty())) return;
    match_.mismatch = {.summary = fmt::format("The model can {} {} as {}, and the API server does not do that.",
                                              infoOf(step.verb).word, step.target.text(), step.by.name),
                       .reason = step.refusal.empty() ? "The request changes nothing that the model declares."
                                                      : "The server refuses it, and no rule of the model does.",
                       .object = step.target,
                       .steps = seen_ + 1};
  }

  [[nodiscard]] bool isWriterOf(const CommandRole& role, const Step& step) const {
    if (step.by.role == Role::Actor) return isActors(role);
    if (role.permit != Permit::Always && !(role.permit == Permit::LostReply && step.loss == Loss::Reply)) return false;
    if (!step.operatorIndex)
      return role.party == Party::Kubernetes || (role.isReliable && step.by.role == Role::Controller);
    return role.party == Party::Controller && role.step.isLate == step.isLate &&
           binding_.mayBeOperator(role.step.process, *step.operatorIndex);
  }

  /// The gate delivers every event before the next write, but for those that it says are missed.
  [[nodiscard]] std::vector<int> currentCaches() const {
    std::vector<int> conditions;
    for (const MatchSystem::Cache& cache : model_.caches()) {
      bool mayLag = false;
      for (std::size_t index = 0; index < binding_.operators(); ++index) {
        const auto missed = missed_.find({index, model_.catalog().kinds[cache.kind].name});
        mayLag = mayLag || (binding_.mayBeOperator(cache.process, index) &&
                            (starting_.contains(index) || (missed != missed_.end() && missed->second > 0)));
      }
      if (!mayLag) conditions.push_back(cache.condition);
    }
    return conditions;
  }

  void takeWrite(const Step& step, Name name, const ContentChange& change) {
    const std::vector<int> current = currentCaches();
    const auto isStale = [&](const StateSet::Move& move) {
      return std::any_of(current.begin(), current.end(), [&](int condition) { return move.stepper.holds(condition); });
    };
    const auto misfitOf = [&](const StateSet::Move& move) {
      Misfit misfit{differences({contentOf(binding_, name, model_.recordsIn(move.before)),
                                 contentOf(binding_, name, model_.recordsIn(move.after))},
                                change)};
      misfit.needsStaleCache = isStale(move);
      for (const auto& [signal, needed] :
           {std::pair(model_.uidSignal(), Precondition::Uid), {model_.versionSignal(), Precondition::Version}}) {
        if (step.operatorIndex && move.raises(signal) && step.precondition < needed) misfit.lacking = needed;
      }
      return misfit;
    };
    const auto writers = [&](const CommandRole& role) { return isWriterOf(role, step); };
    const auto onTarget = [&](const CommandRole& role) { return role.step.target == name && writers(role); };
    if (states_->write(
            onTarget, [&](const StateSet::Move& move) { return !isStale(move) && misfitOf(move).fits(); }, seen_)) {
      effects_[seen_] = effectText(binding_, name, change);
      lastWrite_ = changes_;
      return;
    }
    // In a model the collector decides and writes in one step, and the gate can come between the two.
    const auto isAlike = [&](const CommandRole& role) {
      return onTarget(role) && infoOf(role.step.verb).deletes == infoOf(step.verb).deletes;
    };
    bool deletesNow = false;
    states_->forEachWrite(isAlike,
                          [&](const StateSet::Move& move) { deletesNow = infoOf(move.role.step.verb).deletes; });
    if (step.by.role == Role::Collector && !deletesNow && states_->wasEnabled(isAlike)) {
      match_.departure =
          "a write of the garbage collector took effect after its reason had passed, which only the budgets races and "
          "collectorLag bring about";
    } else {
      match_.mismatch = impossibleWrite(binding_, *states_, history_, seen_, writers, misfitOf);
    }
  }

  const Binding& binding_;
  const MatchSystem& model_;
  const History& history_;
  std::size_t seen_ = 0;
  RealObjects real_;
  /// By UID, the objects that wait only for undeclared dependents, and whether they had finalizers of their own.
  std::map<std::string, bool> waiting_;
  std::optional<StateSet> states_;
  Match match_;
  std::map<std::size_t, std::string> effects_;
  /// By operator and kind, how many events the real cache has yet to get.
  std::map<std::pair<std::size_t, std::string>, int> missed_;
  std::set<std::size_t> starting_;
  bool isAtRest_ = false;
  /// The real changes so far, and how many there were at the last one that the model made and when each goal was met.
  std::size_t changes_ = 0;
  std::size_t lastWrite_ = 0;
  std::vector<std::size_t> lastMet_;
  /// These are kept for as long as the states stay the same.
  std::map<std::string, Act> acts_;
  bool owes_ = false;
  std::size_t actsVersion_ = 0;
  std::size_t restVersion_ = 0;
  std::size_t goalsVersion_ = 0;
};

}  // namespace

std::unique_ptr<Follower> followerOf(const Binding& binding, const History& history) {
  return std::make_unique<ModelFollower>(binding, history);
}

}  // namespace probate::harness
