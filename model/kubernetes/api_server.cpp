// The API server's rules. Nothing here runs during a search: each function builds expressions over the state before a
// step, and adds its effects to a PendingUpdate. A write works out the object that it would store, lists its Refusals
// in the server's own order, and commits if none applies. Start at `serve`, and then read `update` and `finishWrite`,
// in which updates, patches and applies end. Tags such as A5 name rules of docs/kubernetes.md.

#include "model/kubernetes/api_server.h"

#include <fmt/core.h>

#include "base/input_limits.h"
#include "model/kubernetes/field_managers.h"
#include "model/kubernetes/metadata.h"
#include "model/kubernetes/mutation_point.h"
#include "model/kubernetes/strategic_merge.h"

namespace probate {

/// Checks in the order in which the server makes them: the first that fails gives the reply.
class ApiServer::Refusals {
 public:
  void add(Expr when, ErrorCode code) { checks_.emplace_back(when, code); }

  [[nodiscard]] Expr reply() const {
    Expr error = codeOf(ErrorCode::None);
    for (auto check = checks_.rbegin(); check != checks_.rend(); ++check)
      error = choose(check->first, codeOf(check->second), error);
    return error;
  }

 private:
  std::vector<std::pair<Expr, ErrorCode>> checks_;
};

namespace {

Expr isReleased(const Record& object) {
  return object.terminating() && !hasAny(object, Part::Finalizer) && !object.held();
}

}  // namespace

bool ApiServer::isIn(Section section, Slot slot) const {
  const bool status = slot.part == Part::Field && catalog_.fields[slot.key].isStatus();
  return slot.isContent() && status == (section == Section::Status);
}

Reply ApiServer::serve(PendingUpdate& pending, const CallInfo& call, Name name, const Arguments& arguments,
                       int manager) const {
  const Record& copy = arguments.object;
  pending.sharesSecond = arguments.sharesSecond;
  switch (call.method) {
    case ApiMethod::Get: return get(name);
    case ApiMethod::Create: return create(pending, name, copy);
    case ApiMethod::Update: return update(pending, name, copy, call.section);
    case ApiMethod::MergePatch:
      return patch(pending, name, copy, arguments.from, arguments.lock, call.section, arguments.isStrategic);
    case ApiMethod::Apply: return apply(pending, name, copy, arguments.uid.value_or(0), manager);
    case ApiMethod::JsonPatch: return jsonPatch(pending, name, copy, arguments.edits, arguments.uid.value_or(0));
    case ApiMethod::Delete: return remove(pending, name, DeleteOptions::of(arguments));
    case ApiMethod::List: break;
  }
  return {};
}

Reply ApiServer::get(Name name) const {
  const Record stored = choose(isServed(catalog_.object(name).kind), store_.live(name), Record{});
  return {choose(stored.exists(), codeOf(ErrorCode::None), codeOf(ErrorCode::NotFound)),
          copyFrom(stored, name, stored.exists())};
}

Reply ApiServer::list(int kind) const {
  return {choose(isServed(kind), codeOf(ErrorCode::None), codeOf(ErrorCode::NotFound))};
}

Expr ApiServer::isServed(int kind) const {
  const Name definition = catalog_.definitionOf(kind);
  return definition == 0 ? 1 : store_.live(definition).exists();
}

Expr ApiServer::isBeingCleanedUp(Name definition) const {
  const Record& stored = store_.live(definition);
  return stored.terminating() && stored.finalizer(catalog_.strings.numberOf(definitionFinalizer));
}

// R6. These come before every other check.
void ApiServer::checkDefinition(Refusals& refusals, Name name, Expr creates) const {
  const Name definition = catalog_.definitionOf(catalog_.object(name).kind);
  if (definition == 0) return;
  refusals.add(!store_.live(definition).exists(), ErrorCode::NotFound);
  refusals.add(isBroken("R6") ? 0 : creates && isBeingCleanedUp(definition), ErrorCode::Forbidden);
}

Expr ApiServer::isMalformed(Name name, const Record& object) const {
  Expr malformed = object.finalizer(Strings::orphan) && object.finalizer(Strings::foregroundDeletion);
  Expr hasController;
  for (const Slot flag : object.slots(Part::OwnerIsController)) {
    malformed = malformed || (isBroken("A3") ? 0 : hasController && object[flag]);
    hasController = hasController || object[flag];
  }
  for (const Slot slot : object.slots(Part::Finalizer)) {
    const std::string& text = catalog_.strings[slot.key];
    const bool standard =
        slot.key == Strings::orphan || slot.key == Strings::foregroundDeletion || text == "kubernetes";
    if (catalog_.kindOf(name).isCore() && !standard && text.find('/') == std::string::npos)
      malformed = malformed || object[slot];
  }
  return malformed;
}

Expr ApiServer::isForbiddenEdit(Name name, const Record& object) const {
  const Record& stored = store_.live(name);
  Expr newFinalizer;  // A11
  for (const Slot slot : object.slots(Part::Finalizer)) newFinalizer = newFinalizer || (object[slot] && !stored[slot]);
  Expr immutable;  // A13
  Expr frozenPartChanges;
  Expr fixedFieldChanges;  // A23
  for (const Slot slot : stored.slots(Part::Field)) {
    if (catalog_.fields[slot.key].isImmutable)
      fixedFieldChanges = fixedFieldChanges || differ(stored[slot], object[slot]);
    const std::string& path = catalog_.fields[slot.key].path;
    if (catalog_.kindOf(name).name != "Secret" && catalog_.kindOf(name).name != "ConfigMap") continue;
    if (path == "immutable") immutable = stored[slot];
    if (path == "immutable" || path == "data")
      frozenPartChanges = frozenPartChanges || differ(stored[slot], object[slot]);
  }
  return (isBroken("A11") ? 0 : stored.terminating() && newFinalizer) ||
         (isBroken("A13") ? 0 : immutable && frozenPartChanges) || (stored.exists() && fixedFieldChanges);
}

Record ApiServer::withDefaults(Name name, Record object) const {
  for (const int field : catalog_.kindOf(name).fields) {
    const Slot slot(Part::Field, field);
    if (const int value = catalog_.fields[field].byDefault; value != 0)
      object.set(slot, choose(nonZero(object[slot]), object[slot], value));
  }
  return object;
}

Record ApiServer::admitted(Name name, Record object) const {
  object = withDefaults(name, std::move(object));
  if (!catalog_.kindOf(name).isClaim()) return object;
  const Record sent = object;
  setKeyed(object, Part::Finalizer, catalog_.strings.numberOf(claimFinalizer), 1);
  return afterServerAdds(store_.live(name), sent, object);
}

Record ApiServer::withGeneration(Name name, Record object) const {
  if (!catalog_.kindOf(name).countsGenerations) return object;
  const Record& stored = store_.live(name);
  const Expr now = stored[Part::Generation];
  const Expr rises = !stored.exists() || raisesGeneration(catalog_, name, stored, object);
  object.set(Part::Generation, choose(rises && less(now, limits::generation + 1), now + 1, now));
  return object;
}

// A24
void ApiServer::checkAdmission(Refusals& refusals, Name name, const Record& object) const {
  refusals.add(denies(eventBetween(catalog_, name, store_.live(name), object)), ErrorCode::Forbidden);
}

void ApiServer::checkNamespace(Refusals& refusals, Name name, Expr creates) const {
  const Name space = catalog_.namespaceOf(name);
  if (space == 0) return;
  refusals.add(creates && !store_.live(space).exists(), ErrorCode::NotFound);
  refusals.add(isBroken("N1") ? 0 : creates && store_.live(space).terminating(), ErrorCode::Forbidden);  // N1
}

Reply ApiServer::create(PendingUpdate& pending, Name name, const Record& copy) const {
  Record object;
  for (const Slot slot : store_.slots(name)) {
    if (isIn(Section::Main, slot)) object.set(slot, copy[slot]);
  }
  object.set(Part::Exists, 1);
  if (catalog_.kindOf(name).countsGenerations) object.set(Part::Generation, 1);
  object = admitted(name, object);
  Refusals refusals;  // A1
  checkDefinition(refusals, name, 1);
  checkNamespace(refusals, name, 1);
  refusals.add(copy.exists() || isMalformed(name, object), ErrorCode::Invalid);
  // A24: the object has its UID by the time an admission rule sees it.
  object.set(Part::Uid, store_.lowestFreeUid(name).first);
  const Expr denied = denies(eventBetween(catalog_, name, {}, object));
  const Expr usesUid = equal(refusals.reply(), 0) && (denied.isConstant() ? !store_.live(name).exists() : 1);
  object.set(Part::Uid, store_.allocateUid(pending, name, usesUid));
  refusals.add(denied, ErrorCode::Forbidden);
  refusals.add(store_.live(name).exists(), ErrorCode::AlreadyExists);
  Reply reply{refusals.reply()};
  store_.commit(pending, name, reply.succeeded(), object);
  reply.object = copyFrom(object, name, 1);
  return reply;
}

Reply ApiServer::update(PendingUpdate& pending, Name name, const Record& copy, Section section) const {
  Record object = store_.live(name);
  Refusals refusals;  // A5
  checkDefinition(refusals, name, 0);
  refusals.add(!object.exists(), ErrorCode::NotFound);
  refusals.add(isBroken("A5") ? 0 : copy.exists() && !copy[Part::Fresh], ErrorCode::Conflict);
  if (!catalog_.kindOf(name).isCore()) refusals.add(!copy.exists(), ErrorCode::Invalid);  // A7
  for (const Slot slot : store_.slots(name)) {
    if (isIn(section, slot)) object.set(slot, copy[slot]);
  }
  return finishWrite(pending, name, refusals, afterUpdate(store_.live(name), object));
}

Reply ApiServer::patch(PendingUpdate& pending, Name name, const Record& copy, const Record& from, Expr lock,
                       Section section, Expr isStrategic) const {
  Record object = store_.live(name);
  Refusals refusals;                                        // A8
  refusals.add(lock && !from.exists(), ErrorCode::Failed);  // The client has no version to send.
  checkDefinition(refusals, name, 0);
  refusals.add(!object.exists(), ErrorCode::NotFound);
  refusals.add(isBroken("A8") ? !from[Part::Fresh] : lock && !from[Part::Fresh], ErrorCode::Conflict);
  refusals.add(copy.exists() && differ(copy.uid(), from.uid()) && differ(copy.uid(), object.uid()), ErrorCode::Invalid);
  // A9: a list that changed is sent whole.
  const Expr sendsFinalizers = differIn(copy, from, [](Slot slot) { return slot.isFinalizerPart(); });
  const Expr sendsOwners = differIn(copy, from, [](Slot slot) { return slot.isOwnerPart(); });
  for (const Slot slot : store_.slots(name)) {
    if (!isIn(section, slot)) continue;
    Expr sent = slot.isOwnerPart() ? sendsOwners : differ(copy[slot], from[slot]);
    if (slot.isFinalizerPart()) sent = sendsFinalizers;
    if (slot.part == Part::Field) sent = differInField(copy, from, slot.key);
    object.set(slot, choose(sent, copy[slot], object[slot]));
  }
  if (!isStrategic.isFalse()) {
    const MergedLists merged = mergeLists(store_.live(name), from, copy, object);
    refusals.add(isStrategic && merged.isInvalid, ErrorCode::Invalid);
    pending.overflowIf(isStrategic && merged.outOfSlots, codeOf(Capacity::Shortage::References));
    object = choose(isStrategic, merged.object, object);
  }
  return finishWrite(pending, name, refusals, afterUpdate(store_.live(name), object));
}

Reply ApiServer::apply(PendingUpdate& pending, Name name, const Record& copy, Expr uid, int manager) const {
  const Record& stored = store_.live(name);
  Refusals refusals;  // S4
  checkDefinition(refusals, name, !stored.exists());
  refusals.add(isBroken("S4") ? 0 : nonZero(uid) && !stored.exists(), ErrorCode::Conflict);
  refusals.add(nonZero(uid) && differ(uid, stored.uid()), ErrorCode::Invalid);
  checkNamespace(refusals, name, !stored.exists());
  Record intent;
  for (const Slot slot : store_.slots(name)) {
    if (isIn(Section::Main, slot)) intent.set(slot, copy[slot]);
  }
  Applied applied = afterApply(stored, intent, manager);
  const Expr allowed = equal(refusals.reply(), codeOf(ErrorCode::None));
  pending.overflowIf(allowed && applied.outOfSlots, codeOf(Capacity::Shortage::References));
  applied.object.set(Part::Exists, 1);
  applied.object.set(
      Part::Uid, choose(stored.exists(), stored.uid(), store_.allocateUid(pending, name, allowed && !stored.exists())));
  return finishWrite(pending, name, refusals, choose(stored.exists(), applied.object, admitted(name, applied.object)));
}

// A22
Reply ApiServer::jsonPatch(PendingUpdate& pending, Name name, const Record& copy, const std::vector<ListEdit>& edits,
                           Expr uid) const {
  Record object = store_.live(name);
  Expr fails = nonZero(uid) && differ(uid, object.uid());
  Expr duplicates;
  // An empty list is not stored, so a client that has seen none can only add by setting the whole.
  Expr hasList = hasAny(object, Part::Finalizer);
  Expr sawList = hasAny(copy, Part::Finalizer);
  for (const ListEdit& edit : edits) {
    const Expr there =
        finalizerAt(object, choose(less(edit.index, 0), edit.index + finalizerCount(object), edit.index));
    switch (edit.kind) {
      case ListOperation::Test: fails = fails || equal(there, 0) || differ(there, edit.finalizer); break;
      case ListOperation::TestAll:
        fails = fails || differ(hasList, hasAny(copy, Part::Finalizer)) ||
                differIn(object, copy, [](Slot slot) { return slot.isFinalizerPart(); });
        break;
      case ListOperation::Remove:
        fails = fails || equal(there, 0);
        setKeyed(object, Part::Finalizer, there, 0);
        break;
      case ListOperation::Add: {
        Record emptied = object;
        clear(emptied, Part::Finalizer);
        object = choose(sawList, object, emptied);
        fails = fails || (sawList && !hasList);
        duplicates = duplicates || keyed(object, Part::Finalizer, edit.finalizer);
        setKeyed(object, Part::Finalizer, edit.finalizer, 1);
        sawList = hasList = 1;
      }
    }
  }
  Refusals refusals;
  checkDefinition(refusals, name, 0);
  refusals.add(!object.exists(), ErrorCode::NotFound);
  refusals.add(fails, ErrorCode::Invalid);
  Reply reply = finishWrite(pending, name, refusals, afterUpdate(store_.live(name), object));
  pending.note({.kind = Fact::Kind::Mistake,
                .when = reply.succeeded() && duplicates,
                .text = "a JSON Patch adds a finalizer that is there already"});
  return reply;
}

Reply ApiServer::finishWrite(PendingUpdate& pending, Name name, Refusals refusals, const Record& wanted) const {
  const Record object = withGeneration(name, withDefaults(name, wanted));
  refusals.add(isMalformed(name, object) || isForbiddenEdit(name, object), ErrorCode::Invalid);
  checkAdmission(refusals, name, object);
  Reply reply{refusals.reply(), copyFrom(object, name, !isReleased(object))};
  const Record& stored = store_.live(name);
  for (const Slot slot : stored.slots(Part::Finalizer)) {
    pending.note({Fact::Kind::DroppedFinalizer, reply.succeeded() && (stored[slot] && !object[slot]), name, slot.key});
  }
  const Expr passesLimit = Expr(catalog_.kindOf(name).limitsGenerations) &&
                           less(limits::generation, object[Part::Generation]) &&
                           raisesGeneration(catalog_, name, stored, object);
  pending.note({.kind = Fact::Kind::Mistake,
                .when = reply.succeeded() && passesLimit,
                .text = fmt::format("a generation passes the limit of {}", limits::generation)});
  storeOrRemove(pending, name, reply.succeeded(), object);
  return reply;
}

void ApiServer::rewrite(PendingUpdate& pending, Name name, const Record& object) const {
  pending.denied = store_.live(name).exists() && denies(eventBetween(catalog_, name, store_.live(name), object));
  storeOrRemove(pending, name, store_.live(name).exists(), afterUpdate(store_.live(name), object));
}

// A12: the write that takes the last finalizer is never stored.
void ApiServer::storeOrRemove(PendingUpdate& pending, Name name, Expr accepted, const Record& object) const {
  store_.commit(pending, name, accepted, choose(isReleased(object), Record{}, object));
}

ApiServer::Refusals ApiServer::checkDelete(Name name, const DeleteOptions& options) const {
  const Record& stored = store_.live(name);
  Refusals refusals;  // A14
  checkDefinition(refusals, name, 0);
  refusals.add(!stored.exists(), ErrorCode::NotFound);
  if (options.uid) refusals.add(isBroken("A14") ? 0 : differ(*options.uid, stored.uid()), ErrorCode::Conflict);
  refusals.add(options.lock && !options.isFresh, ErrorCode::Conflict);
  checkAdmission(refusals, name, {});
  return refusals;
}

Record ApiServer::markedForDeletion(Name name, const DeleteOptions& options) const {
  const Record& stored = store_.live(name);
  const KindInfo& kind = catalog_.kindOf(name);
  // A15 to A17. Nothing outside Kubernetes would ever take these finalizers off again.
  Record object = stored;
  if (!kind.external) {
    const Expr fallback = choose(
        stored.finalizer(Strings::orphan), codeOf(Policy::Orphan),
        choose(stored.finalizer(Strings::foregroundDeletion), codeOf(Policy::Foreground), codeOf(defaultPolicy(kind))));
    const Expr policy = choose(equal(options.policy, codeOf(Policy::Default)), fallback, options.policy);
    setKeyed(object, Part::Finalizer, Strings::orphan, equal(policy, codeOf(Policy::Orphan)));
    setKeyed(object, Part::Finalizer, Strings::foregroundDeletion, equal(policy, codeOf(Policy::Foreground)));
  }
  object.set(Part::Terminating, 1);
  if (kind.name == "Namespace") {
    object.set(Part::Emptying, !stored.terminating());
    object = choose(stored[Part::Emptying], stored, object);  // N7
  }
  if (kind.isPod()) {  // A20
    const Expr isGraceful =
        store_.field(name, "spec.scheduled") && !store_.field(name, "spec.noGracePeriod") && !options.force;
    object.set(Part::InGrace, isGraceful && !stored.terminating());
    object = choose(stored[Part::InGrace] && !options.force, stored, object);
  }
  if (kind.isDefinition()) {  // R6: the first delete ignores its policy.
    Record first = stored;
    first.set(Part::Terminating, 1);
    setKeyed(first, Part::Finalizer, catalog_.strings.numberOf(definitionFinalizer), 1);
    object = choose(stored.terminating(), object, first);
  }
  return object;
}

Reply ApiServer::remove(PendingUpdate& pending, Name name, const DeleteOptions& options) const {
  const Record& stored = store_.live(name);
  Refusals refusals = checkDelete(name, options);
  pending.denied = equal(refusals.reply(), codeOf(ErrorCode::Forbidden));
  const Record object = markedForDeletion(name, options);
  refusals.add((isBroken("A21") ? 0 : options.lock && hasAny(stored, Part::Finalizer)) && isReleased(object),
               ErrorCode::Conflict);  // A21
  Reply reply{refusals.reply()};
  const Record marked = afterServerAdds(stored, stored, afterUpdate(stored, withGeneration(name, object)));
  storeOrRemove(pending, name, reply.succeeded(), isBroken("R1") ? marked : choose(options.isUnderWay, {}, marked));
  return reply;
}

// The others are stored as Terminating first, and then cannot gain a finalizer (A11).
bool ApiServer::canRace(Name name) const {
  const KindInfo& kind = catalog_.kindOf(name);
  return !kind.external && !kind.isPod() && !kind.isDefinition() && kind.name != "Namespace" &&
         !store_.live(name).slots(Part::Finalizer).empty();
}

Expr ApiServer::removesAtOnce(Name name, const DeleteOptions& options) const {
  if (!canRace(name)) return 0;
  return equal(checkDelete(name, options).reply(), codeOf(ErrorCode::None)) && !options.lock &&
         !hasAny(store_.live(name), Part::Finalizer) && isReleased(markedForDeletion(name, options));
}

}  // namespace probate
