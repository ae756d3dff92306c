// A thread's commands. Its position says at which call, await or loop it has stopped. A step makes that call and runs
// the code up to the next stop, so there is a command for each position, target of the call, loss of the request or
// reply, and exit of the symbolic execution. Start at `ThreadLowering::run`, which visits positions as `addStep` finds
// them.

#include "model/lowering/thread_commands.h"

#include <map>
#include <utility>

#include "model/lowering/executor.h"
#include "model/lowering/reads.h"

namespace probate {
namespace {

class ThreadLowering {
 public:
  ThreadLowering(LoweredModel& lowered, const Thread& thread, Rewriter& rewriter)
      : lowered_(lowered),
        thread_(thread),
        agent_(lowered.agents[thread.agent]),
        code_(thread.program.code),
        rewriter_(rewriter),
        position_(lowered.transitions.system.threads[thread.index]),
        stops_(agent_.queue ? 1 : finishedPosition + 1) {}

  void run() {
    System& system = lowered_.transitions.system;
    const QualifiedName name = system.variables[position_.variable()].qualifiedName();
    task_ = system.addTask(name);
    PendingUpdate start;
    if (agent_.queue) {
      agent_.queue->take(start, thread_.request);
      addStep(stepOf(Verb::Reconcile, agent_.declaration.request.name.where.line), 0,
              {.guard = agent_.queue->canTake(thread_.request),
               .task = system.addTask(name + " start", agent_.queue->isContended())},
              start);
    } else {
      addStep(stepOf(Verb::Start, agent_.declaration.name.where.line), 0, {.guard = 1, .task = task_}, start);
    }
    for (int from = agent_.queue ? 1 : finishedPosition + 1; from < std::ssize(stops_); ++from) {
      const int stop = stops_[from];
      const Command resume{.guard = 1, .task = task_, .from = from};
      if (const auto* repeat = stop == SharedCalls::stop ? nullptr : std::get_if<Repeat>(&code_[stop])) {
        addStep(stepOf(Verb::Loop, repeat->line), thread_.program.labels[repeat->target], resume, {});
      } else if (stop != SharedCalls::stop) {
        addCall(std::get<Call>(code_[stop]), stop + 1, resume);
      }
      addSharedCalls();
    }
  }

 private:
  void addSharedCalls() {
    while (sharedCallsAdded_ < std::ssize(shared_.calls)) {
      const int stop = shared_.calls[sharedCallsAdded_++];
      isAtCall_ = equal(thread_.program.nextCall, sharedCallsAdded_);
      addCall(std::get<Call>(code_[stop]), stop + 1,
              {.guard = 1, .task = task_, .from = positionOf(SharedCalls::stop)});
    }
    isAtCall_ = 1;
  }

  [[nodiscard]] Step stepOf(Verb verb, SourceLine line) const {
    return {.verb = verb, .agent = thread_.agent, .process = agent_.process, .request = thread_.request, .line = line};
  }

  void addCall(const Call& call, int next, Command command) {
    Step step = stepOf(call.verb, call.line);
    step.instruction = next - 1;
    if (call.verb == Verb::Await) return addStep(step, next, command, {});
    step.arguments = std::make_shared<Arguments>(call.arguments);
    if (isList(call.verb)) {
      step.kind = call.kind;
      addRequest(call, call.kind, step, next, command);
      return addShuffles(call, command);
    }
    for (const Name target : lowered_.catalog().namesAmong(call.name.values(), call.kind)) {
      step.target = target;
      command.guard = equal(call.name, target);
      addRequest(call, lowered_.catalog().object(target).kind, step, next, command);
      addRace(call, step, command);
    }
  }

  /// A step that leaves the thread at its call.
  [[nodiscard]] Command staying(Command command) const {
    command.guard = equal(position_, command.from) && isAtCall_ && command.guard;
    command.thread = thread_.index;
    command.to = command.from;
    return command;
  }

  // R1
  void addRace(const Call& call, Step step, Command command) const {
    const Expr isUnderWay = call.arguments.isUnderWay;
    if (isUnderWay.isFalse()) return;
    step.verb = Verb::BeginDelete;
    command.guard = command.guard && !isUnderWay &&
                    lowered_.plane.server.removesAtOnce(step.target, DeleteOptions::of(call.arguments));
    PendingUpdate pending;
    pending.set(isUnderWay, 1);
    lowered_.plane.faults.addFault(lowered_.transitions, step, staying(command), pending);
  }

