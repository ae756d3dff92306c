#include "counterexamples/story/cause_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "counterexamples/story/omission_text.h"
#include "counterexamples/story/step_text.h"

namespace probate {
namespace {

bool adopts(const RunStep& write) {
  return write.after && std::any_of(write.after->owners.begin(), write.after->owners.end(), [&](const Owner& owner) {
           return !write.before ||
                  std::none_of(write.before->owners.begin(), write.before->owners.end(),
                               [&](const Owner& old) { return old.key == owner.key && old.uid == owner.uid; });
         });
}

/// What a write does to its target, now and in the past.
std::pair<std::string_view, std::string_view> verbsOf(const RunStep& write) {
  if (!write.after)
    return infoOf(write.verb).deletes ? std::pair("deletes", "deleted")
                                      : std::pair("takes the last finalizer off", "took the last finalizer off");
  if (!write.before) return {"creates", "created"};
  if (write.after->terminating != write.before->terminating) return {"begins to delete", "began to delete"};
  return {"changes", "changed"};
}

std::vector<std::string> ownersOf(const Object& object) {
  std::vector<std::string> owners;
  for (const Owner& owner : object.owners) {
    if (std::count(owners.begin(), owners.end(), owner.key.text()) == 0) owners.push_back(owner.key.text());
  }
  return owners;
}

class CauseText {
 public:
  CauseText(const Run& run, const ObjectText& objects, const std::vector<StepEffects>& steps, const ClusterState& state,
            const Cause& cause)
      : run_(run), objects_(objects), steps_(steps), state_(state), cause_(cause) {}

  [[nodiscard]] std::string text() const {
    switch (cause_.kind) {
      case CauseKind::Fault: return faultText();
      case CauseKind::StaleRead:
        return fmt::format("The {} reads{} from a cache that has not yet seen that {}.", who(), onLine(step()),
                           writeClause(other()));
      case CauseKind::Overlap:
        return fmt::format("The {} acts on what it read{} before {}.", who(), onLine(step()), writeClause(other()));
      case CauseKind::LateCollection: return lateCollectionText();
      case CauseKind::Collection: return collectionText();
      case CauseKind::Action: return actionSentence() + guardsText();
      case CauseKind::Repetition: return repetitionText();
      case CauseKind::FailingReconcile:
        return fmt::format("The {} {}, and each retry goes the same way.", who(), failureText(run_, step()));
      case CauseKind::Ownership: return ownershipText();
      case CauseKind::Omission: return omissionText(run_, *cause_.omission);
      case CauseKind::Waiting: return waitingText();
      case CauseKind::Start: break;
    }
    return run_.steps.empty() ? "The objects are declared that way, before any code runs."
                              : "It is so from the start, and no step changes that.";
  }

 private:
  [[nodiscard]] const RunStep& step() const { return run_.steps[cause_.step.value()]; }
  [[nodiscard]] const RunStep& other() const { return run_.steps[cause_.other.value()]; }
  [[nodiscard]] std::string who() const { return participantText(step().by); }
  [[nodiscard]] std::string target() const { return step().target.value().text(); }

  /// The control plane has no line of its own.
  [[nodiscard]] std::string onLine(const RunStep& of) const {
    return isAgent(of.by) && !of.by.isBuiltIn && of.place.line > 0 ? " on " + of.place.lineText(run_.path) : "";
  }

  [[nodiscard]] std::string subjectOf(const RunStep& write) const {
    if (!isSameParticipant(write, step())) return "the " + participantText(write.by);
    return write.request && write.request != step().request ? "its reconcile of " + write.request->text() : "it";
  }

  /// "the actor admin began to delete Database shop/orders".
  [[nodiscard]] std::string writeClause(const RunStep& write) const {
    return fmt::format("{} {} {}", subjectOf(write), verbsOf(write).second, write.target->text());
  }

  [[nodiscard]] std::string callText(const RunStep& call) const {
    return fmt::format("{} of {}{}", infoOf(call.verb).word,
                       call.target->name.empty() ? call.target->kind.name : call.target->text(), onLine(call));
  }

  /// To follow a clause about a write.
  [[nodiscard]] std::string ownerEditsText(const RunStep& write) const {
    std::vector<std::string> lines;
    for (const Place& place : write.ownerEdits) {
      if (place != write.place && !write.by.isBuiltIn) lines.push_back(place.lineText(run_.path));
    }
    return lines.empty() ? "" : ", having set the owners on " + enumerateSome(lines, 3);
  }

  [[nodiscard]] std::string guardsText() const {
    std::vector<std::string> clauses;
    clauses.reserve(cause_.guards.size());
    for (const Branch& guard : cause_.guards)
      clauses.push_back(fmt::format("{} on {}", branchText(guard), guard.place.lineText(run_.path)));
    return clauses.empty() ? "" : fmt::format(" It gets there because {}.", join(clauses, ", and "));
  }

