#include "model/kubernetes/work_queue.h"

#include "base/input_limits.h"

namespace probate {

int addThread(System& system, const QualifiedName& name) {
  system.threads.push_back(system.addVariable(variableNamed(name + ".at", ValueSet::between(0, limits::systemParts))));
  return static_cast<int>(system.threads.size()) - 1;
}

WorkQueue::WorkQueue(Transitions& transitions, const Catalog& catalog, const std::string& controller, int kind,
                     int workers)
    : catalog_(catalog), kind_(kind), workers_(workers) {
  for (const Name name : names()) {
    const QualifiedName label = controller + "(" + (name == 0 ? "" : catalog.labelOf(name)) + ")";
    const int thread = addThread(transitions.system, label);
    entries_[name] = {transitions.addFlag(label + ".queued"), thread, nonZero(transitions.system.threads[thread])};
    transitions.system.variables.back().initial = name == 0 ? 1 : 0;
  }
}

std::vector<Name> WorkQueue::names() const { return kind_ == anyKind ? std::vector<Name>{0} : catalog_.names(kind_); }

Expr WorkQueue::canTake(Name name) const {
  Expr busy;
  for (const auto& [other, entry] : entries_) {
    if (other != name) busy = workers_ == 1 ? busy || entry.running : busy + entry.running;
  }
  return queued(name) && (workers_ == 1 ? !busy : less(busy, workers_));
}

Expr WorkQueue::idle() const {
  Expr idle = 1;
  for (const auto& [name, entry] : entries_) idle = idle && !entry.queued && !entry.running;
  return idle;
}

void WorkQueue::enqueue(std::vector<Wake>& wakes, Expr name, Expr when) const {
  for (const auto& [candidate, entry] : entries_) {
    const Expr queues = equal(name, candidate) && when;
    if (!queues.isFalse()) wakes.push_back({entry.queued, queues});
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