  /// R5. The fault picks the list's first name. Steps that cost nothing may then pick each next one, so one fault
  /// allows every order.
  void addShuffles(const Call& call, Command command) const {
    const std::vector<Name> names = lowered_.catalog().names(call.kind);
    const Expr picked = countPicked(call);
    for (std::size_t i = 0; i < call.places.size(); ++i) {
      PendingUpdate pending;
      pending.set(call.places[i], picked + 1);
      Step step = stepOf(Verb::Shuffle, call.line);
      step.target = names[i];
      command.guard = equal(picked, 0);
      lowered_.plane.faults.addFault(lowered_.transitions, step, staying(command), pending);
      step.verb = Verb::Reorder;
      command.guard = nonZero(picked) && less(picked, static_cast<int>(names.size()) - 1) && !nonZero(call.places[i]);
      lowered_.transitions.add(step, staying(command), pending);
    }
  }

  static Expr countPicked(const Call& call) {
    Expr count;
    for (const Expr place : call.places) count = count + nonZero(place);
    return count;
  }

  /// The call as it goes on a healthy cluster, and then with its request or its reply lost.
  void addRequest(const Call& call, int kind, Step step, int next, Command command) {
    const bool cached = lowered_.readsCache(agent_.process, call.verb, kind);
    for (const Name name : isList(call.verb) ? lowered_.catalog().names(kind) : std::vector{step.target}) {
      if (cached) command.guard = command.guard && !lowered_.caches->awaitsOwnWrite(cachesOf(call), name);
    }
    const bool canFail = !cached && agent_.queue && !agent_.declaration.isReliable;
    PendingUpdate effect;
    const Reply reply = perform(call, step.target, effect);
    if (agent_.queue) agent_.queue->noteCall(effect, thread_.request);
    // The healthy step comes first, since the abstraction takes it for what the thread does at this position.
    const bool canBeLate = canFail && isWrite(call.verb) && lowered_.lateWrites.arePossible();
    const int late = canBeLate ? lowered_.lateWrites.addCall(step) : 0;
    const auto ending = [&](const Reply& result, PendingUpdate pending, Loss loss) {
      if (canBeLate) lowered_.lateWrites.finish(pending, late, loss == Loss::Request);
      if (agent_.queue && isWrite(call.verb)) noteOwnWrite(call, step.target, result.succeeded(), pending);
      return withResult(call, result, std::move(pending));
    };
    step.reply = reply.error;
    addStep(step, next, command, ending(reply, effect, Loss::None));
    if (canBeLate) lowered_.lateWrites.addFault(late, staying(command));

    const Expr errorsLeft = lowered_.plane.faults[Fault::Errors];
    if (!canFail || errorsLeft.isFalse()) return;
    step.reply = codeOf(ErrorCode::Unavailable);
    for (const Loss loss : {Loss::Request, Loss::Reply}) {
      PendingUpdate pending = ending({step.reply}, loss == Loss::Reply ? effect : PendingUpdate(), loss);
      pending.set(errorsLeft, errorsLeft - 1);
      step.loss = loss;
      const Expr possible = nonZero(errorsLeft) && (loss == Loss::Reply ? effect.wrote() : Expr(1));
      addStep(step, next, {.guard = command.guard && possible, .from = command.from}, pending);
    }
  }

  [[nodiscard]] int cachesOf(const Call& call) const { return lowered_.cachesOf(agent_.process, call.verb); }

  /// A write holds back only the reads of the form in which it was made (C15).
  void noteOwnWrite(const Call& call, Name name, Expr succeeded, PendingUpdate& pending) const {
    const Process& process = lowered_.processes[agent_.process];
    if (!process.readsOwnWrites) return;
    const Expr isPartial = call.object.record[Part::Partial];
    lowered_.caches->noteOwnWrite(pending, agent_.process, name, succeeded && !isPartial);
    if (!isPartial.isFalse()) lowered_.caches->noteOwnWrite(pending, process.metadata, name, succeeded && isPartial);
  }

  Reply perform(const Call& call, Name name, PendingUpdate& pending) const {
    if (isList(call.verb)) return replyToList(lowered_, agent_.process, call);
    if (isRead(call.verb)) return replyToGet(lowered_, agent_.process, call.verb, name);
    return lowered_.plane.server.serve(pending, rowOf(callTable, call.verb), name, call.arguments,
                                       call.arguments.manager);
  }

  /// Hands the reply to the caller's variables.
  [[nodiscard]] PendingUpdate withResult(const Call& call, const Reply& reply, PendingUpdate pending) const {
    pending.set(call.error, reply.error);
    pending.set(call.arguments.isUnderWay, 0);
    if (isList(call.verb)) {
      fillList(call, reply.succeeded(), pending);
    } else if (!infoOf(call.verb).deletes) {
      refresh(call.object, reply.object, isRead(call.verb) || reply.succeeded(), pending);
    }
    return pending;
  }

