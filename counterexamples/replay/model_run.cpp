// Takes a replay's steps again with the interpreter, and writes down what each step saw and did. Most of that is in the
// step's facts. Which writes a cache has not seen, and which step woke a reconcile, are worked out from how far behind
// each cache is and from when a queue's flag goes up.

#include "counterexamples/replay/model_run.h"

#include <algorithm>
#include <utility>

#include "counterexamples/replay/code_paths.h"
#include "counterexamples/replay/code_text.h"
#include "counterexamples/replay/denials.h"
#include "counterexamples/replay/missed_changes.h"
#include "counterexamples/replay/model_objects.h"
#include "counterexamples/story/story.h"
#include "model/lowering/processes.h"
#include "model/system/expr_walk.h"

namespace probate {
namespace {

bool isDelivery(Verb verb) { return verb == Verb::Deliver || verb == Verb::DeliverTerminating; }

class RunRecorder {
 public:
  explicit RunRecorder(LoweredModel& lowered)
      : lowered_(lowered),
        before_(lowered.transitions.system),
        after_(lowered.transitions.system),
        run_(runAtStart(lowered)) {}

  Run record(const Replay& replay) {
    for (const int command : replay.run.commands) {
      lowered_.transitions.system.pool->account();
      before_.moveTo(after_.state());
      after_.moveTo(before_.successor(command));
      const Step& step = lowered_.transitions.steps[command];
      RunStep& recorded = run_.steps.emplace_back(runStepOf(lowered_, step));
      recorded.reply = static_cast<ErrorCode>(before_.value(step.reply));
      noteUnseen(step, recorded);
      noteRelists(step, recorded);
      if (step.target != 0) noteTarget(step, recorded);
      noteCollectorLag(step, recorded);
      noteOwnerEdits(step, recorded);
      noteFacts(step, recorded);
      if (recorded.returned) noteReturn(command, recorded);
      if (recorded.reply == ErrorCode::Forbidden) recorded.rules = rulesRefusing(lowered_, step, before_);
      if (recorded.reply == ErrorCode::Invalid) noteInvalid(step, recorded);
      noteListOrder(step, recorded);
      noteVariables(recorded);
      noteQueues(step, recorded);
    }
    run_.loopStart = replay.run.loopStart;
    return std::move(run_);
  }

 private:
  [[nodiscard]] std::size_t now() const { return run_.steps.size() - 1; }

  [[nodiscard]] int cachesOf(const Step& read) const { return lowered_.cachesOf(read.process, read.verb); }

  /// A name's version is the number of writes that it has had, and empty before the first.
  [[nodiscard]] std::optional<Object> withVersion(const Record& record, std::size_t writes) const {
    std::optional<Object> object = objectOf(lowered_, record);
    if (object && writes > 0) object->version = std::to_string(writes);
    return object;
  }

  void noteTarget(const Step& step, RunStep& recorded) {
    std::vector<std::size_t>& writes = writes_[step.target];
    const Record before = evaluate(lowered_.live(step.target), before_);
    const Record after = evaluate(lowered_.live(step.target), after_);
    recorded.before = withVersion(before, writes.size());
    if (isRead(step.verb)) {
      recorded.seen = recorded.isCached
                          ? withVersion(evaluate(lowered_.caches->get(cachesOf(step), step.target).object, before_),
                                        writes.size() - recorded.unseen.size())
                          : recorded.before;
    }
    if (before != after) {
      writes.push_back(now());
      noteWhoMissesIt(lowered_, step.target, before, after, recorded);
    }
    if (step.arguments && before.exists().isFalse() && after.exists().isTrue())
      recorded.sharesSecond = before_.holds(step.arguments->sharesSecond && lowered_.plane.ages.canTie());
    recorded.after = withVersion(after, writes.size());
  }

