#include "model/kubernetes/work_queue.h"

#include "base/input_limits.h"

namespace probate {
namespace {

Expr timerOf(Expr result) { return result - (codeOf(ErrorCode::RequeueAfter) - 1); }

}  // namespace

int addThread(System& system, const QualifiedName& name) {
  system.threads.push_back(system.addVariable(variableNamed(name + ".at", ValueSet::between(0, limits::systemParts))));
  return static_cast<int>(system.threads.size()) - 1;
}

WorkQueue::WorkQueue(Transitions& transitions, const Catalog& catalog, const std::string& controller, int kind,
                     int workers, Expr isListening, int timers)
    : catalog_(catalog), kind_(kind), workers_(workers), isListening_(isListening) {
  for (const Name name : names()) {
    const QualifiedName label = controller + "(" + (name == 0 ? "" : catalog.labelOf(name)) + ")";
    const int thread = addThread(transitions.system, label);
    entries_[name] = {transitions.addFlag(label + ".queued"), thread, nonZero(transitions.system.threads[thread])};
    if (timers == 0) continue;
    entries_[name].timer =
        transitions.system.addVariable(variableNamed(label + ".timer", ValueSet::between(0, timers)));
    entries_[name].isPolling = transitions.addFlag(label + ".polling");
  }
}

std::vector<Name> WorkQueue::names() const { return kind_ == anyKind ? std::vector<Name>{0} : catalog_.names(kind_); }

Expr WorkQueue::canTake(Name name) const {
  Expr busy;
  for (const auto& [other, entry] : entries_) {
    if (other != name) busy = workers_ == 1 ? busy || entry.running : busy + entry.running;
  }
  return (queued(name) || equal(timer(name), timerOf(codeOf(ErrorCode::RequeueAfter)))) &&
         (workers_ == 1 ? !busy : less(busy, workers_)) && isListening_;
}

Expr WorkQueue::idle() const {
  Expr idle = 1;
  for (const auto& [name, entry] : entries_) idle = idle && !entry.queued && (!entry.running || entry.isPolling);
  return idle;
}

// A name is in the queue once, so a reconcile for any reason takes the place of its timer.
void WorkQueue::take(PendingUpdate& pending, Name name) const {
  const QueueItem& entry = entries_.at(name);
  pending.set(entry.isPolling, !entry.queued);
  for (const Expr variable : {entry.queued, entry.timer}) pending.set(variable, 0);
}

void WorkQueue::noteCall(PendingUpdate& pending, Name name) const {
  const Expr isPolling = entries_.at(name).isPolling;
  if (!isPolling.isConstant()) pending.setIf(pending.wrote(), isPolling, 0);
}

void WorkQueue::finish(PendingUpdate& pending, Name name, Expr result) const {
  const QueueItem& entry = entries_.at(name);
  const Expr setsTimer = entry.timer.isConstant() ? 0 : !less(result, codeOf(ErrorCode::RequeueAfter));
  pending.setIf(nonZero(result) && differ(result, codeOf(ErrorCode::Terminal)) && !setsTimer, entry.queued, 1);  // C2
  // Beside a name that is queued, a timer does nothing. Asking whether it is would tie this step to every event.
  pending.setIf(setsTimer, entry.timer, timerOf(result));
  pending.set(entry.isPolling, 0);
}

void WorkQueue::reset(PendingUpdate& pending, Name name) const {
  const QueueItem& entry = entries_.at(name);
  pending.set(entry.queued, name == 0 ? pending.read(isListening_) : 0);
  for (const Expr variable : {entry.timer, entry.isPolling}) pending.set(variable, 0);
}

void WorkQueue::expire(PendingUpdate& pending, int deadline) const {
  for (const auto& [name, entry] : entries_) {
    const Expr fires = equal(entry.timer, timerOf(codeOfTimerFor(deadline)));
    pending.setIf(fires, entry.queued, 1);
    pending.setIf(fires, entry.timer, 0);
  }
}

void WorkQueue::enqueue(std::vector<Wake>& wakes, Expr name, Expr when) const {
  for (const auto& [candidate, entry] : entries_) {
    const Expr queues = equal(name, candidate) && when;
    if (!queues.isFalse()) wakes.push_back({entry.queued, queues, isListening_});
  }
}

void WorkQueue::enqueueOwner(std::vector<Wake>& wakes, Name name, const Record& object, bool everyOwner,
                             Expr when) const {
  const KindInfo& kind = catalog_.kinds[kind_];
  for (const Slot flag : object.slots(Part::OwnerIsController)) {
    const ObjectInfo& owner = catalog_.object(flag.key);
    if (owner.kind != kind_) continue;
    enqueue(wakes, catalog_.find(kind.name, kind.clusterScoped ? "" : catalog_.object(name).space, owner.name),
            when && (everyOwner ? nonZero(object[flag.as(Part::Owner)]) : object[flag]));
  }
}

}  // namespace probate