  void fillList(const Call& call, Expr succeeded, PendingUpdate& pending) const {
    if (!call.places.empty()) return fillShuffledList(call, succeeded, pending);
    for (const Value& item : call.object.items) {
      const Value found = listed(call, item.record.name().constant(), succeeded, pending);
      pending.set(item.present, found.present);
      refresh(item, found.record, 1, pending);
    }
  }

  /// The names that were picked come first, and then the others in their usual order.
  void fillShuffledList(const Call& call, Expr succeeded, PendingUpdate& pending) const {
    const std::vector<Name> names = lowered_.catalog().names(call.kind);
    std::vector<Value> items(names.size(), Value{.present = 0});
    Expr nextPlace = countPicked(call);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Value found = listed(call, names[i], succeeded, pending);
      const Expr index = choose(nonZero(call.places[i]), call.places[i] - 1, nextPlace);
      nextPlace = nextPlace + !nonZero(call.places[i]);
      for (int at = 0; at < std::ssize(items); ++at) {
        items[at].present = choose(equal(index, at), found.present, items[at].present);
        items[at].record = choose(equal(index, at), found.record, items[at].record);
      }
      pending.set(call.places[i], 0);
    }
    for (std::size_t at = 0; at < items.size(); ++at) {
      pending.set(call.object.items[at].present, items[at].present);
      pending.set(call.object.items[at].record, items[at].record);
    }
  }

  /// One name's part of a list's result.
  Value listed(const Call& call, Name name, Expr succeeded, PendingUpdate& pending) const {
    Value found = listedPart(lowered_, agent_.process, call, name, succeeded);
    pending.note({Fact::Kind::Listed, found.present, name});
    return found;
  }

  static void refresh(const Value& copy, const Record& contents, Expr when, PendingUpdate& pending) {
    for (const Value::Home& home : copy.homes) {
      for (const auto& [slot, variable] : home.variables) {
        if (slot.part != Part::Identity) pending.setIf(when && home.when, variable, contents[slot]);
      }
    }
  }

  void addStep(const Step& step, int start, Command command, const PendingUpdate& before) {
    if (command.guard.isFalse()) return;
    const Expr guard = equal(position_, command.from) && isAtCall_ && command.guard;
    command.thread = thread_.index;
    for (Exit& exit : execute(thread_.program, start, before, lowered_.design.model.sources, rewriter_, &shared_)) {
      if (!isAtCall_.isTrue() && exit.stop != SharedCalls::stop) exit.pending.set(thread_.program.nextCall, 0);
      command.guard = guard && exit.when;
      command.to = exit.stop == std::ssize(code_) ? finish(exit.pending) : positionOf(exit.stop);
      exit.pending.set(position_, command.to);
      lowered_.transitions.add(step, command, exit.pending, exit.choices);
    }
  }

  int finish(PendingUpdate& pending) const {
    const Expr result = pending.read(thread_.program.result);
    pending.note({.kind = Fact::Kind::Returned, .when = 1, .value = result});
    for (const Expr local : thread_.program.locals) pending.set(local, 0);
    if (!agent_.queue) return finishedPosition;
    Expr due = result;
    // A deferred call can let a deadline pass before its timer is set.
    for (const int deadline : deadlinesOf(lowered_.design.model)) {
      const Expr isOver = equal(result, codeOfTimerFor(deadline)) && pending.read(lowered_.variables[deadline].scalar);
      due = choose(isOver, codeOf(ErrorCode::Requeue), due);
    }
    agent_.queue->finish(pending, thread_.request, due);
    return 0;
  }

  int positionOf(int stop) {
    const auto [entry, added] = positions_.try_emplace(stop, static_cast<int>(stops_.size()));
    if (added) stops_.push_back(stop);
    return entry->second;
  }

  LoweredModel& lowered_;
  const Thread& thread_;
  const Agent& agent_;
  const std::vector<Instruction>& code_;
  Rewriter& rewriter_;
  Expr position_;
  int task_ = noTask;
  /// The instruction at each position, and the reverse. Positions are numbered as they are first reached.
  std::vector<int> stops_;
  std::map<int, int> positions_;
  SharedCalls shared_;
  int sharedCallsAdded_ = 0;
  /// While the commands of a shared call are added: whether the thread is at that one.
  Expr isAtCall_ = 1;
};

}  // namespace

void addThreadCommands(LoweredModel& lowered, const Thread& thread, Rewriter& rewriter) {
  ThreadLowering(lowered, thread, rewriter).run();
}

}  // namespace probate
