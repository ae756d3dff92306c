#pragma once

// Words for objects, and for what a write does to one.

#include "counterexamples/story/run.h"

namespace probate {

class ObjectText {
 public:
  explicit ObjectText(const Run& run);

  /// Null if the run does not list it.
  [[nodiscard]] const RunObject* find(const ObjectKey& key) const;
  /// For the target of a list, its kind.
  [[nodiscard]] std::string labelOf(const ObjectKey& key) const;
  /// In the run's order.
  [[nodiscard]] std::vector<std::string> finalizersOf(const Object& object) const;
  /// Its labels, annotations and fields, as `data = "x"`: those that are not zero, and those that are read.
  [[nodiscard]] std::vector<std::string> valuesOf(const ObjectKey& key, const Object& object) const;
  [[nodiscard]] std::vector<std::string> valuesOf(const ObjectKey& key, const Object& object,
                                                  const ObjectReading& read) const;

  /// "Terminating, held by example.com/cleanup".
  [[nodiscard]] std::string terminatingText(const Object& object) const;
  /// What a write did, such as "created, with no owner".
  [[nodiscard]] std::string changeText(const RunStep& write) const;

 private:
  [[nodiscard]] std::vector<std::string> inOrder(const std::set<std::string>& keys) const;
  [[nodiscard]] std::string ownerText(const Owner& owner) const;
  [[nodiscard]] std::string creationText(const ObjectKey& key, const Object& object) const;
  [[nodiscard]] std::string ownerChangeText(const Owner& before, const Owner& after) const;
  void addOwnerChanges(const ObjectKey& owner, const Object& before, const Object& after,
                       std::vector<std::string>& parts) const;
  [[nodiscard]] std::string editText(const ObjectKey& key, const Object& before, const Object& after) const;

  const Run& run_;
  std::map<ObjectKey, std::size_t> indices_;
};

}  // namespace probate
