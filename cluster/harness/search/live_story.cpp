#include "cluster/harness/search/live_story.h"

#include <fmt/core.h>

#include <span>

#include "base/add_once.h"
#include "base/json_access.h"
#include "base/text.h"

namespace probate::harness {
namespace {

/// Up to this many changes, a story shows them all.
constexpr std::size_t mostChangesUnfolded = 12;

class FailureTeller {
 public:
  FailureTeller(const Outcome& outcome, const Failure& failure)
      : outcome_(outcome), failure_(failure), steps_(outcome.history.steps.data(), failure.steps) {
    for (const auto& [key, object] : outcome.history.atStart) keysByUid_[uidOf(object)] = key;
    for (const Step& step : steps_) {
      if (step.after) keysByUid_[uidOf(step.after)] = step.target;
      if (step.by.role == Role::Actor && step.verb == Verb::Create) addOnce(applied_, step.target);
    }
    chooseConcerned();
    chooseShown();
  }

  [[nodiscard]] std::vector<StepName> requests() const {
    std::vector<StepName> names;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      if (shown_[index] && step.operatorIndex && !step.name.name.empty() && outcome_.isGo[*step.operatorIndex])
        addOnce(names, step.name);
    }
    return names;
  }

  [[nodiscard]] Story story(const std::map<StepName, Place>& lines, const std::string& home) const {
    Run run{.path = home, .loopStart = failure_.loopStart};
    for (const ObjectKey& key : listed()) {
      const auto atStart = outcome_.history.atStart.find(key);
      RunObject known{key, labelOf(key), key.space.empty()};
      if (atStart != outcome_.history.atStart.end()) known.atStart = objectOf(key, atStart->second);
      if (infoOf(failure_.property).isAboutLeaks && isCulprit(key)) known.belongsTo = ownersOf(key);
      run.objects.push_back(std::move(known));
    }
    for (std::size_t index = 0; index < steps_.size(); ++index) run.steps.push_back(runStepOf(index, lines));

    Story story = tellSteps(run, shown_);
    story.summary = summary();
    story.ending = ending();
    addPerturbations(story);
    addLastCause(story);
    story.place = {home};
    for (StoryStep& step : story.steps) {
      if (step.place.line == 0) step.place = story.place;
    }
    for (CauseSite& site : story.causeSites) {
      if (site.place.line == 0) site.place = story.place;
    }
    return story;
  }

 private:
  [[nodiscard]] bool isCulprit(const ObjectKey& key) const {
    return std::count(failure_.culprits.begin(), failure_.culprits.end(), key) > 0;
  }

  [[nodiscard]] Stored lastStateOf(const ObjectKey& key) const {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      if (step->target == key && step->revision != 0) return step->after;
    }
    return outcome_.history.atStart.contains(key) ? outcome_.history.atStart.at(key) : nullptr;
  }

  void chooseConcerned() {
    constexpr std::size_t mostCulprits = 3;
    for (std::size_t index = 0; index < std::min(mostCulprits, failure_.culprits.size()); ++index)
      concerned_.insert(failure_.culprits[index]);
    for (const Step& step : steps_) {
      if (step.perturbation || step.by.role == Role::Actor) concerned_.insert(step.target);
    }
    for (const Step& step : steps_) {
      for (const Owner& owner : isCulprit(step.target) ? referencesOf(step.after) : std::vector<Owner>()) {
        if (keysByUid_.contains(owner.uid)) concerned_.insert(keysByUid_.at(owner.uid));
      }
    }
  }

