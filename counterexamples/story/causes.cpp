// Picks out of a run the steps that its violation turns on. Whether a read is needed, and what the code omits, was
// worked out by the run's source and comes with the violation. Start at `CauseFinder::find`.

#include "counterexamples/story/causes.h"

#include <algorithm>

#include "model/tables/calls.h"

namespace probate {
namespace {

bool isHeldBy(const Object& object, std::string_view finalizer) {
  return std::count(object.finalizers.begin(), object.finalizers.end(), finalizer) > 0;
}

bool creates(const RunStep& step) { return !step.before && step.after; }
bool removes(const RunStep& step) { return step.before && !step.after; }

bool changesWhoOwns(const RunStep& step) {
  const auto ownersOf = [](const std::optional<Object>& object) {
    std::set<std::pair<ObjectKey, std::string>> owners;
    for (const Owner& owner : object ? object->owners : std::vector<Owner>()) owners.emplace(owner.key, owner.uid);
    return owners;
  };
  return step.after && (!step.before || ownersOf(step.before) != ownersOf(step.after));
}

class CauseFinder {
 public:
  CauseFinder(const Run& run, const Violation& violation, const std::vector<StepEffects>& steps,
              const ClusterState& state)
      : run_(run), violation_(violation), steps_(steps), state_(state) {}

  std::vector<Cause> find() {
    addFaults();
    addReads();
    if (violation_.blindSpot) {
      for (const Wait& wait : violation_.waits) {
        if (wait.actor == violation_.actor)
          causes_.push_back({.kind = CauseKind::Waiting, .place = wait.place, .wait = &wait});
      }
      return std::move(causes_);
    }
    const std::size_t timing = causes_.size();
    if (violation_.witness == Violation::Witness::RestOrCycle) {
      addLasting(timing);
    } else if (!violation_.omissions.empty()) {
      for (const Omission& omission : violation_.omissions) addOmission(omission);
    } else if (!steps_.empty()) {
      addAction(steps_.size() - 1);
    }
    if (causes_.size() == timing) addLastResort();
    if (causes_.size() == timing) causes_.push_back({CauseKind::Start, homeOf(violation_.place)});
    return std::move(causes_);
  }

 private:
  [[nodiscard]] const RunStep& at(std::size_t index) const { return run_.steps[index]; }
  [[nodiscard]] Place homeOf(const Place& place) const { return place.line > 0 ? place : Place{run_.path, 1}; }

  template <typename Matches>
  [[nodiscard]] std::optional<std::size_t> lastBefore(std::size_t end, Matches&& matches) const {
    for (std::size_t index = end; index-- > 0;) {
      if (matches(at(index))) return index;
    }
    return std::nullopt;
  }

  /// The step before this one in its reconcile or actor that passes `matches`.
  template <typename Matches>
  [[nodiscard]] std::optional<std::size_t> earlierInThread(std::size_t index, Matches&& matches) const {
    const std::optional<std::size_t> found = lastBefore(index, [&](const RunStep& step) {
      return isSameThread(step, at(index)) && (step.verb == Verb::Reconcile || matches(step));
    });
    return found && at(*found).verb != Verb::Reconcile ? found : std::nullopt;
  }

  [[nodiscard]] std::optional<std::size_t> readBefore(std::size_t index) const {
    if (at(index).by.role != Role::Controller || at(index).verb == Verb::Reconcile) return std::nullopt;
    return isRead(at(index).verb) ? index
                                  : earlierInThread(index, [](const RunStep& step) { return isRead(step.verb); });
  }

  [[nodiscard]] std::optional<std::size_t> lastChangeOfOwners(const ObjectKey& key, std::size_t end) const {
    return lastBefore(end, [&](const RunStep& step) { return step.target == key && changesWhoOwns(step); });
  }

  /// Whether the property speaks of this object.
  [[nodiscard]] bool isConcerned(const ObjectKey& key) const {
    if (violation_.builtIn || !violation_.culprits.empty())
      return std::count(violation_.culprits.begin(), violation_.culprits.end(), key) > 0;
    if (violation_.witness == Violation::Witness::LastStep) return run_.steps.back().target == key;
    return violation_.objectsRead.contains(key);
  }