  void noteFacts(const Step& step, RunStep& recorded) {
    for (const Fact& fact : step.facts) {
      if (!before_.holds(fact.when)) continue;
      const int value = before_.value(fact.value);
      const auto event = [&] {
        return CodeEvent{lowered_.design.model.sources.placeOf(fact.line), fact.text, value, fact.endsThread};
      };
      if (fact.kind == Fact::Kind::Listed) recorded.listed.push_back(keyOf(lowered_.catalog(), fact.subject));
      if (fact.kind == Fact::Kind::Mistake) recorded.mistakes.push_back(event());
      if (fact.kind == Fact::Kind::Chose && !fact.text.empty()) recorded.choices.push_back(event());
      if (fact.kind == Fact::Kind::Returned) recorded.returned = errorWithCode(value);
    }
  }

  void noteOwnerEdits(const Step& step, RunStep& recorded) {
    if (step.agent < 0 || step.isLate) return;
    std::map<Name, std::vector<Place>>& edits = ownerEdits_[{step.agent, step.request}];
    if (step.verb == Verb::Reconcile) edits.clear();
    if (isWrite(step.verb)) recorded.ownerEdits = std::exchange(edits[step.target], {});
    for (const Fact& fact : step.facts) {
      if (fact.kind != Fact::Kind::EditedOwners || !before_.holds(fact.when)) continue;
      std::vector<Place>& places = edits[before_.value(fact.value)];
      const Place place = lowered_.design.model.sources.placeOf(fact.line);
      if (std::count(places.begin(), places.end(), place) == 0) places.push_back(place);
    }
  }

  /// Of the reasons for Invalid, this is the one that nothing in the call shows.
  void noteInvalid(const Step& step, RunStep& recorded) {
    if (!recorded.before || !recorded.before->terminating || !step.arguments || step.verb == Verb::Create) return;
    const Record& sent = step.arguments->object;
    bool addsOne = false;
    bool sendsList = false;
    bool putsOneBack = false;
    for (const Slot slot : sent.slots(Part::Finalizer)) {
      const bool wasSeen = before_.holds(step.arguments->from[slot]);
      if (before_.holds(sent[slot]) && !before_.holds(lowered_.live(step.target)[slot]))
        (wasSeen ? putsOneBack : addsOne) = true;
    }
    for (const Slot slot : step.arguments->from.slots(Part::Finalizer))
      sendsList = sendsList || before_.holds(step.arguments->from[slot]) != before_.holds(sent[slot]);
    if (addsOne) {
      recorded.refusal = "it is Terminating, so it takes no new finalizer";
    } else if (putsOneBack && sendsList && step.verb == Verb::Patch && !before_.holds(step.arguments->isStrategic)) {
      recorded.refusal = "it is Terminating, and the patch's list would put a finalizer back";
    }
  }

  /// If the last statement is a `return`, even of a function, the result comes from there.
  void noteReturn(int command, RunStep& recorded) {
    std::vector<const Fact*> passed;
    for (const Fact& fact : lowered_.transitions.steps[command].facts) {
      if ((fact.kind == Fact::Kind::Reached || fact.kind == Fact::Kind::Branched) && before_.holds(fact.when))
        passed.push_back(&fact);
    }
    if (passed.empty() || passed.back()->kind != Fact::Kind::Reached || !passed.back()->value.isTrue()) return;
    const Sources& sources = lowered_.design.model.sources;
    const Program& program = threadAt(lowered_, lowered_.transitions.system.commands[command].thread).program;
    recorded.returnedAt = sources.placeOf(passed.back()->line);
    for (const Fact* fact : passed) {
      if (fact->kind != Fact::Kind::Branched || !before_.holds(fact->value)) continue;
      const int endOfBody = program.labels[std::get<Jump>(program.code[fact->instruction + 1]).target];
      if (fact->instruction < passed.back()->instruction && passed.back()->instruction < endOfBody)
        recorded.returnedIf = {sources.placeOf(fact->line), conditionTextAt(sources, fact->line, fact->subject), true};
    }
  }

