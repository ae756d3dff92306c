// The variables of stored objects and of copies. `addRecord` makes one for each slot that the Vocabulary allows, and
// the constructor adds those that only the server has. Start at `commit`, which every write passes through: it sets the
// variables, marks every copy of the name as stale, and tells the collector and the caches.

#include "model/kubernetes/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/input_limits.h"
#include "base/text.h"
#include "model/kubernetes/field_managers.h"
#include "model/kubernetes/mutation_point.h"

namespace probate {

Store::Store(Transitions& transitions, const Catalog& catalog, const Vocabulary& vocabulary, Capacity capacity)
    : transitions_(transitions), catalog_(catalog), vocabulary_(vocabulary), capacity_(capacity) {
  for (const Name name : catalog.names()) {
    const QualifiedName label = catalog.labelOf(name);
    Record record = addRecord(label, {name});
    for (const auto& [slot, variable] : record) {
      if (slot.part != Part::Uid && !variable.isConstant())
        transitions.system.variables[variable.variable()].shown = true;
    }
    std::set<int> holders = managers(name);
    if (!holders.empty()) holders.insert(Slot::updaters);
    for (const Slot slot : slots(name)) {
      if (!slot.isContent() || slot.isListItem() || (slot.isOwnerPart() && slot.part != Part::Owner)) continue;
      for (const int holder : holders) {
        record.set(slot.heldBy(holder),
                   transitions.addFlag(label + "." + describe(slot) + fmt::format(".manager[{}]", holder)));
      }
    }
    const auto mayLackManager = [&](int finalizer) {
      return finalizer == Strings::orphan || finalizer == Strings::foregroundDeletion ||
             catalog.strings[finalizer] == claimFinalizer || catalog.strings[finalizer] == definitionFinalizer;
    };
    for (const Slot slot : holders.empty() ? std::vector<Slot>() : record.slots(Part::Finalizer)) {
      if (!mayLackManager(slot.key)) continue;
      record.set(slot.heldBy(Slot::nobody), transitions.addFlag(label + "." + describe(slot) + ".unmanaged"));
      if (record[unmanagedList()].isFalse())
        record.set(unmanagedList(), transitions.addFlag(label + ".finalizers.unmanaged"));
    }
    if (catalog.kindOf(name).name == "Namespace") record.set(Part::Emptying, transitions.addFlag(label + ".emptying"));
    if (catalog.kindOf(name).isPod()) record.set(Part::InGrace, transitions.addFlag(label + ".inGrace"));
    live_.push_back(std::move(record));
  }
}

ValueSet Store::uids(Name name) const {
  return ValueSet::of(0) | ValueSet::between(firstUid(name), firstUid(name + 1) - 1);
}

ValueSet Store::allUids() const {
  return ValueSet::between(0, firstUid(freshValues() + (catalog_.hasFreshValues ? 1 : 0)) - 1);
}

Record Store::addRecord(const QualifiedName& label, const std::vector<Name>& names, int thread) {
  std::set<Slot> all;
  ValueSet ownUids;
  for (const Name name : names) {
    all.merge(slots(name));
    ownUids = ownUids | uids(name);
  }
  const auto finalizers =
      static_cast<int>(std::count_if(all.begin(), all.end(), [](Slot slot) { return slot.part == Part::Finalizer; }));
  Record record;
  for (const Slot slot : all) {
    Variable variable = variableNamed(label + "." + describe(slot), ValueSet::boolean(), thread);
    TypeTag type = slot.part == Part::Uid || slot.part == Part::Owner ? TypeTag::Uid : TypeTag::Void;
    if (slot.part == Part::Uid) variable.domain = ownUids;
    if (slot.part == Part::FinalizerPlace) variable.domain = ValueSet::between(0, finalizers);
    if (slot.part == Part::Generation) variable.domain = ValueSet::between(0, limits::generation + 1);
    if (slot.part == Part::Owner) variable.domain = uids(slot.key);
    if (slot.part == Part::Label || slot.part == Part::Annotation) {
      type = TypeTag::String;
      variable.domain = catalog_.strings.all();
    }
    if (slot.part == Part::Field) {
      const FieldInfo& field = catalog_.fields[slot.key];
      const bool isLength = field.isList() && !slot.isListItem();
      type = isLength ? TypeTag::Int : field.type;
      variable.domain = isLength ? ValueSet::between(0, field.room) : field.domain;
      if (type == TypeTag::Uid) variable.domain = allUids();
    }
    record.set(slot, addVariable(std::move(variable), type));
  }
  return record;
}

Expr Store::addUidVariable(Variable variable) {
  return uidHolders_.emplace_back(transitions_.system.addVariable(std::move(variable)));
}

Expr Store::addVariable(Variable variable, TypeTag type) {
  if (type == TypeTag::Uid) return addUidVariable(std::move(variable));
  const Expr added = transitions_.system.addVariable(std::move(variable));
  if (type == TypeTag::Ref) addNameHolder(added);
  if (type == TypeTag::String) textHolders_.push_back(added);
  return added;
}

Expr Store::holds(int uid, const std::function<Expr(Expr, int)>& has) const {
  Expr held;
  const auto lookIn = [&](const std::vector<Expr>& holders, int value) {
    for (const Expr holder : holders) {
      if (holder.values().contains(value)) held = held || has(holder, value);
    }
  };
  lookIn(uidHolders_, uid);
  if (catalog_.uidTextOffset > 0) lookIn(textHolders_, uid + catalog_.uidTextOffset);
  return held;
}

Expr Store::isHeld(int uid) const {
  return holds(uid, [&](Expr holder, int value) {
    const Expr live = make(Op::WhileLive, holder);
    // `fresh()` can follow a write in its step, and a property can compare it with what that write has removed.
    const bool countsBefore =
        uid >= firstUid(freshValues()) && transitions_.system.variables[holder.variable()].thread == noThread;
    return countsBefore ? equal(live, value) || equal(make(Op::Old, live), value) : equal(live, value);
  });
}

std::pair<Expr, Expr> Store::lowestFreeUid(Name name) const {
  Expr lowest = firstUid(name);
  Expr allHeld = 1;
  for (int uid = firstUid(name + 1) - 1; uid >= firstUid(name); --uid) {
    const Expr held = isHeld(uid);
    lowest = choose(held, lowest, uid);
    allHeld = allHeld && held;
  }
  return {lowest, allHeld};
}

// A trace has names in it, and no UIDs. So unlike a UID, the choice must not depend on which locals a reduction clears.
Expr Store::lowestFreeName(const std::vector<Name>& pool) const {
  Expr lowest;
  for (auto name = pool.rbegin(); name != pool.rend(); ++name) {
    Expr held;
    for (int uid = firstUid(*name); uid < firstUid(*name + 1); ++uid)
      held = held || holds(uid, [](Expr holder, int value) { return equal(holder, value); });
    for (const Expr holder : nameHolders_) held = held || equal(holder, *name);
    for (const Expr holder : catalog_.namesAreStrings ? textHolders_ : std::vector<Expr>())
      held = held || equal(holder, catalog_.strings.numberOf(catalog_.object(*name).name));
    lowest = choose(held, lowest, *name);
  }
  return lowest;
}

Expr Store::allocateUid(PendingUpdate& pending, Name name, Expr when) const {
  const auto [lowest, allHeld] = lowestFreeUid(name);
  pending.overflowIf(when && allHeld, codeOf(Capacity::Shortage::Uids));
  return lowest;
}

void Store::commit(PendingUpdate& pending, Name name, Expr accepted, const Record& object) const {
  const Record& before = live(name);
  const Expr changes = differ(before.exists(), object.exists()) ||
                       differIn(before, object, [](Slot slot) { return slot.part != Part::Uid; });
  const Change change{name, accepted && changes, before, choose(accepted, object, before)};
  if (change.happened.isFalse()) return;
  pending.set(before, change.after);
  for (const Copy& copy : copies_)
    pending.setIf(isBroken("A6") ? accepted && equal(copy.name, name) : change.happened && equal(copy.name, name),
                  copy.fresh, 0);
  pending.note({Fact::Kind::Wrote, change.happened, name});
  for (const Watcher& watcher : watchers_) watcher(pending, change);
}

QualifiedName Store::describe(Slot slot) const {
  const auto withKey = [&](std::string_view map) {
    return fmt::format("{}[{}]", map, quote(catalog_.strings[slot.key]));
  };
  const auto ofOwner = [&](std::string_view member) {
    return "owners[" + catalog_.labelOf(slot.key) + fmt::format("{}].{}", std::string(slot.repeat, '\''), member);
  };
  switch (slot.part) {
    case Part::Exists: return "exists";
    case Part::Uid: return "uid";
    case Part::Terminating: return "terminating";
    case Part::Finalizer: return withKey("finalizers");
    case Part::FinalizerPlace: return withKey("finalizerIndex");
    case Part::Generation: return "generation";
    case Part::InGrace: return "inGrace";
    case Part::Owner: return ofOwner("uid");
    case Part::OwnerIsController: return ofOwner("controller");
    case Part::OwnerBlocks: return ofOwner("block");
    case Part::Label: return withKey("labels");
    case Part::Annotation: return withKey("annotations");
    case Part::Field:
      return catalog_.fields[slot.key].path + (slot.isListItem() ? fmt::format("[{}]", slot.repeat - 1) : "");
    case Part::Unnamed: return "unnamed";
    case Part::Partial: return "partial";
    case Part::Identity: return "name";
    case Part::Fresh: return "fresh";
    case Part::Emptying: break;
  }
  return "emptying";
}

Record copyFrom(const Record& stored, Name name, Expr fresh) {
  Record copy;
  for (const auto& [slot, value] : stored) {
    if (slot.manager == 0 && slot.part != Part::Emptying && slot.part != Part::InGrace) copy.set(slot, value);
  }
  copy.set(Part::Identity, name);
  copy.set(Part::Fresh, fresh);
  return copy;
}

Record withoutFields(const Record& copy) {
  Record partial;
  for (const auto& [slot, value] : copy) {
    if (slot.part != Part::Field) partial.set(slot, value);
  }
  partial.set(Part::Partial, copy.exists());
  return partial;
}

}  // namespace probate