  void addFaults() {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const RunStep& step = at(index);
      Cause cause{CauseKind::Fault, step.place, index};
      if (steps_[index].overtakes || (step.isLate && steps_[index].wrote)) {
        cause.other = steps_[index].overtakes;
      } else if (step.verb == Verb::Restart) {
        noteWhatIsLost(cause);
      } else if (const std::optional<Fault> fault = faultOf(step.verb, step.loss);
                 !fault || fault == Fault::Races || fault == Fault::LateWrites) {
        continue;  // These two are told where they take effect.
      }
      causes_.push_back(cause);
    }
  }

  /// An event, or else the rest of a reconcile.
  void noteWhatIsLost(Cause& restart) const {
    for (const Omission& omission : violation_.omissions) {
      for (const MissedChange& missed : omission.missed) {
        if (missed.reason == MissedChange::Reason::LostInRestart && missed.step < restart.step)
          restart.context = {missed.step};
      }
    }
    if (restart.context.empty() && violation_.neededTiming && violation_.neededTiming->contains(*restart.step))
      restart.other = lastWriteCutShort(*restart.step);
    if (restart.other) restart.place = at(*restart.other).place;
  }

  /// The last write of a reconcile that a crash keeps from ending.
  [[nodiscard]] std::optional<std::size_t> lastWriteCutShort(std::size_t crash) const {
    std::set<std::pair<std::string, std::optional<ObjectKey>>> ended;
    for (std::size_t index = crash; index-- > 0;) {
      const RunStep& step = at(index);
      if (step.by.process != at(crash).by.process || step.isLate) continue;
      if (infoOf(step.verb).crashes) break;
      if (step.returned) ended.emplace(step.by.name, step.request);
      if (isWrite(step.verb) && steps_[index].wrote && !ended.contains({step.by.name, step.request})) return index;
    }
    return std::nullopt;
  }

  /// The later a read, the nearer it is to the harm.
  void addReads() {
    if (!violation_.neededTiming) return;
    for (auto read = violation_.neededTiming->rbegin(); read != violation_.neededTiming->rend(); ++read) {
      const RunStep& step = at(*read);
      if (!isRead(step.verb)) continue;
      if (step.unseen.empty()) {
        // NOLINTNEXTLINE(bugprone-optional-value-conversion): this cause must name a write.
        causes_.push_back({CauseKind::Overlap, step.place, *read, steps_[*read].overtakenBy.value()});
        continue;
      }
      const auto telling = std::find_if(step.unseen.begin(), step.unseen.end() - 1,
                                        [&](std::size_t write) { return isConcerned(*at(write).target); });
      causes_.push_back({CauseKind::StaleRead, step.place, *read, *telling});
    }
  }

  void addAction(std::size_t index) {
    const RunStep& step = at(index);
    if (std::any_of(causes_.begin(), causes_.end(), [&](const Cause& each) {
          return each.step == index && each.kind != CauseKind::Fault && !isRead(step.verb);
        }))
      return;
    if (step.verb == Verb::Collect && steps_[index].wrote) return addCollection(index);
    const bool isMistake = !step.mistakes.empty() && violation_.witness == Violation::Witness::LastStep;
    Cause cause{CauseKind::Action, isMistake ? step.mistakes[0].place : step.place, index};
    cause.read = readBefore(index);
    if (index + 1 == steps_.size()) cause.guards = violation_.guards;
    const auto findsTerminating = [](const RunStep& each) { return each.seen && each.seen->terminating; };
    if (const auto warning = cause.read ? earlierInThread(index, findsTerminating) : std::nullopt)
      cause.context = {*warning};
    if (creates(step))
      cause.other = lastBefore(index, [&](const RunStep& each) { return each.target == step.target && removes(each); });
    causes_.push_back(cause);
  }

