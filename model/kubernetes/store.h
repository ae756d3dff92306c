#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "model/kubernetes/pending_update.h"
#include "model/kubernetes/vocabulary.h"

namespace probate {

struct Change {
  Name name = 0;
  /// If this is false, `after` equals `before`.
  Expr happened;
  Record before;
  Record after;
};

/// What the API server has stored, and the two things that tell objects and their versions apart.
///
/// A UID is the lowest number that nothing holds for that name, so an endless loop of deletes and creates closes into
/// a cycle. A resourceVersion is one bit in each copy, cleared by the next change: a stale copy never becomes current.
///
/// A step makes at most one write, before anything else; so the rules read the variables themselves, not the pending
/// update.
class Store {
 public:
  using Watcher = std::function<void(PendingUpdate&, const Change&)>;

  Store(Transitions& transitions, const Catalog& catalog, const Vocabulary& vocabulary, Capacity capacity);

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const Record& live(Name name) const { return live_[name - 1]; }
  [[nodiscard]] Expr field(Name name, const std::string& path) const {
    return live(name)[{Part::Field, catalog_.fieldOf(name, path)}];
  }
  [[nodiscard]] std::set<Slot> slots(Name name) const { return vocabulary_.slots(catalog_, capacity_, name); }
  [[nodiscard]] std::set<int> managers(Name name) const { return vocabulary_.managers(name); }

  [[nodiscard]] int firstUid(Name name) const { return (name - 1) * capacity_.uids + 1; }
  /// The values of `fresh()` are the UIDs of this name, which no object has.
  [[nodiscard]] Name freshValues() const { return static_cast<Name>(catalog_.objects.size()) + 1; }
  /// Zero, and the UIDs of one name or of all.
  [[nodiscard]] ValueSet uids(Name name) const;
  [[nodiscard]] ValueSet allUids() const;

  /// Variables for the slots of all these names.
  Record addRecord(const QualifiedName& label, const std::vector<Name>& names, int thread = noThread);
  /// Every variable that can hold a UID, and every copy, must be known before the first command is built.
  Expr addUidVariable(Variable variable);
  /// The same for a variable of any type, since a string can spell a UID, and a generated name can be held too.
  Expr addVariable(Variable variable, TypeTag type);
  /// An expression whose value, if it is a generated name, is still in use.
  void addNameHolder(Expr name) { nameHolders_.push_back(name); }
  void addCopy(const Record& copy) { copies_.push_back({copy.name(), copy[Part::Fresh]}); }
  void addWatcher(Watcher watcher) { watchers_.push_back(std::move(watcher)); }

  /// Whether anything that will be read again holds it.
  [[nodiscard]] Expr isHeld(int uid) const;
  /// The first of a pool that nothing holds, or nil (A26).
  [[nodiscard]] Expr lowestFreeName(const std::vector<Name>& pool) const;
  /// And whether there is none.
  [[nodiscard]] std::pair<Expr, Expr> lowestFreeUid(Name name) const;
  Expr allocateUid(PendingUpdate& pending, Name name, Expr when) const;
  /// Stores the object if `accepted`. A write that changes nothing is no change (A6).
  void commit(PendingUpdate& pending, Name name, Expr accepted, const Record& object) const;

 private:
  struct Copy {
    Expr name;
    Expr fresh;
  };

  /// Such as `labels["tier"]`.
  [[nodiscard]] QualifiedName describe(Slot slot) const;
  /// Whether any variable that can hold the UID `has` the value that stands for it there.
  [[nodiscard]] Expr holds(int uid, const std::function<Expr(Expr variable, int value)>& has) const;

  Transitions& transitions_;
  const Catalog& catalog_;
  const Vocabulary& vocabulary_;
  Capacity capacity_;
  std::vector<Record> live_;
  std::vector<Expr> uidHolders_;
  std::vector<Expr> textHolders_;
  std::vector<Expr> nameHolders_;
  std::vector<Copy> copies_;
  std::vector<Watcher> watchers_;
};

/// What a client gets of a stored object.
Record copyFrom(const Record& stored, Name name, Expr fresh);

/// What a read of a PartialObjectMetadata gets.
Record withoutFields(const Record& copy);

}  // namespace probate
