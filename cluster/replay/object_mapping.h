#pragma once

#include "cluster/sandbox/sandbox.h"
#include "counterexamples/replay/model_objects.h"
#include "model/lowering/lowered_model.h"

namespace probate {

/// Maps a model's objects to real ones, with their UIDs and values. Records here hold constants.
class ObjectMapping {
 public:
  ObjectMapping(const LoweredModel& lowered, const Sandbox& sandbox);

  [[nodiscard]] const ObjectKey& realKey(Name name) const { return realKeys_.at(keyOf(catalog_, name)); }
  /// Objects of an external kind are in the model only.
  [[nodiscard]] bool isReal(Name name) const { return !catalog_.kindOf(name).external; }
  [[nodiscard]] std::vector<Name> realNames() const;

  /// From now on the model's UID maps to this one.
  void bindUid(int uid, const std::string& real) { uids_[uid] = real; }
  [[nodiscard]] std::string realUid(int uid) const;
  /// A string of the model, which may spell a UID.
  [[nodiscard]] std::string realText(int string) const;

  /// With no version.
  [[nodiscard]] Object realOf(Record record) const;
  /// Whether the real object, or its absence, is what the record says, in all that the model can see.
  [[nodiscard]] bool matches(const Record& record, const std::optional<Object>& real) const;
  [[nodiscard]] std::string describe(const Record& record) const;
  [[nodiscard]] std::string describe(const std::optional<Object>& real) const;

 private:
  [[nodiscard]] FieldValue fieldValue(int field, int value) const;
  [[nodiscard]] std::optional<Object> presentIn(const Record& record) const;
  /// In one order, and without what only others set.
  [[nodiscard]] Object comparable(Object object) const;

  const LoweredModel& lowered_;
  const Catalog& catalog_;
  /// By the keys in the model.
  std::map<ObjectKey, ObjectKey> realKeys_;
  std::map<int, std::string> uids_;
  std::set<std::string> modelsStrings_;
};

}  // namespace probate