  void addCollection(std::size_t index) {
    const StepEffects& collect = steps_[index];
    const std::optional<std::size_t> decision = lastBefore(index, [&](const RunStep& step) {
      return step.target == collect.step.target && (step.verb == Verb::Decide || step.verb == Verb::DecideEarly);
    });
    if (collect.ignores && decision && steps_[*decision].overtakenBy) {
      causes_.push_back({CauseKind::LateCollection, at(*collect.ignores).place, index, collect.ignores, decision});
      return;
    }
    const std::optional<std::size_t> owned = lastChangeOfOwners(*collect.step.target, index);
    causes_.push_back({CauseKind::Collection, at(owned.value_or(index)).place, index, owned});
  }

  void addLasting(std::size_t timing) {
    for (const ObjectKey& key : violation_.blamed) {
      if (state_.find(key) != nullptr) continue;
      const std::optional<std::size_t> removal =
          lastBefore(violation_.stepsBefore, [&](const RunStep& step) { return step.target == key && removes(step); });
      // A definition goes long after its delete, which is easy to overlook.
      if (removal && at(*removal).by.role == Role::DefinitionController && at(*removal).before->terminating) {
        const auto begins = [&](const RunStep& step) {
          return step.target == key && step.before && !step.before->terminating;
        };
        if (const std::optional<std::size_t> deletion = lastBefore(*removal, begins)) addAction(*deletion);
      }
      // An actor's delete is the scenario, and claim protection only finishes a deletion that somebody else began.
      if (removal && at(*removal).by.role != Role::Actor && at(*removal).by.role != Role::ClaimProtection)
        addAction(*removal);
    }
    const std::vector<ObjectKey> left = leftOver();
    if (!left.empty()) addLeak(left[0]);
    const bool isRestless =
        violation_.builtIn == BuiltInProperty::Converges || violation_.comesAndGoes || isFoughtOver();
    if (isRestless) addRepetitions();
    for (const Omission& omission : violation_.omissions) {
      if (!isBesideThePoint(omission)) addOmission(omission);
    }
    if (violation_.falseSince && at(*violation_.falseSince).by.role == Role::Controller)
      addAction(*violation_.falseSince);
    const bool isExplained =
        std::any_of(causes_.begin() + static_cast<std::ptrdiff_t>(timing), causes_.end(), [](const Cause& each) {
          return each.omission == nullptr || each.omission->reason != Omission::Reason::NoCode;
        });
    if (!isRestless && (!isExplained || violation_.builtIn == BuiltInProperty::DeletionCompletes))
      addRepetitions(!isExplained);
    if (violation_.builtIn == BuiltInProperty::DeletionCompletes) {
      for (const ObjectKey& key : violation_.culprits) addWaiting(key);
    }
  }

  /// Whether the loop keeps writing an object that makes the condition false.
  [[nodiscard]] bool isFoughtOver() const {
    for (std::size_t index = run_.loopStart.value_or(steps_.size()); index < steps_.size(); ++index) {
      if (steps_[index].wrote && isAgent(at(index).by) && violation_.blamed.contains(*at(index).target)) return true;
    }
    return false;
  }

  /// The step that made the condition false, or the last that changed what it names, or what keeps a controller busy.
  void addLastResort() {
    const std::optional<std::size_t> change = lastBefore(violation_.stepsBefore, [&](const RunStep& step) {
      return (step.before != step.after && isConcerned(*step.target)) ||
             std::any_of(step.assignments.begin(), step.assignments.end(),
                         [&](const auto& each) { return violation_.variablesRead.contains(each.first); });
    });
    const std::optional<std::size_t> retry = lastBefore(steps_.size(), [](const RunStep& step) {
      return step.returned.value_or(ErrorCode::None) != ErrorCode::None && step.returned != ErrorCode::RequeueAfter;
    });
    if (violation_.falseSince || change) return addAction(violation_.falseSince ? *violation_.falseSince : *change);
    if (run_.loopStart && retry >= run_.loopStart)
      causes_.push_back({CauseKind::FailingReconcile, at(*retry).returnedAt.value_or(at(*retry).place), retry});
  }