  void noteVariables(RunStep& recorded) {
    for (std::size_t i = 0; i < lowered_.variables.size(); ++i) {
      const std::string text = variableText(lowered_, i, after_);
      if (text != variableText(lowered_, i, before_)) recorded.assignments[i] = text;
    }
  }

  /// The writes that a process's caches have yet to see.
  std::vector<std::size_t> unseenWrites(int process, const std::vector<Name>& names, Interpreter& when) {
    std::vector<std::size_t> steps;
    for (const Name name : names) {
      const std::vector<std::size_t>& writes = writes_[name];
      steps.insert(steps.end(), writes.end() - when.value(lowered_.caches->eventsBehind(process, name)), writes.end());
    }
    std::sort(steps.begin(), steps.end());
    return steps;
  }

  void noteUnseen(const Step& step, RunStep& recorded) {
    const Catalog& catalog = lowered_.catalog();
    if (step.verb == Verb::Restart) recorded.unseen = unseenWrites(step.process, catalog.names(), before_);
    if (step.verb == Verb::Rewind) recorded.unseen = unseenWrites(step.process, catalog.names(), after_);
    if (isDelivery(step.verb)) recorded.unseen = {unseenWrites(step.process, {step.target}, before_).at(0)};
    if (!recorded.isCached) return;
    const std::vector<Name> names = isList(step.verb) ? catalog.names(step.kind) : std::vector{step.target};
    recorded.unseen = unseenWrites(cachesOf(step), names, before_);
    for (const Name name : lowered_.processes[step.process].hasSelectors ? names : std::vector<Name>()) {
      if (!before_.holds(lowered_.caches->leavesOut(cachesOf(step), name))) continue;
      recorded.unselected.push_back(keyOf(catalog, name));
      recorded.selector = placeOfCache(lowered_, cachesOf(step), name);
    }
  }

  /// Gives the step in which a watch expires the writes that its next list merges. A write can force that list.
  void noteRelists(const Step& step, RunStep& recorded) {
    std::erase_if(expiries_, [&](const auto& entry) {
      const auto [process, kind] = entry.first;
      if (after_.holds(lowered_.caches->isExpired(process, kind))) return false;
      if (infoOf(step.verb).crashes) return true;
      std::vector<std::size_t>& merged = run_.steps[entry.second].unseen;
      merged = unseenWrites(process, lowered_.catalog().names(kind), before_);
      if (step.verb == Verb::Relist) {
        recorded.unseen = merged;
      } else {
        merged.push_back(now());
      }
      return true;
    });
    if (step.verb == Verb::Expire) expiries_[{step.process, step.kind}] = now();
  }

  void noteCollectorLag(const Step& step, const RunStep& recorded) {
    if (step.verb == Verb::FallBehind) collectorLags_[step.kind] = now();
    if (step.verb == Verb::CatchUp) collectorLags_.erase(step.kind);
    if (recorded.before == recorded.after) return;
    const auto lag = collectorLags_.find(lowered_.catalog().object(step.target).kind);
    if (lag != collectorLags_.end()) run_.steps[lag->second].unseen.push_back(now());
  }

  void noteListOrder(const Step& step, RunStep& recorded) {
    std::vector<ObjectKey>& first = listedFirst_[{step.agent, step.request}];
    if (step.verb == Verb::Shuffle || step.verb == Verb::Reorder) return first.push_back(recorded.target.value());
    if (step.isLate) return;
    const auto placeOf = [&](const ObjectKey& key) { return std::find(first.begin(), first.end(), key); };
    std::stable_sort(recorded.listed.begin(), recorded.listed.end(),
                     [&](const ObjectKey& a, const ObjectKey& b) { return placeOf(a) < placeOf(b); });
    first.clear();
  }

