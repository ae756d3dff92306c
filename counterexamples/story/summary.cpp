// The sentences around a story's steps: what goes wrong (`summary`), what it turns on (`causes`) and what is left
// (`ending`). All three speak of one state of the run, which the violation names.

#include "counterexamples/story/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "counterexamples/story/blind_spot_text.h"
#include "counterexamples/story/cluster_state.h"
#include "counterexamples/story/step_text.h"

namespace probate {
namespace {

void addOnce(std::vector<std::string>& texts, const std::string& text) {
  if (std::count(texts.begin(), texts.end(), text) == 0) texts.push_back(text);
}

/// "the actor admin began to delete Database shop/orders".
std::string writeClause(const RunStep& write, const RunStep& read) {
  std::string_view verb = "removed";
  if (write.after) verb = write.before ? "changed" : "created";
  if (write.after && write.after->terminating != (write.before && write.before->terminating)) verb = "began to delete";
  return fmt::format("{} {} {}", isSameParticipant(write, read) ? "it" : "the " + participantText(write.by), verb,
                     write.target->text());
}

bool adopts(const RunStep& write) {
  return write.after && std::any_of(write.after->owners.begin(), write.after->owners.end(), [&](const Owner& owner) {
           return !write.before ||
                  std::none_of(write.before->owners.begin(), write.before->owners.end(),
                               [&](const Owner& old) { return old.key == owner.key && old.uid == owner.uid; });
         });
}

class Summary {
 public:
  Summary(const Run& run, const Violation& violation, const ObjectText& objects, const std::vector<StepEffects>& steps)
      : run_(run), violation_(violation), objects_(objects), steps_(steps), state_(run) {
    for (std::size_t index = 0; index < violation.stepsBefore; ++index) state_.take(run.steps[index]);
  }

  [[nodiscard]] std::string summary() const {
    if (!violation_.builtIn) return declaredText();
    switch (*violation_.builtIn) {
      case BuiltInProperty::NoOwnedSecretSurvives:
      case BuiltInProperty::NoOwnedObjectSurvives:
        return fmt::format("{} outlives {}{}.", culprit().text(), enumerate(ownersOf(culprit())),
                           violation_.comesAndGoes ? " again and again" : "");
      case BuiltInProperty::DeletionCompletes:
        return culprit().text() +
               (violation_.comesAndGoes ? " is Terminating again and again." : " stays Terminating for ever.");
      case BuiltInProperty::ValidOwnerReferences: return invalidOwnerText();
      case BuiltInProperty::NoForeignFinalizerRemoved: return foreignFinalizerText();
      case BuiltInProperty::Converges: return unrestText();
      case BuiltInProperty::Assertions: {
        const CodeEvent& mistake = run_.steps.back().mistakes.at(0);
        return fmt::format("On {}, {}.", mistake.place.lineText(run_.path), mistake.text);
      }
      case BuiltInProperty::ActorsFinish: break;
    }
    throw InternalError("no single run violates " + std::string(infoOf(*violation_.builtIn).name));
  }

  [[nodiscard]] std::string ending() const {
    std::vector<std::string> sentences;
    if (run_.loopStart) sentences.push_back(loopText());
    if (!run_.loopStart && isForEver()) sentences.emplace_back("Nothing more happens.");
    std::vector<std::string> left;
    for (const ObjectKey& key : violation_.culprits)
      left.push_back(key.text() + (stored(key).terminating ? " (" + objects_.terminatingText(stored(key)) + ")" : ""));
    if (isForEver() && !left.empty() && !violation_.comesAndGoes)
      sentences.push_back("Left behind: " + enumerate(left) + ".");
    const std::vector<std::string> state = conditionState();
    if (!state.empty())
      sentences.push_back((run_.loopStart ? "In the loop: " : "At the end: ") + join(state, "; ") + ".");
    return join(sentences, " ");
  }

  [[nodiscard]] std::vector<std::string> causes() const {
    std::vector<std::string> texts;
    for (const StepEffects& each : steps_) {
      if (const std::string text = faultText(each); !text.empty()) addOnce(texts, text);
    }
    for (const StepEffects& each : steps_) {
      if (each.step.verb == Verb::Collect && each.wrote && isConcerned(*each.step.target))
        addOnce(texts, collectionText(each));
    }
    // The later a read, the nearer it is to the harm.
    for (auto read = run_.steps.rbegin(); read != run_.steps.rend(); ++read) {
      if (!isRead(read->verb) || read->unseen.empty()) continue;
      const auto telling = std::find_if(read->unseen.begin(), read->unseen.end() - 1,
                                        [&](std::size_t write) { return isConcerned(*run_.steps[write].target); });
      addOnce(texts, fmt::format("The {} reads from a cache that has not yet seen that {}.", participantText(read->by),
                                 writeClause(run_.steps[*telling], *read)));
    }
    for (auto read = steps_.rbegin(); read != steps_.rend(); ++read) {
      if (!isRead(read->step.verb) || !read->overtakenBy) continue;
      addOnce(texts, fmt::format("The {} acts on what it read before {}.", participantText(read->step.by),
                                 writeClause(run_.steps[*read->overtakenBy], read->step)));
    }
    for (const ObjectKey& key : leftOver()) {
      if (stored(key).owners.empty() && !known(key).isExternal)
        texts.push_back(key.text() + " has no owner reference, so the garbage collector leaves it.");
    }
    return texts;
  }

