// A thread's commands. Its position says at which call, await or loop it has stopped. A step makes that call and runs
// the code up to the next stop, so there is a command for each position, target of the call, loss of the request or
// reply, and exit of the symbolic execution. Start at `ThreadLowering::run`, which visits positions as `addStep` finds
// them.

#include "model/lowering/thread_commands.h"

#include <map>
#include <utility>

#include "model/kubernetes/metadata.h"
#include "model/lowering/executor.h"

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
      start.set(agent_.queue->queued(thread_.request), 0);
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
      if (const auto* repeat = std::get_if<Repeat>(&code_[stop])) {
        addStep(stepOf(Verb::Loop, repeat->line), thread_.program.labels[repeat->target], resume, {});
      } else {
        addCall(std::get<Call>(code_[stop]), stop + 1, resume);
      }
    }
  }

 private:
  [[nodiscard]] Step stepOf(Verb verb, SourceLine line) const {
    return {.verb = verb, .agent = thread_.agent, .process = agent_.process, .request = thread_.request, .line = line};
  }

  void addCall(const Call& call, int next, Command command) {
    Step step = stepOf(call.verb, call.line);
    if (call.verb == Verb::Await) return addStep(step, next, command, {});
    step.arguments = std::make_shared<Arguments>(call.arguments);
    if (isList(call.verb)) {
      step.kind = call.kind;
      return addRequest(call, call.kind, step, next, command);
    }
    for (const Name target : lowered_.catalog().namesAmong(call.name.values(), call.kind)) {
      step.target = target;
      command.guard = equal(call.name, target);
      addRequest(call, lowered_.catalog().object(target).kind, step, next, command);
    }
  }

  /// The call as it goes on a healthy cluster, and then with its request or its reply lost.
  void addRequest(const Call& call, int kind, Step step, int next, const Command& command) {
    const bool cached = lowered_.readsCache(agent_.process, call.verb, kind);
    PendingUpdate effect;
    const Reply reply = perform(call, step.target, cached, effect);
    step.reply = reply.error;
    addStep(step, next, command, withResult(call, reply, cached, effect));

    const Expr errorsLeft = lowered_.faultsLeft.at(Fault::Errors);
    if (cached || !agent_.queue || agent_.declaration.isReliable || errorsLeft.isFalse()) return;
    step.reply = codeOf(ErrorCode::Unavailable);
    for (const Loss loss : {Loss::Request, Loss::Reply}) {
      PendingUpdate pending = withResult(call, {step.reply}, cached, loss == Loss::Reply ? effect : PendingUpdate());
      pending.set(errorsLeft, errorsLeft - 1);
      step.loss = loss;
      const Expr possible = nonZero(errorsLeft) && (loss == Loss::Reply ? effect.wrote() : Expr(1));
      addStep(step, next, {.guard = command.guard && possible, .from = command.from}, pending);
    }
  }

  [[nodiscard]] Reply read(Name name, bool cached) const {
    return cached ? lowered_.caches->get(agent_.process, name) : lowered_.plane.server.get(name);
  }

  Reply perform(const Call& call, Name name, bool cached, PendingUpdate& pending) const {
    if (cached && !isList(call.verb)) return read(name, cached);
    return lowered_.plane.server.serve(pending, rowOf(callTable, call.verb), name, call.arguments, thread_.agent + 1);
  }

  /// Hands the reply to the caller's variables.
  [[nodiscard]] PendingUpdate withResult(const Call& call, const Reply& reply, bool cached,
                                         PendingUpdate pending) const {
    pending.set(call.error, reply.error);
    if (isList(call.verb)) {
      for (const Value& item : call.object.items) listItem(call, item, reply.succeeded(), cached, pending);
    } else if (!infoOf(call.verb).deletes) {
      refresh(call.object, reply.object, isRead(call.verb) || reply.succeeded(), pending);
    }
    return pending;
  }

  void listItem(const Call& call, const Value& item, Expr succeeded, bool cached, PendingUpdate& pending) const {
    const Name name = item.record.name().constant();
    const Record object = read(name, cached).object;
    const int space = lowered_.catalog().strings.numberOf(lowered_.catalog().object(name).space);
    Expr listed = succeeded && object.exists() &&
                  (lowered_.catalog().kindOf(name).clusterScoped || equal(call.arguments.space, 0) ||
                   equal(call.arguments.space, space));
    for (const auto& [key, value] : call.arguments.labels)
      listed = listed && equal(keyed(object, Part::Label, key), value);
    pending.set(item.present, listed);
    refresh(item, choose(listed, object, Record{}), 1, pending);
    pending.note({Fact::Kind::Listed, listed, name});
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
    const Expr guard = equal(position_, command.from) && command.guard;
    command.thread = thread_.index;
    for (Exit& exit : execute(thread_.program, start, before, lowered_.design.model.sources, rewriter_)) {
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
    pending.setIf(nonZero(result) && differ(result, codeOf(ErrorCode::Terminal)), agent_.queue->queued(thread_.request),
                  1);  // C2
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
};

}  // namespace

void addThreadCommands(LoweredModel& lowered, const Thread& thread, Rewriter& rewriter) {
  ThreadLowering(lowered, thread, rewriter).run();
}

}  // namespace probate
