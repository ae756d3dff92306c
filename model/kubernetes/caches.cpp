// Informer caches, stored as their distance from the server. A cache holds no objects: for each of a name's last `lag`
// events it has that event's place in its queue, or 0 once it has taken it. A read gives the version from before the
// name's oldest event that is still queued (`seen`). Start at `observe`, which runs with every write: it queues the
// event, makes a cache that would fall too far behind catch up, and shifts the past versions. `addCommands` adds the
// steps in which a cache takes its next event and wakes controllers.

#include "model/kubernetes/caches.h"

#include <fmt/core.h>

#include <utility>

namespace probate {
namespace {

void wake(PendingUpdate& pending, const std::vector<Wake>& wakes, Expr when) {
  for (const Wake& each : wakes) pending.setIf(when && each.when && pending.read(each.isListening), each.queued, 1);
}

}  // namespace

Caches::Caches(Transitions& transitions, Store& store, const Vocabulary& vocabulary, std::vector<Process> processes,
               const FaultsLeft& faults, CacheClients clients)
    : transitions_(transitions),
      store_(store),
      catalog_(store.catalog()),
      processes_(std::move(processes)),
      faults_(faults),
      clients_(std::move(clients)) {
  for (const auto& [process, kind] : vocabulary.caches()) {
    addCache(process, kind);
    if (faults.allows(Fault::Rewinds) && !caches_.contains({rewindSource, kind})) addCache(rewindSource, kind);
  }
}

void Caches::addCache(int process, int kind) {
  const KindInfo& info = catalog_.kinds[kind];
  const std::string owner = process == rewindSource ? "rewind" : processes_[process].name;
  Cache& cache = caches_[{process, kind}];
  cache.lag = process != rewindSource && processes_[process].isReliable ? 0 : info.lag;
  if (process != rewindSource && cache.lag > 0) {
    cache.task = transitions_.system.addTask(fmt::format("{} cache of {}", owner, info.name));
    if (faults_.allows(Fault::Relists))
      cache.isExpired = transitions_.addFlag(fmt::format("{}.expired.{}", owner, info.name));
  }
  const ValueSet places = ValueSet::between(0, cache.lag * static_cast<int>(info.objects.size()));
  for (const Name name : info.objects) {
    const QualifiedName label = catalog_.labelOf(name);
    if (cache.task != noTask && processes_[process].readsOwnWrites) {
      cache.ownWrites[name] =
          transitions_.system.addVariable(variableNamed(owner + ".ownWrite." + label, ValueSet::between(0, cache.lag)));
    }
    for (int age = 0; age < cache.lag; ++age) {
      cache.places[{name, age}] = transitions_.system.addVariable(
          variableNamed(owner + ".pending." + label + fmt::format("[{}]", age), places));
      if (cache.task != noTask && info.isPod())
        cache.halfway[{name, age}] = transitions_.addFlag(owner + ".halfway." + label + fmt::format("[{}]", age));
      if (history_.contains({name, age + 1})) continue;
      history_[{name, age + 1}] = store_.addRecord(label + fmt::format(".before[{}]", age + 1), {name});
    }
  }
}

const Record& Caches::version(Name name, int age) const {
  return age == 0 ? store_.live(name) : history_.at({name, age});
}

Record Caches::seen(const PendingUpdate& pending, const Cache& cache, Name name) const {
  Record object = copyFrom(store_.live(name), name, store_.live(name).exists());
  for (int age = 0; age < cache.lag; ++age) {
    const Expr place = pending.read(cache.places.at({name, age}));
    const Record& before = version(name, age + 1);
    const Record past =
        choose(pending.read(cache.isHalfway({name, age})), asTerminating(catalog_, name, before), before);
    object = choose(nonZero(place), copyFrom(past, name, 0), object);
  }
  return object;
}

Record Caches::selected(int process, Name name, const Record& object) const {
  if (!processes_[process].hasSelectors) return object;
  Record absent;
  if (!object.name().isFalse()) absent.set(Part::Identity, name);
  return choose(clients_.selects(process, name, object), object, absent);
}

bool Caches::isOf(int cachesProcess, int process) const {
  return cachesProcess == process || (cachesProcess != rewindSource && processes_[cachesProcess].metadataOf == process);
}

Reply Caches::get(int process, Name name) const {
  const Record object = selected(process, name, seen({}, caches_.at({process, catalog_.object(name).kind}), name));
  return {choose(object.exists(), codeOf(ErrorCode::None), codeOf(ErrorCode::NotFound)), object};
}

Expr Caches::leavesOut(int process, Name name) const {
  return seen({}, caches_.at({process, catalog_.object(name).kind}), name).exists() &&
         !get(process, name).object.exists();
}

Expr Caches::awaitsOwnWrite(int process, Name name) const {
  const std::map<Name, Expr>& writes = caches_.at({process, catalog_.object(name).kind}).ownWrites;
  return writes.empty() ? 0 : nonZero(writes.at(name));
}

// A write that changes nothing counts too, since its reply has the latest version.
void Caches::noteOwnWrite(PendingUpdate& pending, int process, Name name, Expr when) const {
  const auto cache = caches_.find({process, catalog_.object(name).kind});
  if (cache == caches_.end() || cache->second.ownWrites.empty()) return;
  pending.setIf(when, cache->second.ownWrites.at(name), nonZero(pending.read(cache->second.places.at({name, 0}))));
}

Expr Caches::eventsBehind(int process, Name name) const {
  const auto cache = caches_.find({process, catalog_.object(name).kind});
  Expr count;
  for (int age = 0; cache != caches_.end() && age < cache->second.lag; ++age)
    count = count + nonZero(cache->second.places.at({name, age}));
  return count;
}

Expr Caches::idle() const {
  Expr idle = 1;
  for (const auto& [key, cache] : caches_) {
    for (const auto& [event, place] : cache.places) {
      if (key.first != rewindSource && event.second == 0) idle = idle && !nonZero(place);
    }
  }
  return idle;
}

// C13: to a cache with a selector, an object that enters it is created, and one that leaves it is deleted.
std::vector<Wake> Caches::wakesOfChange(int process, Name name, const Record& before, const Record& after,
                                        const PendingUpdate& caches) const {
  const Record was = selected(process, name, before);
  const Record is = selected(process, name, after);
  std::vector<Wake> wakes = clients_.wakesOf(process, eventBetween(catalog_, name, was, is), caches);
  for (Wake& each : wakes)
    each.when = each.when && (processes_[process].hasSelectors ? was.exists() || is.exists() : 1);
  return wakes;
}

std::vector<Wake> Caches::wakesOf(int process, Name name, const Record& before, const Record& after, Expr isHalfway,
                                  const PendingUpdate& caches) const {
  const Expr isDouble = isRemovedInTwoEvents(catalog_, name, before, after);
  const Record terminating = asTerminating(catalog_, name, before);
  std::vector<Wake> wakes = wakesOfChange(process, name, choose(isDouble, terminating, before), after, caches);
  if (isDouble.isFalse()) return wakes;
  for (const Wake& first : wakesOfChange(process, name, before, terminating, caches))
    wakes.push_back({first.queued, first.when && isDouble && !isHalfway, first.isListening});
  return wakes;
}

void Caches::deliver(PendingUpdate& pending, int process, PastVersion event, Expr when) {
  if (process == rewindSource) return;
  const auto [entry, added] = wakes_.try_emplace({process, event});
  const auto [name, age] = event;
  if (added) {
    const int kind = catalog_.object(name).kind;
    const Cache& cache = caches_.at({process, kind});
    const Expr place = cache.places.at(event);
    entry->second = wakesOf(process, name, version(name, age + 1), version(name, age), cache.isHalfway(event),
                            processes_[process].mapsByReading ? advanced(cache, kind, place) : PendingUpdate());
  }
  wake(pending, entry->second, when);
}

void Caches::observe(PendingUpdate& pending, const Change& change) {
  const int kind = catalog_.object(change.name).kind;
  for (const auto& [key, cache] : caches_) {
    if (key.second != kind) continue;
    if (cache.lag > 0) {
      const Expr isWatching =
          key.first == rewindSource ? nonZero(faults_[Fault::Rewinds]) : processes_[key.first].isWatching;
      enqueue(pending, key.first, cache, change.name, change.happened && isWatching);
    } else if (key.first != rewindSource) {
      PendingUpdate written;
      if (processes_[key.first].mapsByReading) written.set(change.before, change.after);
      wake(pending, wakesOf(key.first, change.name, change.before, change.after, 0, written), change.happened);
    }
  }
  if (!history_.contains({change.name, 1})) return;
  for (int age = 1; age <= catalog_.kinds[kind].lag; ++age) {
    const Record& slot = version(change.name, age);
    pending.set(slot, choose(change.happened, version(change.name, age - 1), slot));
  }
  forgetUnneeded(pending, kind);
}

void Caches::enqueue(PendingUpdate& pending, int process, const Cache& cache, Name name, Expr when) {
  // If the name is `lag` events behind already, the cache first takes everything up to the oldest of them.
  const Expr oldest = cache.places.at({name, cache.lag - 1});
  if (cache.task != noTask) pending.raise(transitions_.system.tasks[cache.task].signal, when && nonZero(oldest));
  for (int age = 0; age < cache.lag; ++age)
    pending.setIf(when, cache.isHalfway({name, age}), age == 0 ? 0 : cache.isHalfway({name, age - 1}));
  // One whose watch has expired lists again instead.
  const Expr relists = when && cache.isExpired && nonZero(oldest);
  Expr length;
  for (const auto& [event, place] : cache.places) {
    const Expr isBehindIt = less(oldest, place);
    deliver(pending, process, event, when && !cache.isExpired && nonZero(place) && !isBehindIt);
    length = length + choose(cache.isExpired, nonZero(place), isBehindIt);
    const PastVersion becomes = {event.first, event.second + (event.first == name ? 1 : 0)};
    if (becomes.second < cache.lag)
      pending.setIf(when, cache.places.at(becomes),
                    choose(cache.isExpired, place, choose(isBehindIt, place - oldest, 0)));
  }
  pending.setIf(when, cache.places.at({name, 0}), length + 1);
  if (const auto own = cache.ownWrites.find(name); own != cache.ownWrites.end()) {
    const Expr age = own->second;
    pending.setIf(when, age, choose(nonZero(age) && less(age, cache.lag), age + 1, 0));
  }
  if (!relists.isFalse()) relist(pending, process, catalog_.object(name).kind, relists, name);
}

// R4. `written` is the name that the same step changes, if any.
void Caches::relist(PendingUpdate& pending, int process, int kind, Expr when, Name written) const {
  const Cache& cache = caches_.at({process, kind});
  PendingUpdate current;
  if (processes_[process].mapsByReading) {
    for (const auto& entry : cache.places) current.set(entry.second, 0);
    if (written != 0) current.set(store_.live(written), pending.read(store_.live(written)));
  }
  for (const Name name : catalog_.names(kind)) {
    const Record cached = selected(process, name, seen({}, cache, name));
    const Record listed = selected(process, name, pending.read(store_.live(name)));
    const Expr hasChanged = name == written ? 1 : nonZero(cache.places.at({name, 0}));
    Expr wasRaised = raisesGeneration(catalog_, name, store_.live(name), listed);
    for (int age = 0; age < cache.lag; ++age) {
      wasRaised = wasRaised || (nonZero(cache.places.at({name, age})) &&
                                raisesGeneration(catalog_, name, version(name, age + 1), version(name, age)));
    }
    wake(pending, clients_.wakesOf(process, eventOfRelist(catalog_, name, cached, listed, wasRaised), current),
         when && hasChanged && (cached.exists() || listed.exists()));
  }
  for (const auto& entry : cache.places) pending.setIf(when, entry.second, 0);
  pending.setIf(when, cache.isExpired, 0);
}

void Caches::forgetUnneeded(PendingUpdate& pending, int kind) const {
  for (const auto& [key, variables] : history_) {
    if (catalog_.object(key.first).kind != kind) continue;
    Expr needed;
    for (const auto& [owner, cache] : caches_) {
      if (owner.second == kind && cache.lag > 0)
        needed = needed || nonZero(pending.read(cache.places.at({key.first, key.second - 1})));
    }
    pending.set(variables, choose(needed, pending.read(variables), Record{}));
  }
  for (const auto& [owner, cache] : caches_) {
    if (owner.second != kind) continue;
    for (const auto& [event, flag] : cache.halfway) {
      const Expr place = cache.places.at(event);
      if (pending.read(place) != place) pending.set(flag, pending.read(flag) && nonZero(pending.read(place)));
    }
    for (const auto& [name, age] : cache.ownWrites) {
      Expr isPending;
      for (int each = 0; each < cache.lag; ++each)
        isPending =
            isPending || (equal(pending.read(age), each + 1) && nonZero(pending.read(cache.places.at({name, each}))));
      pending.setIf(!isPending, age, 0);
    }
  }
}

PendingUpdate Caches::advanced(const Cache& cache, int kind, Expr places) const {
  PendingUpdate pending;
  for (const auto& entry : cache.places)
    pending.set(entry.second, choose(less(places, entry.second), entry.second - places, 0));
  forgetUnneeded(pending, kind);
  return pending;
}

void Caches::addCommands() {
  for (const auto& [key, cache] : caches_) {
    if (cache.task == noTask) continue;
    const auto [process, kind] = key;
    const PendingUpdate next = advanced(cache, kind, 1);
    for (const auto& [event, place] : cache.places) {
      PendingUpdate pending = next;
      deliver(pending, process, event, 1);
      transitions_.add(
          {.verb = Verb::Deliver, .process = process, .target = event.first, .line = processes_[process].line},
          {.guard = equal(place, 1) && !cache.isExpired, .task = cache.task}, pending);
      if (!cache.halfway.empty()) addHalfwayCommand(process, cache, event);
    }
    if (!cache.isExpired.isFalse()) addRelistCommands(process, kind);
  }
}

// R7
void Caches::addHalfwayCommand(int process, const Cache& cache, PastVersion event) {
  const auto [name, age] = event;
  const Record& before = version(name, age + 1);
  PendingUpdate pending;
  pending.set(cache.isHalfway(event), 1);
  wake(pending, wakesOfChange(process, name, before, asTerminating(catalog_, name, before), pending), 1);
  const Expr guard = equal(cache.places.at(event), 1) && !cache.isExpired && !cache.isHalfway(event) &&
                     isRemovedInTwoEvents(catalog_, name, before, version(name, age));
  transitions_.add(
      {.verb = Verb::DeliverTerminating, .process = process, .target = name, .line = processes_[process].line},
      {.guard = guard, .task = cache.task}, pending);
}

void Caches::addRelistCommands(int process, int kind) {
  const Cache& cache = caches_.at({process, kind});
  Step step{.verb = Verb::Expire, .process = process, .kind = kind, .line = processes_[process].line};
  // Until it has an event to miss, nothing tells an expired watch from a live one.
  Expr isBehind;
  for (const auto& entry : cache.places) isBehind = isBehind || nonZero(entry.second);
  PendingUpdate expired;
  expired.set(cache.isExpired, 1);
  faults_.addFault(transitions_, step, {.guard = isBehind && !cache.isExpired}, expired);

  PendingUpdate listed;
  relist(listed, process, kind, 1);
  forgetUnneeded(listed, kind);
  step.verb = Verb::Relist;
  transitions_.add(step, {.guard = cache.isExpired, .task = cache.task}, listed);
}

std::vector<Backlog> Caches::backlogs() {
  std::vector<Backlog> all;
  for (const auto& [key, cache] : caches_) {
    if (cache.task == noTask) continue;
    const bool isPlain = processes_[key.first].isPlain() && cache.halfway.empty() && cache.isExpired.isFalse();
    Backlog& backlog = all.emplace_back(Backlog{key.first, key.second, cache.task, {}, isPlain, cache.isExpired});
    for (const auto& [version, place] : cache.places) {
      Backlog::Item& event = backlog.events.emplace_back(Backlog::Item{version.first, place});
      if (!isPlain) continue;
      event.delivered = event.passed = advanced(cache, key.second, place);
      deliver(event.delivered, key.first, version, 1);
      for (const Wake& each : wakes_.at({key.first, version})) event.wakes = event.wakes || each.when;
    }
  }
  return all;
}

void Caches::empty(PendingUpdate& pending, int process, int kind) const {
  const Cache& cache = caches_.at({process, kind});
  for (const auto& entry : cache.places) pending.set(entry.second, 0);
  pending.set(cache.isExpired, 0);
  forgetUnneeded(pending, kind);
}

void Caches::announceContents(PendingUpdate& pending, int process, EventType type, std::optional<Expr> onlyTo) const {
  for (const auto& [key, cache] : caches_) {
    if (!isOf(key.first, process)) continue;
    for (const Name name : catalog_.names(key.second)) {
      const Record object = selected(key.first, name, seen(pending, cache, name));
      std::vector<Wake> wakes =
          clients_.wakesOf(key.first, {name, codeOf(type), object, object, type == EventType::Created}, pending);
      std::erase_if(wakes, [&](const Wake& each) { return onlyTo && each.isListening != *onlyTo; });
      wake(pending, wakes, object.exists());
    }
  }
}

void Caches::startControllers(PendingUpdate& pending, int process, Expr isListening) const {
  announceContents(pending, process, EventType::Created, isListening);
}

void Caches::restart(PendingUpdate& pending, int process) const {
  for (const auto& entry : caches_) {
    if (isOf(entry.first.first, process)) empty(pending, entry.first.first, entry.first.second);
  }
  announceContents(pending, process, EventType::Created);
}

void Caches::rewind(PendingUpdate& pending, int process) const {
  const Expr mayRewindAgain = less(1, faults_[Fault::Rewinds]);
  for (const auto& [key, behind] : caches_) {
    if (key.first != rewindSource) continue;
    for (const auto& [owner, cache] : caches_) {
      if (owner.second != key.second || !isOf(owner.first, process)) continue;
      pending.set(cache.isExpired, 0);
      for (const auto& entry : cache.halfway) pending.set(entry.second, 0);
      for (const auto& entry : cache.ownWrites) pending.set(entry.second, 0);
      for (const auto& [event, place] : behind.places) pending.set(cache.places.at(event), place);
    }
    for (const auto& entry : behind.places) pending.setIf(!mayRewindAgain, entry.second, 0);
    forgetUnneeded(pending, key.second);
  }
  announceContents(pending, process, EventType::Created);
}

void Caches::resync(PendingUpdate& pending, int process) const {
  announceContents(pending, process, EventType::Updated);
}

}  // namespace probate