 private:
  [[nodiscard]] bool isForEver() const { return violation_.witness == Violation::Witness::RestOrCycle; }
  [[nodiscard]] const ObjectKey& culprit() const { return violation_.culprits.at(0); }

  [[nodiscard]] const Object& stored(const ObjectKey& key) const {
    if (const Object* object = state_.find(key)) return *object;
    throw InternalError("a violation blames " + key.text() + ", which does not exist");
  }

  [[nodiscard]] const RunObject& known(const ObjectKey& key) const {
    if (const RunObject* object = objects_.find(key)) return *object;
    throw InternalError("a violation blames " + key.text() + ", which its run does not list");
  }

  /// Of the faults that few authors know about, and that a step alone does not explain.
  [[nodiscard]] std::string faultText(const StepEffects& effects) const {
    const RunStep& step = effects.step;
    if (effects.overtakes) {
      return fmt::format(
          "The {} deletes {} while it has no finalizer. The {} adds one before the server has finished that delete. "
          "Both calls succeed, and the object is gone without having been Terminating.",
          participantText(step.by), step.target->text(), participantText(run_.steps[*effects.overtakes].by));
    }
    if (step.isLate && effects.wrote) {
      return fmt::format("The {} gets no answer to a write to {}, and the server carries it out later all the same.",
                         participantText(step.by), step.target->text());
    }
    if (step.verb == Verb::Shuffle)
      return fmt::format("The {} relies on the order of a list that has no fixed order.", participantText(step.by));
    if (step.verb == Verb::Expire && !step.unseen.empty()) {
      return fmt::format("The {} loses its watch of {} and lists again, which gives it {}.", participantText(step.by),
                         step.target->kind.name, mergedEventsText(objects_, steps_, step));
    }
    if (step.verb == Verb::FallBehind && !step.unseen.empty()) {
      return fmt::format("The garbage collector has not yet seen that {}.",
                         writeClause(run_.steps[step.unseen[0]], step));
    }
    return "";
  }

  [[nodiscard]] std::string collectionText(const StepEffects& collect) const {
    const std::string target = collect.step.target->text();
    if (collect.ignores) {
      const RunStep& write = run_.steps[*collect.ignores];
      return fmt::format(
          "The garbage collector decides to delete {}, the {} then {}, and the collector deletes it all the same. {}",
          target, participantText(write.by), adopts(write) ? "gives it a new owner" : "changes it",
          collect.isRetry ? "An earlier write made its first delete fail, and its second has no resourceVersion "
                            "precondition."
                          : "From Kubernetes 1.34 on that delete fails, as it has a resourceVersion precondition.");
    }
    if (collect.ownerWaited) {
      return fmt::format(
          "The garbage collector decides to delete {} while its owner is being deleted with Foreground, and does not "
          "look at the owner again.",
          target);
    }
    std::vector<std::string> owners;
    for (const Owner& owner : collect.step.before->owners) addOnce(owners, owner.key.text());
    return fmt::format("{} is owned only by {}, so the garbage collector deletes it along with {}.", target,
                       enumerate(owners), owners.size() == 1 ? "that owner" : "them");
  }

  /// Whether the property speaks of this object.
  [[nodiscard]] bool isConcerned(const ObjectKey& key) const {
    if (violation_.builtIn || !violation_.culprits.empty())
      return std::count(violation_.culprits.begin(), violation_.culprits.end(), key) > 0;
    if (violation_.witness == Violation::Witness::LastStep) return run_.steps.back().target == key;
    return violation_.objectsRead.contains(key);
  }

  /// What leaks; or, of the several objects of a condition that stays false, the only one that has not gone.
  [[nodiscard]] std::vector<ObjectKey> leftOver() const {
    if (!isForEver() || violation_.comesAndGoes) return {};
    if (violation_.builtIn)
      return infoOf(*violation_.builtIn).isAboutLeaks ? violation_.culprits : std::vector<ObjectKey>();
    std::vector<ObjectKey> left;
    for (const auto& entry : violation_.objectsRead) {
      if (state_.find(entry.first) != nullptr) left.push_back(entry.first);
    }
    const bool anotherWent = std::any_of(steps_.begin(), steps_.end(), [&](const StepEffects& each) {
      return each.wrote && isConcerned(*each.step.target) && state_.find(*each.step.target) == nullptr;
    });
    return left.size() == 1 && anotherWent ? left : std::vector<ObjectKey>();
  }

  [[nodiscard]] std::vector<std::string> ownersOf(const ObjectKey& key) const {
    std::vector<std::string> owners;
    for (const ObjectKey& owner : known(key).belongsTo) addOnce(owners, owner.text());
    if (!owners.empty()) return owners;
    for (const Owner& owner : stored(key).owners)
      addOnce(owners, (state_.find(owner.key) != nullptr ? "an earlier " : "") + owner.key.text());
    return owners;
  }

