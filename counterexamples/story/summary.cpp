// The sentences around a story's steps: what goes wrong (`summary`) and what is left (`ending`). Both speak of one
// state of the run, which the violation names.

#include "counterexamples/story/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/add_once.h"
#include "base/diagnostic.h"
#include "base/text.h"
#include "counterexamples/story/blind_spot_text.h"
#include "counterexamples/story/cause_text.h"

namespace probate {
namespace {

class Summary {
 public:
  Summary(const Run& run, const Violation& violation, const ObjectText& objects, const std::vector<StepEffects>& steps,
          const ClusterState& state)
      : run_(run), violation_(violation), objects_(objects), steps_(steps), state_(state) {}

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
    left.reserve(violation_.culprits.size());
    for (const ObjectKey& key : violation_.culprits)
      left.push_back(key.text() + (stored(key).terminating ? " (" + objects_.terminatingText(stored(key)) + ")" : ""));
    if (isForEver() && !left.empty() && !violation_.comesAndGoes)
      sentences.push_back("Left behind: " + enumerate(left) + ".");
    const std::vector<std::string> state = conditionState();
    if (!state.empty())
      sentences.push_back((run_.loopStart ? "In the loop: " : "At the end: ") + join(state, "; ") + ".");
    for (const Wait& wait : violation_.waits) {
      if (wait.actor != violation_.actor)
        sentences.push_back(waitText(run_, wait, run_.loopStart.value_or(steps_.size())));
    }
    return join(sentences, " ");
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
      if (isFailure(result)) addOnce(failing, fmt::format("{} fails with {}", step.by.name, nameOf(result)));
    }
    return written.empty() ? enumerate(failing) + " for ever." : "The writes to " + enumerate(written) + " never stop.";
  }

  [[nodiscard]] std::string declaredText() const {
    std::string claim = steps_.empty() ? "is false from the start" : "becomes false";
    if (violation_.form == PropertyForm::Possible) claim = steps_.empty() ? "is true from the start" : "becomes true";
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
    for (const std::size_t index : violation_.variablesRead) {
      const VariableValue& variable = state_.variables().at(index);
      parts.push_back((variable.holder.empty() ? "" : variable.holder + ".") + variable.name + " = " + variable.text);
    }
    return parts;
  }

  const Run& run_;
  const Violation& violation_;
  const ObjectText& objects_;
  const std::vector<StepEffects>& steps_;
  const ClusterState& state_;
};

}  // namespace

void summarise(const Run& run, const Violation& violation, const ObjectText& objects,
               const std::vector<StepEffects>& steps, const ClusterState& state, Story& story) {
  const Summary summary(run, violation, objects, steps, state);
  if (violation.blindSpot) {
    std::tie(story.summary, story.place) = blindSpotText(run, violation);
  } else {
    story.summary = summary.summary();
  }
  story.ending = summary.ending();
}

}  // namespace probate