  void chooseShown() {
    const auto changes =
        std::count_if(steps_.begin(), steps_.end(), [](const Step& step) { return step.revision != 0; });
    const bool isShort = static_cast<std::size_t>(changes) <= mostChangesUnfolded;
    std::size_t lastProgress = 0;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (steps_[index].isStructural()) lastProgress = index;
    }
    std::set<std::string> toldRefusals;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      const bool isConcerned = isShort || concerned_.contains(step.target);
      // What an operator keeps being refused at the end is often why it hangs.
      const bool isLastRefusal = failure_.property == BuiltInProperty::DeletionCompletes && index > lastProgress &&
                                 step.operatorIndex && step.reply != ErrorCode::None && toldRefusals.size() < 3;
      const bool isRefusedWrite =
          step.operatorIndex && step.reply != ErrorCode::None && isConcerned && !isRead(step.verb);
      const bool isNewRefusal =
          (isLastRefusal || isRefusedWrite) &&
          toldRefusals.insert(fmt::format("{} {} {}", nameOf(step.verb), step.target.text(), nameOf(step.reply)))
              .second;
      const bool isOfCache = step.verb == Verb::Miss || step.verb == Verb::Deliver;
      shown_.push_back(
          step.by.role == Role::Actor || step.perturbation || step.verb == Verb::Crash || step.verb == Verb::Start ||
          isNewRefusal || (step.isStructural() && isConcerned) ||
          (step.revision != 0 && isShort && step.operatorIndex) ||
          (isOfCache && isConcerned && (steps_[step.unseen[0]].isStructural() || shown_[step.unseen[0]])) ||
          (failure_.loopStart && index >= *failure_.loopStart && step.revision != 0 &&
           (step.operatorIndex || step.isStructural())));
      for (const std::size_t write : shown_.back() ? step.unseen : std::vector<std::size_t>()) shown_[write] = true;
    }
    if (!failure_.summary.empty() && !failure_.matched) shown_.back() = true;
    for (const std::size_t index : failure_.matched.value_or(std::vector<std::size_t>())) shown_[index] = true;
  }

  [[nodiscard]] std::vector<ObjectKey> listed() const {
    std::vector<ObjectKey> keys;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (shown_[index] && steps_[index].revision != 0) addOnce(keys, steps_[index].target);
    }
    for (const ObjectKey& key : concerned_) {
      if (lastStateOf(key)) addOnce(keys, key);
    }
    return keys;
  }

  [[nodiscard]] std::string labelOf(const ObjectKey& key) const {
    const bool isElsewhere = std::any_of(keysByUid_.begin(), keysByUid_.end(), [&](const auto& entry) {
      return entry.second.kind == key.kind && entry.second.name == key.name && entry.second.space != key.space;
    });
    return isElsewhere ? key.text() : key.kind.name + " " + key.name;
  }

  [[nodiscard]] Object objectOf(const ObjectKey& key, const Stored& stored) const {
    Object object{.uid = uidOf(stored),
                  .terminating = isBeingDeleted(stored),
                  .finalizers = finalizersOf(stored),
                  .owners = referencesOf(stored)};
    for (Owner& owner : object.owners) {
      if (keysByUid_.contains(owner.uid)) owner.key.space = keysByUid_.at(owner.uid).space;
    }
    object.isEmptying =
        object.terminating && key.kind.isCore("Namespace") && !memberAt(*stored, {"spec", "finalizers"}).empty();
    object.isInGrace = object.terminating && key.kind.isCore("Pod") &&
                       textAt(*stored, {"metadata", "deletionGracePeriodSeconds"}) != "0";
    return object;
  }

  [[nodiscard]] RunStep runStepOf(std::size_t index, const std::map<StepName, Place>& lines) const {
    const Step& step = steps_[index];
    RunStep told{.by = step.by, .verb = step.verb, .place = step.place};
    if (step.operatorIndex && lines.contains(step.name)) told.place = lines.at(step.name);
    if (!step.target.kind.name.empty()) told.target = step.target;
    told.loss = step.loss;
    told.isLate = step.isLate;
    told.reply = step.reply;
    if (step.before) told.before = objectOf(step.target, step.before);
    if (step.after) told.after = objectOf(step.target, step.after);
    if (step.after && step.revision != 0) told.after->version = std::to_string(step.revision);
    if (step.before && step.after && step.revision != 0) told.otherChanges = changedPaths(*step.before, *step.after);
    if (isRead(step.verb)) told.seen = told.before;
    told.unseen = step.unseen;
    told.remark = step.revision != 0 || step.target.name.empty() ? step.remark : std::nullopt;
    if (step.verb == Verb::ListLive && step.reply == ErrorCode::None) told.remark = "";
    if (step.reply == ErrorCode::Forbidden || step.reply == ErrorCode::Invalid || step.reply == ErrorCode::Failed ||
        (step.reply == ErrorCode::Unavailable && step.loss == Loss::None))
      told.refusal = step.refusal;
    told.decidedBefore = overtakerOf(index);
    return told;
  }

  /// Of the writes that came between the making of a request that was held back and its serving, the first that did
  /// something to the same object, or else the user's first, or else any.
  [[nodiscard]] std::optional<std::size_t> overtakerOf(std::size_t index) const {
    const Step& step = steps_[index];
    if (step.perturbation != PerturbationKind::Hurry && step.perturbation != PerturbationKind::Delay)
      return std::nullopt;
    const auto weightOf = [&](const Step& write) {
      return std::pair(write.target == step.target && write.isStructural(), write.by.role == Role::Actor);
    };
    std::optional<std::size_t> best;
    for (std::size_t between = step.madeAt.value_or(index); between < index; ++between) {
      if (shown_[between] && steps_[between].revision != 0 &&
          (!best || weightOf(steps_[between]) > weightOf(steps_[*best])))
        best = between;
    }
    return best;
  }

  /// Its references say whose it is. Without any, it is taken to be of all that the user has applied.
  [[nodiscard]] std::vector<ObjectKey> ownersOf(const ObjectKey& key) const {
    std::vector<ObjectKey> owners;
    for (const Owner& owner : referencesOf(lastStateOf(key))) {
      const auto bearer = keysByUid_.find(owner.uid);
      if (bearer != keysByUid_.end() && std::count(applied_.begin(), applied_.end(), bearer->second) > 0)
        owners.push_back(bearer->second);
    }
    if (owners.empty()) owners = applied_;
    std::erase(owners, key);
    return owners;
  }

  static std::string listOf(const std::vector<ObjectKey>& keys) {
    std::vector<std::string> texts;
    texts.reserve(keys.size());
    for (const ObjectKey& key : keys) texts.push_back(key.text());
    return enumerateSome(texts, 4);
  }

  [[nodiscard]] std::string summary() const {
    if (!failure_.summary.empty()) return failure_.summary;
    const ObjectKey& culprit = failure_.culprits.front();
    if (failure_.property == BuiltInProperty::Converges) return "The writes to " + culprit.text() + " do not stop.";
    if (failure_.property == BuiltInProperty::DeletionCompletes) return culprit.text() + " stays Terminating.";
    if (std::count(applied_.begin(), applied_.end(), culprit) > 0)
      return culprit.text() + " is made again after the user has deleted it.";
    return fmt::format("{} outlives {}.", culprit.text(), listOf(ownersOf(culprit)));
  }

  /// "the user deletes Database shop/orders".
  static std::string clauseOf(const Step& write, const Step& from) {
    std::string_view verb = write.before ? "changes" : "creates";
    if (!write.after || isBeingDeleted(write.after) != isBeingDeleted(write.before))
      verb = infoOf(write.verb).deletes ? "deletes" : "lets go of";
    return fmt::format("{} {} {}", write.by.name == from.by.name ? "it" : nameInProse(write.by), verb,
                       write.target.text());
  }

  static std::string nameInProse(const Participant& by) {
    if (by.role == Role::Collector) return "the garbage collector";
    return by.process.empty() ? "the " + replaceAll(by.name, "-", " ") : by.name;
  }

  [[nodiscard]] std::string causeAt(std::size_t index) const {
    const Step& step = steps_[index];
    const std::string who = nameInProse(step.by);
    const std::string request = fmt::format("{} {}", infoOf(step.verb).word, step.target.text());
    switch (step.perturbation.value()) {
      case PerturbationKind::Hurry:
      case PerturbationKind::Delay:
        if (const std::optional<std::size_t> write = overtakerOf(index))
          return fmt::format("The race: {} has decided to {}, and before that is done {}.", who, request,
                             clauseOf(steps_[*write], step));
        if (step.verb != Verb::Pause) return "";
        if (index + 1 < steps_.size() && steps_[index + 1].revision != 0)
          return fmt::format("The race: between two calls of {}, {}.", who, clauseOf(steps_[index + 1], step));
        return fmt::format("The race: {} is slow between two of its calls.", who);
      case PerturbationKind::Lag:
      case PerturbationKind::CollectorLag:
        return fmt::format("The {} cache of {} is behind from the moment that {}.", step.target.kind.name, who,
                           clauseOf(steps_[step.unseen[0]], step));
      case PerturbationKind::LoseRequest: return fmt::format("A request of {} to {} fails.", who, request);
      case PerturbationKind::LoseReply:
        return fmt::format("A request of {} to {} takes effect, but it gets an error.", who, request);
      case PerturbationKind::Restart:
        if (step.staysDown)
          return fmt::format("While {} is down it gets no events, and afterwards it sees only what is still there.",
                             who);
        return step.verb == Verb::Restart ? fmt::format("A restart makes {} lose its queues and its memory.", who) : "";
      case PerturbationKind::Relist:
        return step.verb == Verb::Expire
                   ? fmt::format("The {} watch of {} expires, so it misses events and lists again.",
                                 step.target.kind.name, who)
                   : "";
      case PerturbationKind::LateWrite: break;
    }
    return step.isLate
               ? fmt::format("A request of {} to {} times out, and takes effect later all the same.", who, request)
               : "";
  }

  static void addCause(Story& story, const std::string& text, CauseKind kind, const std::vector<std::size_t>& steps,
                       std::optional<Fault> fault = {}) {
    if (text.empty() || std::count(story.causes.begin(), story.causes.end(), text) > 0) return;
    story.causes.push_back(text);
    CauseSite& site = story.causeSites.emplace_back(CauseSite{.kind = kind, .fault = fault});
    for (const std::size_t index : steps) {
      if (story.steps[index].number == 0) continue;
      site.steps.push_back(story.steps[index].number);
      site.place = story.steps[index].place;
    }
  }

  void addPerturbations(Story& story) const {
    if (outcome_.schedule.isControlPlaneFirst) {
      addCause(story,
               "It depends on who goes first where several have a request waiting: it does not happen if the operator "
               "always does.",
               CauseKind::Overlap, {});
    }
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (!steps_[index].perturbation) continue;
      const std::optional<Fault> fault = rowOf(perturbationTable, *steps_[index].perturbation).fault;
      std::vector<std::size_t> steps = steps_[index].unseen;
      if (const std::optional<std::size_t> write = overtakerOf(index)) steps.push_back(*write);
      steps.push_back(index);
      const CauseKind kind = fault == Fault::Lag ? CauseKind::StaleRead : CauseKind::Fault;
      addCause(story, causeAt(index), fault ? kind : CauseKind::Overlap, steps, fault);
    }
  }

  /// None or one.
  [[nodiscard]] std::vector<std::size_t> lastStepThat(const std::function<bool(const Step&)>& does) const {
    for (std::size_t index = steps_.size(); index-- > 0;) {
      if (steps_[index].target == failure_.culprits.front() && does(steps_[index])) return {index};
    }
    return {};
  }

  void addLastCause(Story& story) const {
    if (failure_.culprits.empty() || failure_.matched) return;
    const ObjectKey& culprit = failure_.culprits.front();
    const Stored state = lastStateOf(culprit);
    if (failure_.loopStart || !failure_.summary.empty()) {
      const std::vector<std::size_t> write =
          lastStepThat([](const Step& step) { return step.operatorIndex && step.revision != 0; });
      const Step& step = steps_[write.at(0)];
      const std::string what = fmt::format("the {} of {} by {}", infoOf(step.verb).word, culprit.text(), step.by.name);
      if (failure_.loopStart)
        addCause(story, fmt::format("Each round has {}, which changes it again.", what), CauseKind::Repetition, write);
      if (!failure_.loopStart) addCause(story, fmt::format("The harm is done in {}.", what), CauseKind::Action, write);
    }
    if (infoOf(failure_.property).isAboutLeaks && !isBeingDeleted(state)) {
      addCause(story, whyUncollected(failure_.culprits.front(), state), CauseKind::Ownership,
               lastStepThat([](const Step& step) {
                 return step.after && (!step.before || referencesOf(step.before) != referencesOf(step.after));
               }));
    }
    if (failure_.property != BuiltInProperty::DeletionCompletes) return;
    for (const std::string& name : finalizersOf(state)) {
      const std::vector<std::size_t> addition = lastStepThat(
          [&](const Step& step) { return hasFinalizer(step.after, name) && !hasFinalizer(step.before, name); });
      const bool isAdded =
          !addition.empty() && steps_[addition[0]].operatorIndex && !infoOf(steps_[addition[0]].verb).deletes;
      addCause(story,
               fmt::format("Nobody removes the finalizer {}{}.", name,
                           isAdded ? ", which " + steps_[addition[0]].by.name + " has added" : ""),
               CauseKind::Omission, addition);
    }
  }

  [[nodiscard]] std::string whyUncollected(const ObjectKey& key, const Stored& state) const {
    const std::vector<Owner> owners = referencesOf(state);
    if (owners.empty()) return key.text() + " has no owner reference, so the garbage collector leaves it.";
    for (const Owner& owner : owners) {
      const auto bearer = keysByUid_.find(owner.uid);
      if (bearer != keysByUid_.end() && uidOf(lastStateOf(bearer->second)) == owner.uid)
        return fmt::format("{} is owned by {}, which is still there, so the garbage collector leaves it.", key.text(),
                           bearer->second.text());
    }
    return fmt::format("The garbage collector does not act on the owner reference of {}.", key.text());
  }

  [[nodiscard]] std::string ending() const {
    if (failure_.loopStart)
      return fmt::format("The loop had gone round {} when the run was stopped.", counted(failure_.repeats, "time"));
    if (!failure_.summary.empty()) return "";
    const bool isStuck = failure_.property == BuiltInProperty::DeletionCompletes;
    std::string text = fmt::format("Nothing more happens for {:.0f} s. {}: {}.",
                                   std::chrono::duration<double>(failure_.waited).count(),
                                   isStuck ? "Still Terminating" : "Left behind", listOf(failure_.culprits));
    if (isStuck && outcome_.isClearedByRestart)
      text +=
          " A restart of the operator ends this, so either nothing wakes its reconciler, or it asked to be woken only "
          "after a longer time.";
    return text;
  }

  const Outcome& outcome_;
  const Failure& failure_;
  std::span<const Step> steps_;
  std::map<std::string, ObjectKey> keysByUid_;
  std::vector<ObjectKey> applied_;
  std::set<ObjectKey> concerned_;
  std::vector<bool> shown_;
};

}  // namespace

std::vector<StepName> shownRequests(const Outcome& outcome, const Failure& failure) {
  return FailureTeller(outcome, failure).requests();
}

Story tellFailure(const Outcome& outcome, const Failure& failure, const std::map<StepName, Place>& lines,
                  const std::string& home) {
  return FailureTeller(outcome, failure).story(lines, home);
}

}  // namespace probate::harness