  /// What leaks; or, of the several objects of a condition that stays false, the only one that has not gone.
  [[nodiscard]] std::vector<ObjectKey> leftOver() const {
    if (violation_.comesAndGoes) return {};
    if (violation_.builtIn)
      return infoOf(*violation_.builtIn).isAboutLeaks ? violation_.culprits : std::vector<ObjectKey>();
    std::vector<ObjectKey> left;
    for (const auto& entry : violation_.objectsRead) {
      if (state_.find(entry.first) != nullptr) left.push_back(entry.first);
    }
    const bool anotherWent = std::any_of(steps_.begin(), steps_.end(), [&](const StepEffects& each) {
      return each.wrote && isConcerned(*each.step.target) && state_.find(*each.step.target) == nullptr;
    });
    const bool hasToGo =
        std::any_of(violation_.omissions.begin(), violation_.omissions.end(), [&](const Omission& each) {
          return (each.act == Omission::Act::Delete || each.act == Omission::Act::Adopt) &&
                 std::count(left.begin(), left.end(), each.object) > 0;
        });
    return left.size() == 1 && anotherWent && hasToGo && state_.find(left[0])->owners.empty()
               ? left
               : std::vector<ObjectKey>();
  }

  void addLeak(const ObjectKey& key) {
    const std::optional<std::size_t> creation =
        lastBefore(violation_.stepsBefore, [&](const RunStep& step) { return step.target == key && creates(step); });
    if (creation && lastBefore(*creation, [&](const RunStep& step) { return step.target == key && removes(step); }))
      addAction(*creation);
    const Object* object = state_.find(key);
    if (object == nullptr || object->terminating) return;
    Cause cause{.kind = CauseKind::Ownership, .step = lastChangeOfOwners(key, violation_.stepsBefore), .object = key};
    if (cause.step && at(*cause.step).verb == Verb::Orphan) {
      cause.other = lastBefore(*cause.step, [&](const RunStep& step) {
        return step.target == at(*cause.step).request && step.after && isHeldBy(*step.after, "orphan") &&
               !(step.before && step.before->terminating && isHeldBy(*step.before, "orphan"));
      });
    }
    const auto known =
        std::find_if(run_.objects.begin(), run_.objects.end(), [&](const RunObject& each) { return each.key == key; });
    const Place declared = known == run_.objects.end() ? Place() : known->place;
    cause.place = cause.step ? at(cause.other.value_or(*cause.step)).place : homeOf(declared);
    // An object whose owners are gone, and which the collector would delete, is explained by what refuses that.
    const bool isDenied = std::any_of(
        violation_.omissions.begin(), violation_.omissions.end(),
        [&](const Omission& each) { return each.object == key && each.reason == Omission::Reason::Denied; });
    if (!causes_.empty() && causes_.back().kind == CauseKind::Action && causes_.back().step == cause.step)
      cause.step.reset();
    if (!isDenied) causes_.push_back(cause);
  }

  /// Nobody expects a controller whose object is gone to undo a deletion, or to delete what was orphaned on purpose.
  /// Nor does an object that is written again and again lack a write.
  [[nodiscard]] bool isBesideThePoint(const Omission& omission) const {
    return std::any_of(causes_.begin(), causes_.end(), [&](const Cause& each) {
      if (each.kind == CauseKind::Ownership) return each.other && each.object == omission.object;
      if (each.kind == CauseKind::Repetition)
        return omission.act == Omission::Act::Change && at(*each.step).target == omission.object;
      const bool isRemoval =
          (each.kind == CauseKind::Action || each.kind == CauseKind::Collection) && removes(at(*each.step));
      if (isRemoval)
        return at(*each.step).target == omission.object &&
               (omission.sequel == Omission::Sequel::RequestIsGone || omission.reason == Omission::Reason::NoCode);
      return each.omission != nullptr && omission.reason == Omission::Reason::NoCode &&
             each.omission->reason == omission.reason && each.omission->act == omission.act && omission.name.empty();
    });
  }