  [[nodiscard]] std::string faultText() const {
    const RunStep& fault = step();
    if (steps_[*cause_.step].overtakes) {
      return fmt::format(
          "The {} deletes {} while it has no finalizer. The {} adds one before the server has finished that delete. "
          "Both calls succeed, and the object is gone without having been Terminating.",
          who(), target(), participantText(other().by));
    }
    if (fault.isLate)
      return fmt::format("The {} gets no answer to a write to {}, and the server carries it out later all the same.",
                         who(), target());
    if (fault.loss != Loss::None) return errorText();
    if (infoOf(fault.verb).crashes) return crashText();
    if (fault.verb == Verb::LoseLease)
      return fmt::format("The {} loses its lease, and goes on with a reconcile while another leads.", who());
    if (fault.verb == Verb::Shuffle)
      return fmt::format("The {} relies on the order of a list that has no fixed order.", who());
    if (fault.verb == Verb::Expire) {
      return fmt::format("The {} loses its watch of {} and lists again{}.", who(), fault.target->kind.name,
                         fault.unseen.empty() ? "" : ", which gives it " + mergedEventsText(objects_, steps_, fault));
    }
    if (fault.verb == Verb::FallBehind) {
      return fault.unseen.empty() ? "The garbage collector falls behind on its events."
                                  : fmt::format("The garbage collector has not yet seen that {}.",
                                                writeClause(run_.steps[fault.unseen[0]]));
    }
    return fmt::format("A resync makes the {} handle again all that it has cached.", who());
  }

  [[nodiscard]] std::string errorText() const {
    const RunStep& call = step();
    const bool isPassedOn = call.returned.value_or(ErrorCode::None) != ErrorCode::None;
    const std::string line = call.returnedAt ? " on " + call.returnedAt->lineText(run_.path) : "";
    const std::string sequel = call.returned ? fmt::format("ends{} without a retry", line) : "goes on";
    return fmt::format("The {}'s {} {}{}.", who(), callText(call),
                       call.loss == Loss::Reply ? "takes effect, but comes back as an error" : "fails",
                       isPassedOn ? "" : fmt::format(", and the reconcile {}", sequel));
  }

  [[nodiscard]] std::string crashText() const {
    const RunStep& crash = step();
    const std::string text = fmt::format("The {} restarts", who());
    if (crash.verb == Verb::Rewind) return text + ", and fills its caches from an API server that is behind.";
    if (!cause_.context.empty())
      return fmt::format("{} before it has handled the news that {}.", text,
                         writeClause(run_.steps[cause_.context[0]]));
    if (cause_.other) return fmt::format("{} in the middle of a reconcile, after the {}.", text, callText(other()));
    return text + ". It forgets what it had queued or kept in memory, and reconciles whatever exists again.";
  }

  [[nodiscard]] std::string lateCollectionText() const {
    return fmt::format(
        "The garbage collector decides to delete {}, the {} then {}, and the collector deletes it all the same. {}",
        target(), participantText(other().by), adopts(other()) ? "gives it a new owner" : "changes it",
        steps_[*cause_.step].isRetry
            ? "An earlier write made its first delete fail, and its second has no resourceVersion precondition."
            : "From Kubernetes 1.34 on that delete fails, as it has a resourceVersion precondition.");
  }

  [[nodiscard]] std::string collectionText() const {
    const StepEffects& collect = steps_[*cause_.step];
    if (collect.ownerWaited) {
      return fmt::format(
          "The garbage collector decides to delete {} while its owner is being deleted with Foreground, and does not "
          "look at the owner again.",
          target());
    }
    const std::vector<std::string> owners = ownersOf(*step().before);
    if (collect.ignores || owners.empty()) return fmt::format("The garbage collector deletes {}.", target());
    const std::string source = cause_.other && !onLine(other()).empty()
                                   ? fmt::format(" The {} made it so{}{}.", participantText(other().by),
                                                 onLine(other()), ownerEditsText(other()))
                                   : "";
    return fmt::format("{} is owned only by {}, so the garbage collector deletes it along with {}.{}", target(),
                       enumerate(owners), owners.size() == 1 ? "that owner" : "them", source);
  }

  [[nodiscard]] std::string actionSentence() const {
    const RunStep& act = step();
    const bool wrote = steps_[*cause_.step].wrote;
    std::vector<std::string> values;
    values.reserve(act.assignments.size());
    for (const auto& [variable, value] : act.assignments)
      values.push_back(run_.variablesAtStart.at(variable).name + " = " + value);
    std::string sequel = values.empty() ? "" : "sets " + enumerate(values);
    if (!act.mistakes.empty()) sequel = "comes to " + act.mistakes[0].place.lineText(run_.path);
    if (act.by.role == Role::Clock) return fmt::format("It is so once the {} has passed.", who());
    if (!wrote) {
      std::string moment = "after its wait" + onLine(act);
      if (act.verb == Verb::Start) moment = "as it starts";
      if (act.verb == Verb::Reconcile) moment = "at the start of a reconcile";
      if (act.verb == Verb::Loop) moment = "in its loop" + onLine(act);
      if (isRead(act.verb) || isWrite(act.verb)) {
        moment =
            fmt::format("after its {} {}", callText(act),
                        act.reply == ErrorCode::None ? "has succeeded" : "has given " + std::string(nameOf(act.reply)));
      }
      if (sequel.empty() || !isAgent(act.by))
        return fmt::format("It is so once the {} has taken its step '{}'{}.", who(), infoOf(act.verb).word,
                           onLine(act));
      return fmt::format("The {} {} {}.", who(), sequel, moment);
    }
    std::string text =
        fmt::format("The {} {} {}{}{}", who(), verbsOf(act).first, target(), cause_.other ? " again" : "", onLine(act));
    if (cause_.other) {
      text += fmt::format(", after {} {} it{}", subjectOf(other()), verbsOf(other()).second, onLine(other()));
    } else if (!infoOf(act.verb).deletes && act.before && act.after) {
      text += fmt::format(" ({})", objects_.changeText(act));
    } else if (act.after && !act.before && !act.after->owners.empty()) {
      text += ", owned by " + enumerate(ownersOf(*act.after)) + ownerEditsText(act);
    }
    return text + (sequel.empty() ? "." : ", and then " + sequel + ".");
  }

