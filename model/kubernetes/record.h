#pragma once

#include <compare>
#include <map>
#include <vector>

#include "model/kubernetes/catalog.h"
#include "model/system/expr.h"

namespace probate {

class Interpreter;

/// The order of the parts is that of a Record's keys, and so of the variables in a state. No rule depends on it.
enum class Part {
  Exists,
  Uid,
  Terminating,
  Finalizer,
  /// Its index in the list, or zero if it is not there.
  FinalizerPlace,
  /// The UID that an owner reference names, or zero if there is none.
  Owner,
  OwnerIsController,
  OwnerBlocks,
  Label,
  Annotation,
  Field,
  Generation,
  /// Of a copy: which name it has, and whether it has the server's resourceVersion.
  Identity,
  Fresh,
  /// Of a stored Namespace: it is Terminating, and its controller has not yet found it empty.
  Emptying,
  /// Of a stored Pod: it is Terminating, and its grace period has not ended.
  InGrace,
  /// Of a copy: the server has yet to pick its name, and until then its Identity is the first of its pool.
  Unnamed,
  /// Of a copy: it was read without its fields.
  Partial,
};

constexpr bool isWrittenByClients(Part part) {
  switch (part) {
    case Part::Finalizer:
    case Part::FinalizerPlace:
    case Part::Owner:
    case Part::OwnerIsController:
    case Part::OwnerBlocks:
    case Part::Label:
    case Part::Annotation:
    case Part::Field: return true;
    case Part::Exists:
    case Part::Uid:
    case Part::Terminating:
    case Part::Generation:
    case Part::Identity:
    case Part::Fresh:
    case Part::Emptying:
    case Part::InGrace:
    case Part::Unnamed:
    case Part::Partial: break;
  }
  return false;
}

/// One value of an object.
struct Slot {
  Slot(Part slotPart, int slotKey = 0, int slotRepeat = 0) : part(slotPart), key(slotKey), repeat(slotRepeat) {}

  Part part;
  /// Which finalizer, owner, label, annotation or field.
  int key;
  /// Tells apart several references to one name. Of a list field, 0 is the length, and the items follow.
  int repeat;
  /// If not zero, the slot says not what the value is but whether this field manager holds it.
  int manager = 0;

  /// The manager that stands for every create, update and patch. It is recorded only beside one that applied.
  static constexpr int updaters = -1;
  /// A finalizer that the server added has no manager. With the key 0: no updater started the list.
  static constexpr int nobody = -2;

  [[nodiscard]] Slot as(Part other) const { return {other, key, repeat}; }
  [[nodiscard]] Slot heldBy(int holder) const {
    Slot slot = *this;
    slot.manager = holder;
    return slot;
  }
  [[nodiscard]] bool isOwnerPart() const {
    return part == Part::Owner || part == Part::OwnerIsController || part == Part::OwnerBlocks;
  }
  [[nodiscard]] bool isFinalizerPart() const { return part == Part::Finalizer || part == Part::FinalizerPlace; }
  [[nodiscard]] bool isListItem() const { return part == Part::Field && repeat > 0; }
  /// Whether it is something that a client writes.
  [[nodiscard]] bool isContent() const { return manager == 0 && isWrittenByClients(part); }

  auto operator<=>(const Slot&) const = default;
};

/// An object, with an expression for each value. A slot that is not there is zero, so `Record{}` is an absent object.
class Record {
 public:
  Expr operator[](Slot slot) const {
    const auto found = values_.find(slot);
    return found == values_.end() ? Expr() : found->second;
  }
  void set(Slot slot, Expr value) { values_.insert_or_assign(slot, value); }

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  /// The slots of one part, without those of field managers.
  [[nodiscard]] std::vector<Slot> slots(Part part) const;

  [[nodiscard]] Expr exists() const { return (*this)[Part::Exists]; }
  [[nodiscard]] Expr uid() const { return (*this)[Part::Uid]; }
  [[nodiscard]] Expr terminating() const { return (*this)[Part::Terminating]; }
  [[nodiscard]] Expr name() const { return (*this)[Part::Identity]; }
  [[nodiscard]] Expr finalizer(int string) const { return (*this)[{Part::Finalizer, string}]; }
  /// Whether something other than a finalizer keeps it from going.
  [[nodiscard]] Expr held() const { return (*this)[Part::Emptying] || (*this)[Part::InGrace]; }
  /// Terminating, and waiting for its dependents.
  [[nodiscard]] Expr waiting() const { return terminating() && finalizer(Strings::foregroundDeletion); }

  template <typename Transform>
  [[nodiscard]] Record mapped(Transform&& transform) const {
    Record result = *this;
    for (auto& entry : result.values_) entry.second = transform(entry.second);
    return result;
  }

  bool operator==(const Record&) const = default;

 private:
  std::map<Slot, Expr> values_;
};

/// The slots that either has.
std::vector<Slot> slotsOf(const Record& a, const Record& b);

Record choose(Expr condition, const Record& then, const Record& otherwise);

/// The values that a record's expressions have in the interpreter's state.
Record evaluate(const Record& record, Interpreter& interpreter);

template <typename Filter>
Expr differIn(const Record& a, const Record& b, Filter&& includes) {
  Expr result;
  for (const Slot slot : slotsOf(a, b)) {
    if (includes(slot)) result = result || differ(a[slot], b[slot]);
  }
  return result;
}

/// With all its items, if it is a list.
inline Expr differInField(const Record& a, const Record& b, int field) {
  return differIn(a, b, [&](Slot slot) { return slot.part == Part::Field && slot.key == field && slot.manager == 0; });
}

inline Expr differ(const Record& a, const Record& b) {
  return differIn(a, b, [](Slot) { return true; });
}

}  // namespace probate