  void addOmission(const Omission& omission) {
    Cause cause{.kind = CauseKind::Omission,
                .place = homeOf(omission.turn.place),
                .step = omission.step,
                .read = omission.read,
                .omission = &omission};
    for (const MissedChange& missed : omission.missed) cause.context.push_back(missed.step);
    if (omission.finalizerStep) cause.context.push_back(*omission.finalizerStep);
    // A reader looks for the write that should have changed what was read.
    if (omission.read && omission.reason == Omission::Reason::TurnsAway) {
      const RunStep& read = at(*omission.read);
      const std::optional<std::size_t> write = lastBefore(*omission.read, [&](const RunStep& step) {
        return isWrite(step.verb) && isSameParticipant(step, read) && step.target == read.target;
      });
      if (write && !steps_[*write].wrote && at(*write).reply == ErrorCode::None) {
        cause.other = earlierInThread(*write, [](const RunStep& step) { return isRefusal(step.verb, step.reply); });
        cause.context.push_back(*write);
      }
    }
    causes_.push_back(cause);
  }

  void addRepetitions(bool withFailures = true) {
    constexpr std::size_t mostPlaces = 2;
    std::vector<Place> places;
    for (std::size_t index = run_.loopStart.value_or(steps_.size()); index < steps_.size(); ++index) {
      const RunStep& step = at(index);
      const ErrorCode result = step.returned.value_or(ErrorCode::None);
      const bool writes = steps_[index].wrote && isAgent(step.by);
      const bool fails = withFailures && isFailure(result);
      const Place place = writes ? step.place : step.returnedAt.value_or(step.place);
      if (!(writes || fails) || places.size() == mostPlaces || std::count(places.begin(), places.end(), place) > 0)
        continue;
      places.push_back(place);
      Cause cause{writes ? CauseKind::Repetition : CauseKind::FailingReconcile, place, index};
      for (std::size_t other = *run_.loopStart; other < steps_.size() && writes; ++other) {
        if (other != index && steps_[other].wrote && at(other).target == step.target) cause.other = other;
      }
      causes_.push_back(cause);
    }
  }

  /// What the control plane waits for before it lets a Terminating object go.
  void addWaiting(const ObjectKey& key) {
    const Object& object = *state_.find(key);
    Cause cause{.kind = CauseKind::Waiting, .object = key};
    const auto own =
        std::find_if(run_.objects.begin(), run_.objects.end(), [&](const RunObject& each) { return each.key == key; });
    if (own == run_.objects.end()) return;
    for (const RunObject& known : run_.objects) {
      const Object* other = state_.find(known.key);
      if (other == nullptr) continue;
      const bool blocks = std::any_of(other->owners.begin(), other->owners.end(), [&](const Owner& owner) {
        return owner.blocks && owner.key == key && owner.uid == object.uid;
      });
      const auto claim = other->fields.find("spec.claim");
      const bool mounts = claim != other->fields.end() && fieldText(claim->second) == own->label &&
                          other->fields.contains("spec.scheduled") && !isZero(other->fields.at("spec.scheduled"));
      if ((object.isEmptying && known.key.space == key.name) || known.definition == key ||
          (blocks && isHeldBy(object, "foregroundDeletion")) ||
          (mounts && isHeldBy(object, "kubernetes.io/pvc-protection")))
        cause.awaited.push_back(known.key);
    }
    cause.place = homeOf(own->place);
    if (!cause.awaited.empty()) causes_.push_back(cause);
  }

  const Run& run_;
  const Violation& violation_;
  const std::vector<StepEffects>& steps_;
  const ClusterState& state_;
  std::vector<Cause> causes_;
};

}  // namespace

std::set<std::size_t> Cause::steps() const {
  std::set<std::size_t> all(context.begin(), context.end());
  for (const std::optional<std::size_t>& each : {step, other, read}) {
    if (each) all.insert(*each);
  }
  return all;
}

std::vector<Cause> causesOf(const Run& run, const Violation& violation, const std::vector<StepEffects>& steps,
                            const ClusterState& state) {
  return CauseFinder(run, violation, steps, state).find();
}

}  // namespace probate