  [[nodiscard]] std::string repetitionText() const {
    const std::string text =
        fmt::format("The {} {} {}{} again and again", who(), verbsOf(step()).first, target(), onLine(step()));
    if (!cause_.other) return text + ".";
    return fmt::format("{}, each time after {} {} it{}.", text, subjectOf(other()), verbsOf(other()).second,
                       other().place == step().place ? "" : onLine(other()));
  }

  [[nodiscard]] std::string ownershipText() const {
    const ObjectKey& key = cause_.object.value();
    const Object& object = *state_.find(key);
    const RunObject* known = objects_.find(key);
    std::string source;
    if (cause_.other) {
      source = fmt::format(" The {} deleted its owner with Orphan{}.", participantText(other().by), onLine(other()));
    } else if (cause_.step && !onLine(step()).empty()) {
      source = fmt::format(" The {} {}{}{}.", who(), step().before ? "last changed its owners" : "created it",
                           onLine(step()), ownerEditsText(step()));
    } else if (!cause_.step && known != nullptr && known->atStart && known->place == cause_.place) {
      source = fmt::format(" It is declared that way on {}.", cause_.place.lineText(run_.path));
    }
    if (known != nullptr && known->isExternal)
      return key.text() + " is outside Kubernetes, where no garbage collector deletes it." + source;
    if (object.owners.empty())
      return key.text() + " has no owner reference, so the garbage collector leaves it." + source;
    for (const Owner& owner : object.owners) {
      if (key.space.empty() && !owner.key.space.empty())
        return fmt::format(
            "{} is cluster-scoped and names {} as an owner, which the garbage collector cannot look up.{}", key.text(),
            owner.key.text(), source);
      if (state_.resolve(owner) != nullptr)
        return fmt::format("{} is owned by {}, which is still there, so the garbage collector leaves it.{}", key.text(),
                           owner.key.text(), source);
    }
    return fmt::format("{} names {} as its owner, and the garbage collector does not act on that.{}", key.text(),
                       enumerate(ownersOf(object)), source);
  }

  [[nodiscard]] std::string waitingText() const {
    if (cause_.wait != nullptr) return waitText(run_, *cause_.wait, run_.loopStart.value_or(run_.steps.size()));
    std::vector<std::string> awaited;
    awaited.reserve(cause_.awaited.size());
    for (const ObjectKey& key : cause_.awaited) awaited.push_back(key.text());
    return fmt::format("{} cannot go before {} {}.", cause_.object->text(), enumerateSome(awaited, 4),
                       awaited.size() == 1 ? "has" : "have");
  }

  const Run& run_;
  const ObjectText& objects_;
  const std::vector<StepEffects>& steps_;
  const ClusterState& state_;
  const Cause& cause_;
};

}  // namespace

std::string causeText(const Run& run, const ObjectText& objects, const std::vector<StepEffects>& steps,
                      const ClusterState& state, const Cause& cause) {
  return CauseText(run, objects, steps, state, cause).text();
}

std::string waitText(const Run& run, const Wait& wait, std::size_t busyFrom) {
  std::string text =
      fmt::format("The actor {} waits on {} for `{}`.", wait.actor, wait.place.lineText(run.path), wait.condition);
  if (!wait.needsIdle) return text;
  std::string busy = "the control plane keeps trying a write that a deny rule refuses";
  for (std::size_t index = busyFrom; index < run.steps.size(); ++index) {
    const RunStep& step = run.steps[index];
    if (step.returned.value_or(ErrorCode::None) != ErrorCode::None && step.returned != ErrorCode::RequeueAfter)
      return fmt::format("{} `idle` stays false, since the {} {}, which queues it again each time.", text,
                         participantText(step.by), failureText(run, step));
    if (step.before != step.after) busy = "the writes to " + step.target->text() + " never stop";
    if (step.verb == Verb::Reconcile && !busy.starts_with("the writes"))
      busy = "the " + participantText(step.by) + " is queued again and again";
  }
  return fmt::format("{} `idle` stays false, since {}.", text, busy);
}

}  // namespace probate
