#include "counterexamples/story/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "counterexamples/story/object_text.h"

namespace probate {
namespace {

std::set<int> variablesIn(Expr expr) {
  std::set<int> variables;
  ExprWalk<bool> seen;
  forEachVariable(expr, seen, [&](int variable) { variables.insert(variable); });
  return variables;
}

void addOnce(std::vector<std::string>& texts, const std::string& text) {
  if (std::count(texts.begin(), texts.end(), text) == 0) texts.push_back(text);
}

class Summary {
 public:
  Summary(const Problem& problem, const Property& property, const Replay& replay, const std::vector<Moment>& moments)
      : lowered_(*problem.lowered),
        catalog_(lowered_.catalog()),
        property_(property),
        goal_(problem.goals[property.goals[0]]),
        moments_(moments),
        loopStart_(replay.run.loopStart),
        interpreter_(problem.system()) {
    if (!property.builtIn && goal_.kind != Goal::Kind::Transition)
      conditionVariables_ = variablesIn(property.condition);
    // It speaks of the last state, or in a loop of the last one in which the property is false.
    std::size_t telling = replay.states.size() - 1;
    for (std::size_t state = loopStart_.value_or(telling);
         state < replay.states.size() && goal_.condition != Goal::none; ++state) {
      interpreter_.moveTo(replay.states[state]);
      if (interpreter_.holds(problem.system().conditions[goal_.condition])) {
        telling = state;
      } else {
        comesAndGoes_ = true;
      }
    }
    interpreter_.moveTo(replay.states[telling]);
    for (const Culprit& culprit : property.culprits) {
      if (interpreter_.holds(culprit.when)) culprits_.push_back(culprit.name);
    }
  }

  std::string summary() {
    if (!property_.builtIn) return declaredText();
    switch (*property_.builtIn) {
      case BuiltInProperty::NoOwnedSecretSurvives:
      case BuiltInProperty::NoOwnedObjectSurvives:
        return fmt::format("{} outlives {}{}.", catalog_.describe(culprits_.at(0)), enumerate(ownersOf(culprits_[0])),
                           comesAndGoes_ ? " again and again" : "");
      case BuiltInProperty::DeletionCompletes:
        return fmt::format(
            fmt::runtime(comesAndGoes_ ? "{} is Terminating again and again." : "{} stays Terminating for ever."),
            catalog_.describe(culprits_.at(0)));
      case BuiltInProperty::ValidOwnerReferences: return invalidOwnerText(culprits_.at(0));
      case BuiltInProperty::NoForeignFinalizerRemoved: return foreignFinalizerText();
      case BuiltInProperty::Converges: return unrestText();
      default:
        return fmt::format("On {}, {}.", lowered_.design.model.source.lineText(moments_.back().mistakes.at(0)->line),
                           moments_.back().mistakes[0]->text);
    }
  }

  std::string ending() {
    std::vector<std::string> sentences;
    if (loopStart_) sentences.push_back(loopText());
    if (!loopStart_ && goal_.kind == Goal::Kind::FairCycle) sentences.emplace_back("Nothing more happens.");
    std::vector<std::string> left;
    for (const Name name : culprits_) {
      const Record object = stored(name);
      left.push_back(catalog_.describe(name) +
                     (object.terminating().isTrue() ? " (" + terminatingText(lowered_, object) + ")" : ""));
    }
    if (goal_.kind == Goal::Kind::FairCycle && !left.empty() && !comesAndGoes_)
      sentences.push_back("Left behind: " + enumerate(left) + ".");
    const std::vector<std::string> state = conditionState();
    if (!state.empty()) sentences.push_back((loopStart_ ? "In the loop: " : "At the end: ") + join(state, "; ") + ".");
    return join(sentences, " ");
  }

  std::vector<std::string> causes() {
    std::vector<std::string> texts;
    for (const Moment& moment : moments_) {
      if (moment.step.verb == Verb::Collect && moment.wrote() && isConcerned(moment.step.target))
        addOnce(texts, collectionText(moment));
    }
    // The later a read, the nearer it is to the harm.
    for (auto read = moments_.rbegin(); read != moments_.rend(); ++read) {
      if (!isRead(read->step.verb) || read->unseen.empty()) continue;
      const auto telling = std::find_if(read->unseen.begin(), read->unseen.end() - 1,
                                        [&](std::size_t write) { return isConcerned(moments_[write].step.target); });
      addOnce(texts, fmt::format("The {} reads from a cache that has not yet seen that {}.", agentText(*read),
                                 writeText(moments_[*telling], *read)));
    }
    for (auto read = moments_.rbegin(); read != moments_.rend(); ++read) {
      if (!isRead(read->step.verb) || !read->overtakenBy) continue;
      addOnce(texts, fmt::format("The {} acts on what it read before {}.", agentText(*read),
                                 writeText(moments_[*read->overtakenBy], *read)));
    }
    for (const Name name : leftOver()) {
      if (stateOf(lowered_, name, interpreter_).owners.empty() && !catalog_.kindOf(name).external)
        texts.push_back(catalog_.describe(name) + " has no owner reference, so the garbage collector leaves it.");
    }
    return texts;
  }