  void noteQueues(const Step& step, RunStep& recorded) {
    if (step.verb == Verb::Reconcile) {
      const auto cause = causes_.extract({step.agent, step.request});
      if (!cause.empty()) recorded.wokenBy = cause.mapped();
      recorded.isTimed = !before_.holds(lowered_.agents[step.agent].queue->queued(step.request));
    }
    // With lag, a write queues a name only by pushing out some older event, and which one is not known here.
    const bool isCause = step.agent == noAgent || step.agent == clockAgent ||
                         (lowered_.design.budgets[Fault::Lag] == 0 && recorded.before != recorded.after);
    for (int agent = 0; agent < std::ssize(lowered_.agents); ++agent) {
      const Agent& controller = lowered_.agents[agent];
      if (!controller.queue) continue;
      for (const Name name : controller.queue->names()) {
        const Expr queued = controller.queue->queued(name);
        if (before_.holds(queued) || !after_.holds(queued)) continue;
        causes_.erase({agent, name});
        if (isCause) causes_[{agent, name}] = isDelivery(step.verb) ? recorded.unseen[0] : now();
      }
    }
  }

  LoweredModel& lowered_;
  Interpreter before_;
  Interpreter after_;
  Run run_;
  std::map<Name, std::vector<std::size_t>> writes_;
  /// By controller and name.
  std::map<std::pair<int, Name>, std::size_t> causes_;
  std::map<std::pair<int, Name>, std::vector<ObjectKey>> listedFirst_;
  std::map<std::pair<int, Name>, std::map<Name, std::vector<Place>>> ownerEdits_;
  /// The faults that are still in effect: by process and kind, and by kind.
  std::map<std::pair<int, int>, std::size_t> expiries_;
  std::map<int, std::size_t> collectorLags_;
};

SourceLine lineOfNextStep(const LoweredModel& lowered, const Agent& actor, Interpreter& state) {
  const System& system = lowered.transitions.system;
  const int position = state.value(system.threads[actor.thread]);
  for (const Command& command : system.commands) {
    if (command.thread == actor.thread && command.from == position)
      return lowered.transitions.steps[command.origin].line;
  }
  return actor.declaration.name.where.line;
}

Violation::Witness witnessOf(Goal::Kind kind) {
  switch (kind) {
    case Goal::Kind::Reach: return Violation::Witness::State;
    case Goal::Kind::Transition: return Violation::Witness::LastStep;
    case Goal::Kind::FairCycle: break;
  }
  return Violation::Witness::RestOrCycle;
}

void noteWhatIsRead(const LoweredModel& lowered, Expr condition, Violation& violation) {
  std::set<int> variables;
  ExprWalk<bool> seen;
  forEachVariable(condition, seen, [&](int variable) { variables.insert(variable); });
  const auto isRead = [&](Expr variable) { return !variable.isConstant() && variables.contains(variable.variable()); };

  const Catalog& catalog = lowered.catalog();
  for (const Name name : catalog.names()) {
    for (const auto& [slot, variable] : lowered.live(name)) {
      if (!isRead(variable)) continue;
      ObjectReading& read = violation.objectsRead[keyOf(catalog, name)];
      if (slot.part == Part::Generation) read.generation = true;
      if (!slot.isContent()) continue;
      if (slot.part == Part::Finalizer) read.finalizers.insert(catalog.strings[slot.key]);
      if (slot.part == Part::Owner) read.owners.insert(keyOf(catalog, slot.key));
      if (slot.part == Part::Label) read.labels.insert(catalog.strings[slot.key]);
      if (slot.part == Part::Annotation) read.annotations.insert(catalog.strings[slot.key]);
      if (slot.part == Part::Field) read.fields.insert(catalog.fields[slot.key].path);
    }
  }
  for (std::size_t index = 0; index < lowered.variables.size(); ++index) {
    if (isRead(lowered.variables[index].scalar)) violation.variablesRead.insert(index);
  }
}

}  // namespace

Participant participantOf(const LoweredModel& lowered, int agent) {
  const Agent& own = lowered.agents[agent];
  const Word& name = own.declaration.name;
  return {.name = own.name,
          .role = own.queue ? Role::Controller : Role::Actor,
          .process = own.queue ? lowered.processes[own.process].name : "",
          .isBuiltIn = isOfLibrary(lowered.design.model.sources.placeOf(name.where.line))};
}

RunStep runStepOf(const LoweredModel& lowered, const Step& step) {
  const Catalog& catalog = lowered.catalog();
  Participant by{.role = infoOf(step.verb).by.value_or(Role::Actor)};
  if (step.agent >= 0) by = participantOf(lowered, step.agent);
  if (step.agent == noAgent) by.name = by.process = lowered.processes[step.process].name;
  if (step.agent == collectorAgent) by.name = controlPlaneName(by.role);
  if (step.agent == clockAgent) by.name = lowered.design.model.variables[step.deadline].name.text;
  RunStep result{.by = by,
                 .verb = step.verb,
                 .place = lowered.design.model.sources.placeOf(step.line),
                 .loss = step.loss,
                 .isLate = step.isLate};
  if (step.request != 0) result.request = keyOf(catalog, step.request);
  if (step.target != 0) result.target = keyOf(catalog, step.target);
  if (step.kind != anyKind) result.target = {.kind = {catalog.kinds[step.kind].name}};
  result.isCached =
      isRead(step.verb) &&
      lowered.readsCache(step.process, step.verb, isList(step.verb) ? step.kind : catalog.object(step.target).kind);
  return result;
}

Run runOf(LoweredModel& lowered, const Replay& replay) { return RunRecorder(lowered).record(replay); }

Violation violationOf(const Problem& problem, const Property& property, const Replay& replay) {
  const LoweredModel& lowered = *problem.lowered;
  const Goal& goal = problem.goals[property.goals[0]];
  Violation violation{
      .witness = witnessOf(goal.kind), .builtIn = property.builtIn, .stepsBefore = replay.run.commands.size()};
  if (property.declaration != nullptr) {
    violation.place = lowered.design.model.sources.placeOf(property.declaration->name.where.line);
    violation.form = property.declaration->form;
    violation.condition = property.declaration->spelling;
    if (goal.kind != Goal::Kind::Transition) noteWhatIsRead(lowered, property.condition, violation);
  }

  // The last state shows it best, or in a loop the last one in which the property is false.
  Interpreter interpreter(problem.system());
  const std::vector<int>& commands = replay.run.commands;
  std::optional<Valuation> telling;
  for (std::size_t taken = 0; taken <= commands.size(); ++taken) {
    problem.system().pool->account();
    if (taken > 0) interpreter.take(commands[taken - 1]);
    if (taken < replay.run.loopStart.value_or(commands.size()) || goal.condition == Goal::none) continue;
    if (interpreter.holds(problem.system().conditions[goal.condition])) {
      violation.stepsBefore = taken;
      telling = interpreter.state();
    } else {
      violation.comesAndGoes = true;
    }
  }
  if (telling) interpreter.moveTo(std::move(*telling));
  for (const Culprit& culprit : property.culprits) {
    if (!interpreter.holds(culprit.when)) continue;
    if (violation.culprits.empty())
      violation.place = lowered.design.model.sources.placeOf(lowered.catalog().object(culprit.name).line);
    violation.culprits.push_back(keyOf(lowered.catalog(), culprit.name));
  }
  violation.blindSpot = property.blindSpot;
  if (property.actor != noAgent) {
    const Agent& actor = lowered.agents[property.actor];
    violation.actor = actor.declaration.name.text;
    violation.actorPlace = lowered.design.model.sources.placeOf(lineOfNextStep(lowered, actor, interpreter));
  }
  if (property.builtIn == BuiltInProperty::NoForeignFinalizerRemoved) {
    for (const int name : lowered.agents[lowered.transitions.steps[replay.run.commands.back()].agent].finalizers)
      violation.ownFinalizers.insert(lowered.catalog().strings[name]);
  }
  return violation;
}

}  // namespace probate
