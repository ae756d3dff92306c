#pragma once

#include "cluster/sandbox/quiescence.h"
#include "model/lowering/lowered_model.h"

namespace probate {

/// Which real object plays each of a model's, and the translation of their values. Records here hold constants.
class ObjectMapping {
 public:
  ObjectMapping(const LoweredModel& lowered, const Sandbox& sandbox);

  [[nodiscard]] const Address& address(Name name) const { return addresses_[name - 1]; }
  /// Objects of an external kind are in the model only.
  [[nodiscard]] bool isReal(Name name) const { return !catalog_.kindOf(name).external; }
  [[nodiscard]] std::vector<Name> realNames() const;

  /// From now on the model's UID stands for this one.
  void bindUid(int uid, const std::string& real) { uids_[uid] = real; }
  [[nodiscard]] std::string realUid(int uid) const;

  /// With no version.
  [[nodiscard]] SandboxObject realOf(const Record& record) const;
  /// Whether the real object, or its absence, is what the record says, in all that the model can see.
  [[nodiscard]] bool matches(const Record& record, const std::optional<SandboxObject>& real) const;
  [[nodiscard]] std::string describe(const Record& record) const;
  [[nodiscard]] std::string describe(const std::optional<SandboxObject>& real) const;

 private:
  [[nodiscard]] Json fieldValue(int field, int value) const;
  [[nodiscard]] std::optional<SandboxObject> presentIn(const Record& record) const;
  /// In one order, and without what only others set.
  [[nodiscard]] SandboxObject comparable(SandboxObject object) const;

  const Catalog& catalog_;
  std::vector<Address> addresses_;
  std::map<int, std::string> uids_;
  std::set<std::string> modelsStrings_;
};

}  // namespace probate