 private:
  Record stored(Name name) { return evaluate(lowered_.live(name), interpreter_); }

  /// To follow "the".
  [[nodiscard]] std::string agentText(const Moment& moment) const {
    if (moment.step.agent < 0 && moment.step.verb >= Verb::ProtectClaim) return "claim protection controller";
    if (moment.step.agent < 0) return moment.step.verb >= Verb::Purge ? "namespace controller" : "garbage collector";
    return lowered_.agents[moment.step.agent].queue ? moment.traceStep.by + " controller"
                                                    : "actor " + moment.traceStep.by;
  }

  [[nodiscard]] std::string writeText(const Moment& write, const Moment& read) const {
    std::string_view verb = "changed";
    if (write.before.exists().isFalse()) verb = "created";
    if (write.before.terminating() != write.after.terminating()) verb = "began to delete";
    if (write.after.exists().isFalse()) verb = "removed";
    return fmt::format("{} {} {}", write.step.agent == read.step.agent ? "it" : "the " + agentText(write), verb,
                       catalog_.describe(write.step.target));
  }

  [[nodiscard]] std::string collectionText(const Moment& collect) const {
    if (collect.ignores) {
      const Moment& write = moments_[*collect.ignores];
      const std::vector<Slot> slots = write.after.slots(Part::Owner);
      const bool adopts = std::any_of(slots.begin(), slots.end(), [&](Slot slot) {
        return write.after[slot].isTrue() && write.after[slot] != write.before[slot];
      });
      return fmt::format(
          "The garbage collector decides to delete {}, the {} then {}, and the collector deletes it all the same. From "
          "Kubernetes 1.34 on that delete fails, as it has a resourceVersion precondition.",
          catalog_.describe(collect.step.target), agentText(write), adopts ? "gives it a new owner" : "changes it");
    }
    std::vector<std::string> owners;
    for (const Slot slot : collect.before.slots(Part::Owner)) {
      if (collect.before[slot].isTrue()) addOnce(owners, catalog_.describe(slot.key));
    }
    return fmt::format("{} is owned only by {}, so the garbage collector deletes it along with {}.",
                       catalog_.describe(collect.step.target), enumerate(owners),
                       owners.size() == 1 ? "that owner" : "them");
  }

  /// Whether the property speaks of this object.
  [[nodiscard]] bool isConcerned(Name name) const {
    if (property_.builtIn) return std::count(culprits_.begin(), culprits_.end(), name) > 0;
    if (goal_.kind == Goal::Kind::Transition) return moments_.back().step.target == name;
    const Record& object = lowered_.live(name);
    return std::any_of(object.begin(), object.end(), [&](const auto& entry) { return conditionReads(entry.second); });
  }

  [[nodiscard]] bool conditionReads(Expr variable) const {
    return !variable.isConstant() && conditionVariables_.contains(variable.variable());
  }

  /// What leaks; or, of the several objects of a condition that stays false, the only one that has not gone.
  std::vector<Name> leftOver() {
    if (goal_.kind != Goal::Kind::FairCycle || comesAndGoes_) return {};
    if (property_.builtIn) return leakCandidates(catalog_, property_.builtIn).empty() ? std::vector<Name>() : culprits_;
    std::vector<Name> left = catalog_.names();
    std::erase_if(left, [&](Name name) { return !isConcerned(name) || stored(name).exists().isFalse(); });
    const bool anotherWent = std::any_of(moments_.begin(), moments_.end(), [&](const Moment& moment) {
      return moment.wrote() && isConcerned(moment.step.target) && stored(moment.step.target).exists().isFalse();
    });
    return left.size() == 1 && anotherWent ? left : std::vector<Name>();
  }

  std::vector<std::string> ownersOf(Name name) {
    std::vector<std::string> owners;
    if (lowered_.intendedOwners.contains(name)) {
      for (const Name owner : lowered_.intendedOwners.at(name)) addOnce(owners, catalog_.describe(owner));
      return owners;
    }
    const Record object = stored(name);
    for (const Slot slot : object.slots(Part::Owner)) {
      if (object[slot].isTrue())
        addOnce(owners, (stored(slot.key).exists().isTrue() ? "an earlier " : "") + catalog_.describe(slot.key));
    }
    return owners;
  }

  std::string invalidOwnerText(Name name) {
    const Record object = stored(name);
    const std::vector<Slot> slots = object.slots(Part::Owner);
    const auto invalid = std::find_if(slots.begin(), slots.end(), [&](Slot slot) {
      return object[slot].isTrue() && !catalog_.mayOwn(slot.key, name);
    });
    return fmt::format("{} names {} as an owner, but {}.", catalog_.describe(name), catalog_.describe(invalid->key),
                       catalog_.kindOf(name).clusterScoped ? "a cluster-scoped object cannot have a namespaced one"
                                                           : "that is in another namespace");
  }