  [[nodiscard]] std::string invalidOwnerText() const {
    for (const Owner& owner : stored(culprit()).owners) {
      if (owner.key.space.empty() || owner.key.space == culprit().space) continue;
      return fmt::format("{} names {} as an owner, but {}.", culprit().text(), owner.key.text(),
                         known(culprit()).isClusterScoped ? "a cluster-scoped object cannot have a namespaced one"
                                                          : "that is in another namespace");
    }
    throw InternalError(culprit().text() + " has no invalid owner reference");
  }

  [[nodiscard]] std::string foreignFinalizerText() const {
    const RunStep& write = run_.steps.back();
    std::vector<std::string> dropped = objects_.finalizersOf(write.before.value());
    std::erase_if(dropped, [&](const std::string& name) {
      return violation_.ownFinalizers.contains(name) ||
             (write.after && std::count(write.after->finalizers.begin(), write.after->finalizers.end(), name) > 0);
    });
    return fmt::format("{} removes {} from {}, and does not list {} under finalizers.", write.by.name,
                       enumerate(dropped), write.target->text(), dropped.size() == 1 ? "it" : "them");
  }

  [[nodiscard]] std::string unrestText() const {
    std::vector<std::string> written;
    std::vector<std::string> failing;
    for (std::size_t index = run_.loopStart.value(); index < steps_.size(); ++index) {
      const RunStep& step = run_.steps[index];
      if (steps_[index].wrote) addOnce(written, step.target->text());
      const ErrorCode result = step.returned.value_or(ErrorCode::None);
      if (result != ErrorCode::None && result != ErrorCode::Requeue)
        addOnce(failing, fmt::format("{} fails with {}", step.by.name, nameOf(result)));
    }
    return written.empty() ? enumerate(failing) + " for ever." : "The writes to " + enumerate(written) + " never stop.";
  }

  [[nodiscard]] std::string declaredText() const {
    std::string claim = steps_.empty() ? "is false from the start" : "becomes false";
    if (violation_.form == PropertyForm::Never) claim = "is true of the last step";
    if (violation_.form == PropertyForm::Eventually)
      claim = violation_.comesAndGoes ? "is false again and again" : "stays false for ever";
    return fmt::format("`{}` {}.", violation_.condition, claim);
  }

  [[nodiscard]] std::string loopText() const {
    const auto isShown = [](const StepEffects& each) { return each.number != 0; };
    const int first =
        std::find_if(steps_.begin() + static_cast<std::ptrdiff_t>(*run_.loopStart), steps_.end(), isShown)->number;
    const int last = std::find_if(steps_.rbegin(), steps_.rend(), isShown)->number;
    return first == last ? fmt::format("Step {} repeats for ever.", first)
                         : fmt::format("Steps {} to {} repeat for ever.", first, last);
  }

  [[nodiscard]] std::string readingText(const RunObject& named, const ObjectReading& read) const {
    const Object* object = state_.find(named.key);
    if (object == nullptr) return named.label + " is absent";
    std::vector<std::string> values;
    for (const std::string& name : objects_.finalizersOf(*object)) {
      if (read.finalizers.contains(name)) values.push_back("finalizer " + name);
    }
    for (const Owner& owner : object->owners) {
      if (read.owners.contains(owner.key)) values.push_back("owner " + objects_.labelOf(owner.key));
    }
    for (std::string& value : objects_.valuesOf(named.key, *object, read)) values.push_back(std::move(value));
    if (read.generation) values.push_back(fmt::format("generation {}", object->generation));
    return fmt::format("{} {}{}{}", named.label, object->terminating ? "is Terminating" : "exists",
                       values.empty() ? "" : ", with ", enumerate(values));
  }

  /// The objects and variables that a declared condition reads.
  [[nodiscard]] std::vector<std::string> conditionState() const {
    std::vector<std::string> parts;
    for (const RunObject& each : run_.objects) {
      if (violation_.objectsRead.contains(each.key))
        parts.push_back(readingText(each, violation_.objectsRead.at(each.key)));
    }
    for (const std::size_t index : violation_.variablesRead)
      parts.push_back(state_.variables().at(index).name + " = " + state_.variables()[index].text);
    return parts;
  }

  const Run& run_;
  const Violation& violation_;
  const ObjectText& objects_;
  const std::vector<StepEffects>& steps_;
  ClusterState state_;
};

}  // namespace

void summarise(const Run& run, const Violation& violation, const ObjectText& objects,
               const std::vector<StepEffects>& steps, Story& story) {
  const Summary summary(run, violation, objects, steps);
  if (violation.blindSpot) {
    std::tie(story.summary, story.place) = blindSpotText(run, violation);
  } else {
    story.summary = summary.summary();
  }
  story.causes = summary.causes();
  story.ending = summary.ending();
}

}  // namespace probate
