#include "cluster/harness/model/match_system.h"

#include <fmt/core.h>

#include <algorithm>

#include "counterexamples/story/story.h"
#include "model/system/expr_walk.h"
#include "model/system/reduce.h"

namespace probate::harness {
namespace {

bool isLibrarys(const Model& model, const AgentDeclaration& agent) {
  return isOfLibrary(model.sources.placeOf(agent.name.where.line));
}

/// The gate cannot tell an operator's controllers apart, so none of them can be spared its faults.
Model withoutExemptions(Model model) {
  for (AgentDeclaration& agent : model.agents) agent.isReliable = agent.isReliable && isLibrarys(model, agent);
  model.kindLags.clear();
  return model;
}

/// A real server can refuse any call, and a Go map has no order, whatever the budgets are.
Variant withMatchBudgets(Variant variant) {
  for (const Fault fault : {Fault::Errors, Fault::Restarts, Fault::Shuffles}) variant.budgets[fault] = 1;
  for (const Fault fault : {Fault::Resyncs, Fault::Rewinds, Fault::Races, Fault::LostLeases})
    variant.budgets[fault] = 0;
  return variant;
}

void removeLimitsOnFaults(LoweredModel& lowered) {
  for (const Fault fault : {Fault::Errors, Fault::Restarts, Fault::Shuffles, Fault::Relists, Fault::LateWrites}) {
    const Expr left = lowered.plane.faults[fault];
    if (left.isConstant()) continue;
    for (Command& command : lowered.transitions.system.commands)
      std::erase_if(command.assignments, [&](const Assignment& each) { return each.variable == left.variable(); });
  }
}

/// A run that has run out of something stops, and that must not be taken for rest.
void overflowWhereScarce(LoweredModel& lowered) {
  if (lowered.ranOut.isConstant()) return;
  for (Command& command : lowered.transitions.system.commands) {
    if (const Assignment* runsOut = command.assignmentTo(lowered.ranOut.variable()))
      command.overflow = choose(nonZero(runsOut->value), codeOf(Capacity::Shortage::Items), command.overflow);
  }
}

/// A test runs one copy of each operator, from the start of a run to its end.
void refuseLifecycles(const LoweredModel& lowered) {
  const Model& model = lowered.design.model;
  std::set<int> declarations;
  for (const Process& process : lowered.processes) {
    if (process.metadataOf != Process::none) continue;
    const Word& name = model.processes[process.declaration].name;
    const bool isReplica = !declarations.insert(process.declaration).second;
    if (isReplica || !lowered.isWanted[process.declaration].isConstant()) {
      model.sources.fail(name.where,
                         fmt::format("the process '{}' {}, which a test cannot bring about", name.text,
                                     isReplica ? "has several replicas" : "is started or stopped by an actor"),
                         "a test runs one copy of each operator throughout");
    }
  }
}

/// True if only a timer or a deadline brings the step about.
Expr isTimed(const LoweredModel& lowered, const probate::Step& step) {
  if (step.verb == Verb::Reconcile) return !lowered.agents[step.agent].queue->queued(step.request);
  return step.verb == Verb::PassDeadline ? 1 : 0;
}

bool readsAny(Expr expr, const std::set<int>& variables) {
  bool reads = false;
  ExprWalk<bool> seen;
  forEachVariable(expr, seen, [&](int variable) { reads = reads || variables.contains(variable); });
  return reads;
}

/// An actor can read a controller's queue only through `idle`.
bool asksForIdle(const LoweredModel& lowered, const Command& command) {
  std::set<int> queues;
  for (const Agent& agent : lowered.agents) {
    for (const Name name : agent.queue ? agent.queue->names() : std::vector<Name>())
      queues.insert(agent.queue->queued(name).variable());
  }
  return readsAny(command.guard, queues) ||
         std::any_of(command.assignments.begin(), command.assignments.end(), [&](const Assignment& each) {
           return lowered.transitions.system.variables[each.variable].thread == command.thread &&
                  readsAny(each.value, queues);
         });
}

Permit permitOf(const probate::Step& step) {
  if (step.loss != Loss::None) return step.loss == Loss::Request ? Permit::LostRequest : Permit::LostReply;
  if (step.verb == Verb::Restart) return Permit::Restart;
  if (step.verb == Verb::Send) return Permit::Send;
  return step.verb == Verb::Expire ? Permit::Expire : Permit::Always;
}

void addVariablesOf(const Value& value, std::set<int>& variables) {
  if (value.scalar.is(Op::Variable)) variables.insert(value.scalar.variable());
  if (value.present.is(Op::Variable)) variables.insert(value.present.variable());
  for (const auto& entry : value.record) {
    if (entry.second.is(Op::Variable)) variables.insert(entry.second.variable());
  }
  for (const Value& item : value.items) addVariablesOf(item, variables);
}

bool isShownByServer(Slot slot) {
  return slot.part == Part::Exists || slot.part == Part::Terminating ||
         (slot.isContent() && slot.part != Part::FinalizerPlace);
}

}  // namespace

MatchSystem::MatchSystem(const Model& model, const Variant& variant, const std::vector<std::string>& properties,
                         Capacity capacity)
    : model_(withoutExemptions(model)),
      problem_(buildProblem(model_, withMatchBudgets(variant), properties, capacity)),
      ownCommands_(problem_.system().commands.size()) {
  refuseLifecycles(lowered());
  removeLimitsOnFaults(*problem_.lowered);
  overflowWhereScarce(*problem_.lowered);
  timerSignal_ =
      problem_.addSignal([this](const Command&, const probate::Step& step) { return isTimed(lowered(), step); });
  const auto addPrecondition = [this](const std::function<Expr(const probate::Step&)>& has) {
    return problem_.addSignal([&](const Command&, const probate::Step& step) {
      return isWrite(step.verb) && step.arguments ? has(step) : 0;
    });
  };
  uidSignal_ = addPrecondition([](const probate::Step& step) { return nonZero(step.arguments->uid.value_or(0)); });
  versionSignal_ = addPrecondition([](const probate::Step& step) {
    return rowOf(callTable, step.verb).method == ApiMethod::Update ? step.arguments->object.exists()
                                                                   : step.arguments->lock;
  });
  addOutsideSteps();
  addObservations();
  assignRoles(model);
  refuseActorsVariables();
}

void MatchSystem::addOutsideSteps() const {
  LoweredModel& lowered = *problem_.lowered;
  for (const Name name : catalog().names()) {
    // No stored object has this part, so the write is a change and yet stores nothing new.
    Record changed = lowered.live(name);
    changed.set(Part::Fresh, 1);
    PendingUpdate pending;
    lowered.plane.store.commit(pending, name, 1, changed);
    lowered.transitions.add({.verb = Verb::ObservedChange, .target = name}, {.guard = changed.exists()}, pending);
  }
  for (const Agent& agent : lowered.agents) {
    if (!agent.queue || agent.declaration.isReliable) continue;
    for (const Name name : agent.queue->names()) {
      PendingUpdate pending;
      pending.set(agent.queue->queued(name), 1);
      lowered.transitions.add({.verb = Verb::Resync, .process = agent.process, .request = name},
                              {.guard = agent.queue->isListening() && !agent.queue->queued(name)}, pending);
    }
  }
}

// A reduction keeps conditions, so as conditions the stored values keep their meaning.
void MatchSystem::addObservations() {
  std::vector<Expr>& conditions = problem_.system().conditions;
  for (const auto& [process, kind] : lowered().vocabulary.caches()) {
    Expr isBehind;
    for (const Name name : catalog().names(kind))
      isBehind = isBehind || nonZero(lowered().caches->eventsBehind(process, name));
    caches_.push_back({process, kind, static_cast<int>(conditions.size())});
    conditions.push_back(isBehind);
  }
  const std::size_t kept = conditions.size();
  for (const Name name : catalog().names()) {
    for (const auto& [slot, variable] : lowered().live(name)) {
      if (slot.manager == 0) conditions.push_back(variable);
    }
  }
  system_ = reduced(problem_.system());
  layout_ = std::make_unique<StateLayout>(system_);
  visibleBits_.resize(layout_->words());
  std::size_t next = kept;
  for (const Name name : catalog().names()) {
    Record& record = stored_.emplace_back();
    for (const auto& entry : lowered().live(name)) {
      if (entry.first.manager != 0) continue;
      const Expr value = system_.conditions[next++];
      record.set(entry.first, value);
      if (!value.isConstant() && isShownByServer(entry.first))
        visibleBits_[layout_->wordOf(value.variable())] |= layout_->bitsOf(value.variable());
    }
  }
  system_.conditions.resize(kept);
  stepper_ = std::make_unique<Stepper>(system_);
}

void MatchSystem::assignRoles(const Model& original) {
  for (std::size_t agent = 0; agent < original.agents.size(); ++agent) {
    if (original.agents[agent].isReliable) reliableProcesses_.insert(lowered().agents[agent].process);
  }
  for (const Command& command : system_.commands) {
    const probate::Step& step = lowered().transitions.steps[command.origin];
    CommandRole& role = roles_.emplace_back(CommandRole{step, permitOf(step)});
    if (std::cmp_greater_equal(command.origin, ownCommands_))
      role.permit = step.target != 0 ? Permit::OtherWrite : Permit::OtherEvent;
    if (step.agent == collectorAgent) role.party = Party::Kubernetes;
    if (step.agent < 0) continue;
    const AgentDeclaration& agent = lowered().agents[step.agent].declaration;
    role.party = isLibrarys(model_, agent) ? Party::Kubernetes : Party::Controller;
    role.isReliable = isReliable(step.process);
    if (agent.isController) continue;
    role.party = Party::Actor;
    if (asksForIdle(lowered(), problem_.system().commands[command.origin])) role.permit = Permit::AtRest;
  }
}

void MatchSystem::refuseActorsVariables() const {
  for (std::size_t index = 0; index < lowered().variables.size(); ++index) {
    std::set<int> variables;
    addVariablesOf(lowered().variables[index], variables);
    const auto find = [this](bool ofActor, const std::function<bool(const Command&)>& does) -> const probate::Step* {
      for (std::size_t each = 0; each < roles_.size(); ++each) {
        if ((roles_[each].party == Party::Actor) == ofActor &&
            does(problem_.system().commands[system_.commands[each].origin]))
          return &roles_[each].step;
      }
      return nullptr;
    };
    const auto sets = [&](const Command& command) {
      return std::any_of(variables.begin(), variables.end(),
                         [&](int variable) { return command.assignmentTo(variable) != nullptr; });
    };
    const auto reads = [&](const Command& command) {
      return readsAny(command.guard, variables) ||
             std::any_of(command.assignments.begin(), command.assignments.end(), [&](const Assignment& each) {
               return !variables.contains(each.variable) && readsAny(each.value, variables);
             });
    };
    const probate::Step* setter = find(true, sets);
    if (setter == nullptr || find(false, reads) == nullptr) continue;
    const Word& name = model_.variables[index].name;
    sources().fail(
        name.where,
        fmt::format(
            "the actor '{}' sets '{}' for a controller to read, and a test can neither see that nor bring it about",
            lowered().agents[setter->agent].declaration.name.text, name.text),
        "choose a variant that does without it, or keep the fact in an object");
  }
}

Records MatchSystem::recordsIn(PackedState state) const {
  return [this, state](Name name) {
    return stored(name).mapped(
        [&](Expr value) { return value.isConstant() ? value : Expr(layout_->read(state.data(), value.variable())); });
  };
}

bool MatchSystem::differVisibly(PackedState a, PackedState b) const {
  for (std::size_t word = 0; word < visibleBits_.size(); ++word) {
    if (((a[word] ^ b[word]) & visibleBits_[word]) != 0) return true;
  }
  return false;
}

std::string MatchSystem::callOf(const probate::Step& step) const {
  return actionText(step.verb, catalog().object(step.target).label);
}

std::vector<const probate::Step*> MatchSystem::calls() const {
  std::map<std::tuple<SourceLine, Name, Verb>, const probate::Step*> byLine;
  for (const CommandRole& role : roles_) {
    const probate::Step& step = role.step;
    if (role.party == Party::Controller && isWrite(step.verb) && !stored(step.target).exists().isFalse())
      byLine.try_emplace({step.line, step.target, step.verb}, &step);
  }
  std::vector<const probate::Step*> steps;
  steps.reserve(byLine.size());
  for (const auto& entry : byLine) steps.push_back(entry.second);
  return steps;
}

}  // namespace probate::harness