  std::string foreignFinalizerText() {
    const Moment& write = moments_.back();
    std::vector<std::string> dropped;
    for (const Slot slot : write.before.slots(Part::Finalizer)) {
      const bool own = lowered_.agents[write.step.agent].finalizers.contains(slot.key);
      if (!own && write.before[slot] != write.after[slot] && write.before[slot].isTrue())
        dropped.push_back(catalog_.strings[slot.key]);
    }
    return fmt::format("{} removes {} from {}, and does not list {} under finalizers.", write.traceStep.by,
                       enumerate(dropped), catalog_.describe(write.step.target), dropped.size() == 1 ? "it" : "them");
  }

  std::string unrestText() {
    std::vector<std::string> written;
    std::vector<std::string> failing;
    for (std::size_t index = *loopStart_; index < moments_.size(); ++index) {
      const Moment& moment = moments_[index];
      if (moment.wrote()) addOnce(written, catalog_.describe(moment.step.target));
      const ErrorCode result = moment.returned.value_or(ErrorCode::None);
      if (result != ErrorCode::None && result != ErrorCode::Requeue) {
        addOnce(failing, fmt::format("{} fails with {}", moment.traceStep.by, errorNames.at(codeOf(result))));
      }
    }
    return written.empty() ? enumerate(failing) + " for ever." : "The writes to " + enumerate(written) + " never stop.";
  }

  [[nodiscard]] std::string declaredText() const {
    const PropertyDeclaration& declared = *property_.declaration;
    std::string claim = moments_.empty() ? "is false from the start" : "becomes false";
    if (declared.form == PropertyForm::Never) claim = "is true of the last step";
    if (declared.form == PropertyForm::Eventually)
      claim = comesAndGoes_ ? "is false again and again" : "stays false for ever";
    return fmt::format("`{}` {}.", declared.spelling, claim);
  }

  [[nodiscard]] std::string loopText() const {
    const auto first = std::find_if(moments_.begin() + static_cast<std::ptrdiff_t>(*loopStart_), moments_.end(),
                                    [](const Moment& m) { return m.number != 0; });
    const auto last = std::find_if(moments_.rbegin(), moments_.rend(), [](const Moment& m) { return m.number != 0; });
    if (first->number == last->number) return fmt::format("Step {} repeats for ever.", first->number);
    return fmt::format("Steps {} to {} repeat for ever.", first->number, last->number);
  }

  /// The objects and variables that a declared condition reads.
  std::vector<std::string> conditionState() {
    if (property_.builtIn || goal_.kind == Goal::Kind::Transition) return {};
    std::vector<std::string> parts;
    for (const Name name : catalog_.names()) {
      if (!isConcerned(name)) continue;
      const Record object = stored(name);
      std::vector<std::string> values;
      for (const auto& [slot, variable] : lowered_.live(name)) {
        if (!conditionReads(variable) || !slot.isContent() || object.exists().isFalse()) continue;
        if (slot.part >= Part::Label) values.push_back(assignmentText(lowered_, slot, object[slot]));
        if (slot.part == Part::Finalizer && object[slot].isTrue())
          values.push_back("finalizer " + catalog_.strings[slot.key]);
        if (slot.part == Part::Owner && object[slot].isTrue())
          values.push_back("owner " + catalog_.object(slot.key).label);
      }
      std::string status = object.terminating().isTrue() ? "is Terminating" : "exists";
      if (object.exists().isFalse()) status = "is absent";
      parts.push_back(fmt::format("{} {}{}{}", catalog_.object(name).label, status, values.empty() ? "" : ", with ",
                                  enumerate(values)));
    }
    for (std::size_t i = 0; i < lowered_.variables.size(); ++i) {
      if (conditionReads(lowered_.variables[i].scalar))
        parts.push_back(lowered_.design.model.variables[i].name.text + " = " + variableText(lowered_, i, interpreter_));
    }
    return parts;
  }

  const LoweredModel& lowered_;
  const Catalog& catalog_;
  const Property& property_;
  const Goal& goal_;
  const std::vector<Moment>& moments_;
  std::optional<std::size_t> loopStart_;
  Interpreter interpreter_;
  std::vector<Name> culprits_;
  std::set<int> conditionVariables_;
  /// Whether the property is true in some states of the loop.
  bool comesAndGoes_ = false;
};

}  // namespace

void summarise(const Problem& problem, const Property& property, const Replay& replay,
               const std::vector<Moment>& moments, Story& story) {
  Summary summary(problem, property, replay, moments);
  story.summary = summary.summary();
  story.causes = summary.causes();
  story.ending = summary.ending();
}

}  // namespace probate
